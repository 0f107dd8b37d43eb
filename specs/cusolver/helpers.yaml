functions:
  cusolverGetProperty: {value: out}
  cusolverGetVersion: {version: out}
  cusolverDnCreate: {handle: {direction: out, release: cusolverDnDestroy, context: true}}
  cusolverSpCreate: {handle: {direction: out, release: cusolverSpDestroy, context: true}}
  cusolver{Dn,Sp}Destroy: {handle: releases}
  cusolver{Dn,Sp}SetStream: {streamId: {remember: handle.stream}}
  cusolver{Dn,Sp}GetStream: {streamId: out}

  cusolverDnSet{DeterministicMode,MathMode,EmulationStrategy,EmulationSpecialValuesSupport}:
  cusolverDnGet{DeterministicMode,MathMode,EmulationStrategy,EmulationSpecialValuesSupport}:
    {mode: out, strategy: out, mask: out}
  cusolverDnSetFixedPointEmulation{MantissaControl,MaxMantissaBitCount,MantissaBitOffset}:
  cusolverDnGetFixedPointEmulation{MantissaControl,MaxMantissaBitCount,MantissaBitOffset}:
    {control: out, mantissaBitCount: out, mantissaBitOffset: out}

  cusolverDnCreateParams: {params: {direction: out, release: cusolverDnDestroyParams}}
  cusolverDnDestroyParams: {params: releases}
  cusolverDnSetAdvOptions:

  cusolverDnCreateSyevjInfo: {info: {direction: out, release: cusolverDnDestroySyevjInfo}}
  cusolverDnCreateGesvdjInfo: {info: {direction: out, release: cusolverDnDestroyGesvdjInfo}}
  cusolverDnDestroy{Syevj,Gesvdj}Info: {info: releases}
  cusolverDnX{syevj,gesvdj}Set{Tolerance,MaxSweeps,SortEig}: {sort_eig: bool, sort_svd: bool}
  cusolverDnX{syevj,gesvdj}Get{Residual,Sweeps}: {residual: out, executed_sweeps: out}

  cusolverDnLoggerSetCallback:
    callback: {scope: kept, nullable: true}
    after: {keep_logger: [callback]}
  cusolverDnLoggerSetFile: {file: {address: true, note: "A FILE * of the C library. cusolverDnLoggerOpenFile takes a path."}}
  cusolverDnLoggerOpenFile: {logFile: string}
  cusolverDnLogger{SetLevel,SetMask,ForceDisable}:

callbacks:
  cusolverDnLoggerCallback_t: {functionName: string, message: string}
