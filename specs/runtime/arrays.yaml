shorthands:
  array_flags: {type: cudaArray_flags, default: 0}

functions:
  cudaCreateChannelDesc:
  cudaGetChannelDesc: {desc: out}
  cudaDeviceGetTexture1DLinearMaxWidth: {maxWidthInElements: out, fmtDesc: in}
  cudaMalloc{,3D}Array:
    array: {direction: out, release: cudaFreeArray, context: true}
    desc: in
    height: {default: 0}
    flags: array_flags
  cudaMallocMipmappedArray:
    mipmappedArray: {direction: out, release: cudaFreeMipmappedArray, context: true}
    desc: in
    flags: array_flags
  cudaFree{,Mipmapped}Array:
    array: &freed {releases: true, nullable: true}
    mipmappedArray: *freed
  cudaGetMipmappedArrayLevel: {twin: cuMipmappedArrayGetLevel}
  cudaArrayGetInfo:
    desc: out
    extent: out
    flags: {direction: out, type: cudaArray_flags}
  cudaArrayGetPlane: {twin: true}
  cuda{,Mipmapped}ArrayGet{MemoryRequirements,SparseProperties}: {twin: true}

  cudaCreateTextureObject: {twin: cuTexObjectCreate}
  cudaDestroyTextureObject: {twin: cuTexObjectDestroy}
  cudaGetTextureObjectResourceDesc: {twin: cuTexObjectGetResourceDesc}
  cudaGetTextureObjectTextureDesc: {twin: cuTexObjectGetTextureDesc}
  cudaGetTextureObjectResourceViewDesc: {twin: cuTexObjectGetResourceViewDesc}
  cudaCreateSurfaceObject: {twin: cuSurfObjectCreate}
  cudaDestroySurfaceObject: {twin: cuSurfObjectDestroy}
  cudaGetSurfaceObjectResourceDesc: {twin: cuSurfObjectGetResourceDesc}

structs:
  cudaArraySparseProperties:
    flags: {type: cudaArraySparseProperties_flags}
  cudaResourceDesc:
    res:
      selector: resType
      cases:
        cudaResourceTypeArray: array
        cudaResourceTypeMipmappedArray: mipmap
        cudaResourceTypeLinear: linear
        cudaResourceTypePitch2D: pitch2D
    flags: int
  cudaResourceDesc.res.linear:
    devPtr: {memory: device, size: sizeInBytes}
  cudaResourceDesc.res.pitch2D:
    devPtr: {memory: device, size: {width: width, height: height, pitch: pitchInBytes}}
    rule: pitched_texture

enums:
  cudaArray_flags:
    flags: true
    macros: [cudaArrayDefault, cudaArrayLayered, cudaArraySurface*, cudaArrayCubemap, cudaArrayTexture*, cudaArrayColor*,
             cudaArraySparse, cudaArrayDeferred*]
  cudaArraySparseProperties_flags: {flags: true, macros: cudaArraySparseProperties*}
