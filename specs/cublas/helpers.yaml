functions:
  cublasCreate: {handle: {direction: out, release: cublasDestroy, context: true}}
  cublasDestroy: {handle: releases}
  cublasGetVersion: {handle: nullable, version: out}
  cublasGetProperty: {value: out}
  cublasGetCudartVersion: {returns: int}
  cublasGetStatus{Name,String}: {returns: string}
  cublasXerbla: {srName: string}

  cublasSetWorkspace:
    workspace: {memory: device, access: write, nullable: true, size: workspaceSizeInBytes, keep: handle}
  cublasSetStream:
    streamId: {remember: handle.stream}
    after: {workspace_reset: [handle]}
  cublasGetStream: {streamId: out}
  cublasSetPointerMode: {mode: {remember: handle.pointer_mode}}
  cublasGet{Pointer,Atomics,Math}Mode: {mode: out}
  cublasSet{AtomicsMode,MathMode,SmCountTarget,EmulationStrategy,EmulationSpecialValuesSupport}:
  cublasSetFixedPointEmulation{MantissaControl,MaxMantissaBitCount,MantissaBitOffset}:
  cublasGetSmCountTarget: {smCountTarget: out}
  cublasGetEmulationStrategy: {emulationStrategy: out}
  cublasGetEmulationSpecialValuesSupport: {mask: out}
  cublasGetFixedPointEmulationMantissaControl: {mantissaControl: out}
  cublasGetFixedPointEmulationMaxMantissaBitCount: {maxMantissaBitCount: out}
  cublasGetFixedPointEmulationMantissaBitOffset: {mantissaBitOffset: out}
  cublasSetFixedPointEmulationMantissaBitCountPointer:
    mantissaBitCount: {memory: device, access: write, nullable: true, size: 4, keep: handle}
  cublasGetFixedPointEmulationMantissaBitCountPointer:
    mantissaBitCount: {direction: out, memory: device, nullable: true}

  cublasLoggerConfigure:
    logIsOn: bool
    logToStdOut: bool
    logToStdErr: bool
    logFileName: {string: true, nullable: true, default: null}
  cublasSetLoggerCallback:
    userCallback: {scope: kept, nullable: true}
    after: {keep_logger: [userCallback]}
  cublasGetLoggerCallback: {userCallback: {direction: out, address: true}}

callbacks:
  cublasLogCallback: {msg: string}
