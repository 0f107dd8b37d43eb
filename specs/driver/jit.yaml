# Loading and linking with the options of the just-in-time compiler.
shorthands:
  jit: {values: optionValues, length: numOptions, cases: jit_options, default: null}

functions:
  cuModuleLoadDataEx:
    module: new_module
    image: code
    options: {like: jit, log: true}

  cuLinkCreate:
    options: {like: jit, log: true, keep: stateOut}   # CUDA writes to them until the state is destroyed
    stateOut: {direction: out, release: cuLinkDestroy, context: true}
  cuLinkAddData:
    data: {like: code, size: size}
    name: {string: true, nullable: true, default: null}
    options: jit
    log_of: state
  cuLinkAddFile: {path: string, options: jit, log_of: state}
  cuLinkComplete:
    cubinOut: {direction: out, length: sizeOut, capacity: lent}
    log_of: state
  cuLinkDestroy: {state: releases}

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

structs:
  CUlibraryHostUniversalFunctionAndDataTable: {functionTable: address, dataTable: address}

tables:
  jit_options:
    CU_JIT_{MAX_REGISTERS,OPTIMIZATION_LEVEL,MIN_CTA_PER_SM,MAX_THREADS_PER_BLOCK}: unsigned int
    CU_JIT_THREADS_PER_BLOCK: {ctype: unsigned int, direction: inout}
    CU_JIT_WALL_TIME: {ctype: float, direction: out}
    CU_JIT_INFO_LOG_BUFFER: {ctype: char *, memory: host, access: write, size: CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES}
    CU_JIT_ERROR_LOG_BUFFER:
      {ctype: char *, memory: host, access: write, size: CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log: true}
    CU_JIT_{INFO,ERROR}_LOG_BUFFER_SIZE_BYTES: {ctype: unsigned int, direction: inout}
    CU_JIT_TARGET: CUjit_target
    CU_JIT_FALLBACK_STRATEGY: CUjit_fallback
    CU_JIT_CACHE_MODE: CUjit_cacheMode
    CU_JIT_{TARGET_FROM_CUCONTEXT,GENERATE_DEBUG_INFO,LOG_VERBOSE,GENERATE_LINE_INFO}: int
    CU_JIT_{NEW_SM3X_OPT,FAST_COMPILE,LTO,FTZ,PREC_DIV,PREC_SQRT,FMA}: int
    CU_JIT_{OPTIMIZE_UNUSED_DEVICE_VARIABLES,POSITION_INDEPENDENT_CODE,OVERRIDE_DIRECTIVE_VALUES}: int
    CU_JIT_{SPLIT_COMPILE,BINARY_LOADER_THREAD_COUNT}: unsigned int
    CU_JIT_GLOBAL_SYMBOL_NAMES: {ctype: char **, string: true, length: CU_JIT_GLOBAL_SYMBOL_COUNT}
    CU_JIT_GLOBAL_SYMBOL_ADDRESSES: {ctype: void **, memory: either, length: CU_JIT_GLOBAL_SYMBOL_COUNT}
    CU_JIT_REFERENCED_KERNEL_NAMES: {ctype: char **, string: true, length: CU_JIT_REFERENCED_KERNEL_COUNT}
    CU_JIT_REFERENCED_VARIABLE_NAMES: {ctype: char **, string: true, length: CU_JIT_REFERENCED_VARIABLE_COUNT}
    CU_JIT_{GLOBAL_SYMBOL,REFERENCED_KERNEL,REFERENCED_VARIABLE}_COUNT: unsigned int
    CU_JIT_NUM_OPTIONS: null
  library_options:
    CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE: CUlibraryHostUniversalFunctionAndDataTable
    CU_LIBRARY_BINARY_IS_PRESERVED: int
    CU_LIBRARY_NUM_OPTIONS: null
