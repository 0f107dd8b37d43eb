shorthands:
  target: {memory: either, access: write, size: count}
  source: {memory: either, size: count}

functions:
  cudaMemGetInfo: {twin: true}
  cudaMalloc: {twin: cuMemAlloc}
  cudaMallocPitch: {twin: cuMemAllocPitch}
  cudaMallocManaged:
    twin: cuMemAllocManaged
    flags: {type: cudaMemAttach_flags, default: cudaMemAttachGlobal}
  cudaFree: {twin: cuMemFree}
  cudaMallocHost: {twin: cuMemAllocHost}
  cudaHostAlloc: {twin: cuMemHostAlloc}
  cudaFreeHost: {twin: cuMemFreeHost}
  cudaHostRegister: {twin: cuMemHostRegister}
  cudaHostUnregister: {twin: cuMemHostUnregister}
  cudaHostGetDevicePointer: {twin: cuMemHostGetDevicePointer}
  cudaHostGetFlags: {twin: cuMemHostGetFlags}
  cudaMallocAsync: {twin: cuMemAllocAsync}
  cudaMallocFromPoolAsync: {twin: cuMemAllocFromPoolAsync}
  cudaFreeAsync: {twin: cuMemFreeAsync}

  cudaMemcpy: {dst: target, src: source, kind: inferred, before: &both {copy_direction: [dst, src, kind]}, on_default_stream: true}
  cudaMemcpyAsync: {dst: target, src: source, kind: inferred, before: *both, stream: last_queue}
  cudaMemcpyPeer: {twin: cuMemcpyPeer, dstDevice: int, srcDevice: int}
  cudaMemcpyPeerAsync: {twin: cuMemcpyPeerAsync, dstDevice: int, srcDevice: int}
  cudaMemset: {twin: cuMemsetD8, before: &byte {fill_byte: [value]}}
  cudaMemsetAsync: {twin: cuMemsetD8Async, before: *byte}
  cudaMemset2D: {twin: cuMemsetD2D8, before: *byte}
  cudaMemset2DAsync: {twin: cuMemsetD2D8Async, before: *byte}

  # A symbol is the host address of a variable that nvcc compiled into a loaded library.
  cudaGetSymbolAddress:
    devPtr: {direction: out, memory: device}
    symbol: address
    after: {variable_located: [devPtr]}
  cudaGetSymbolSize: {size: out, symbol: address}
  cudaMemcpyToSymbol:
    <<: &up {symbol: address, src: source, offset: {default: 0}, kind: inferred, before: {copy_direction: [null, src, kind]}}
    on_default_stream: true
  cudaMemcpyToSymbolAsync: {<<: *up, stream: last_queue}
  cudaMemcpyFromSymbol:
    <<: &down {dst: target, symbol: address, offset: {default: 0}, kind: inferred, before: {copy_direction: [dst, null, kind]}}
    on_default_stream: true
  cudaMemcpyFromSymbolAsync: {<<: *down, stream: last_queue}

enums:
  cudaMemAttach_flags: {flags: true, macros: cudaMemAttach*}
  cudaHostAlloc_flags: {flags: true, macros: cudaHostAlloc*}
  cudaHostRegister_flags: {flags: true, macros: cudaHostRegister*}
