# The manual's sections Primary Context Management and Context Management.
functions:
  cuDevicePrimaryCtxRetain:
    pctx: {direction: out, release: cuDevicePrimaryCtxRelease, arguments: [dev], shared: true, lasts: true}
  cuDevicePrimaryCtxRelease: {around: {releasing_primary: [dev]}}
  cuDevicePrimaryCtxReset: {around: {resetting_primary: [dev]}}
  cuDevicePrimaryCtxGetState:
    flags: {direction: out, type: CUctx_flags}
    active: out_bool
  cu{DevicePrimaryCtx,Ctx}SetFlags:
    flags: {type: CUctx_flags}
  cuCtxPushCurrent:
  cuCtxPopCurrent: {pctx: out}
  cuCtxSetCurrent: {ctx: nullable}
  cuCtxGetCurrent: {pctx: out_or_none}
  cuCtxGetDevice{,_v2}: {device: out, ctx: nullable}
  cuCtxGetFlags:
    flags: {direction: out, type: CUctx_flags}
  cuCtxGetId: {ctx: nullable, ctxId: out}
  cuCtxSynchronize{,_v2}: {ctx: nullable, after: {waited: []}}
  cuCtxRecordEvent: {after: {recorded_elsewhere: [hEvent]}}
  cuCtxWaitEvent:

  cuCtxCreate:
    pctx: {direction: out, release: cuCtxDestroy, lasts: true}
    ctxCreateParams: {direction: in, nullable: true}
    flags: {type: CUctx_flags}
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

  cuCtxSet{Cache,SharedMem}Config:
  cuCtxGetCacheConfig: {pconfig: out}
  cuCtxGetSharedMemConfig: {pConfig: out}

structs:
  CUctxCreateParams:
    execAffinityParams: {length: numExecAffinityParams}
    cigParams: in
  CUctxCigParam: {sharedData: address}
  CUexecAffinityParam:
    param:
      selector: type
      cases: {CU_EXEC_AFFINITY_TYPE_SM_COUNT: smCount, CU_EXEC_AFFINITY_TYPE_MAX: null}

enums:
  CUctx_flags: {flags: true, choices: CU_CTX_SCHED_MASK}
