# The manual's section Graph Management, except for what graph_nodes.yaml has.
shorthands:
  dependencies: {direction: in, length: numDependencies, nullable: true}
  new_graph: {direction: out, release: cuGraphDestroy}
  new_executable: {direction: out, release: cuGraphExecDestroy}
  instantiate_flags: {type: CUgraphInstantiate_flags}

functions:
  cuGraphCreate: {phGraph: new_graph, flags: zero}
  cuGraphClone: {phGraphClone: new_graph, after: {copied_graph: [phGraphClone, originalGraph]}}
  cuGraphDestroy: {hGraph: releases}
  cuGraphDestroyNode: {hNode: releases}
  cuGraphNodeFindInClone:
    phNode: {direction: out, owner: hClonedGraph}
  cuGraphNodeGet{Type,ContainingGraph,LocalId,ToolsId}: {type: out, phGraph: out, nodeId: out, toolsNodeId: out}
  cuGraph{,Exec}GetId: {graphId: out}
  cuGraphGetNodes:
    nodes: {direction: out, length: numNodes, capacity: query, owner: hGraph}
  cuGraphGetRootNodes:
    rootNodes: {direction: out, length: numRootNodes, capacity: query, owner: hGraph}
  cuGraphGetEdges:
    from: &ends {direction: out, length: numEdges, capacity: query, owner: hGraph}
    to: *ends
    edgeData: {direction: out, length: numEdges, capacity: query}
  cuGraphNodeGetDependencies:
    dependencies: {direction: out, length: numDependencies, capacity: query, beside: hNode}
    edgeData: {direction: out, length: numDependencies, capacity: query}
  cuGraphNodeGetDependentNodes:
    dependentNodes: {direction: out, length: numDependentNodes, capacity: query, beside: hNode}
    edgeData: {direction: out, length: numDependentNodes, capacity: query}
  cuGraph{Add,Remove}Dependencies:
    from: {direction: in, length: numDependencies}
    to: {direction: in, length: numDependencies}
    edgeData: {like: dependencies, default: null}
  cuGraphDebugDotPrint:
    path: string
    flags: {type: CUgraphDebugDot_flags, default: 0}

  cuGraphInstantiate:
    phGraphExec: new_executable
    flags: {like: instantiate_flags, default: 0}
    after: {copied_graph: [phGraphExec, hGraph]}
  cuGraphInstantiateWithParams:
    phGraphExec: new_executable
    instantiateParams: {direction: inout, owner: hGraph, failure: true}
    after: {copied_graph: [phGraphExec, hGraph]}
  cuGraphExecUpdate:
    resultInfo: {direction: out, owner: hGraph, failure: true}
    after: {copied_graph: [hGraphExec, hGraph]}
  cuGraphExecGetFlags:
    flags: {like: instantiate_flags, direction: out}
  cuGraphNodeSetEnabled: {isEnabled: bool, after: {toggled_node: [hGraphExec]}}
  cuGraphNodeGetEnabled: {isEnabled: out_bool}
  cuGraphUpload: {hStream: last_queue}
  cuGraphLaunch:
    hStream: last_queue
    launches: true
  cuGraphExecDestroy: {hGraphExec: releases}

  cuGraphConditionalHandleCreate:
    pHandle_out: {direction: out, owner: hGraph}
    defaultLaunchValue: {default: 0}
    flags: {type: CUgraphConditional_flags, default: 0}
  cuDeviceGraphMemTrim:
  cuDeviceGetGraphMemAttribute:
    value: {direction: out, selector: attr, cases: graph_memory_attributes}
  cuDeviceSetGraphMemAttribute:
    value: {direction: in, selector: attr, cases: graph_memory_attributes}

  cuUserObjectCreate:
    object_out: {direction: out, release: cuUserObjectRelease, arguments: [1]}
    destroy: {scope: once, closure: ptr}
    flags: {type: CUuserObject_flags}       # zero is not valid
    after: {object_created: [object_out, initialRefcount, destroy]}
  cuUserObjectRetain: {after: {object_retained: [object, count]}}
  cuUserObjectRelease: {around: {releasing_object: [object, count]}}
  cuGraphRetainUserObject:
    flags: {type: CUuserObjectRetain_flags, default: 0}
    around: {moving_object: [object, count, flags]}
  cuGraphReleaseUserObject:

structs:
  CUgraphEdgeData:
    type: {type: CUgraphDependencyType}
  CUDA_GRAPH_INSTANTIATE_PARAMS:
    flags: instantiate_flags
    hErrNode_out: {direction: out, part: true}
    result_out: out
  CUgraphExecUpdateResultInfo:
    result: out
    errorNode: {direction: out, part: true}
    errorFromNode: {direction: out, part: true}

tables:
  graph_memory_attributes:
    CU_GRAPH_MEM_ATTR_{USED,RESERVED}_MEM_{CURRENT,HIGH}: cuuint64_t

enums:
  CUgraph{DebugDot,Instantiate}_flags: {flags: true}
  CUgraphConditional_flags: {flags: true, macros: CU_GRAPH_COND_ASSIGN_*}
  CUuserObject{,Retain}_flags: {flags: true}
