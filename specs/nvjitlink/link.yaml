functions:
  nvJitLinkVersion: {major: out, minor: out}
  nvJitLinkCreate:
    # A failure makes a handle too, which holds the log.
    handle: {direction: out, release: nvJitLinkDestroy, failure: true}
    options: {direction: in, string: true, length: numOptions}
    log_from: nvJitLinkGetErrorLog
  nvJitLinkDestroy:
    handle: {direction: in, releases: true}
  nvJitLinkAddData:
    data: {memory: host, image: true, size: size}
    name: {string: true, nullable: true, default: null}
    log_from: nvJitLinkGetErrorLog
  nvJitLinkAddFile: {fileName: string, log_from: nvJitLinkGetErrorLog}
  nvJitLinkComplete: {log_from: nvJitLinkGetErrorLog}

  nvJitLinkGet{LinkedCubin,LinkedPtx,LinkedLTOIR,ErrorLog,InfoLog}Size: {size: out}
  nvJitLinkGetLinkedCubin:
    cubin: {direction: out, capacity: nvJitLinkGetLinkedCubinSize}
  nvJitLinkGetLinkedPtx:
    ptx: {direction: out, string: true, capacity: nvJitLinkGetLinkedPtxSize}
  nvJitLinkGetLinkedLTOIR:
    ltoir: {direction: out, capacity: nvJitLinkGetLinkedLTOIRSize}
  nvJitLinkGetErrorLog:
    log: {direction: out, string: true, capacity: nvJitLinkGetErrorLogSize}
  nvJitLinkGetInfoLog:
    log: {direction: out, string: true, capacity: nvJitLinkGetInfoLogSize}
