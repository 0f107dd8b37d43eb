# The deprecated ways to launch.
functions:
  cuFuncSet{BlockShape,SharedSize}:
  cuParamSet{Size,i,f,TexRef}:
  cuParamSetv:
    ptr: {memory: host, size: numbytes}
  cuLaunch{,Grid}: {launches: true, on_default_stream: true}
  cuLaunchGridAsync: {hStream: last_queue, launches: true}
  cuLaunchCooperativeKernelMultiDevice:
    launchParamsList: {direction: in, length: numDevices}
    flags: {type: CUmultiDeviceLaunch_flags, default: 0}
    after: {launched_on_each: [launchParamsList]}

structs:
  CUDA_LAUNCH_PARAMS:
    function: launchable
    kernelParams: {kernel: [function]}

enums:
  CUmultiDeviceLaunch_flags: {flags: true, macros: CUDA_COOPERATIVE_LAUNCH_MULTI_DEVICE_*}
