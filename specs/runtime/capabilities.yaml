functions:
  cudaDeviceSet{Limit,CacheConfig,SharedMemConfig}:
  cudaDeviceGetLimit: {twin: cuCtxGetLimit}
  cudaDeviceGetCacheConfig: {twin: cuCtxGetCacheConfig}
  cudaDeviceGetSharedMemConfig: {twin: cuCtxGetSharedMemConfig}
  cudaDeviceGetStreamPriorityRange: {twin: cuCtxGetStreamPriorityRange}
  cudaDeviceGet{HostAtomicCapabilities,P2PAtomicCapabilities,P2PAttribute,NvSciSyncAttributes}: {twin: true}
  cudaDeviceCanAccessPeer: {twin: true}
  cudaDeviceEnablePeerAccess: {flags: zero}
  cudaDeviceDisablePeerAccess:
  cudaDeviceFlushGPUDirectRDMAWrites:
  cudaCtxResetPersistingL2Cache:
  cudaProfiler{Start,Stop}:
  cudaGetDriverEntryPoint{,ByVersion}:
    symbol: string
    funcPtr: {direction: out, address: true, note: zero if there is no such function}
    flags: {type: cudaGetDriverEntryPointFlags, default: 0}
    driverStatus: {direction: out, failure: true}
  cudaGetExportTable: {twin: true}

enums:
  cuda{AtomicOperationCapability,GetDriverEntryPointFlags,FlushGPUDirectRDMAWritesOptions}: {flags: true}
  cudaNvSciSyncAttr_flags: {flags: true, macros: cudaNvSciSyncAttr*}
