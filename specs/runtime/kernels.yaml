shorthands:
  entry_point: {ctype: cudaKernel_t}

functions:
  cudaLibrary{LoadData,LoadFromFile,Unload,GetKernel,GetKernelCount,EnumerateKernels}: {twin: true}
  cudaLibraryGet{Global,Managed,UnifiedFunction}: {twin: true}
  cudaKernelSetAttributeForDevice:
  # These two take the host address of a kernel that nvcc compiled into a loaded library.
  cudaGetKernel: {kernelPtr: out, entryFuncAddr: address}
  cudaGetFuncBySymbol: {functionPtr: out, symbolPtr: address, after: {loaded_in_context: [functionPtr]}}

  cudaFuncSet{Attribute,CacheConfig,SharedMemConfig}: {func: entry_point}
  cudaFuncGetAttributes: {attr: out, func: entry_point}
  cudaFuncGet{Name,ParamInfo,ParamCount}: {twin: true, func: entry_point}

structs:
  cudalibraryHostUniversalFunctionAndDataTable: {functionTable: address, dataTable: address}

tables:
  jit_options:
    cudaJit{MaxRegisters,OptimizationLevel,MinCtaPerSm,MaxThreadsPerBlock}: unsigned int
    cudaJitThreadsPerBlock: {ctype: unsigned int, direction: inout}
    cudaJitWallTime: {ctype: float, direction: out}
    cudaJitInfoLogBuffer: {ctype: char *, memory: host, access: write, size: cudaJitInfoLogBufferSizeBytes}
    cudaJitErrorLogBuffer: {ctype: char *, memory: host, access: write, size: cudaJitErrorLogBufferSizeBytes, log: true}
    cudaJit{Info,Error}LogBufferSizeBytes: {ctype: unsigned int, direction: inout}
    cudaJitFallbackStrategy: cudaJit_Fallback
    cudaJitCacheMode: cudaJit_CacheMode
    cudaJit{GenerateDebugInfo,LogVerbose,GenerateLineInfo,PositionIndependentCode,OverrideDirectiveValues}: int
  library_options:
    cudaLibraryHostUniversalFunctionAndDataTable: cudalibraryHostUniversalFunctionAndDataTable
    cudaLibraryBinaryIsPreserved: int
