functions:
  cuKernelGetFunction:
    pFunc: {direction: out, owner: kernel}
    after: {loaded_in_context: [pFunc]}
  cuKernelGetLibrary: {pLib: out}
  cuFuncGetModule:
    hmod: {direction: out, beside: hfunc}   # it may be a library's
  cu{Kernel,Func}GetAttribute: {pi: out}
  cu{Kernel,Func}Set{Attribute,CacheConfig}:
  cu{Func,Ctx}SetSharedMemConfig:
  cuCtxSetCacheConfig:
  cuCtxGetCacheConfig: {pconfig: out}
  cuCtxGetSharedMemConfig: {pConfig: out}
  cu{Kernel,Func}GetName: {name: out_string}
  cu{Kernel,Func}GetParamInfo: {paramOffset: out, paramSize: out}
  cu{Kernel,Func}GetParamCount: {paramCount: out}
  cuFuncIsLoaded: {state: out}
  cuFuncLoad:
