# The manual's section CUDA Checkpointing.
functions:
  cuCheckpointProcessGet{RestoreThreadId,State}: {tid: out, state: out}
  cuCheckpointProcess{Lock,Unlock}: {args: optional}
  cuCheckpointProcess{Checkpoint,Restore}:
    args: {like: optional, direction: inout}
  cuCheckpointOperationComplete: {handle: releases}

structs:
  # Assign [None] to ask for custom storage. After the call, its one item describes that.
  CUcheckpointCheckpointArgs:
    customStorageInfo_out: &storage {length: 1, items: {}}
  CUcheckpointRestoreArgs:
    gpuPairs: {length: gpuPairsCount}
    customStorageInfo_out: *storage
  CUcheckpointCustomStorageInfo:
    perDeviceData: {length: deviceCount}
  CUcheckpointCustomStoragePerDeviceData: {devPtr: device}
