functions:
  cudaGet{ErrorName,ErrorString}: {returns: string}
  cuda{Get,PeekAt}LastError: {returns: {}}  # the status is the answer
  cudaDriverGetVersion: {twin: true}
  cudaRuntimeGetVersion: {runtimeVersion: out}
  cudaGetDeviceCount: {twin: cuDeviceGetCount}
  cudaGetDevice: {twin: cuCtxGetDevice}
  cudaSetDevice:
  cudaInitDevice:
    deviceFlags: {type: cudaDevice_flags, default: 0}
    flags: {type: cudaInitDevice_flags, default: 0}
  cudaSetValidDevices:
    device_arr: {direction: in, length: len, nullable: true}
  cudaSetDeviceFlags: {twin: cuCtxSetFlags}
  cudaGetDeviceFlags: {twin: cuCtxGetFlags}
  cudaDeviceReset: {around: {resetting_device: []}}
  cudaDeviceSynchronize: {twin: cuCtxSynchronize}
  cudaGetDeviceProperties: {prop: out}
  cudaChooseDevice: {device: out, prop: in}
  cudaDeviceGet{Attribute,ByPCIBusId,PCIBusId}: {twin: true}

structs:
  cudaDeviceProp: {name: string}

enums:
  cudaDevice_flags:
    flags: true
    macros: [cudaDeviceSchedule*, cudaDeviceBlockingSync, cudaDeviceMapHost, cudaDeviceLmem*, cudaDeviceSyncMemops, cudaDeviceMask]
    choices: cudaDeviceScheduleMask
  cudaInitDevice_flags: {flags: true, macros: cudaInitDeviceFlags*}
