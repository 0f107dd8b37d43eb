# The manual's section Stream Memory Operations.
functions:
  cuStreamWaitValue32:
    {stream: queue, addr: {memory: device, size: 4}, flags: &wait {type: CUstreamWaitValue_flags, default: 0}}
  cuStreamWaitValue64: {stream: queue, addr: {memory: device, size: 8}, flags: *wait}
  cuStreamWriteValue32:
    {stream: queue, addr: {access: write, size: 4}, flags: &write {type: CUstreamWriteValue_flags, default: 0}}
  cuStreamWriteValue64: {stream: queue, addr: {access: write, size: 8}, flags: *write}
  cuStreamBatchMemOp:
    stream: queue
    paramArray: {direction: in, length: count}
    flags: zero

structs:
  # A union whose tag is also the first field of each member.
  CUstreamBatchMemOpParams:
    unions:
      - selector: operation
        cases:
          CU_STREAM_MEM_OP_WAIT_VALUE_{32,64}: waitValue
          CU_STREAM_MEM_OP_WRITE_VALUE_{32,64}: writeValue
          CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES: flushRemoteWrites
          CU_STREAM_MEM_OP_BARRIER: memoryBarrier
          CU_STREAM_MEM_OP_ATOMIC_REDUCTION: atomicReduction
  CUstreamBatchMemOpParams.waitValue:
    address: {memory: device, size: 4}
    flags: {type: CUstreamWaitValue_flags}
    alias: reserved
    rule: wide_operand
    unions:
      - selector: operation
        cases: {CU_STREAM_MEM_OP_WAIT_VALUE_32: value, CU_STREAM_MEM_OP_WAIT_VALUE_64: value64, otherwise: null}
  CUstreamBatchMemOpParams.writeValue:
    address: {access: write, size: 4}
    flags: {type: CUstreamWriteValue_flags}
    alias: reserved
    rule: wide_operand
    unions:
      - selector: operation
        cases: {CU_STREAM_MEM_OP_WRITE_VALUE_32: value, CU_STREAM_MEM_OP_WRITE_VALUE_64: value64, otherwise: null}
  CUstreamBatchMemOpParams.flushRemoteWrites: {flags: int}
  CUstreamBatchMemOpParams.memoryBarrier:
    flags: {type: CUstreamMemoryBarrier_flags}
  CUstreamBatchMemOpParams.atomicReduction:
    flags: int
    address: {access: write, size: 4}
    alias: reserved
    rule: wide_operand

enums:
  CUstreamWaitValue_flags: {flags: true, choices: 3}
  CUstreamWriteValue_flags: {flags: true}
