functions:
  cuLaunchHostFunc{,_v2}:
    hStream: queue
    fn: {scope: stream, closure: userData}
    syncMode: {type: CUhostTaskSyncMode}
  cuStreamAddCallback:
    hStream: queue
    callback: {scope: stream, closure: userData}
    flags: zero
  cuDeviceRegisterAsyncNotification:
    callbackFunc: {scope: kept, closure: userData, keep: callback}
    callback: {direction: out, release: cuDeviceUnregisterAsyncNotification, arguments: [device], lasts: true}
  cuDeviceUnregisterAsyncNotification: {callback: releases}

callbacks:
  CUhostFn: {userData: closure}
  CUstreamCallback: {userData: closure}
  CUasyncCallback: {info: in, userData: closure}

structs:
  CUasyncNotificationInfo:
    info: {selector: type, cases: {CU_ASYNC_NOTIFICATION_TYPE_OVER_BUDGET: overBudget}}
