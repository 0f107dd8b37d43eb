# The manual's section Green Contexts.
functions:
  cuGreenCtxCreate:
    phCtx: {direction: out, release: cuGreenCtxDestroy, lasts: true}
    flags: {type: CUgreenCtxCreate_flags}   # drivers before 13.1 refuse zero
  cuGreenCtxDestroy: {hCtx: releases}
  cuCtxFromGreenCtx:
    pContext: {direction: out, owner: hCtx}
  cu{Device,Ctx,GreenCtx,Stream}GetDevResource: {resource: out}
  cuDevSmResourceSplitByCount:
    result: {direction: out, length: nbGroups, capacity: caller}
    input: in
    remainder: out
    flags: {type: CUdevSmResourceSplitByCount_flags}
  cuDevSmResourceSplit:
    result: {direction: out, length: nbGroups, nullable: true}   # without it, counts of zero are allowed
    input: in
    remainder: out
    flags: int
    groupParams: {direction: inout, length: nbGroups}   # an smCount of zero is filled in
  cuDevResourceGenerateDesc:
    phDesc: out                             # nothing releases a descriptor
    resources: {direction: in, length: nbResources}
  cuGreenCtxRecordEvent: {after: {recorded_elsewhere: [hEvent]}}
  cuGreenCtxWaitEvent:
  cuStreamGetGreenCtx: {phCtx: out_or_none}
  cuGreenCtxStreamCreate:
    phStream: {direction: out, release: cuStreamDestroy, context: true}
    flags: {type: CUstream_flags}
  cuGreenCtxGetId: {greenCtx: nullable, greenCtxId: out}

structs:
  CUdevResource:
    nextResource: address
    unions:
      - selector: type
        cases:
          CU_DEV_RESOURCE_TYPE_INVALID: null
          CU_DEV_RESOURCE_TYPE_SM: sm
          CU_DEV_RESOURCE_TYPE_WORKQUEUE_CONFIG: wqConfig
          CU_DEV_RESOURCE_TYPE_WORKQUEUE: wq
  CUdevWorkqueueResource: {opaque: true}
  CUdevSmResource:
    flags: {type: CUdevSmResourceGroup_flags}
  CU_DEV_SM_RESOURCE_GROUP_PARAMS:
    flags: {type: CUdevSmResourceGroup_flags}

enums:
  CUgreenCtxCreate_flags: {flags: true}
  CUdevSmResource{Group,SplitByCount}_flags: {flags: true}
