# The manual's section Unified Addressing.
shorthands:
  managed_range: {memory: either, size: count}

functions:
  cuPointerGetAttribute:
    data: {direction: out, selector: attribute, cases: pointer_attributes, owner: ptr}
    ptr: &anywhere {memory: either, strided: true}
  cuPointerGetAttributes:
    data: {direction: out, selector: attributes, length: numAttributes, cases: pointer_attributes, owner: ptr}
    ptr: *anywhere
  cuPointerSetAttribute:
    value: {direction: in, selector: attribute, cases: pointer_attributes}
    ptr: *anywhere
  cuMemPrefetchAsync: {devPtr: managed_range, flags: zero, hStream: last_queue}
  cuMemAdvise: {devPtr: managed_range}
  cuMem{Prefetch,Discard,DiscardAndPrefetch}BatchAsync:
    dptrs: {direction: in, length: count, memory: either, size: sizes}
    sizes: {direction: in, length: count}
    prefetchLocs: {direction: in, length: numPrefetchLocs}
    prefetchLocIdxs: {direction: in, length: numPrefetchLocs}
    flags: int
    hStream: queue                          # the legacy stream is refused
  cuMemGetLocationInfo:
    ptr: {memory: either, size: size}
    location_out: {direction: out, length: size, per: summaryGranularity}
  cuMemRangeGetAttribute:
    data: {direction: out, selector: attribute, size: dataSize, cases: range_attributes}
    devPtr: managed_range
  cuMemRangeGetAttributes:
    data: {direction: out, selector: attributes, length: numAttributes, size: dataSizes, cases: range_attributes}
    devPtr: managed_range

tables:
  # The header gives no width for most of these: they are what driver 580 writes.
  pointer_attributes:
    CU_POINTER_ATTRIBUTE_CONTEXT: CUcontext
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE: CUmemorytype
    CU_POINTER_ATTRIBUTE_{DEVICE_POINTER,RANGE_START_ADDR,MAPPING_BASE_ADDR}: device_address
    CU_POINTER_ATTRIBUTE_HOST_POINTER: {ctype: void *, memory: host}
    CU_POINTER_ATTRIBUTE_P2P_TOKENS: CUDA_POINTER_ATTRIBUTE_P2P_TOKENS
    CU_POINTER_ATTRIBUTE_{SYNC_MEMOPS,IS_MANAGED,MAPPED}: truth
    CU_POINTER_ATTRIBUTE_IS_{LEGACY_CUDA_IPC,GPU_DIRECT_RDMA,HW_DECOMPRESS}_CAPABLE: truth
    CU_POINTER_ATTRIBUTE_{BUFFER_ID,MEMORY_BLOCK_ID}: unsigned long long
    CU_POINTER_ATTRIBUTE_{DEVICE,LOCALITY_DOMAIN}_ORDINAL: int
    CU_POINTER_ATTRIBUTE_{RANGE,MAPPING}_SIZE: size_t
    CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: {ctype: unsigned long long, type: CUmemAllocationHandleType}
    CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS
    CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: CUmemoryPool
  range_attributes:
    CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: truth
    CU_MEM_RANGE_ATTRIBUTE_{PREFERRED,LAST_PREFETCH}_LOCATION{,_ID}: int
    CU_MEM_RANGE_ATTRIBUTE_{PREFERRED,LAST_PREFETCH}_LOCATION_TYPE: CUmemLocationType
    CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY: {ctype: "int[128]", terminator: CU_DEVICE_INVALID}
