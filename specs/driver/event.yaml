# The manual's section Event Management.
functions:
  cuEventCreate:
    phEvent: {direction: out, release: cuEventDestroy, context: true}
    Flags: {type: CUevent_flags, default: 0}
  cuEventDestroy: {hEvent: releases}
  cuEventRecord: {hStream: last_stream, around: {recording_event: [hEvent, hStream]}}
  cuEventRecordWithFlags:
    hStream: last_queue                     # an external event becomes a node when captured
    flags: {type: CUevent_record_flags, default: 0}
    around: {recording_event: [hEvent, hStream]}
  cuEventQuery: {false_on: CUDA_ERROR_NOT_READY, after: {event_waited: []}}
  cuEventSynchronize: {after: {event_waited: []}}
  cuEventElapsedTime: {pMilliseconds: out}

enums:
  CUevent{,_record}_flags: {flags: true}
