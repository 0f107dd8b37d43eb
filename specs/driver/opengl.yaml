# The manual's section OpenGL Interoperability.
shorthands:
  registered_resource: {direction: out, release: cuGraphicsUnregisterResource, context: true}

functions:
  cuGraphicsGLRegister{Buffer,Image}:
    pCudaResource: registered_resource
    Flags: {type: CUgraphicsRegisterFlags, default: 0}
  cuGLGetDevices:
    pCudaDevices: {direction: out, length: cudaDeviceCount, capacity: 64, filled: pCudaDeviceCount}

  # The rest is deprecated.
  cuGLInit:
  cuGLCtxCreate:
    pCtx: {direction: out, release: cuCtxDestroy, lasts: true}
    Flags: {type: CUctx_flags}
  cuGL{Register,Unregister}BufferObject:
  cuGLMapBufferObject{,Async}:
    dptr: {direction: out, size: size, note: valid until the buffer is unmapped}
    size: out
    hStream: last_stream
  cuGLUnmapBufferObject{,Async}: {hStream: last_stream}
  cuGLSetBufferObjectMapFlags:
    Flags: {type: CUGLmap_flags}
