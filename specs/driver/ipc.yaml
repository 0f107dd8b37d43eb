functions:
  cuIpcGetEventHandle: {pHandle: out, after: {exported: [event]}}
  cuIpcOpenEventHandle:
    phEvent: {direction: out, release: cuEventDestroy, context: true}
  cuIpcGetMemHandle: {pHandle: out, dptr: device, before: {shareable: [dptr]}, after: {exported: [dptr]}}
  cuIpcOpenMemHandle:
    pdptr: {direction: out, release: cuIpcCloseMemHandle, shared: true, context: true}
    Flags: {type: CUipcMem_flags}           # zero is not valid
    after: {measured: [pdptr]}
  cuIpcCloseMemHandle: {dptr: releases}

structs:
  CUipc{Event,Mem}Handle: {opaque: true}

enums:
  CUipcMem_flags: {flags: true}
