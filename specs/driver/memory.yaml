shorthands:
  allocation: {direction: out, release: cuMemFree, context: true, size: bytesize}
  pinned: {direction: out, memory: host, release: cuMemFreeHost, context: true, size: bytesize}

functions:
  cuMemGetInfo: {free: out, total: out, before: {measuring_memory: []}}
  cuMemAlloc: {dptr: allocation}
  cuMemAllocPitch:
    dptr: {like: allocation, size: {width: pPitch, height: Height}}
    pPitch: out
  cuMemAllocManaged:
    dptr: {like: allocation, memory: either}
    flags: {type: CUmemAttach_flags}        # zero is not valid
  cuMemFree:
    dptr: {releases: true, nullable: true}
  cuMemGetAddressRange:
    pbase: {direction: out, size: psize, owner: dptr}
    psize: out
    dptr: device
  cuMemAllocHost: {pp: pinned}
  cuMemHostAlloc:
    pp: pinned
    Flags: {type: CUmemHostAlloc_flags, default: 0}
  cuMemFreeHost:
    p: {memory: host, releases: true, nullable: true}
  cuMemHostGetDevicePointer:
    pdptr: {direction: out, owner: p}
    p: host
    Flags: zero
    after: {device_view: [pdptr, p]}
  cuMemHostGetFlags:
    pFlags: {direction: out, type: CUmemHostAlloc_flags}
    p: host
  cuMemHostRegister:
    p: {memory: host, size: bytesize, note: kept alive until it is unregistered}
    Flags: {type: CUmemHostRegister_flags, default: 0}
    before: {registering: [p, Flags]}
    after: {registered: [p, bytesize]}
  cuMemHostUnregister: {p: host, around: {unregistering: [p]}}

  cuMemcpy{,Peer}:
    dst: &dst {memory: either, access: write, size: ByteCount}
    src: &src {memory: either, size: ByteCount}
    dstDevice: &dstDevice {memory: device, access: write, size: ByteCount}
    srcDevice: &srcDevice {memory: device, size: ByteCount}
    dstContext: nullable                    # CUDA finds it from the pointer
    srcContext: nullable
    on_default_stream: true
  cuMemcpy{,Peer}Async:
    {dst: *dst, src: *src, dstDevice: *dstDevice, srcDevice: *srcDevice, hStream: last_queue,
     dstContext: nullable, srcContext: nullable}
  cuMemcpy{HtoD,DtoH,DtoD}:
    dstDevice: *dstDevice
    srcDevice: *srcDevice
    dstHost: &dstHost {memory: host, access: write, size: ByteCount}
    srcHost: &srcHost {memory: host, size: ByteCount}
    on_default_stream: true
  cuMemcpy{HtoD,DtoH,DtoD}Async:
    {dstDevice: *dstDevice, srcDevice: *srcDevice, dstHost: *dstHost, srcHost: *srcHost, hStream: last_queue}

  cuMemAllocAsync:
    dptr: &ordered {direction: out, release: cuMemFreeAsync, size: bytesize}
    hStream: last_queue
  cuMemAllocFromPoolAsync:
    dptr: *ordered
    pool: {keep: dptr}
    hStream: last_queue
  cuMemFreeAsync:
    dptr: {releases: true, nullable: true}
    hStream: {queue: true, default: allocating}

enums:
  CUmemAttach_flags: {flags: true}
  CUmemHostAlloc_flags: {flags: true, macros: CU_MEMHOSTALLOC_*}
  CUmemHostRegister_flags: {flags: true, macros: CU_MEMHOSTREGISTER_*}
