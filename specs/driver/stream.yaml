shorthands:
  new_stream: {direction: out, release: cuStreamDestroy, context: true}

functions:
  cuStreamCreate:
    phStream: new_stream
    Flags: {type: CUstream_flags, default: 0}
  cuStreamCreateWithPriority:
    phStream: new_stream
    flags: {type: CUstream_flags}
  cuStreamDestroy: {hStream: releases}
  cuStreamGet{Priority,Device,Id}: {priority: out, device: out, streamId: out}
  cuStreamGetFlags:
    flags: {direction: out, type: CUstream_flags}
  cuStreamGetCtx: {pctx: out}
  cuStreamGetCtx_v2: {pCtx: out, pGreenCtx: out_or_none}
  cuStreamQuery: {false_on: CUDA_ERROR_NOT_READY, after: {stream_waited: [hStream]}}
  cuStreamSynchronize: {after: {stream_waited: [hStream]}}
  cuStreamWaitEvent:
    hStream: queue
    Flags: {type: CUevent_wait_flags, default: 0}
    around: {waiting_for_event: [hStream, hEvent]}
  cuStreamCopyAttributes:

enums:
  CUstream_flags: {flags: true}
  CUevent_wait_flags: {flags: true}
