# Contexts other than the primary one, and the settings of any.
functions:
  cuCtxCreate:
    pctx: {direction: out, release: cuCtxDestroy, lasts: true}
    ctxCreateParams: {direction: in, nullable: true}
    flags: {type: CUctx_flags}
  cuGLCtxCreate:
    pCtx: {direction: out, release: cuCtxDestroy, lasts: true}
    Flags: {type: CUctx_flags}
  cuCtxAttach:
    pctx: {direction: out, release: cuCtxDetach, shared: true, lasts: true}
    flags: zero
  cuCtx{Destroy,Detach}: {ctx: releases}
  cuCtxGetLimit: {pvalue: out}
  cuCtxSetLimit:
  cuCtxGetApiVersion: {ctx: nullable, version: out}
  cuCtxGetStreamPriorityRange: {leastPriority: out, greatestPriority: out}
  cuCtxResetPersistingL2Cache:
  cuCtxGetExecAffinity: {pExecAffinity: out}
  cuCtxEnablePeerAccess: {Flags: zero}
  cuCtxDisablePeerAccess:

structs:
  CUctxCreateParams:
    execAffinityParams: {length: numExecAffinityParams}
    cigParams: in
  CUctxCigParam: {sharedData: address}
  CUexecAffinityParam:
    param:
      selector: type
      cases: {CU_EXEC_AFFINITY_TYPE_SM_COUNT: smCount, CU_EXEC_AFFINITY_TYPE_MAX: null}
