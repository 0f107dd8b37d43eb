functions:
  cusparseCreate: {handle: {direction: out, release: cusparseDestroy, context: true}}
  cusparseDestroy: {handle: releases}
  cusparseGetVersion: {version: out}
  cusparseGetProperty: {value: out}
  cusparseGetError{Name,String}: {returns: string}
  cusparseSetStream: {streamId: {remember: handle.stream}}
  cusparseGetStream: {streamId: out}
  cusparseSetPointerMode: {mode: {remember: handle.pointer_mode}}
  cusparseGetPointerMode: {mode: out}

  cusparseLoggerSetCallback:
    callback: {scope: kept, nullable: true}
    after: {keep_logger: [callback]}
  cusparseLoggerSetFile: {file: {address: true, note: "A FILE * of the C library. cusparseLoggerOpenFile takes a path."}}
  cusparseLoggerOpenFile: {logFile: string}
  cusparseLogger{SetLevel,SetMask,ForceDisable}:

  cusparseCreateMatDescr: {descrA: {direction: out, release: cusparseDestroyMatDescr}}
  cusparseDestroyMatDescr: {descrA: releases}
  cusparse{Get,Set}Mat{Type,FillMode,DiagType,IndexBase}:

  cusparseCreateCsric02Info: {info: {direction: out, release: cusparseDestroyCsric02Info}}
  cusparseCreateBsric02Info: {info: {direction: out, release: cusparseDestroyBsric02Info}}
  cusparseCreateCsrilu02Info: {info: {direction: out, release: cusparseDestroyCsrilu02Info}}
  cusparseCreateBsrilu02Info: {info: {direction: out, release: cusparseDestroyBsrilu02Info}}
  cusparseCreateBsrsv2Info: {info: {direction: out, release: cusparseDestroyBsrsv2Info}}
  cusparseCreateBsrsm2Info: {info: {direction: out, release: cusparseDestroyBsrsm2Info}}
  cusparseCreateCsru2csrInfo: {info: {direction: out, release: cusparseDestroyCsru2csrInfo}}
  cusparseCreateColorInfo: {info: {direction: out, release: cusparseDestroyColorInfo}}
  cusparseCreatePruneInfo: {info: {direction: out, release: cusparseDestroyPruneInfo}}
  cusparseDestroy{Csric02,Bsric02,Csrilu02,Bsrilu02,Bsrsv2,Bsrsm2,Csru2csr,Color,Prune}Info: {info: releases}

callbacks:
  cusparseLoggerCallback_t: {functionName: string, message: string}
