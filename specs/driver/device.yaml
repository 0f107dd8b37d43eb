# The manual's section Device Management.
functions:
  cuDeviceGet: {device: out}
  cuDeviceGetCount: {count: out}
  cuDeviceGetName:
    name: {like: out_string, length: len, capacity: 256}
  cuDeviceGetUuid: {uuid: out}
  cuDeviceTotalMem: {bytes: out}

  cuDeviceGetAttribute: {pi: out}
  cuDeviceGetProperties: {prop: out}
  cuDeviceComputeCapability: {major: out, minor: out}
  cuDeviceGetLuid:
    luid: {direction: out, length: 8}
    deviceNodeMask: out

  cuDeviceSetMemPool: {after: {device_pool_set: [dev, pool]}}
  cuDeviceGetMemPool: {pool: out}
  cuDeviceGetDefaultMemPool: {pool_out: out}

  cuDeviceGetTexture1DLinearMaxWidth: {maxWidthInElements: out}
  cuDeviceGetHostAtomicCapabilities:
    capabilities: {direction: out, length: count, type: CUatomicOperationCapability}
    operations: {direction: in, length: count}
  cuDeviceGetNvSciSyncAttributes:
    nvSciSyncAttrList: address              # made by NvSciSync, which cubind does not bind
    flags: {type: CUnvSciSyncAttr_flags}
  cuDeviceGetExecAffinitySupport: {pi: out_bool}
  cuFlushGPUDirectRDMAWrites:

structs:
  CUuuid: {opaque: true}

enums:
  CUatomicOperationCapability: {flags: true}
  CUflushGPUDirectRDMAWritesOptions: {flags: true}
  CUnvSciSyncAttr_flags: {flags: true, macros: CUDA_NVSCISYNC_ATTR_*}
