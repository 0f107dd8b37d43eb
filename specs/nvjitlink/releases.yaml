# The first and the last release of each declaration that some release lacks. `cubind pin` writes it.
# Whatever the other specs say about a declaration is ignored in the releases that lack it.
since:
  13.0: [
    NVJITLINK_ERROR_LTO_NOT_ENABLED, NVJITLINK_ERROR_UNRECOGNIZED_ARCH,
    NVJITLINK_ERROR_UNSUPPORTED_ARCH
    ]
  13.1: [
    nvJitLinkAddData, nvJitLinkAddFile, nvJitLinkComplete, nvJitLinkCreate, nvJitLinkDestroy,
    nvJitLinkGetErrorLog, nvJitLinkGetErrorLogSize, nvJitLinkGetInfoLog, nvJitLinkGetInfoLogSize,
    nvJitLinkGetLinkedCubin, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedPtx,
    nvJitLinkGetLinkedPtxSize
    ]
  13.3: [
    nvJitLinkGetLinkedLTOIR, nvJitLinkGetLinkedLTOIRSize
    ]
