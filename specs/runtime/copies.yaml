# Pitched and batched copies, and copies of arrays.
shorthands:
  target_rows: {memory: either, access: write, size: {width: width, height: height, pitch: dpitch}}
  source_rows: {memory: either, size: {width: width, height: height, pitch: spitch}}
  inferred: {default: cudaMemcpyDefault}

functions:
  cudaMalloc3D:
    pitchedDevPtr:
      direction: out
      at: ptr
      release: cudaFree
      context: true
      size: {width: pitchedDevPtr.pitch, height: extent.height, depth: extent.depth}
  cudaMemset3D: {before: &fits {fill_byte: [value], pitched_fits: [pitchedDevPtr, extent]}, on_default_stream: true}
  cudaMemset3DAsync: {before: *fits, stream: last_queue}

  cudaMemcpy2D:
    {dst: target_rows, src: source_rows, kind: inferred, before: &both {copy_direction: [dst, src, kind]}, on_default_stream: true}
  cudaMemcpy2DAsync: {dst: target_rows, src: source_rows, kind: inferred, before: *both, stream: last_queue}
  cudaMemcpy2DToArray: {src: source_rows, kind: inferred, before: &up {copy_direction: [null, src, kind]}, on_default_stream: true}
  cudaMemcpy2DToArrayAsync: {src: source_rows, kind: inferred, before: *up, stream: last_queue}
  cudaMemcpy2DFromArray: {dst: target_rows, kind: inferred, before: &down {copy_direction: [dst, null, kind]}, on_default_stream: true}
  cudaMemcpy2DFromArrayAsync: {dst: target_rows, kind: inferred, before: *down, stream: last_queue}
  cudaMemcpyToArray: {src: source, kind: inferred, before: *up, on_default_stream: true}
  cudaMemcpyToArrayAsync: {src: source, kind: inferred, before: *up, stream: last_queue}
  cudaMemcpyFromArray: {dst: target, kind: inferred, before: *down, on_default_stream: true}
  cudaMemcpyFromArrayAsync: {dst: target, kind: inferred, before: *down, stream: last_queue}
  cudaMemcpy{,2D}ArrayToArray: {kind: inferred, on_default_stream: true}

  cudaMemcpy3D{,Peer}{,Async}: {twin: true}
  cudaMemcpy{,3D}{Batch,WithAttributes}Async: {twin: true}

structs:
  cudaPitchedPtr:
    ptr: {memory: either, strided: true}
  cudaMemcpy3D{,Peer}Parms: {rule: pitched_copy}
  cudaMemcpyAttributes:
    flags: {type: cudaMemcpyFlags}
  cudaMemcpy3DBatchOp:
    flags: {type: cudaMemcpyFlags}
    rule: box_copy
  cudaMemcpy3DOperand:
    op:
      selector: type
      cases: {cudaMemcpyOperandTypePointer: ptr, cudaMemcpyOperandTypeArray: array, cudaMemcpyOperandTypeMax: null}
  cudaMemcpy3DOperand.op.ptr:
    ptr: {memory: either, strided: true}

enums:
  cudaMemcpyFlags: {flags: true}
