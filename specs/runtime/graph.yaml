functions:
  cudaStream{BeginCapture,BeginCaptureToGraph,EndCapture,IsCapturing,GetCaptureInfo,UpdateCaptureDependencies}: {twin: true}
  cudaThreadExchangeStreamCaptureMode: {twin: true}

  cudaGraph{Create,Clone,Destroy,DestroyNode,DebugDotPrint,GetId,GetNodes,GetRootNodes,GetEdges}: {twin: true}
  cudaGraph{Add,Remove}Dependencies: {twin: true}
  cudaGraphNode{FindInClone,GetType,GetContainingGraph,GetLocalId,GetToolsId,GetDependencies,GetDependentNodes}: {twin: true}
  cudaGraphInstantiate{,WithParams}: {twin: true}
  cudaGraphInstantiateWithFlags: {twin: cuGraphInstantiate}
  cudaGraphExec{Update,GetFlags,GetId,Destroy}: {twin: true}
  cudaGraph{Upload,Launch,NodeSetEnabled,NodeGetEnabled}: {twin: true}
  cudaGraphConditionalHandleCreate{,_v2}:
    pHandle_out: {direction: out, owner: graph}
    ctx: {nullable: true, default: null}
    defaultLaunchValue: {default: 0}
    flags: {type: cudaGraphConditionalHandleFlags, default: 0}
  cudaDevice{GraphMemTrim,GetGraphMemAttribute,SetGraphMemAttribute}: {twin: true}

structs:
  cudaGraphEdgeData:
    type: {type: cudaGraphDependencyType}
  cudaGraphInstantiateParams:
    flags: {type: cudaGraphInstantiateFlags}
    errNode_out: {direction: out, part: true}
    result_out: out
  cudaGraphExecUpdateResultInfo:
    result: out
    errorNode: {direction: out, part: true}
    errorFromNode: {direction: out, part: true}

tables:
  graph_memory_attributes:
    cudaGraphMemAttr{Used,Reserved}Mem{Current,High}: uint64_t

enums:
  cudaGraph{DebugDot,Instantiate,ConditionalHandle}Flags: {flags: true}
