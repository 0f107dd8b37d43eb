# The manual's section Stream Management.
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

  cuStreamBeginCapture: {around: {beginning_capture: [hStream, null]}}
  cuStreamBeginCaptureToGraph:
    dependencies: dependencies
    dependencyData: dependencies
    around: {beginning_capture: [hStream, hGraph]}
  cuStreamEndCapture:
    phGraph: {direction: out, release: cuGraphDestroy, shared: true, note: borrowed if the capture went into a given graph}
    around: {ending_capture: [hStream]}
  cuStreamIsCapturing: {captureStatus: out}
  cuStreamGetCaptureInfo:
    captureStatus_out: out
    id_out: out
    graph_out: out_or_none
    dependencies_out: {direction: out, length: numDependencies_out, capacity: lent, owner: graph_out}
    edgeData_out: {direction: out, length: numDependencies_out, capacity: lent}
  cuStreamUpdateCaptureDependencies:
    dependencies: dependencies
    dependencyData: {like: dependencies, default: null}
    flags: {type: CUstreamUpdateCaptureDependencies_flags, default: 0}
  cuThreadExchangeStreamCaptureMode: {mode: inout}
  cuStreamBeginCaptureToCig: {streamCigCaptureParams: in}
  cuStreamEndCaptureToCig:

  cuStreamGetAttribute:
    value_out: {direction: out, selector: attr, cases: launch_attributes}
  cuStreamSetAttribute:
    value: {direction: in, selector: attr, cases: launch_attributes}

  cuStreamBeginRecaptureToGraph:
    callbackFunc: {scope: kept, closure: userData, nullable: true, default: null, note: cuStreamEndCapture raises what it raised}
    around: {beginning_recapture: [hStream, hGraph, callbackFunc]}

  cuStreamAddCallback:
    hStream: queue
    callback: {scope: stream, closure: userData}
    flags: zero

  cuStreamAttachMemAsync:
    hStream: queue
    dptr: {memory: either, size: length}
    flags: {type: CUmemAttach_flags}

callbacks:
  CUgraphRecaptureCallback: {data: closure, originalParams: in, recaptureParams: in, on_error: CUDA_ERROR_UNKNOWN}
  CUstreamCallback: {userData: closure}

structs:
  CUstreamCigCaptureParams: {streamCigParams: in}
  CUstreamCigParam: {streamSharedData: address}

enums:
  CUstream_flags: {flags: true}
  CUevent_wait_flags: {flags: true}
