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

enums:
  CUctx_flags: {flags: true, choices: CU_CTX_SCHED_MASK}
