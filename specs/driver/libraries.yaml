# The manual's section Library Management.
functions:
  cuLibraryLoad{Data,FromFile}:
    library: {direction: out, release: cuLibraryUnload}
    code: {like: code, keep: library}       # for CU_LIBRARY_BINARY_IS_PRESERVED
    fileName: string
    # Loading is lazy, so CUDA may compile, and write to the logs, after the call.
    jitOptions: {like: jit, values: jitOptionsValues, length: numJitOptions, log: true, keep: library}
    libraryOptions:
      values: libraryOptionValues
      length: numLibraryOptions
      cases: library_options
      default: null
      keep: library
  cuLibraryUnload: {library: releases}
  cuLibraryGetKernel:
    pKernel: {direction: out, owner: library}
    name: string
    log_of: library
  cuLibraryGetKernelCount: {count: out, log_of: lib}
  cuLibraryEnumerateKernels:
    kernels: {direction: out, length: numKernels, capacity: cuLibraryGetKernelCount, owner: lib}
    log_of: lib
  cuLibraryGetModule:
    pMod: {direction: out, owner: library}
    after: {loaded_in_context: [pMod]}
    log_of: library
  cuLibraryGetGlobal:
    dptr: {direction: out, size: bytes, owner: library}
    bytes: out
    name: string
    after: {loaded_in_context: [dptr]}
    log_of: library
  cuLibraryGetManaged:
    dptr: {direction: out, memory: either, size: bytes, owner: library}
    bytes: out
    name: string
    log_of: library
  cuLibraryGetUnifiedFunction:
    fptr: {direction: out, address: true}
    symbol: string
    log_of: library

  cuKernelGetFunction:
    pFunc: {direction: out, owner: kernel}
    after: {loaded_in_context: [pFunc]}
  cuKernelGetLibrary: {pLib: out}
  cuKernelGetAttribute: {pi: out}
  cuKernelSet{Attribute,CacheConfig}:
  cuKernelGetName: {name: out_string}
  cuKernelGetParamInfo: {paramOffset: out, paramSize: out}
  cuKernelGetParamCount: {paramCount: out}

structs:
  CUlibraryHostUniversalFunctionAndDataTable: {functionTable: address, dataTable: address}

tables:
  library_options:
    CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE: CUlibraryHostUniversalFunctionAndDataTable
    CU_LIBRARY_BINARY_IS_PRESERVED: int
    CU_LIBRARY_NUM_OPTIONS: null
