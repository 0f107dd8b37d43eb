shorthands:
  each_axis: {direction: in, length: arrayLength}
  axes: {direction: out, length: arrayLengthRequested, filled: arrayLength}
  ranking: {direction: out, length: requestedAlgoCount, filled: returnedAlgoCount}
  channel_bias: {memory: device, nullable: true, shape: {dnn_bias_bytes: [filterDesc]}}

functions:
  cudnnCreateConvolutionDescriptor: {convDesc: {direction: out, release: cudnnDestroyConvolutionDescriptor}}
  cudnnDestroyConvolutionDescriptor: {convDesc: releases}
  cudnnSetConvolution{MathType,GroupCount,ReorderType,2dDescriptor,NdDescriptor}:
    {padA: each_axis, filterStrideA: each_axis, dilationA: each_axis}
  cudnnGetConvolution{MathType,GroupCount,ReorderType}: {mathType: out, groupCount: out, reorderType: out}
  cudnnGetConvolution2dDescriptor:
    {pad_h: out, pad_w: out, u: out, v: out, dilation_h: out, dilation_w: out, mode: out, computeType: out}
  cudnnGetConvolutionNdDescriptor:
    {arrayLengthRequested: {default: 6}, padA: axes, strideA: axes, dilationA: axes, mode: out, computeType: out}
  cudnnGetConvolution2dForwardOutputDim: {n: out, c: out, h: out, w: out}
  cudnnGetConvolutionNdForwardOutputDim:
    tensorOuputDimA: {direction: out, length: nbDims}
    before: {dnn_room_for_two: [nbDims]}
  cudnnGetFoldedConvBackwardDataDescriptors:
    after: {dnn_changed: [foldedFilterDesc, paddedDiffDesc, foldedGradDesc]}

  cudnnGetConvolution{Forward,BackwardData,BackwardFilter}AlgorithmMaxCount: {count: out}
  cudnnGetConvolution{Forward,BackwardData,BackwardFilter}WorkspaceSize: {sizeInBytes: out}
  cudnnGetConvolution{Forward,BackwardData,BackwardFilter}Algorithm_v7: {perfResults: ranking}
  cudnnFindConvolution{Forward,BackwardData,BackwardFilter}Algorithm: {perfResults: ranking}

  cudnn{ConvolutionForward,ConvolutionBiasActivationForward,FindConvolutionForwardAlgorithmEx}:
    handle: queue
    alpha: scales_y
    alpha1: scales_y
    alpha2: scales_y
    beta: scales_y
    x: of_x
    w: of_w
    z: of_z
    bias: of_bias
    y: {like: of_y, access: write}
    workSpace: work
    perfResults: ranking
  cudnn{ConvolutionBackwardData,FindConvolutionBackwardDataAlgorithmEx}:
    handle: queue
    alpha: scales_dx
    beta: scales_dx
    w: of_w
    dy: of_dy
    dx: {like: of_dx, access: write}
    workSpace: work
    perfResults: ranking
  cudnn{ConvolutionBackwardFilter,FindConvolutionBackwardFilterAlgorithmEx}:
    handle: queue
    alpha: scales_dw
    beta: scales_dw
    x: of_x
    dy: of_dy
    y: of_dy    # the header's name for dy
    dw: {like: of_dw, access: write}
    workSpace: work
    perfResults: ranking
  cudnnConvolutionBackwardBias:
    {handle: queue, alpha: scales_db, beta: scales_db, dy: of_dy, db: {like: of_db, access: write}}

  cudnnIm2Col:
    handle: queue
    x: of_x
    colBuffer: {memory: device, access: write, element: {dnn_element: [xDesc]}, shape: {dnn_columns: [xDesc, wDesc, convDesc]}}
  cudnnReorderFilterAndBias:
    handle: queue
    filterData: of_filter
    reorderedFilterData: {like: of_filter, access: write}
    reorderBias: bool
    biasData: channel_bias
    reorderedBiasData: {like: channel_bias, access: write}
