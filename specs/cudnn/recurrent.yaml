shorthands:
  rnn_weights: {memory: device, size: weightSpaceSize}
  rnn_lengths: {memory: device, nullable: true, shape: {dnn_sequences: [xDesc]}}
  rnn_work: {memory: device, access: write, nullable: true, size: workSpaceSize}
  rnn_reserve: {memory: device, access: write, nullable: true, size: reserveSpaceSize}
  lent: {direction: out, memory: device, nullable: true}

functions:
  cudnnCreateRNNDescriptor: {rnnDesc: {direction: out, release: cudnnDestroyRNNDescriptor}}
  cudnnCreateRNNDataDescriptor: {rnnDataDesc: {direction: out, release: cudnnDestroyRNNDataDescriptor}}
  cudnnDestroyRNN{,Data}Descriptor: {rnnDesc: releases, rnnDataDesc: releases}

  cudnnSetRNNDescriptor_v8:
    dropoutDesc: {nullable: true, keep: rnnDesc}
    auxFlags: {type: cudnnRNN_flags, default: 0}
  cudnnGetRNNDescriptor_v8:
    algo: out
    cellMode: out
    biasMode: out
    dirMode: out
    inputMode: out
    dataType: out
    mathPrec: out
    mathType: out
    inputSize: out
    hiddenSize: out
    projSize: out
    numLayers: out
    dropoutDesc: {direction: out, nullable: true}
    auxFlags: {direction: out, type: cudnnRNN_flags}
  cudnn{RNNSetClip_v8,RNNSetClip_v9,BuildRNNDynamic}:
  cudnnRNNGetClip_v{8,9}: {clipMode: out, clipNanOpt: out, lclip: out, rclip: out}
  cudnnGetRNN{TempSpaceSizes,WeightSpaceSize}: {workSpaceSize: out, reserveSpaceSize: out, weightSpaceSize: out}
  cudnnGetRNNWeightParams:
    weightSpace: rnn_weights
    mDesc: nullable
    mAddr: lent
    bDesc: nullable
    bAddr: lent
    after: {dnn_changed: [mDesc, bDesc], dnn_within: [weightSpace, mAddr, bAddr]}

  cudnnSetRNNDataDescriptor:
    seqLengthArray: {direction: in, length: batchSize}
    paddingFill: {scalar: in, element: {dnn_type: [dataType]}, nullable: true, default: null}
    after: {dnn_steps_described: [rnnDataDesc, dataType, layout, maxSeqLength, vectorSize, seqLengthArray]}
  cudnnGetRNNDataDescriptor:
    dataType: out
    layout: out
    maxSeqLength: out
    batchSize: out
    vectorSize: out
    seqLengthArray: {direction: out, length: arrayLengthRequested}
    paddingFill: {scalar: out, element: {dnn_element: [rnnDataDesc]}, default: null}

  cudnnRNNForward:
    handle: queue
    devSeqLengths: rnn_lengths
    x: of_x
    y: {like: of_y, access: write}
    hx: {like: of_h, nullable: true}
    hy: {like: of_h, nullable: true, access: write}
    cDesc: nullable
    cx: {like: of_c, nullable: true}
    cy: {like: of_c, nullable: true, access: write}
    weightSpace: rnn_weights
    workSpace: rnn_work
    reserveSpace: rnn_reserve
  cudnnRNNBackward{Data,Weights}_v8:
    handle: queue
    devSeqLengths: rnn_lengths
    x: of_x
    y: of_y
    dy: of_y
    dx: {like: of_x, access: write}
    hx: {like: of_h, nullable: true}
    dhy: {like: of_h, nullable: true}
    dhx: {like: of_h, nullable: true, access: write}
    cDesc: nullable
    cx: {like: of_c, nullable: true}
    dcy: {like: of_c, nullable: true}
    dcx: {like: of_c, nullable: true, access: write}
    weightSpace: rnn_weights
    dweightSpace: {like: rnn_weights, access: write}
    workSpace: rnn_work
    reserveSpace: rnn_reserve

enums:
  cudnnRNN_flags: {flags: true, macros: CUDNN_RNN_PADDED_IO_*}
