# The specs in this folder are model-labelled, from the documentation in cuda.h.
format: 1
title: the NVIDIA driver
product: CUDA
version: CUDA_VERSION
release_function: cuDriverGetVersion
wheels:
  - name: nvidia-cuda-runtime
    version: 13.5.76
    headers:
      cuda.h: f4250132eae986e244c693f562f81bdaa919c378665228bece23182da33a39b0
      cudaTypedefs.h: 0becf4355b73b40411f4aefc87b4dc77f327da7a947b09b31063043169d16fc3
      cudaGL.h: 80c4f51cf19afac8ae8e2d2002c298af85f8e4b736f472a0942fedb4d486c943
      cudaGLTypedefs.h: 518428c1b39f04f6176aa8497d7111bc9403922c0604d158f14515323820d978
      cudaProfilerTypedefs.h: c742524d5819763cb9501a98557b4b11afdd8b182067a6a89861950e34addeba
  - name: nvidia-cuda-profiler-api
    version: 13.5.76
    headers:
      cudaProfiler.h: b9c9fa71341b693f9f0b0ea8071e12a0869ac99afe669345a02145163867560d
headers: [cuda.h, cudaGL.h, cudaProfiler.h]
stamps:
  headers: [cudaTypedefs.h, cudaGLTypedefs.h, cudaProfilerTypedefs.h]
  pattern: 'PFN_(\w+?)_v(\d+)\b'
files: {linux: libcuda.so.1, windows: nvcuda.dll}
install: Install it from https://www.nvidia.com/drivers, or in a container, give that access to the GPU.
manual: https://docs.nvidia.com/cuda/cuda-driver-api/group__{group}.html
provides_driver: true
facts: [
  CUDA_ARRAY3D_DESCRIPTOR, CUDA_ARRAY3D_DESCRIPTOR.Format, CUDA_ARRAY3D_DESCRIPTOR.NumChannels,
  CUDA_ERROR_INVALID_CONTEXT, CUDA_ERROR_INVALID_HANDLE, CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_NOT_PERMITTED,
  CUDA_ERROR_NOT_READY, CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
  CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, CUDA_KERNEL_NODE_PARAMS, CUDA_KERNEL_NODE_PARAMS.kern,
  CU_EVENT_DISABLE_TIMING, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE, CU_GRAPH_USER_OBJECT_MOVE,
  CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, CU_LAUNCH_PARAM_END_AS_INT,
  CU_MEMHOSTALLOC_DEVICEMAP, CU_MEMHOSTALLOC_PORTABLE, CU_MEMHOSTREGISTER_READ_ONLY, CU_MEMORYTYPE_HOST,
  CU_MEM_ACCESS_FLAGS_PROT_NONE, CU_MEM_ACCESS_FLAGS_PROT_READWRITE, CU_MEM_LOCATION_TYPE_HOST,
  CU_MEM_LOCATION_TYPE_HOST_NUMA, CU_POINTER_ATTRIBUTE_CONTEXT, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
  CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
  CU_STREAM_ADD_CAPTURE_DEPENDENCIES, CU_STREAM_CAPTURE_MODE_RELAXED, CU_STREAM_LEGACY,
  CU_STREAM_NON_BLOCKING, CU_STREAM_PER_THREAD, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, CUmemAccessDesc,
  CUmemAccessDesc.flags, CUmemAccessDesc.location, CUmemLocation.type]
reserved: 'reserved\d*|pad|padding\d*|_.*|asBytes'

status:
  type: CUresult
  success: CUDA_SUCCESS
  prefix: CUDA_ERROR_
  base: DriverError
  describe: cuGetErrorString
  hints:
    CUDA_ERROR_NOT_INITIALIZED: >-
      Call cuInit() first. A process that was forked after cuInit() cannot use CUDA: start it
      with the "spawn" method instead.
    CUDA_ERROR_INVALID_CONTEXT: >-
      Each thread has its own current context, and a new thread has none. Call
      cuCtxSetCurrent(cuDevicePrimaryCtxRetain(device)) on this thread.
    CUDA_ERROR_CONTEXT_IS_DESTROYED: >-
      The context was destroyed or reset. Retain or create one, and make it current.
    CUDA_ERROR_OUT_OF_MEMORY: cuMemGetInfo() gives the free and the total memory of the device.
    CUDA_ERROR_NO_DEVICE: Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it.
    CUDA_ERROR_STUB_LIBRARY: The loader found the toolkit's stub instead of the driver. Take "stubs" out of LD_LIBRARY_PATH.
    CUDA_ERROR_NO_BINARY_FOR_GPU: Compile for this GPU's architecture, or include PTX.
    CUDA_ERROR_UNSUPPORTED_PTX_VERSION: The PTX is newer than the driver. Compile to a cubin, or update the driver.
    CUDA_ERROR_NOT_FOUND: A C++ kernel's name is mangled unless it is declared extern "C".
    CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: The block needs too many registers. Launch fewer threads per block.
    CUDA_ERROR_NOT_PERMITTED: Among other causes, a callback must not call CUDA.
    CUDA_ERROR_STREAM_CAPTURE_{UNSUPPORTED,INVALIDATED,IMPLICIT}: >-
      A call that is not allowed during stream capture was made. End the capture and start again.
    ? CUDA_ERROR_{ILLEGAL_ADDRESS,ILLEGAL_INSTRUCTION,MISALIGNED_ADDRESS,INVALID_ADDRESS_SPACE,INVALID_PC,HARDWARE_STACK_ERROR,LAUNCH_FAILED,LAUNCH_TIMEOUT,ASSERT,TENSOR_MEMORY_LEAK}
    : >-
      A kernel failed: most likely an earlier launch, since launches are asynchronous. The context
      is lost, and every later call fails until the process is restarted. To find the launch, run
      with CUBIND_DEBUG=1; to find the line, run under compute-sanitizer.

# `waits: false` marks what CUDA lets a program release while queued work still uses it.
handles:
  CUdeviceptr: {base: Pointer}
  CUcontext: {base: ContextHandle}
  CUgreenCtx: {base: GreenContext}
  CUstream: {base: Stream}
  CUevent: {base: Event}
  CUmodule: {}
  CUlibrary: {}
  CUfunction: {base: Function}
  CUkernel: {base: Kernel}
  CUlinkState: {}
  CUarray: {}
  CUmipmappedArray: {}
  CUtexref: {}
  CUsurfref: {}
  CUtexObject: {}
  CUsurfObject: {}
  CUgraphicsResource: {}
  CUexternalMemory: {}
  CUexternalSemaphore: {}
  CUgraph: {base: Graph}
  CUgraphExec: {base: Executable}
  CUgraphNode: {waits: false}
  CUgraphDeviceNode: {waits: false}
  CUgraphConditionalHandle: {waits: false}
  CUuserObject: {base: UserObject}
  CUmemoryPool: {waits: false}
  CUmemGenericAllocationHandle: {waits: false}
  CUdevResourceDesc: {}
  CUasyncCallbackHandle: {}
  CUcoredumpCallbackHandle: {}
  CUlogsCallbackHandle: {}
  CUcheckpointOperationHandle: {}
