functions:
  cudnnGet{,MaxDevice,Cudart}Version: {returns: {}}
  cudnnGetProperty: {value: out}
  cudnn{Graph,Ops,Cnn,Adv,SubquadraticOps}VersionCheck:
  cudnnGetErrorString: {returns: string}
  cudnnGetLastErrorString:
    message: {direction: out, string: true, length: max_size, capacity: 4096}
  cudnnQueryRuntimeError:
    rstatus: out
    tag: {address: true, default: 0, note: unused}

  cudnnCreate: {handle: {direction: out, release: cudnnDestroy, context: true}}
  cudnnDestroy: {handle: releases}
  cudnnSetStream: {streamId: {remember: handle.stream}}
  cudnnGetStream: {streamId: out}

  cudnnSetCallback: {manual: a message has a NUL after each line}
  cudnnGetCallback:
    mask: {direction: out, type: cudnnSeverity_flags}
    udata: {direction: out, address: true}
    fptr: {direction: out, address: true}

callbacks:
  cudnnCallback_t: {udata: closure, dbg: in, msg: string}

enums:
  cudnnSeverity_flags: {flags: true, macros: CUDNN_SEV_*_EN}
