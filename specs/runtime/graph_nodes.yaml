functions:
  ? cudaGraphAdd{,Kernel,Memcpy,Memset,Host,ChildGraph,Empty,EventRecord,EventWait,ExternalSemaphoresSignal,ExternalSemaphoresWait,MemAlloc,MemFree}Node
  : {twin: true}
  cudaGraph{,Kernel,Memcpy,Memset,Host,ExternalSemaphoresSignal,ExternalSemaphoresWait}Node{Get,Set}Params: {twin: true}
  cudaGraphMemAllocNodeGetParams: {twin: true}
  cudaGraphMemFreeNodeGetParams:
    dptr_out: {ctype: void **, direction: out, memory: device}
  cudaGraphChildGraphNodeGetGraph: {twin: true}
  cudaGraphEvent{Record,Wait}Node{Get,Set}Event: {twin: true}
  cudaGraphExec{,Kernel,Memcpy,Memset,Host,ChildGraph,ExternalSemaphoresSignal,ExternalSemaphoresWait}NodeSetParams: {twin: true}
  cudaGraphExecEvent{Record,Wait}NodeSetEvent: {twin: true}
  cudaGraphKernelNode{CopyAttributes,GetAttribute,SetAttribute}: {twin: true}

  cudaGraphAddMemcpyNode1D:
    pGraphNode: &node {direction: out, owner: graph, release: cudaGraphDestroyNode, lasts: true}
    pDependencies: dependencies
    dst: {like: target, keep: pGraphNode}
    src: {like: source, keep: pGraphNode}
    kind: inferred
    before: &both {copy_direction: [dst, src, kind]}
  cudaGraphAddMemcpyNodeToSymbol:
    pGraphNode: *node
    pDependencies: dependencies
    symbol: address
    src: {like: source, keep: pGraphNode}
    kind: inferred
    before: &up {copy_direction: [null, src, kind]}
  cudaGraphAddMemcpyNodeFromSymbol:
    pGraphNode: *node
    pDependencies: dependencies
    dst: {like: target, keep: pGraphNode}
    symbol: address
    kind: inferred
    before: &down {copy_direction: [dst, null, kind]}
  cudaGraphMemcpyNodeSetParams1D:
    {dst: &dst {like: target, keep: node}, src: &src {like: source, keep: node}, kind: inferred, before: *both}
  cudaGraphMemcpyNodeSetParamsToSymbol: {symbol: address, src: *src, kind: inferred, before: *up}
  cudaGraphMemcpyNodeSetParamsFromSymbol: {dst: *dst, symbol: address, kind: inferred, before: *down}
  cudaGraphExecMemcpyNodeSetParams1D:
    dst: &exec_dst {like: target, keep: hGraphExec, at: node}
    src: &exec_src {like: source, keep: hGraphExec, at: node}
    kind: inferred
    before: *both
  cudaGraphExecMemcpyNodeSetParamsToSymbol: {symbol: address, src: *exec_src, kind: inferred, before: *up}
  cudaGraphExecMemcpyNodeSetParamsFromSymbol: {dst: *exec_dst, symbol: address, kind: inferred, before: *down}

  cudaStreamBeginRecaptureToGraph:
    callbackData: {like: optional, note: cudaStreamEndCapture raises what its callback raised}
    around: {beginning_recapture_with: [stream, graph, callbackData]}

callbacks:
  cudaGraphRecaptureCallback_t: {data: closure, originalParams: in, recaptureParams: in, on_error: cudaErrorUnknown}

structs:
  cudaGraphRecaptureCallbackData:
    callbackFunc: {closure: userData}
  cudaGraphNodeParams:
    unions:
      - selector: type
        cases:
          cudaGraphNodeTypeKernel: kernel
          cudaGraphNodeTypeMemcpy: memcpy
          cudaGraphNodeTypeMemset: memset
          cudaGraphNodeTypeHost: host
          cudaGraphNodeTypeGraph: graph
          cudaGraphNodeTypeWaitEvent: eventWait
          cudaGraphNodeTypeEventRecord: eventRecord
          cudaGraphNodeTypeExtSemaphoreSignal: extSemSignal
          cudaGraphNodeTypeExtSemaphoreWait: extSemWait
          cudaGraphNodeTypeMemAlloc: alloc
          cudaGraphNodeTypeMemFree: free
          cudaGraphNodeTypeConditional: conditional
          cudaGraphNodeTypeMemcpyBatch: memcpyBatch
          cudaGraphNodeType{Empty,Reserved16,ExternalEngine,Count}: null
  cudaKernelNodeParams:
    func: entry_point
    kernelParams: {kernel: [func]}
    extra: extra
  cudaKernelNodeParamsV2:
    func: entry_point
    kernelParams: {kernel: [func, kern, cuFunc]}
    extra: extra
    unions:
      - selector: functionType
        cases:
          cudaKernelFunctionType{Unspecified,DeviceEntry}: func
          cudaKernelFunctionTypeKernel: kern
          cudaKernelFunctionTypeFunction: cuFunc
        defaults: [cudaKernelFunctionTypeUnspecified]
  cudaMemcpyNodeParams: {flags: int}
  cudaMemsetParams{,V2}:
    dst: {memory: device, access: write, size: {width: width, item: elementSize, height: height, pitch: pitch}}
  cudaHostNodeParams{,V2}:
    fn: {closure: userData}
    syncMode: {type: cudaHostTaskSyncMode}
  cudaChildGraphNodeParams:
    graph: {part: true}
  cudaExternalSemaphore{Signal,Wait}NodeParams{,V2}:
    extSemArray: {length: numExtSems}
    paramsArray: {length: numExtSems}
  cudaMemAllocNodeParams{,V2}:
    accessDescs: {length: accessDescCount}
    dptr: {direction: out, memory: device}
  cudaMemFreeNodeParams: {dptr: device}
  cudaConditionalNodeParams:
    phGraph_out: {direction: out, length: size, part: true}
  cudaMemcpyBatchNodeParams:
    dsts: {length: count, memory: either, access: write, size: sizes}
    srcs: {length: count, memory: either, size: sizes}
    sizes: {length: count}
    attrs: {length: numAttrs}
    attrsIdxs: {length: numAttrs}
  cudaGraphKernelNodeUpdate:
    updateData:
      selector: field
      cases:
        cudaGraphKernelNodeFieldInvalid: null
        cudaGraphKernelNodeFieldGridDim: gridDim
        cudaGraphKernelNodeFieldParam: param
        cudaGraphKernelNodeFieldEnabled: isEnabled
  cudaGraphKernelNodeUpdate.updateData.param:
    pValue: {memory: device, size: size}
