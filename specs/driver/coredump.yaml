# The manual's section Coredump Attributes Control API.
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

callbacks:
  CUcoredumpStatusCallback: {userData: closure}

tables:
  coredump_settings:
    CU_COREDUMP_{ENABLE_ON_EXCEPTION,TRIGGER_HOST,LIGHTWEIGHT,ENABLE_USER_TRIGGER}: _Bool
    CU_COREDUMP_{FILE,PIPE}: {ctype: "char[1024]", string: true}
    CU_COREDUMP_GENERATION_FLAGS: CUCoredumpGenerationFlags
    CU_COREDUMP_MAX: null

enums:
  CUCoredumpGenerationFlags: {flags: true}
