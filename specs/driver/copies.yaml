# Pitched and batched copies, and those to and from arrays.
functions:
  cuMemcpy{DtoA,AtoD,HtoA,AtoH,AtoA}:
    dstDevice: {memory: device, access: write, size: ByteCount}
    srcDevice: {memory: device, size: ByteCount}
    dstHost: &dstHost {memory: host, access: write, size: ByteCount}
    srcHost: &srcHost {memory: host, size: ByteCount}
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
  cu{Memcpy3D,FabricCpy}BatchAsync:
    opList: {direction: in, length: numOps}
    flags: int
    hStream: queue
  cuMemcpy3DWithAttributesAsync: {op: in, flags: int, hStream: queue}
  cuMemBatchDecompressAsync:
    paramsArray: {direction: in, length: count}
    flags: zero
    errorIndex: {direction: error}
    stream: last_queue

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
  CUDA_FABRIC_COPY_BATCH_OP: {flags: int, rule: linear_copy}
  CUfabricCpyOperand:
    op:
      selector: type
      cases:
        CU_FABRIC_COPY_OPERAND_TYPE_POINTER: ptr
        CU_FABRIC_COPY_OPERAND_TYPE_LOGICAL_ENDPOINT: le
        CU_FABRIC_COPY_OPERAND_TYPE_MAX: null
  CUfabricCpyOperand.op.ptr: {ptr: device}
  CUmemDecompressParams:
    dstActBytes: {memory: device, access: write, size: 4}
    src: {memory: device, size: srcNumBytes}
    dst: {memory: device, access: write, size: dstNumBytes}

enums:
  CUmemcpyFlags: {flags: true}
  CUmemDecompressAlgorithm: {flags: true}
