# The manual's section Graph Management: adding nodes, and their parameters.
shorthands:
  new_node: {direction: out, owner: hGraph, release: cuGraphDestroyNode, lasts: true}
  # What a node's parameters point to lives as long as the graph, its clones and its executables.
  for_new_node: {direction: in, keep: phGraphNode}
  for_node: {direction: in, keep: hNode}
  for_executable: {direction: in, keep: hGraphExec, at: hNode}
  of_node: {direction: out, owner: hNode}

functions:
  ? cuGraphAdd{Kernel,Memcpy,Memset,Host,ChildGraph,Empty,EventRecord,EventWait,ExternalSemaphoresSignal,ExternalSemaphoresWait,BatchMemOp}Node
  : phGraphNode: new_node
    dependencies: dependencies
    nodeParams: for_new_node
    copyParams: for_new_node
    memsetParams: for_new_node
    ctx: nullable                           # the current context
    childGraph: {keep: phGraphNode}
    event: {keep: phGraphNode}
  cuGraphAddMemAllocNode:
    phGraphNode: new_node
    dependencies: dependencies
    nodeParams: inout
    after: {allocation_node_added: [nodeParams]}
  cuGraphAddMemFreeNode: {phGraphNode: new_node, dependencies: dependencies, dptr: device}
  cuGraphAddNode{,_v3}:
    phGraphNode: new_node
    dependencies: dependencies
    dependencyData: dependencies
    nodeParams: {direction: inout, owner: phGraphNode, keep: phGraphNode}
    after: {node_added: [phGraphNode, nodeParams]}

  ? cuGraph{,Kernel,Memcpy,Memset,Host,ExternalSemaphoresSignal,ExternalSemaphoresWait,BatchMemOp,MemAlloc}NodeGetParams
  : {nodeParams: of_node, params_out: of_node, nodeParams_out: of_node}
  cuGraphMemFreeNodeGetParams: {dptr_out: out}
  cuGraphChildGraphNodeGetGraph: {phGraph: of_node}
  cuGraphEvent{Record,Wait}NodeGetEvent: {event_out: out}

  cuGraph{,Kernel,Memcpy,Memset,Host,ExternalSemaphoresSignal,ExternalSemaphoresWait,BatchMemOp}NodeSetParams:
    nodeParams: for_node
  cuGraphNodeSetParams_v2: {nodeParams: for_node}
  cuGraphEvent{Record,Wait}NodeSetEvent:
    event: {keep: hNode}

  ? cuGraphExec{,Kernel,Memcpy,Memset,Host,ChildGraph,ExternalSemaphoresSignal,ExternalSemaphoresWait,BatchMemOp}NodeSetParams
  : nodeParams: for_executable
    copyParams: for_executable
    memsetParams: for_executable
    ctx: nullable
    childGraph: {keep: hGraphExec, at: hNode}
  cuGraphExecEvent{Record,Wait}NodeSetEvent:
    event: {keep: hGraphExec, at: hNode}

  cuGraphKernelNodeCopyAttributes:
  cuGraphKernelNodeGetAttribute:
    value_out: {direction: out, selector: attr, cases: launch_attributes}
  cuGraphKernelNodeSetAttribute:
    value: {direction: in, selector: attr, cases: launch_attributes}

structs:
  CUgraphNodeParams:
    unions:
      - selector: type
        cases:
          CU_GRAPH_NODE_TYPE_KERNEL: kernel
          CU_GRAPH_NODE_TYPE_MEMCPY: memcpy
          CU_GRAPH_NODE_TYPE_MEMSET: memset
          CU_GRAPH_NODE_TYPE_HOST: host
          CU_GRAPH_NODE_TYPE_GRAPH: graph
          CU_GRAPH_NODE_TYPE_WAIT_EVENT: eventWait
          CU_GRAPH_NODE_TYPE_EVENT_RECORD: eventRecord
          CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL: extSemSignal
          CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: extSemWait
          CU_GRAPH_NODE_TYPE_MEM_ALLOC: alloc
          CU_GRAPH_NODE_TYPE_MEM_FREE: free
          CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: memOp
          CU_GRAPH_NODE_TYPE_CONDITIONAL: conditional
          CU_GRAPH_NODE_TYPE_MEMCPY_BATCH: memcpyBatch
          CU_GRAPH_NODE_TYPE_FABRIC_CPY_BATCH: fabricCpyBatch
          CU_GRAPH_NODE_TYPE_{EMPTY,RESERVED_16,EXTERNAL_ENGINE}: null
  CUDA_KERNEL_NODE_PARAMS_v1:
    kernelParams: {kernel: [func]}
    extra: extra
  CUDA_KERNEL_NODE_PARAMS{,_v3}:
    kernelParams: {kernel: [func, kern]}
    extra: extra
  CUDA_MEMCPY_NODE_PARAMS: {flags: int}
  CUDA_MEMSET_NODE_PARAMS{,_v2}:
    dst: {access: write, size: {width: width, item: elementSize, height: height, pitch: pitch}}
  CUDA_HOST_NODE_PARAMS:
    fn: {closure: userData}
  CUDA_HOST_NODE_PARAMS_v2:
    fn: {closure: userData}
    syncMode: {type: CUhostTaskSyncMode}
    unions: &context [{members: [ctx, gCtx]}]
  CUDA_CHILD_GRAPH_NODE_PARAMS:
    graph: {part: true}
  CUDA_EVENT_RECORD_NODE_PARAMS: {unions: *context}
  CUDA_EXT_SEM_{SIGNAL,WAIT}_NODE_PARAMS: &semaphores
    extSemArray: {length: numExtSems}
    paramsArray: {length: numExtSems}
  CUDA_EXT_SEM_{SIGNAL,WAIT}_NODE_PARAMS_v2: {<<: *semaphores, unions: *context}
  CUDA_BATCH_MEM_OP_NODE_PARAMS{,_v2}:
    paramArray: {length: count}
    flags: int
  CUDA_MEM_ALLOC_NODE_PARAMS{,_v2}:
    accessDescs: {length: accessDescCount}
    dptr: out
  CUDA_MEM_FREE_NODE_PARAMS: {dptr: device}
  CUDA_CONDITIONAL_NODE_PARAMS:
    phGraph_out: {direction: out, length: size, part: true}
  CUDA_MEMCPY_BATCH_NODE_PARAMS:
    dsts: {length: count, memory: either, access: write, size: sizes}
    srcs: {length: count, memory: either, size: sizes}
    sizes: {length: count}
    attrs: {length: numAttrs}
    attrsIdxs: {length: numAttrs}
    unions: *context
  CUDA_FABRIC_CPY_BATCH_NODE_PARAMS:
    opList: {length: numOps}
    flags: int
    unions: *context
