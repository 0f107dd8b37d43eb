# The manual's section External Resource Interoperability.
functions:
  cuImportExternalMemory:
    extMem_out: {direction: out, release: cuDestroyExternalMemory, context: true}
    memHandleDesc: {direction: in, note: CUDA takes over a file descriptor}
  cuExternalMemoryGetMappedBuffer:
    devPtr: {direction: out, release: cuMemFree, context: true, size: bufferDesc.size}
    extMem: {keep: devPtr}
    bufferDesc: in
  cuExternalMemoryGetMappedMipmappedArray:
    mipmap: {direction: out, release: cuMipmappedArrayDestroy, context: true}
    extMem: {keep: mipmap}
    mipmapDesc: in
  cuDestroyExternalMemory: {extMem: releases}
  cuImportExternalSemaphore:
    extSem_out: {direction: out, release: cuDestroyExternalSemaphore, context: true}
    semHandleDesc: {direction: in, note: CUDA takes over a file descriptor}
  cu{Signal,Wait}ExternalSemaphoresAsync:
    extSemArray: {direction: in, length: numExtSems}
    paramsArray: {direction: in, length: numExtSems}
    stream: last_queue
  cuDestroyExternalSemaphore: {extSem: releases}

structs:
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC:
    handle:
      selector: type
      cases:
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_{OPAQUE,DMABUF}_FD: fd
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_{OPAQUE_WIN32,D3D11_RESOURCE}{,_KMT}: win32
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_{HEAP,RESOURCE}: win32
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_NVSCIBUF: nvSciBufObject
    flags: {type: CUexternalMemory_flags}
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC.handle: {nvSciBufObject: address}
  CUDA_EXTERNAL_{MEMORY,SEMAPHORE}_HANDLE_DESC.handle.win32: {handle: address, name: address}
  CUDA_EXTERNAL_MEMORY_BUFFER_DESC: {flags: int}
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC:
    handle:
      selector: type
      cases:
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_{OPAQUE,TIMELINE_SEMAPHORE}_FD: fd
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_{OPAQUE_WIN32,D3D11_KEYED_MUTEX}{,_KMT}: win32
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_{D3D12_FENCE,D3D11_FENCE,TIMELINE_SEMAPHORE_WIN32}: win32
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_NVSCISYNC: nvSciSyncObj
    flags: int
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC.handle: {nvSciSyncObj: address}
  CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS:
    flags: {type: CUexternalSemaphoreSignal_flags}
  CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS:
    flags: {type: CUexternalSemaphoreWait_flags}
  CUDA_EXTERNAL_SEMAPHORE_{SIGNAL,WAIT}_PARAMS.params.nvSciSync: {fence: address}

enums:
  CUexternalMemory_flags: {flags: true, macros: CUDA_EXTERNAL_MEMORY_DEDICATED}
  CUexternalSemaphoreSignal_flags: {flags: true, macros: CUDA_EXTERNAL_SEMAPHORE_SIGNAL_*}
  CUexternalSemaphoreWait_flags: {flags: true, macros: CUDA_EXTERNAL_SEMAPHORE_WAIT_*}
