shorthands:
  # Destroying a communicator can wait for its other ranks, so collection never does it.
  new_comm: {direction: out, release: ncclCommDestroy, lasts: true}

functions:
  ncclGetVersion: {version: out}
  ncclGetErrorString: {returns: string}
  ncclGetLastError: {comm: {nullable: true, default: null}, returns: string}
  ncclSetEncryption: {config: in}
  nccl{,Comm}GetUniqueId: {uniqueId: out}

  ncclCommInitRank: {comm: new_comm}
  ncclCommInitAll:
    comm: {like: new_comm, length: ndev}
    devlist: {direction: in, length: ndev}
  ncclComm{InitRankConfig,InitRankScalable,Split,Shrink,Grow,WindowRegister}:
    manual: in a group or without blocking, NCCL may write the result after the call has returned
  ncclComm{Finalize,Revoke,Suspend,Resume}:
    revokeFlags: {type: ncclRevoke_flags, default: 0}
    flags: {type: ncclSuspend_flags}
    false_on: ncclInProgress
  ncclComm{Destroy,Abort}: {comm: releases, after: {nccl_ended: [comm]}}

  ncclCommGetAsyncError: {asyncError: out, after: {nccl_polled: [comm, asyncError]}}
  ncclComm{Count,CuDevice,UserRank,MemStats}: {count: out, device: out, rank: out, value: out}

  ncclMemAlloc: {ptr: {direction: out, memory: device, size: size, release: ncclMemFree, context: true}}
  ncclMemFree: {ptr: {memory: device, releases: true}}
  ncclCommRegister:
    buff: {memory: device, size: size, note: comm keeps it until it is deregistered}
    handle: {direction: out, address: true}
    after: {nccl_registered: [comm, handle, buff]}
  ncclCommDeregister: {handle: address, after: {nccl_deregistered: [comm, handle]}}
  ncclCommWindowDeregister: {win: releases}
  ncclWinGetUserPtr: {outUserPtr: {direction: out, memory: device, nullable: true}}

structs:
  ncclUniqueId: {opaque: true}
  ncclConfig_t:
    netName: string
    commName: string
    initial:
      size: sizeof
      magic: NCCL_API_MAGIC
      version: NCCL_VERSION_CODE
      blocking: NCCL_CONFIG_UNDEF_INT
      cgaClusterSize: NCCL_CONFIG_UNDEF_INT
      minCTAs: NCCL_CONFIG_UNDEF_INT
      maxCTAs: NCCL_CONFIG_UNDEF_INT
      splitShare: NCCL_CONFIG_UNDEF_INT
      trafficClass: NCCL_CONFIG_UNDEF_INT
      collnetEnable: NCCL_CONFIG_UNDEF_INT
      CTAPolicy: NCCL_CONFIG_UNDEF_INT
      shrinkShare: NCCL_CONFIG_UNDEF_INT
      nvlsCTAs: NCCL_CONFIG_UNDEF_INT
      nChannelsPerNetPeer: NCCL_CONFIG_UNDEF_INT
      nvlinkCentricSched: NCCL_CONFIG_UNDEF_INT
      graphUsageMode: NCCL_CONFIG_UNDEF_INT
      numRmaCtx: NCCL_CONFIG_UNDEF_INT
      maxP2pPeers: NCCL_CONFIG_UNDEF_INT
      graphStreamOrdering: NCCL_CONFIG_UNDEF_INT
      launchOrderImplicit: NCCL_CONFIG_UNDEF_INT
      numRmaSig: NCCL_CONFIG_UNDEF_INT
      rmaEagerInit: NCCL_CONFIG_UNDEF_INT
      hostCftMode: NCCL_CONFIG_UNDEF_INT
      nvlsHostMode: NCCL_CONFIG_UNDEF_INT
  ncclEncryptionConfig_t:
    mode: {type: ncclEncryptionMode_t}
    psk: string
    initial: {size: sizeof, magic: NCCL_API_MAGIC, version: NCCL_VERSION_CODE}

enums:
  ncclWindow_flags: {flags: true, macros: [NCCL_WIN_DEFAULT, NCCL_WIN_COLL_*, NCCL_WIN_STRICT_*, NCCL_WIN_GIN_*, NCCL_WIN_CFT_*]}
  ncclShrink_flags: {flags: true, macros: NCCL_SHRINK_*}
  ncclRevoke_flags: {flags: true, macros: NCCL_REVOKE_*}
  ncclSuspend_flags: {flags: true, macros: NCCL_SUSPEND_*}
