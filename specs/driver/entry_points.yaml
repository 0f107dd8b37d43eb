# The manual's section Driver Entry Point Access.
functions:
  cuGetProcAddress:
    symbol: string
    pfn: {direction: out, address: true, note: zero if there is no such function}
    flags: {type: CUdriverProcAddress_flags, default: 0}
    symbolStatus: {direction: out, failure: true}
  cuGetExportTable:
    ppExportTable: {direction: out, address: true}
    pExportTableId: in

enums:
  CUdriverProcAddress_flags: {flags: true}
