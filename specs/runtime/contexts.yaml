functions:
  cudaDeviceGetDevResource: {twin: true}
  cudaDevSmResourceSplit{,ByCount}: {twin: true}
  cudaDevResourceGenerateDesc: {twin: true}
  cudaStreamGetDevResource: {twin: true}
  cudaGreenCtxCreate:
    phCtx: {direction: out, release: cudaExecutionCtxDestroy, lasts: true}
    flags: zero
  cudaDeviceGetExecutionCtx: {ctx: out}
  cudaExecutionCtxDestroy: {ctx: releases}
  cudaExecutionCtxGet{DevResource,Device,Id}: {resource: out, device: out, ctxId: out}
  cudaExecutionCtxStreamCreate:
    phStream: {direction: out, release: cudaStreamDestroy, context: true}
    flags: {type: cudaStream_flags}
  cudaExecutionCtxSynchronize: {after: {waited: []}}
  cudaExecutionCtxRecordEvent: {after: {recorded_elsewhere: [event]}}
  cudaExecutionCtxWaitEvent:

structs:
  cudaDevResource:
    nextResource: address
    unions:
      - selector: type
        cases:
          cudaDevResourceTypeInvalid: null
          cudaDevResourceTypeSm: sm
          cudaDevResourceTypeWorkqueueConfig: wqConfig
          cudaDevResourceTypeWorkqueue: wq
  cudaDevWorkqueueResource: {opaque: true}
  cudaDevSmResource{,GroupParams}:
    flags: {type: cudaDevSmResourceGroup_flags}

enums:
  cudaDevSmResource{Group,SplitByCount}_flags: {flags: true}
