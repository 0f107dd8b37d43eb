# The manual's section Module Management.
shorthands:
  code: {memory: host, image: true}
  new_module: {direction: out, release: cuModuleUnload, context: true}
  jit: {values: optionValues, length: numOptions, cases: jit_options, default: null}

functions:
  cuModuleLoad: {module: new_module, fname: string}
  cuModuleLoadData: {module: new_module, image: code}
  cuModuleLoadFatBinary: {module: new_module, fatCubin: code}
  cuModuleUnload: {hmod: releases}
  cuModuleGetLoadingMode: {mode: out}
  cuModuleGet{Function,TexRef,SurfRef}:
    hfunc: &in_module {direction: out, owner: hmod}
    pTexRef: *in_module
    pSurfRef: *in_module
    name: string
  cuModuleGetFunctionCount: {count: out}
  cuModuleEnumerateFunctions:
    functions: {direction: out, length: numFunctions, capacity: cuModuleGetFunctionCount, owner: mod}
  cuModuleGetGlobal:
    dptr: {direction: out, size: bytes, owner: hmod}
    bytes: out
    name: string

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
