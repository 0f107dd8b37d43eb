functions:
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

structs:
  CUstreamCigCaptureParams: {streamCigParams: in}
  CUstreamCigParam: {streamSharedData: address}
