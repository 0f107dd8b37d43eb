shorthands:
  texts: {direction: in, string: true, nullable: true, default: null}
  complaint: {direction: error, string: true}

functions:
  nvrtcGetErrorString: {returns: string}
  nvrtcVersion: {major: out, minor: out}
  nvrtcGetNumSupportedArchs: {numArchs: out}
  nvrtcGetSupportedArchs:
    supportedArchs: {direction: out, capacity: nvrtcGetNumSupportedArchs}

  nvrtcCreateProgram:
    prog: {direction: out, release: nvrtcDestroyProgram}
    src: string
    name: {string: true, nullable: true, default: null}
    headers: {like: texts, length: numHeaders}
    includeNames: {like: texts, length: numHeaders}
    before: {parallel: [headers, includeNames]}
  nvrtcDestroyProgram:
    prog: {direction: in, releases: true}
  nvrtcCompileProgram:
    options: {like: texts, length: numOptions}
    log_from: nvrtcGetProgramLog
    calls_back: prog
  nvrtcSetFlowCallback:
    callback: {scope: kept, closure: payload, keep: prog, note: returns True to cancel}

  nvrtcGet{PTX,CUBIN,LTOIR,OptiXIR,TileIR,ProgramLog}Size:
    {ptxSizeRet: out, cubinSizeRet: out, LTOIRSizeRet: out, optixirSizeRet: out, TileIRSizeRet: out, logSizeRet: out}
  nvrtcGetPTX:
    ptx: {direction: out, string: true, capacity: nvrtcGetPTXSize}
  nvrtcGetCUBIN:
    cubin: {direction: out, capacity: nvrtcGetCUBINSize}
  nvrtcGetLTOIR:
    LTOIR: {direction: out, capacity: nvrtcGetLTOIRSize}
  nvrtcGetOptiXIR:
    optixir: {direction: out, capacity: nvrtcGetOptiXIRSize}
  nvrtcGetTileIR:
    TileIR: {direction: out, capacity: nvrtcGetTileIRSize}
  nvrtcGetProgramLog:
    log: {direction: out, string: true, capacity: nvrtcGetProgramLogSize}

  nvrtcAddNameExpression: {name_expression: string}
  nvrtcGetLoweredName:
    name_expression: string
    lowered_name: {direction: out, string: true}

  nvrtcGetPCHHeapSize: {ret: out}
  nvrtcSetPCHHeapSize:
  nvrtcGetPCHCreateStatus: {returns: {}}    # each status is an answer
  nvrtcGetPCHHeapSizeRequired: {size: out}

  nvrtcInstallBundledHeaders:
    installPath: string
    flags: {type: nvrtcInstallHeaders_flags, default: 0}
    errorLog: complaint
  nvrtcGetBundledHeadersInfo: {info: out, errorLog: complaint}
  nvrtcRemoveBundledHeaders:
    installPath: {string: true, note: everything in it is deleted}
    errorLog: complaint

structs:
  nvrtcBundledHeadersInfo: {available: bool}

callbacks:
  nvrtcSetFlowCallback_callback: {arg0: closure, arg1: reserved, returns: bool, on_error: 1}

enums:
  nvrtcInstallHeaders_flags: {flags: true, macros: NVRTC_INSTALL_HEADERS_*}
