# No stream here is a `queue`: in a group, or without blocking, NCCL queues the work only later,
# and nccl_queuing keeps the buffers from the call until that work is done.
shorthands:
  last_stream: {default: null}
  one_part: {memory: device, element: {nccl_moved_type: [datatype]}, shape: {vector: [count]}, layout: {row_major: []}}
  every_part: {memory: device, element: {nccl_moved_type: [datatype]}, shape: {nccl_parts: [comm, count]}, layout: {row_major: []}}
  root_part: {memory: device, nullable: true, element: {nccl_moved_type: [datatype]}, shape: {nccl_at_root: [comm, root, count]}, layout: {row_major: []}}
  root_parts: {memory: device, nullable: true, element: {nccl_moved_type: [datatype]}, shape: {nccl_parts_at_root: [comm, root, count]}, layout: {row_major: []}}
  reduced: {memory: device, element: {nccl_type: [datatype]}, shape: {vector: [count]}, layout: {row_major: []}}

functions:
  ncclAllReduce:
    sendbuff: reduced
    recvbuff: {like: reduced, access: write}
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff]}
  ncclAllReduceConfig:
    sendbuff: reduced
    recvbuff: {like: reduced, access: write}
    config: {direction: in, nullable: true, default: null}
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff, config]}
  ncclReduce:
    sendbuff: reduced
    recvbuff: {like: root_part, access: write, element: {nccl_type: [datatype]}}
    stream: last_stream
    false_on: ncclInProgress
    before: {nccl_root_gives: [comm, root, count, recvbuff]}
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff]}
  ncclReduceConfig:
    sendbuff: reduced
    recvbuff: {like: root_part, access: write, element: {nccl_type: [datatype]}}
    config: {direction: in, nullable: true, default: null}
    false_on: ncclInProgress
    before: {nccl_root_gives: [comm, root, count, recvbuff]}
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff, config]}
  ncclBroadcast:
    sendbuff: root_part
    recvbuff: {like: one_part, access: write}
    stream: last_stream
    false_on: ncclInProgress
    before: {nccl_root_gives: [comm, root, count, sendbuff]}
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff]}
  ncclBroadcastConfig:
    sendbuff: root_part
    recvbuff: {like: one_part, access: write}
    config: {direction: in, nullable: true, default: null}
    false_on: ncclInProgress
    before: {nccl_root_gives: [comm, root, count, sendbuff]}
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff, config]}
  ncclGather:
    sendbuff: one_part
    recvbuff: {like: root_parts, access: write}
    stream: last_stream
    false_on: ncclInProgress
    before: {nccl_root_gives: [comm, root, count, recvbuff]}
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff]}
  ncclGatherConfig:
    sendbuff: one_part
    recvbuff: {like: root_parts, access: write}
    config: {direction: in, nullable: true, default: null}
    false_on: ncclInProgress
    before: {nccl_root_gives: [comm, root, count, recvbuff]}
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff, config]}
  ncclScatter:
    sendbuff: root_parts
    recvbuff: {like: one_part, access: write}
    stream: last_stream
    false_on: ncclInProgress
    before: {nccl_root_gives: [comm, root, count, sendbuff]}
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff]}
  ncclScatterConfig:
    sendbuff: root_parts
    recvbuff: {like: one_part, access: write}
    config: {direction: in, nullable: true, default: null}
    false_on: ncclInProgress
    before: {nccl_root_gives: [comm, root, count, sendbuff]}
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff, config]}
  ncclAlltoAll:
    sendbuff: every_part
    recvbuff: {like: every_part, access: write}
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff]}
  ncclAlltoAllConfig:
    sendbuff: every_part
    recvbuff: {like: every_part, access: write}
    config: {direction: in, nullable: true, default: null}
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff, config]}
  ncclAllGather:
    sendbuff: {like: one_part, shape: {vector: [sendcount]}}
    recvbuff: {like: one_part, access: write, shape: {nccl_parts: [comm, sendcount]}}
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff]}
  ncclAllGatherConfig:
    sendbuff: {like: one_part, shape: {vector: [sendcount]}}
    recvbuff: {like: one_part, access: write, shape: {nccl_parts: [comm, sendcount]}}
    config: {direction: in, nullable: true, default: null}
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff, config]}
  ncclReduceScatter:
    sendbuff: {like: reduced, shape: {nccl_parts: [comm, recvcount]}}
    recvbuff: {like: reduced, access: write, shape: {vector: [recvcount]}}
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff]}
  ncclReduceScatterConfig:
    sendbuff: {like: reduced, shape: {nccl_parts: [comm, recvcount]}}
    recvbuff: {like: reduced, access: write, shape: {vector: [recvcount]}}
    config: {direction: in, nullable: true, default: null}
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff, recvbuff, config]}
  ncclBcast:
    buff: {like: one_part, access: write}
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, buff]}
  ncclSend:
    sendbuff: one_part
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, sendbuff]}
  ncclRecv:
    recvbuff: {like: one_part, access: write}
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, recvbuff]}

  ncclPutSignal:
    localbuff: one_part
    flags: int
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream, localbuff, peerWin]}
  nccl{,Wait}Signal:
    flags: int
    signalDescs: {direction: in, length: nDesc}
    stream: last_stream
    false_on: ncclInProgress
    around: {nccl_queuing: [comm, stream]}

  ncclGroupStart: {after: {nccl_group_started: []}}
  ncclGroup{,Simulate}End: {simInfo: inout, false_on: ncclInProgress, around: {nccl_ending_group: []}}

  ncclRedOpCreatePreMulSum:
    op: out
    scalar: {scalar: in, element: {nccl_type: [datatype]}, on_device: {nccl_resides_on_device: [residence]}}
    after: {nccl_operator_made: [comm, op, scalar, residence]}
  ncclRedOpDestroy: {after: {nccl_operator_destroyed: [comm, op]}}

structs:
  ncclCollConfig_t:
    ext: in
    algSelection: string
    initial:
      size: sizeof
      magic: NCCL_API_MAGIC
      version: NCCL_VERSION_CODE
      forceAlgSelection: 1
      minCTAs: NCCL_CONFIG_UNDEF_INT
      maxCTAs: NCCL_CONFIG_UNDEF_INT
      nvlsCTAs: NCCL_CONFIG_UNDEF_INT
      cgaClusterSize: NCCL_CONFIG_UNDEF_INT
      CTAPolicy: NCCL_CONFIG_UNDEF_INT
  ncclConfigExt_t: {next: address}
  ncclConfigExt_t.val: {s: string, raw: address, unions: [{members: [i, s, raw]}]}
  ncclSimInfo_t:
    initial: {size: sizeof, magic: 0x74685283, version: NCCL_VERSION_CODE, estimatedTime: -1}
