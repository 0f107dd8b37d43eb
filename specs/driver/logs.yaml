# The manual's section Error Log Management Functions.
shorthands:
  log_position: {direction: inout, nullable: true}

functions:
  cuLogsRegisterCallback:
    callbackFunc: {scope: kept, closure: userData, keep: callback_out}
    callback_out: {direction: out, release: cuLogsUnregisterCallback, lasts: true}
  cuLogsUnregisterCallback: {callback: releases}
  cuLogsCurrent: {iterator_out: out, flags: zero}
  cuLogsDumpToFile: {iterator: log_position, pathToFile: string, flags: zero}
  cuLogsDumpToMemory:
    iterator: {like: log_position, default: null}
    buffer: {like: out_string, length: size, capacity: 25600}   # the size of the driver's own buffer
    flags: zero

callbacks:
  CUlogsCallback: {data: closure, message: string, length: reserved}
