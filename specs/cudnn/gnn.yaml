# A row's width is the sum of the numbers that follow `graph`.
shorthands:
  sources: {memory: device, element: {dnn_type: [dataType]}, shape: {gnn_sources: [graph, dimNode]}, layout: {row_major: []}}
  destinations: {memory: device, element: {dnn_type: [dataType]}, shape: {gnn_destinations: [graph, dimNode]}, layout: {row_major: []}}
  edges: {memory: device, nullable: true, element: {dnn_type: [dataType]}, shape: {gnn_edges: [graph, dimNode]}, layout: {row_major: []}}
  heads: {memory: device, element: {dnn_type: [dataType]}, shape: {gnn_heads: [graph, params, dimNode]}, layout: {row_major: []}}
  head_edges: {memory: device, nullable: true, shape: {gnn_scores: [graph, params, 1]}, layout: {row_major: []}}
  scores: {ctype: float *, memory: device, shape: {gnn_scores: [graph, params, 2]}, layout: {row_major: []}}
  aggregates: {memory: device, element: {dnn_type: [dataType]}, shape: {gnn_destinations: [graph, nodeFeatDim, edgeFeatDim, concatFeatDim]}, layout: {row_major: []}}
  node_features: {memory: device, nullable: true, element: {dnn_type: [dataType]}, shape: {gnn_sources: [graph, nodeFeatDim]}, layout: {row_major: []}}
  edge_features: {memory: device, nullable: true, element: {dnn_type: [dataType]}, shape: {gnn_edges: [graph, edgeFeatDim]}, layout: {row_major: []}}
  own_features: {memory: device, nullable: true, element: {dnn_type: [dataType]}, shape: {gnn_destinations: [graph, concatFeatDim]}, layout: {row_major: []}}
  positions: {memory: device, nullable: true, element: {gnn_index: [graph]}, shape: {gnn_destinations: [graph, nodeFeatDim, edgeFeatDim]}}
  basis_sources: {memory: device, shape: {gnn_sources: [graph, dim]}, layout: {row_major: []}}
  basis_weights: {memory: device, nullable: true, shape: {dnn_product: [nEdgeTypes, nBases]}, layout: {row_major: []}}
  bases: {memory: device, shape: {gnn_bases: [graph, weightsComb, nEdgeTypes, nBases, concatOwn, dim]}, layout: {row_major: []}}

functions:
  cudnnGnnAggSimpleForward:
    stream: queue
    graph: in
    nodeFeatures: node_features
    edgeFeatures: edge_features
    concatFeatures: own_features
    output: {like: aggregates, access: write}
    outPositions: {like: positions, access: write}
  cudnnGnnAggSimpleBackward:
    stream: queue
    graph: in
    gradOutput: aggregates
    outPositions: positions
    gradNodeFeatures: {like: node_features, access: write, note: is added to}
    gradEdgeFeatures: {like: edge_features, access: write, note: is added to}
    gradConcatFeatures: {like: own_features, access: write}
  cudnnGnnAggHgBasisPost{Forward,Backward}:
    stream: queue
    graph: in
    edgeTypes: {memory: device, shape: {gnn_edges: [graph, 1]}}
    srcFeatures: basis_sources
    weightsComb: basis_weights
    output: {like: bases, access: write}
    gradOutput: bases
    gradSrcFeatures: {like: basis_sources, access: write, nullable: true}
    gradWeights: {like: basis_weights, access: write}
    concatOwn: bool
    normByEdgeType: bool

  cudnnGnnMhaGatForward:
    stream: queue
    graph: in
    params: in
    srcFeatures: sources
    dstFeatures: destinations
    edgeFeatures: {like: edges, shape: {gnn_edges: [graph, dimEdge]}}
    attnWeights: {like: sources, shape: {gnn_row: [dimNode, dimNode, dimEdge]}}
    dropoutMask: head_edges
    output: {like: heads, access: write}
    smScores: {like: scores, access: write}
  cudnnGnnMhaGatBackward:
    stream: queue
    graph: in
    params: in
    gradOut: heads
    srcFeatures: sources
    dstFeatures: destinations
    edgeFeatures: {like: edges, shape: {gnn_edges: [graph, dimEdge]}}
    attnWeights: {like: sources, shape: {gnn_row: [dimNode, dimNode, dimEdge]}}
    smScores: scores
    dropoutMask: head_edges
    gradAttention: head_edges
    gradSrcFeatures: {like: sources, access: write, element: {dnn_type: [gradDataType]}}
    gradDstFeatures: {like: destinations, access: write, element: {dnn_type: [gradDataType]}}
    gradEdgeFeatures: {like: edges, access: write, element: {dnn_type: [gradDataType]}, shape: {gnn_edges: [graph, dimEdge]}}
    gradWeights: {like: sources, access: write, element: {dnn_type: [gradWeightType]}, shape: {gnn_row: [dimNode, dimNode, dimEdge]}}
    gradSmScores: {like: scores, access: write}
    gradWspaceFeat: {like: edges, access: write, element: {dnn_type: [gradDataType]}}
    gradWspaceWeights: {like: edges, access: write, element: {dnn_type: [gradWeightType]}, shape: {gnn_destinations: [graph, dimNode, dimNode, dimEdge]}}
  cudnnGnnMhaGatV2Forward:
    stream: queue
    graph: in
    params: in
    srcFeatures: sources
    dstFeatures: destinations
    edgeFeatures: edges
    attnWeights: {like: sources, shape: {gnn_row: [dimNode]}}
    dropoutMask: head_edges
    output: {like: heads, access: write}
    smScores: {like: scores, access: write}
    actScores: {like: edges, access: write, nullable: false}
  cudnnGnnMhaGatV2Backward:
    stream: queue
    graph: in
    params: in
    gradOut: heads
    srcFeatures: sources
    dstFeatures: destinations
    edgeFeatures: edges
    attnWeights: {like: sources, shape: {gnn_row: [dimNode]}}
    smScores: scores
    actScores: {like: edges, nullable: false}
    dropoutMask: head_edges
    gradAttention: head_edges
    gradSrcFeatures: {like: sources, access: write, element: {dnn_type: [gradType]}}
    gradDstFeatures: {like: destinations, access: write, element: {dnn_type: [gradType]}}
    gradEdgeFeatures: {like: edges, access: write, element: {dnn_type: [gradType]}}
    gradWeights: {like: edges, access: write, element: {dnn_type: [gradType]}, shape: {gnn_row: [dimNode]}}
    gradSmScores: {like: scores, access: write}
    gradWspaceFeat: {like: edges, access: write, element: {dnn_type: [gradType]}}
    gradWspaceWeights: {like: destinations, access: write, element: {dnn_type: [gradType]}, nullable: true}
  cudnnGnnMhaSimpleForward:
    stream: queue
    graph: in
    params: in
    keyFeatures: sources
    queryFeatures: destinations
    valueFeatures: sources
    edgeFeatures: edges
    scoreBias: head_edges
    scoreWeight: head_edges
    dropoutMask: head_edges
    output: {like: heads, access: write}
    smScores: {like: scores, access: write, shape: {gnn_scores: [graph, params, 2, scoreWeight]}}
    normByDim: bool
  cudnnGnnMhaSimpleBackward:
    stream: queue
    graph: in
    params: in
    gradOutput: heads
    keyFeatures: sources
    queryFeatures: destinations
    valueFeatures: sources
    edgeFeatures: edges
    scoreWeight: head_edges
    smScores: {like: scores, shape: {gnn_scores: [graph, params, 2, scoreWeight]}}
    dropoutMask: head_edges
    gradAttention: head_edges
    gradKeyFeatures: {like: sources, access: write, element: {dnn_type: [gradType]}}
    gradQueryFeatures: {like: destinations, access: write, element: {dnn_type: [gradType]}}
    gradValueFeatures: {like: sources, access: write, element: {dnn_type: [gradType]}}
    gradEdgeFeatures: {like: edges, access: write, element: {dnn_type: [gradType]}}
    gradWorkspace: {like: edges, access: write, element: {dnn_type: [gradType]}, shape: {gnn_edges: [graph, dimNode, dimNode]}}
    gradSmScores: {like: scores, access: write, shape: {gnn_scores: [graph, params, 2, scoreWeight]}}
    gradScoreBias: {like: head_edges, access: write}
    gradScoreWeight: {like: head_edges, access: write}
    normByDim: bool

structs:
  cudnnGnnCscGraph_t:
    {cscOffsets: device, cscIndices: device, mapCscToCoo: device, mapRevToCoo: device, cscRevOffsets: device, rule: gnn_graph_fits}
  cudnnGnnMhaParams_t: {concatHeads: bool}
