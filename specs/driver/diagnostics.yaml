# Core dumps and the driver's log.
shorthands:
  log_position: {direction: inout, nullable: true}

functions:
  cuCoredumpGetAttribute{,Global}:
    value: {direction: out, selector: attrib, size: size, cases: coredump_settings}
  cuCoredumpSetAttribute{,Global}:
    value: {direction: in, selector: attrib, size: size, cases: coredump_settings}
  cuCoredumpRegisterStartCallback:
    callback: &on_dump {scope: kept, closure: userData, keep: callbackOut}
    callbackOut: {direction: out, release: cuCoredumpDeregisterStartCallback, lasts: true}
  cuCoredumpRegisterCompleteCallback:
    callback: *on_dump
    callbackOut: {direction: out, release: cuCoredumpDeregisterCompleteCallback, lasts: true}
  cuCoredumpDeregister{Start,Complete}Callback: {callback: releases}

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
  CUcoredumpStatusCallback: {userData: closure}
  CUlogsCallback: {data: closure, message: string, length: reserved}

tables:
  coredump_settings:
    CU_COREDUMP_{ENABLE_ON_EXCEPTION,TRIGGER_HOST,LIGHTWEIGHT,ENABLE_USER_TRIGGER}: _Bool
    CU_COREDUMP_{FILE,PIPE}: {ctype: "char[1024]", string: true}
    CU_COREDUMP_GENERATION_FLAGS: CUCoredumpGenerationFlags
    CU_COREDUMP_MAX: null

enums:
  CUCoredumpGenerationFlags: {flags: true}
