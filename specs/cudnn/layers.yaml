shorthands:
  affine: {memory: device, element: {dnn_element: [stDesc]}, shape: {dnn_affine: [stDesc]}, layout: {row_major: []}}
  grid: {memory: device, element: {dnn_element: [stDesc]}, shape: {dnn_extent: [stDesc]}, layout: {row_major: []}}

functions:
  cudnnCreateActivationDescriptor: {activationDesc: {direction: out, release: cudnnDestroyActivationDescriptor}}
  cudnnCreatePoolingDescriptor: {poolingDesc: {direction: out, release: cudnnDestroyPoolingDescriptor}}
  cudnnCreateLRNDescriptor: {normDesc: {direction: out, release: cudnnDestroyLRNDescriptor}}
  cudnnCreateDropoutDescriptor: {dropoutDesc: {direction: out, release: cudnnDestroyDropoutDescriptor}}
  cudnnCreateSpatialTransformerDescriptor: {stDesc: {direction: out, release: cudnnDestroySpatialTransformerDescriptor}}
  cudnnDestroy{Activation,Pooling,LRN,Dropout,SpatialTransformer}Descriptor:
    {activationDesc: releases, poolingDesc: releases, lrnDesc: releases, dropoutDesc: releases, stDesc: releases}

  cudnnSet{ActivationDescriptor,ActivationDescriptorSwishBeta,Pooling2dDescriptor,LRNDescriptor}:
  cudnnGetActivationDescriptor{,SwishBeta}: {mode: out, reluNanOpt: out, coef: out, swish_beta: out}
  cudnnGetLRNDescriptor: {lrnN: out, lrnAlpha: out, lrnBeta: out, lrnK: out}
  cudnnSetPoolingNdDescriptor: {windowDimA: each_dimension, paddingA: each_dimension, strideA: each_dimension}
  cudnnGetPooling2dDescriptor:
    {mode: out, maxpoolingNanOpt: out, windowHeight: out, windowWidth: out, verticalPadding: out, horizontalPadding: out, verticalStride: out, horizontalStride: out}
  cudnnGetPoolingNdDescriptor:
    {nbDimsRequested: {default: 6}, mode: out, maxpoolingNanOpt: out, windowDimA: dimensions, paddingA: dimensions, strideA: dimensions}
  cudnnGetPooling{2d,Nd}ForwardOutputDim:
    {n: out, c: out, h: out, w: out, outputTensorDimA: {direction: out, length: nbDims}}

  cudnn{Softmax,Pooling,Activation,LRNCrossChannel,DivisiveNormalization,SpatialTfSampler}Forward:
    handle: queue
    alpha: scales_y
    beta: scales_y
    x: of_x
    means: {like: of_x, nullable: true}
    temp: {like: of_x, access: write}
    temp2: {like: of_x, access: write}
    grid: grid
    y: {like: of_y, access: write}
  cudnn{Softmax,Activation,LRNCrossChannel}Backward:
    {handle: queue, alpha: scales_dx, beta: scales_dx, x: of_x, y: of_y, dy: of_dy, dx: {like: of_dx, access: write}}
  cudnnPoolingBackward:    # average pooling needs neither x nor y
    handle: queue
    alpha: scales_dx
    beta: scales_dx
    xDesc: nullable
    x: {like: of_x, nullable: true}
    yDesc: nullable
    y: {like: of_y, nullable: true}
    dy: of_dy
    dx: {like: of_dx, access: write}
  cudnnDivisiveNormalizationBackward:
    handle: queue
    alpha: scales_x
    beta: scales_x
    x: of_x
    means: {like: of_x, nullable: true}
    dy: of_x
    temp: {like: of_x, access: write}
    temp2: {like: of_x, access: write}
    dx: {like: of_means, access: write}
    dMeans: {like: of_means, access: write, nullable: true}

  cudnnSetSpatialTransformerNdDescriptor:
    {dimA: each_dimension, after: {dnn_grid_described: [stDesc, dataType, dimA]}}
  cudnnSpatialTfGridGenerator{Forward,Backward}:
    {handle: queue, theta: affine, grid: {like: grid, access: write}, dgrid: grid, dtheta: {like: affine, access: write}}
  cudnnSpatialTfSamplerBackward:
    handle: queue
    alpha: scales_dx
    beta: scales_dx
    alphaDgrid: scales_dx
    betaDgrid: scales_dx
    x: of_x
    dy: of_dy
    grid: grid
    dx: {like: of_dx, access: write}
    dgrid: {like: grid, access: write}

  cudnnDropoutGet{States,ReserveSpace}Size: {sizeInBytes: out}
  cudnn{Set,Restore}DropoutDescriptor:
    handle: queue
    states: {like: work, size: stateSizeInBytes, note: dropoutDesc keeps it}
    after: {dnn_states_set: [dropoutDesc, states]}
  cudnnGetDropoutDescriptor:
    dropout: out
    states: {direction: out, memory: device, nullable: true}
    seed: out
    after: {dnn_states_lent: [dropoutDesc, states]}
  cudnnDropout{Forward,Backward}:
    {handle: queue, x: of_x_, y: {like: of_y_, access: write}, dy: of_dy_, dx: {like: of_dx_, access: write}, reserveSpace: reserve}
