shorthands:
  attribute_in: {direction: in, selector: attr, size: sizeInBytes}
  attribute_out: {direction: out, selector: attr, size: sizeInBytes, filled: sizeWritten}
  read_pointer: {ctype: void *, memory: device, strided: true}
  written_pointer: {ctype: void *, memory: device, strided: true, access: write}
  truth: {ctype: int32_t, type: bool}

functions:
  cublasLtCreate: {lightHandle: {direction: out, release: cublasLtDestroy, context: true}}
  cublasLtDestroy: {lightHandle: releases}
  cublasLtGetStatus{Name,String}: {returns: string}
  cublasLtGet{,Cudart}Version: {returns: int}
  cublasLtGetProperty: {value: out}
  cublasLtHeuristicsCacheGetCapacity: {capacity: out}
  cublasLtHeuristicsCacheSetCapacity:
  cublasLtDisableCpuInstructionsSetMask: {returns: int}

  cublasLtLoggerSetCallback:
    callback: {scope: kept, nullable: true}
    after: {keep_logger: [callback]}
  cublasLtLoggerSetFile: {file: {address: true, note: "A FILE * of the C library. cublasLtLoggerOpenFile takes a path."}}
  cublasLtLoggerOpenFile: {logFile: string}
  cublasLtLogger{SetLevel,SetMask,ForceDisable}:

callbacks:
  cublasLtLoggerCallback_t: {functionName: string, message: string}
