# The manual's section Memory Management.
shorthands:
  allocation: {direction: out, release: cuMemFree, context: true, size: bytesize}
  pinned: {direction: out, memory: host, release: cuMemFreeHost, context: true, size: bytesize}

functions:
  cuDeviceGetByPCIBusId: {dev: out, pciBusId: string}
  cuDeviceGetPCIBusId:
    pciBusId: {like: out_string, length: len, capacity: 32}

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

  cuMemcpy{DtoA,AtoD,HtoA,AtoH,AtoA}:
    dstDevice: {memory: device, access: write, size: ByteCount}
    srcDevice: {memory: device, size: ByteCount}
    dstHost: *dstHost
    srcHost: *srcHost
    on_default_stream: true
  cuMemcpy{HtoA,AtoH}Async: {dstHost: *dstHost, srcHost: *srcHost, hStream: last_queue}
  cuMemcpy{2D,2DUnaligned,3D,3DPeer}: {pCopy: in, on_default_stream: true}
  cuMemcpy{2D,3D,3DPeer}Async: {pCopy: in, hStream: last_queue}
  cuMemcpyBatchAsync:
    dsts: {direction: in, length: count, memory: either, access: write, size: sizes}
    srcs: {direction: in, length: count, memory: either, size: sizes}
    sizes: {direction: in, length: count}
    attrs: {direction: in, length: numAttrs}
    attrsIdxs: {direction: in, length: numAttrs}
    hStream: queue                          # the legacy stream is refused
  cuMemcpyWithAttributesAsync:
    dst: {memory: either, access: write, size: size}
    src: {memory: either, size: size}
    attr: in
    hStream: queue
  cuMemcpy3DBatchAsync:
    opList: {direction: in, length: numOps}
    flags: int
    hStream: queue
  cuMemcpy3DWithAttributesAsync: {op: in, flags: int, hStream: queue}
  cuMemBatchDecompressAsync:
    paramsArray: {direction: in, length: count}
    flags: zero
    errorIndex: {direction: error}
    stream: last_queue

  cuMemsetD8: {dstDevice: &bytes {access: write, size: N}, on_default_stream: true}
  cuMemsetD16: {dstDevice: &shorts {access: write, size: {width: N, item: 2}}, on_default_stream: true}
  cuMemsetD32: {dstDevice: &words {access: write, size: {width: N, item: 4}}, on_default_stream: true}
  cuMemsetD8Async: {dstDevice: *bytes, hStream: last_queue}
  cuMemsetD16Async: {dstDevice: *shorts, hStream: last_queue}
  cuMemsetD32Async: {dstDevice: *words, hStream: last_queue}
  cuMemsetD2D8:
    dstDevice: &byte_rows {access: write, size: {width: Width, height: Height, pitch: dstPitch}}
    on_default_stream: true
  cuMemsetD2D16:
    dstDevice: &short_rows {access: write, size: {width: Width, item: 2, height: Height, pitch: dstPitch}}
    on_default_stream: true
  cuMemsetD2D32:
    dstDevice: &word_rows {access: write, size: {width: Width, item: 4, height: Height, pitch: dstPitch}}
    on_default_stream: true
  cuMemsetD2D8Async: {dstDevice: *byte_rows, hStream: last_queue}
  cuMemsetD2D16Async: {dstDevice: *short_rows, hStream: last_queue}
  cuMemsetD2D32Async: {dstDevice: *word_rows, hStream: last_queue}

  cuArray{,3D}Create:
    pHandle: {direction: out, release: cuArrayDestroy, context: true}
    pAllocateArray: in
  cuArray{,3D}GetDescriptor: {pArrayDescriptor: out}
  cu{,Mipmapped}ArrayGetSparseProperties: {sparseProperties: out}
  cu{,Mipmapped}ArrayGetMemoryRequirements: {memoryRequirements: out}
  cuArrayGetPlane:
    pPlaneArray: {direction: out, owner: hArray}
  cuArrayDestroy: {hArray: releases}
  cuMipmappedArrayCreate:
    pHandle: {direction: out, release: cuMipmappedArrayDestroy, context: true}
    pMipmappedArrayDesc: in
  cuMipmappedArrayGetLevel:
    pLevelArray: {direction: out, owner: hMipmappedArray}
  cuMipmappedArrayDestroy: {hMipmappedArray: releases}

  cuIpcGetEventHandle: {pHandle: out, after: {exported: [event]}}
  cuIpcOpenEventHandle:
    phEvent: {direction: out, release: cuEventDestroy, context: true}
  cuIpcGetMemHandle: {pHandle: out, dptr: device, before: {shareable: [dptr]}, after: {exported: [dptr]}}
  cuIpcOpenMemHandle:
    pdptr: {direction: out, release: cuIpcCloseMemHandle, shared: true, context: true}
    Flags: {type: CUipcMem_flags}           # zero is not valid
    after: {measured: [pdptr]}
  cuIpcCloseMemHandle: {dptr: releases}

  cuMemGetHandleForAddressRange:
    handle: {direction: out, selector: handleType, cases: range_handles, note: the caller closes it}
    dptr: {memory: either, size: size}
    flags: {type: CUmemRangeFlags, default: 0}

  cuDeviceRegisterAsyncNotification:
    callbackFunc: {scope: kept, closure: userData, keep: callback}
    callback: {direction: out, release: cuDeviceUnregisterAsyncNotification, arguments: [device], lasts: true}
  cuDeviceUnregisterAsyncNotification: {callback: releases}

callbacks:
  CUasyncCallback: {info: in, userData: closure}

structs:
  CUDA_MEMCPY2D:
    srcHost: {memory: host, size: &source2 {width: WidthInBytes, height: Height, pitch: srcPitch, x: srcXInBytes, y: srcY}}
    srcDevice: {memory: device, size: *source2}
    dstHost:
      memory: host
      access: write
      size: &target2 {width: WidthInBytes, height: Height, pitch: dstPitch, x: dstXInBytes, y: dstY}
    dstDevice: {memory: device, access: write, size: *target2}
    unions: &sides
      - selector: srcMemoryType
        cases: {CU_MEMORYTYPE_HOST: srcHost, "CU_MEMORYTYPE_{DEVICE,UNIFIED}": srcDevice, CU_MEMORYTYPE_ARRAY: srcArray}
        defaults: [CU_MEMORYTYPE_DEVICE]
      - selector: dstMemoryType
        cases: {CU_MEMORYTYPE_HOST: dstHost, "CU_MEMORYTYPE_{DEVICE,UNIFIED}": dstDevice, CU_MEMORYTYPE_ARRAY: dstArray}
        defaults: [CU_MEMORYTYPE_DEVICE]
  CUDA_MEMCPY3D{,_PEER}:
    srcHost: {memory: host, size: &source3 {<<: *source2, depth: Depth, rows: srcHeight, z: srcZ}}
    srcDevice: {memory: device, size: *source3}
    dstHost: {memory: host, access: write, size: &target3 {<<: *target2, depth: Depth, rows: dstHeight, z: dstZ}}
    dstDevice: {memory: device, access: write, size: *target3}
    unions: *sides
  CUmemcpyAttributes:
    flags: {type: CUmemcpyFlags}
  CUDA_MEMCPY3D_BATCH_OP:
    flags: {type: CUmemcpyFlags}
    rule: box_copy
  CUmemcpy3DOperand:
    op:
      selector: type
      cases: {CU_MEMCPY_OPERAND_TYPE_POINTER: ptr, CU_MEMCPY_OPERAND_TYPE_ARRAY: array, CU_MEMCPY_OPERAND_TYPE_MAX: null}
  CUmemcpy3DOperand.op.ptr:
    ptr: {memory: either, strided: true}
  CUmemDecompressParams:
    dstActBytes: {memory: device, access: write, size: 4}
    src: {memory: device, size: srcNumBytes}
    dst: {memory: device, access: write, size: dstNumBytes}
  CUDA_ARRAY3D_DESCRIPTOR:
    Flags: {type: CUarray3D_flags}
  CUDA_ARRAY_SPARSE_PROPERTIES:
    flags: {type: CUarraySparse_flags}
  CUipc{Event,Mem}Handle: {opaque: true}
  CUasyncNotificationInfo:
    info: {selector: type, cases: {CU_ASYNC_NOTIFICATION_TYPE_OVER_BUDGET: overBudget}}

tables:
  range_handles:
    CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD: int
    CU_MEM_RANGE_HANDLE_TYPE_MAX: null

enums:
  CUmemAttach_flags: {flags: true}
  CUmemHostAlloc_flags: {flags: true, macros: CU_MEMHOSTALLOC_*}
  CUmemHostRegister_flags: {flags: true, macros: CU_MEMHOSTREGISTER_*}
  CUmemcpyFlags: {flags: true}
  CUmemDecompressAlgorithm: {flags: true}
  CUarray3D_flags: {flags: true, macros: CUDA_ARRAY3D_*}
  CUarraySparse_flags: {flags: true, macros: CU_ARRAY_SPARSE_PROPERTIES_*}
  CUipcMem_flags: {flags: true}
  CUmemRangeFlags: {flags: true}
