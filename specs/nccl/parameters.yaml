functions:
  ncclParamBind: {out: out, key: string}
  ncclParamGet{I,U}8: {out: {direction: out, single: true}}
  ncclParamGet{I,U}{16,32,64}: {out: out}
  ncclParamGetStr: {out: {direction: out, string: true}}
  ncclParamGet: {out: {ctype: uint8_t *, direction: out, length: maxLen, filled: len}}
  ncclParamGetParameter:
    key: string
    value: {direction: out, string: true, length: valueLen, capacity: lent}
  ncclParamGetAllParameterKeys:
    table: {direction: out, string: true, length: tableLen, capacity: lent}
  ncclParamDumpAll:
