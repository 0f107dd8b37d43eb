# The manual's section Stream Ordered Memory Allocator.
shorthands:
  new_pool: {direction: out, release: cuMemPoolDestroy}

functions:
  cuMemAllocAsync:
    dptr: &ordered {direction: out, release: cuMemFreeAsync, size: bytesize}
    hStream: last_queue
  cuMemAllocFromPoolAsync:
    dptr: *ordered
    pool: {keep: dptr}
    hStream: last_queue
  cuMemFreeAsync:
    dptr: {releases: true, nullable: true}
    hStream: {queue: true, default: allocating}

  cuMemPoolCreate: {pool: new_pool, poolProps: in}
  cuMemPoolDestroy: {pool: releases}
  cuMemPoolTrimTo:
  cuMemSetMemPool: {location: in, after: {location_pool_set: [location, type, pool]}}
  cuMemGetMemPool: {pool: out, location: in}
  cuMemGetDefaultMemPool: {pool_out: out, location: in}
  cuMemPoolSetAttribute:
    value: {direction: in, selector: attr, cases: pool_attributes}
  cuMemPoolGetAttribute:
    value: {direction: out, selector: attr, cases: pool_attributes}
  cuMemPoolSetAccess:
    map: {direction: in, length: count}
  cuMemPoolGetAccess: {flags: out, location: in}
  cuMemPoolExportToShareableHandle:
    handle_out: {like: exported_handle, note: the caller closes it}
    flags: zero
  cuMemPoolImportFromShareableHandle: {pool_out: new_pool, handle: imported_handle, flags: zero}
  cuMemPoolExportPointer: {shareData_out: out, ptr: device, after: {exported: [ptr]}}
  cuMemPoolImportPointer:
    ptr_out: {direction: out, release: cuMemFree, shared: true}
    pool: {keep: ptr_out}
    shareData: in
    after: {measured: [ptr_out]}

structs:
  CUmemPoolProps:
    win32SecurityAttributes: address
    usage: {type: CUmemPoolUsage_flags}
  CUmemPoolPtrExportData: {opaque: true}

tables:
  pool_attributes:
    CU_MEMPOOL_ATTR_REUSE_{FOLLOW_EVENT_DEPENDENCIES,ALLOW_OPPORTUNISTIC,ALLOW_INTERNAL_DEPENDENCIES}: truth
    CU_MEMPOOL_ATTR_{RELEASE_THRESHOLD,MAX_POOL_SIZE}: cuuint64_t
    CU_MEMPOOL_ATTR_{RESERVED,USED}_MEM_{CURRENT,HIGH}: cuuint64_t
    CU_MEMPOOL_ATTR_ALLOCATION_TYPE: CUmemAllocationType
    CU_MEMPOOL_ATTR_EXPORT_HANDLE_TYPES: CUmemAllocationHandleType
    CU_MEMPOOL_ATTR_{LOCATION_ID,LOCALITY_DOMAIN_ID}: int
    CU_MEMPOOL_ATTR_LOCATION_TYPE: CUmemLocationType
    CU_MEMPOOL_ATTR_HW_DECOMPRESS_ENABLED: truth

enums:
  CUmemPoolUsage_flags: {flags: true, macros: CU_MEM_POOL_CREATE_USAGE_*}
