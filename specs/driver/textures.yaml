# The manual's four sections on texture and surface objects and references.
functions:
  cuTexObjectCreate:
    pTexObject: {direction: out, release: cuTexObjectDestroy, context: true}
    pResDesc: {direction: in, keep: pTexObject}
    pTexDesc: in
    pResViewDesc: optional
  cuTexObjectDestroy: {texObject: releases}
  cuTexObjectGetResourceDesc:
    pResDesc: {direction: out, owner: texObject}
  cuTexObjectGet{Texture,ResourceView}Desc: {pTexDesc: out, pResViewDesc: out}
  cuSurfObjectCreate:
    pSurfObject: {direction: out, release: cuSurfObjectDestroy, context: true}
    pResDesc: {direction: in, keep: pSurfObject}
  cuSurfObjectDestroy: {surfObject: releases}
  cuSurfObjectGetResourceDesc:
    pResDesc: {direction: out, owner: surfObject}

  # Texture and surface references, all deprecated.
  cuTexRefCreate:
    pTexRef: {direction: out, release: cuTexRefDestroy, context: true}
  cuTexRefDestroy: {hTexRef: releases}
  cuTexRefSet{,Mipmapped}Array:
    hArray: {keep: hTexRef}
    hMipmappedArray: {keep: hTexRef}
    Flags: {type: CUtexRefSetArray_flags}
  cuTexRefSetAddress:
    ByteOffset: out
    dptr: {memory: device, size: bytes, keep: hTexRef}
  cuTexRefSetAddress2D:
    desc: in
    dptr: {memory: device, size: {width: desc.Width, height: desc.Height, pitch: Pitch}, keep: hTexRef}
  cuTexRefSet{Format,AddressMode,FilterMode,MipmapFilterMode,MipmapLevelBias,MipmapLevelClamp,MaxAnisotropy}:
  cuTexRefSetBorderColor:
    pBorderColor: {direction: in, length: 4}
  cuTexRefSetFlags:
    Flags: {type: CUtexture_flags}
  cuTexRefGet{Address,Array,MipmappedArray}: {pdptr: out, phArray: out, phMipmappedArray: out}
  cuTexRefGet{AddressMode,FilterMode,MipmapFilterMode}: {pam: out, pfm: out}
  cuTexRefGetFormat: {pFormat: out, pNumChannels: out}
  cuTexRefGetMipmapLevel{Bias,Clamp}: {pbias: out, pminMipmapLevelClamp: out, pmaxMipmapLevelClamp: out}
  cuTexRefGetMaxAnisotropy: {pmaxAniso: out}
  cuTexRefGetBorderColor:
    pBorderColor: {direction: out, length: 4}
  cuTexRefGetFlags:
    pFlags: {direction: out, type: CUtexture_flags}
  cuSurfRefSetArray:
    hArray: {keep: hSurfRef}
    Flags: zero
  cuSurfRefGetArray: {phArray: out}

structs:
  CUDA_RESOURCE_DESC:
    res:
      selector: resType
      cases:
        CU_RESOURCE_TYPE_ARRAY: array
        CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: mipmap
        CU_RESOURCE_TYPE_LINEAR: linear
        CU_RESOURCE_TYPE_PITCH2D: pitch2D
    flags: int
  CUDA_RESOURCE_DESC.res.linear:
    devPtr: {memory: device, size: sizeInBytes}
  CUDA_RESOURCE_DESC.res.pitch2D:
    devPtr: {memory: device, size: {width: width, item: numChannels, height: height, pitch: pitchInBytes}}
  CUDA_TEXTURE_DESC:
    flags: {type: CUtexture_flags}

enums:
  CUtexture_flags: {flags: true, macros: CU_TRSF_*}
  CUtexRefSetArray_flags: {flags: true, macros: CU_TRSA_*}
