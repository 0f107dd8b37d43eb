functions:
  cuDeviceGetTexture1DLinearMaxWidth: {maxWidthInElements: out}
  cuDeviceGet{Host,P2P}AtomicCapabilities:
    capabilities: {direction: out, length: count, type: CUatomicOperationCapability}
    operations: {direction: in, length: count}
  cuDeviceGetNvSciSyncAttributes:
    nvSciSyncAttrList: address              # made by NvSciSync, which cubind does not bind
    flags: {type: CUnvSciSyncAttr_flags}
  cuDeviceGetExecAffinitySupport: {pi: out_bool}
  cuDeviceCanAccessPeer: {canAccessPeer: out_bool}
  cuDeviceGetP2PAttribute: {value: out}
  cuFlushGPUDirectRDMAWrites:
  cuDeviceGetCliqueCount: {count: out}
  cuDeviceGetCliqueInfo:
    cliqueInfo: {direction: out, length: count, capacity: cuDeviceGetCliqueCount}
  cuGetProcAddress:
    symbol: string
    pfn: {direction: out, address: true, note: zero if there is no such function}
    flags: {type: CUdriverProcAddress_flags, default: 0}
    symbolStatus: {direction: out, failure: true}
  cuGetExportTable:
    ppExportTable: {direction: out, address: true}
    pExportTableId: in

enums:
  CUatomicOperationCapability: {flags: true}
  CUdriverProcAddress_flags: {flags: true}
  CUflushGPUDirectRDMAWritesOptions: {flags: true}
  CUnvSciSyncAttr_flags: {flags: true, macros: CUDA_NVSCISYNC_ATTR_*}
