# What CUDA 13.0 dropped.
functions:
  # It gave these the names of their first versions.
  cuda{EventElapsedTime,MemAdvise,MemPrefetchAsync,StreamUpdateCaptureDependencies}_v2: {twin: true}
  cudaGraph{AddNode,GetEdges,AddDependencies,RemoveDependencies}_v2: {twin: true}
  cudaGraphNodeGet{Dependencies,DependentNodes}_v2: {twin: true}
  cudaStreamGetCaptureInfo_v3: {twin: true}

  cudaThreadExit: {like: cudaDeviceReset}
  cudaThreadSynchronize: {like: cudaDeviceSynchronize}
  cudaThreadGetLimit: {like: cudaDeviceGetLimit}
  cudaThreadGetCacheConfig: {like: cudaDeviceGetCacheConfig}
  cudaThreadSet{Limit,CacheConfig}:
  cudaSetDoubleFor{Device,Host}: {d: inout}
  cudaLaunchCooperativeKernelMultiDevice: {skip: use the driver's cuLaunchCooperativeKernelMultiDevice}

structs:
  cudaLaunchParams: {skip: only cudaLaunchCooperativeKernelMultiDevice takes it}
  cudaExternalSemaphore{Signal,Wait}Params_v1: {skip: no function takes it}
