shorthands:
  signals: {memory: device, element: {dnn_type: [dataType]}, shape: {dnn_product: [batch, dim, seqLen]}, layout: {row_major: []}}
  taps: {memory: device, element: {dnn_type: [dataType]}, shape: {dnn_product: [dim, kernelSize]}, layout: {row_major: []}}
  per_channel: {memory: device, element: {dnn_type: [dataType]}, shape: {dnn_product: [dim]}, layout: {row_major: []}}
  projection: {memory: device, element: {dnn_type: [dataType]}, shape: {dnn_product: [dim, 3, kernelSizeProj]}, layout: {row_major: []}}
  mixer: {memory: device, element: {dnn_type: [dataType]}, shape: {dnn_product: [dim, kernelSizeMixer]}, layout: {row_major: []}}

functions:
  cudnn{CausalConv1d,CausalConv1dNwh,FFTCausalConv1d,LongFFTCausalConv1d}Forward:
    stream: queue
    x: signals
    weight: taps
    bias: per_channel
    y: {like: signals, access: write}
    workspace: {like: work, size: workspaceSizeInBytes}
    reserveSpace: reserve
  cudnnCausalConv1d{,Nwh}Backward:
    stream: queue
    x: signals
    weight: taps
    bias: per_channel
    dy: signals
    dx: {like: signals, access: write}
    dweight: {like: taps, access: write, element: {dnn_type: [dwDataType]}, note: is added to}
    dbias: {like: per_channel, access: write, element: {dnn_type: [dwDataType]}, note: is added to}
  cudnn{,Long}FFTCausalConv1dBackward:
    stream: queue
    x: signals
    weight: taps
    dy: signals
    dx: {like: signals, access: write}
    dweight: {like: taps, access: write}
    workspace: {like: work, size: workspaceSizeInBytes}
    reserveSpace: reserve
  cudnnLongFFTCausalConv1dGetBufferSizes: {workspaceSizeInBytes: out, reserveSpaceSizeInBytes: out}

  cudnnB2BCausalConv1dForward:
    stream: queue
    x: {like: signals, shape: {dnn_product: [batch, dim, 3, seqLen]}}
    weightsProj: projection
    weightsMixer: mixer
    skipBias: per_channel
    y: {like: signals, access: write}
    yGated: {like: signals, access: write}
  cudnnB2BCausalConv1dBackward:
    stream: queue
    x: {like: signals, shape: {dnn_product: [batch, dim, 3, seqLen]}}
    weightsProj: projection
    weightsMixer: mixer
    skipBias: per_channel
    y: signals
    dy: signals
    dx: {like: signals, access: write, shape: {dnn_product: [batch, dim, 3, seqLen]}}
    dweightsProj: {like: projection, access: write, element: {dnn_type: [dwDataType]}}
    dweightsMixer: {like: mixer, access: write, element: {dnn_type: [dwDataType]}}
    dskipBias: {like: per_channel, access: write, element: {dnn_type: [dwDataType]}}
