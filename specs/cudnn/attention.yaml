shorthands:
  attention_weights: {memory: device, nullable: true, size: weightSizeInBytes}

functions:
  cudnnCreateSeqDataDescriptor: {seqDataDesc: {direction: out, release: cudnnDestroySeqDataDescriptor}}
  cudnnCreateAttnDescriptor: {attnDesc: {direction: out, release: cudnnDestroyAttnDescriptor}}
  cudnnDestroy{SeqData,Attn}Descriptor: {seqDataDesc: releases, attnDesc: releases}

  cudnnSetSeqDataDescriptor:
    dimA: each_dimension
    axes: each_dimension
    seqLengthArray: {direction: in, length: seqLengthArraySize}
    paddingFill: {scalar: in, element: {dnn_type: [dataType]}, nullable: true, default: null}
    after: {dnn_sequences_described: [seqDataDesc, dataType, dimA, seqLengthArraySize]}
  cudnnGetSeqDataDescriptor:
    dataType: out
    dimA: dimensions
    axes: dimensions
    seqLengthArray: {direction: out, length: seqLengthSizeRequested, filled: seqLengthArraySize}
    paddingFill: {scalar: out, element: {dnn_element: [seqDataDesc]}, default: null}

  cudnnSetAttnDescriptor:
    attnMode: {type: cudnnAttn_flags}
    attnDropoutDesc: {nullable: true, keep: attnDesc}
    postDropoutDesc: {nullable: true, keep: attnDesc}
  cudnnGetAttnDescriptor:
    attnMode: {direction: out, type: cudnnAttn_flags}
    nHeads: out
    smScaler: out
    dataType: out
    computePrec: out
    mathType: out
    attnDropoutDesc: {direction: out, nullable: true}
    postDropoutDesc: {direction: out, nullable: true}
    qSize: out
    kSize: out
    vSize: out
    qProjSize: out
    kProjSize: out
    vProjSize: out
    oProjSize: out
    qoMaxSeqLength: out
    kvMaxSeqLength: out
    maxBatchSize: out
    maxBeamSize: out
  cudnnGetMultiHeadAttnBuffers: {weightSizeInBytes: out, workSpaceSizeInBytes: out, reserveSpaceSizeInBytes: out}
  cudnnGetMultiHeadAttnWeights:
    weights: attention_weights
    wAddr: lent
    after: {dnn_changed: [wDesc], dnn_within: [weights, wAddr]}

  cudnnMultiHeadAttnForward:
    handle: queue
    loWinIdx: {memory: host, shape: {dnn_windows: [qDesc, currIdx]}}
    hiWinIdx: {memory: host, shape: {dnn_windows: [qDesc, currIdx]}}
    devSeqLengthsQO: {memory: device, shape: {dnn_sequences: [qDesc]}}
    devSeqLengthsKV: {memory: device, shape: {dnn_sequences: [kDesc]}}
    queries: of_q
    residuals: {like: of_q, nullable: true}
    keys: of_k
    values: of_v
    out: {like: of_o, access: write}
    weights: attention_weights
    workSpace: work
    reserveSpace: reserve
  cudnnMultiHeadAttnBackwardData:
    handle: queue
    loWinIdx: {memory: host, shape: {dnn_windows: [dqDesc]}}
    hiWinIdx: {memory: host, shape: {dnn_windows: [dqDesc]}}
    devSeqLengthsDQDO: {memory: device, shape: {dnn_sequences: [dqDesc]}}
    devSeqLengthsDKDV: {memory: device, shape: {dnn_sequences: [dkDesc]}}
    dout: of_do
    queries: of_dq
    keys: of_dk
    values: of_dv
    dqueries: {like: of_dq, access: write}
    dkeys: {like: of_dk, access: write}
    dvalues: {like: of_dv, access: write}
    weights: attention_weights
    workSpace: work
    reserveSpace: reserve
  cudnnMultiHeadAttnBackwardWeights:
    handle: queue
    queries: of_q
    keys: of_k
    values: of_v
    dout: of_do
    weights: attention_weights
    dweights: {like: attention_weights, access: write}
    workSpace: work
    reserveSpace: reserve

enums:
  cudnnAttn_flags: {flags: true, macros: [CUDNN_ATTN_QUERYMAP_*, CUDNN_ATTN_*_PROJ_BIASES]}
