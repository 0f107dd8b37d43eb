# The specs in this folder are model-labelled, from the documentation in the headers.
# `twin` gives a function the entry of its counterpart in the driver, parameter by parameter.
format: 1
title: the CUDA runtime
product: CUDA
version: CUDART_VERSION
release_function: cudaRuntimeGetVersion
uses: [driver]
wheels:
  - name: nvidia-cuda-runtime
    version: 13.5.76
    headers:
      builtin_types.h: 2714fd55fdaadac9f14c138bf400b33666334d60023b654e554bb529d16deff8
      cuda_device_runtime_api.h: 0a159d4210c02213df336c8582700b617d6d298a7d74d9eb16c561bc5f4e9b7c
      cuda_gl_interop.h: 55012cc0578e045e8937a434a5d964bdce564fb6c3d459d37ca7b0bc036e9427
      cuda_runtime_api.h: f342678b8b0946910724763f45c33539a496257eebd38065465db8ab0b0737e3
      device_types.h: d8b171a190493e80395741f511b29311a5c38b718324fb7338f7511c36ae7084
      driver_types.h: ba262fae44f216b4e817c010af4dc294985a0ff2857a16f1d83fc015651818ca
      library_types.h: f75e715c673c5058112b60a0f3ed9dc529150f641bd21d868a20612d1da77f5f
      surface_types.h: 5e41570f59c76de48c81a8d1f94244f6e43b4c1cb32678dd9d42f8fb21a2b9f9
      texture_types.h: ef79ed57283cafc7f32b2e55224eb2baf0b8e460de59ea5a2c8a8893e337462f
      vector_types.h: ded087a2c3ca89fd3a5150589175aca0aa4714357016209ea3e7a51f94845e75
      # The rest are for the math libraries.
      channel_descriptor.h: b78717961fe4aa0c3529fd5e6260331746249bd59b5fad1eebfdc7bc12ba9d1a
      cuComplex.h: 5a9720a5a88f854fe8f6c4cf31c353119bb25c321cf31deccf8754592ced2f68
      cuda_bf16.h: a8fc49c08e74c10a72a06a44f907d1a9f6131bc1b6931624e3c26fc0fa5201e2
      cuda_bf16.hpp: d718f70e301d2bcc852bf4c5609dbaf81585ac64dacdbd69decf32eddf90de7b
      cuda_fp16.h: b0d4c4df187dcdfaf4dcb5de214c6b4577af08533ca5694e21d7fb1781bd7ee3
      cuda_fp16.hpp: 547c952293bb2144546fe2689b787f20ee5c7d8b380116cba3292200903a2ad6
      cuda_runtime.h: c93f92894cabfeafab0c1b7c575b8c932416e2959f8046ef19b79eb82199b6ae
      driver_functions.h: 70ddc88d1033d8c8f63e3df94b2c4922464d0c3bac9c9a9aab305d333a5029b0
      vector_functions.h: f15e2cc5f6b26a617143551b8aed48bd74e5d997ecbe9e3a7abe7cb430262d6b
      vector_functions.hpp: 4d2ef3eff9431eba4e3fe0ae7e2121d24013afb0b7660b40531b1641d9010541
  - name: nvidia-cuda-crt
    version: 13.5.79
    headers:
      crt/host_config.h: 1a604ce8662bfbd92a548f080a0183adbf3e216e1fac9afdab8211858e533bae
      crt/host_defines.h: 263c17b5d4847692246c7002232a0269c9a111c9d50ad2cd3449baef58a6004b
  - name: nvidia-cuda-profiler-api
    version: 13.5.76
    headers:
      cuda_profiler_api.h: bb8e03c217df1309ccfe3249c4fac1bcd577bdcff5c65944217548195204118e
headers: [GL/gl.h, cuda_runtime_api.h, cuda_gl_interop.h, cuda_profiler_api.h, library_types.h]
pathfinder: cudart
installed: {function: cudaRuntimeGetVersion, scale: 1000}
install: Install it with cubind's extra, pip install ".[runtime]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/cuda-runtime-api/group__{group}.html
reserved: 'reserved\d*|pad|unused|_.*'

status:
  type: cudaError_t
  success: cudaSuccess
  prefix: cudaError
  base: RuntimeApiError
  describe: cudaGetErrorString
  clear: cudaGetLastError
  hints:
    cudaErrorInsufficientDriver: Install a driver for CUDA 13 or later, from https://www.nvidia.com/drivers.
    cudaErrorNoDevice: Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it.
    cudaErrorMemoryAllocation: cudaMemGetInfo() gives the free and the total memory of the device.
    cudaErrorInitializationError: >-
      A process that was forked after CUDA was first used cannot use it: start it with the "spawn"
      method instead.
    cudaErrorInvalidSymbol: >-
      Only a variable that nvcc compiled into a loaded library is a symbol. Copy to any other with
      cudaMemcpy, at the address that cudaLibraryGetGlobal gives.
    cudaErrorInvalidDeviceFunction: >-
      The runtime may not know a kernel that was loaded from a cubin or PTX. To read a graph node
      that launches one, use the driver's cuGraphKernelNodeGetParams.
    cudaErrorNoKernelImageForDevice: Compile for this GPU's architecture, or include PTX.
    ? cudaError{IllegalAddress,IllegalInstruction,MisalignedAddress,InvalidAddressSpace,InvalidPc,HardwareStackError,LaunchFailure,LaunchTimeout,Assert}
    : >-
      A kernel failed: most likely an earlier launch, since launches are asynchronous. The context
      is lost, and every later call fails until the process is restarted. To find the launch, run
      with CUBIND_DEBUG=1; to find the line, run under compute-sanitizer.

twins:
  library: driver
  prefix: [cuda, cu]
  names:
    CUDA_ERROR_NOT_READY: cudaErrorNotReady
    CUatomicOperationCapability: cudaAtomicOperationCapability
    CUnvSciSyncAttr_flags: cudaNvSciSyncAttr_flags
    CUctx_flags: cudaDevice_flags
    CUstream_flags: cudaStream_flags
    CUevent_flags: cudaEvent_flags
    CUevent_record_flags: cudaEventRecord_flags
    CUevent_wait_flags: cudaEventWait_flags
    CUmemAttach_flags: cudaMemAttach_flags
    CUmemHostAlloc_flags: cudaHostAlloc_flags
    CUmemHostRegister_flags: cudaHostRegister_flags
    CUipcMem_flags: cudaIpcMem_flags
    CUoccupancy_flags: cudaOccupancy_flags
    CUhostTaskSyncMode: cudaHostTaskSyncMode
    CUstreamUpdateCaptureDependencies_flags: cudaStreamUpdateCaptureDependenciesFlags
    CUgraphDebugDot_flags: cudaGraphDebugDotFlags
    CUgraphInstantiate_flags: cudaGraphInstantiateFlags
    CUuserObject_flags: cudaUserObjectFlags
    CUuserObjectRetain_flags: cudaUserObjectRetainFlags
    CUgraphicsMapResourceFlags: cudaGraphicsMapFlags
    CUgraphicsRegisterFlags: cudaGraphicsRegisterFlags
    CUGLmap_flags: cudaGLMapFlags
    CUdevSmResourceSplitByCount_flags: cudaDevSmResourceSplitByCount_flags

handles:
  cudaStream_t: {same: driver.CUstream}
  cudaEvent_t: {same: driver.CUevent}
  cudaArray_t: {same: driver.CUarray}
  cudaMipmappedArray_t: {same: driver.CUmipmappedArray}
  cudaTextureObject_t: {same: driver.CUtexObject}
  cudaSurfaceObject_t: {same: driver.CUsurfObject}
  cudaGraphicsResource_t: {same: driver.CUgraphicsResource}
  cudaExternalMemory_t: {same: driver.CUexternalMemory}
  cudaExternalSemaphore_t: {same: driver.CUexternalSemaphore}
  cudaGraph_t: {same: driver.CUgraph}
  cudaGraphExec_t: {same: driver.CUgraphExec}
  cudaGraphNode_t: {same: driver.CUgraphNode}
  cudaGraphDeviceNode_t: {same: driver.CUgraphDeviceNode}
  cudaGraphConditionalHandle: {same: driver.CUgraphConditionalHandle}
  cudaUserObject_t: {same: driver.CUuserObject}
  cudaFunction_t: {same: driver.CUfunction}
  cudaKernel_t: {same: driver.CUkernel}
  cudaLibrary_t: {same: driver.CUlibrary}
  cudaMemPool_t: {same: driver.CUmemoryPool}
  cudaDevResourceDesc_t: {same: driver.CUdevResourceDesc}
  cudaLogsCallbackHandle: {same: driver.CUlogsCallbackHandle}
  cudaAsyncCallbackHandle_t: {}
  cudaExecutionContext_t: {base: GreenContext}
