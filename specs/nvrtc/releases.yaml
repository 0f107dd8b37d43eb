# The first and last release of each declaration that some release lacks. `cubind pin` writes it.
# Whatever the other specs say about a declaration is ignored in the releases that lack it.
since:
  13.0: [
    NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED
    ]
  13.2: [
    nvrtcGetTileIR, nvrtcGetTileIRSize
    ]
  13.3: [
    NVRTC_ERROR_BUSY, NVRTC_INSTALL_HEADERS_FORCE_OVERWRITE, NVRTC_INSTALL_HEADERS_NO_WAIT,
    NVRTC_INSTALL_HEADERS_SKIP_IF_EXISTS, nvrtcBundledHeadersInfo, nvrtcGetBundledHeadersInfo,
    nvrtcInstallBundledHeaders, nvrtcRemoveBundledHeaders
    ]
until:
  12.9: [
    nvrtcGetNVVM, nvrtcGetNVVMSize
    ]
