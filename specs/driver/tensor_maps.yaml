# The manual's section Tensor Map Object Management.
functions:
  cuTensorMapEncode{Tiled,Im2col,Im2colWide}:
    tensorMap: out
    globalAddress: &tensor {memory: device, strided: true, keep: tensorMap}
    globalDim: {direction: in, length: tensorRank}
    globalStrides: {direction: in, length: tensorRank, less: 1}
    boxDim: {direction: in, length: tensorRank}
    pixelBoxLowerCorner: {direction: in, length: tensorRank, less: 2}   # no N and no C
    pixelBoxUpperCorner: {direction: in, length: tensorRank, less: 2}
    elementStrides: {direction: in, length: tensorRank}
    before: {tensor_fits: [globalAddress, tensorDataType, interleave, globalDim, globalStrides]}
  cuTensorMapReplaceAddress: {tensorMap: inout, globalAddress: *tensor}
  cuTensorMapSetAllocationClass: {tensorMap: inout, outAllocClass: out}

structs:
  CUtensorMap: {opaque: true}
