# The manual's section Virtual Memory Management.
shorthands:
  physical: {direction: out, release: cuMemRelease}
  exported_handle: {direction: out, selector: handleType, cases: shareable_handles}
  imported_handle: {direction: value, selector: handleType, cases: shareable_handles}

functions:
  cuMemMapArrayAsync:
    mapInfoList: {direction: in, length: count}
    hStream: last_queue

  cuMemAddressReserve:
    ptr: {direction: out, release: cuMemAddressFree, arguments: [size], size: size}
    alignment: {default: 0}
    addr: {memory: device, nullable: true, default: null}
    flags: zero
    after: {reserved: [ptr]}
  cuMemAddressFree: {ptr: releases}
  cuMemCreate: {handle: physical, prop: in, flags: zero}
  cuMemRelease: {handle: releases}
  cuMemMap:
    ptr: {memory: device, size: size}
    flags: zero
    after: {mapped: [ptr, size]}
  cuMemUnmap:
    ptr: {memory: device, size: size}
    around: {unmapping: [ptr, size]}
  cuMemSetAccess:
    ptr: {memory: device, size: size}
    desc: {direction: in, length: count}
    around: {setting_access: [ptr, size, desc]}
  cuMemGetAccess:
    flags: {direction: out, type: CUmemAccess_flags}
    location: in
    ptr: device
  cuMemExportToShareableHandle:
    shareableHandle: {like: exported_handle, note: the caller closes it}
    flags: zero
  cuMemImportFromShareableHandle:
    handle: {like: physical, shared: true}
    osHandle: {like: imported_handle, selector: shHandleType}
  cuMemGetAllocationGranularity: {granularity: out, prop: in}
  cuMemGetAllocationPropertiesFromHandle: {prop: out}
  cuMemRetainAllocationHandle:
    handle: {like: physical, shared: true}
    addr: device

structs:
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
  CUmemLocation:
    unions:
      - selector: type
        cases:
          # CUDA ignores the id of the last three, but C programs set it all the same.
          CU_MEM_LOCATION_TYPE_{DEVICE,HOST_NUMA,HOST,HOST_NUMA_CURRENT,INVISIBLE}: id
          CU_MEM_LOCATION_TYPE_DEVICE_LOCALITY_DOMAIN: localized
          CU_MEM_LOCATION_TYPE_{INVALID,MAX}: null
        defaults: [CU_MEM_LOCATION_TYPE_DEVICE]
  CUmemAllocationProp: {win32HandleMetaData: address}
  CUmemAllocationProp.allocFlags:
    compressionType: {type: CUmemAllocationCompType}
    usage: {type: CUmemCreateUsage_flags}
  CUmemFabricHandle: {opaque: true}

tables:
  shareable_handles:
    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR: int
    CU_MEM_HANDLE_TYPE_WIN32{,_KMT}: uintptr_t
    CU_MEM_HANDLE_TYPE_FABRIC: CUmemFabricHandle
    CU_MEM_HANDLE_TYPE_{NONE,MAX}: null

enums:
  CUmemAllocationHandleType: {flags: true}
  CUmemCreateUsage_flags: {flags: true, macros: CU_MEM_CREATE_USAGE_*}
