functions:
  cuArray{,3D}Create:
    pHandle: {direction: out, release: cuArrayDestroy, context: true}
    pAllocateArray: in
  cuArray{,3D}GetDescriptor: {pArrayDescriptor: out}
  cu{,Mipmapped}ArrayGetSparseProperties: {sparseProperties: out}
  cu{,Mipmapped}ArrayGetMemoryRequirements: {memoryRequirements: out}
  cuArrayGetPlane:
    pPlaneArray: {direction: out, owner: hArray}
  cuArrayDestroy: {hArray: releases}
  cuMipmappedArrayCreate:
    pHandle: {direction: out, release: cuMipmappedArrayDestroy, context: true}
    pMipmappedArrayDesc: in
  cuMipmappedArrayGetLevel:
    pLevelArray: {direction: out, owner: hMipmappedArray}
  cuMipmappedArrayDestroy: {hMipmappedArray: releases}
  cuMemMapArrayAsync:
    mapInfoList: {direction: in, length: count}
    hStream: last_queue

structs:
  CUDA_ARRAY3D_DESCRIPTOR:
    Flags: {type: CUarray3D_flags}
  CUDA_ARRAY_SPARSE_PROPERTIES:
    flags: {type: CUarraySparse_flags}
  CUarrayMapInfo:
    resource:
      selector: resourceType
      cases:
        CU_RESOURCE_TYPE_ARRAY: array
        CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: mipmap
        CU_RESOURCE_TYPE_{LINEAR,PITCH2D}: null
    subresource:
      selector: subresourceType
      cases:
        CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_SPARSE_LEVEL: sparseLevel
        CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_MIPTAIL: miptail
    memHandle: {selector: memHandleType, cases: {CU_MEM_HANDLE_TYPE_GENERIC: memHandle}}
    flags: int

enums:
  CUarray3D_flags: {flags: true, macros: CUDA_ARRAY3D_*}
  CUarraySparse_flags: {flags: true, macros: CU_ARRAY_SPARSE_PROPERTIES_*}
