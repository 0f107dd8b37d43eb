functions:
  cuda{Import,Destroy}External{Memory,Semaphore}: {twin: true}
  cudaExternalMemoryGetMappedBuffer: {twin: true}
  cudaExternalMemoryGetMappedMipmappedArray:
    twin: true
    mipmap: {direction: out, release: cudaFreeMipmappedArray, context: true}
  cuda{Signal,Wait}ExternalSemaphoresAsync: {twin: true}

  cudaGraphics{UnregisterResource,ResourceSetMapFlags,MapResources,UnmapResources}: {twin: true}
  cudaGraphics{ResourceGetMappedPointer,SubResourceGetMappedArray,ResourceGetMappedMipmappedArray}: {twin: true}
  cudaGraphicsGLRegister{Buffer,Image}: {twin: true}
  cudaGLGetDevices: {twin: true}
  # The rest is deprecated.
  cudaGLSetGLDevice:
  cudaGL{Register,Unregister,Unmap}BufferObject: {twin: true}
  cudaGL{UnmapBufferObjectAsync,SetBufferObjectMapFlags}: {twin: true}
  cudaGLMapBufferObject{,Async}:
    devPtr: {direction: out, memory: device, note: valid until the buffer is unmapped}
    stream: last_stream

structs:
  cudaExternalMemoryHandleDesc:
    handle:
      selector: type
      cases:
        cudaExternalMemoryHandleTypeOpaqueFd: fd
        cudaExternalMemoryHandleType{OpaqueWin32,D3D11Resource}{,Kmt}: win32
        cudaExternalMemoryHandleTypeD3D12{Heap,Resource}: win32
        cudaExternalMemoryHandleTypeNvSciBuf: nvSciBufObject
    flags: {type: cudaExternalMemory_flags}
  cudaExternalMemoryHandleDesc.handle: {nvSciBufObject: address}
  cudaExternal{Memory,Semaphore}HandleDesc.handle.win32: {handle: address, name: address}
  cudaExternalMemoryBufferDesc: {flags: int}
  cudaExternalMemoryMipmappedArrayDesc:
    flags: {type: cudaArray_flags}
  cudaExternalSemaphoreHandleDesc:
    handle:
      selector: type
      cases:
        cudaExternalSemaphoreHandleType{Opaque,TimelineSemaphore}Fd: fd
        cudaExternalSemaphoreHandleType{OpaqueWin32,KeyedMutex}{,Kmt}: win32
        cudaExternalSemaphoreHandleType{D3D12Fence,D3D11Fence,TimelineSemaphoreWin32}: win32
        cudaExternalSemaphoreHandleTypeNvSciSync: nvSciSyncObj
    flags: int
  cudaExternalSemaphoreHandleDesc.handle: {nvSciSyncObj: address}
  cudaExternalSemaphoreSignalParams:
    flags: {type: cudaExternalSemaphoreSignal_flags}
  cudaExternalSemaphoreWaitParams:
    flags: {type: cudaExternalSemaphoreWait_flags}
  cudaExternalSemaphore{Signal,Wait}Params.params.nvSciSync: {fence: address}

enums:
  cudaGraphicsRegisterFlags: {flags: true}
  cudaExternalMemory_flags: {flags: true, macros: cudaExternalMemoryDedicated}
  cudaExternalSemaphoreSignal_flags: {flags: true, macros: cudaExternalSemaphoreSignalSkip*}
  cudaExternalSemaphoreWait_flags: {flags: true, macros: cudaExternalSemaphoreWaitSkip*}
