functions:
  cudaLaunchHostFunc{,_v2}: {twin: true}
  cudaStreamAddCallback: {twin: true}
  cudaDeviceRegisterAsyncNotification:
    twin: true
    callback: {direction: out, release: cudaDeviceUnregisterAsyncNotification, arguments: [device], lasts: true}
  cudaDeviceUnregisterAsyncNotification: {callback: releases}
  cudaLogs{RegisterCallback,UnregisterCallback,Current,DumpToFile,DumpToMemory}: {twin: true}
  cudaUserObject{Create,Retain,Release}: {twin: true}
  cudaGraph{Retain,Release}UserObject: {twin: true}

callbacks:
  cuda{HostFn,StreamCallback}_t: {userData: closure}
  cudaAsyncCallback: {arg0: in, arg1: closure}
  cudaLogsCallback_t: {data: closure, message: string, length: reserved}

structs:
  cudaAsyncNotificationInfo_t:
    info: {selector: type, cases: {cudaAsyncNotificationTypeOverBudget: overBudget}}

enums:
  cudaUserObject{,Retain}Flags: {flags: true}
