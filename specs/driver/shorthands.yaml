# Entries that several topics use. `like: name` starts from one and adds keys.
shorthands:
  zero: {type: int, default: 0}             # trailing flags that are reserved
  optional: {direction: in, nullable: true, default: null}
  last_stream: {default: null}
  last_queue: {queue: true, default: null}
  out_or_none: {direction: out, nullable: true}
  out_bool: {direction: out, type: bool}
  out_string: {direction: out, string: true}
  # Cases of attribute tables.
  truth: {ctype: int, type: bool}
  device_address: {ctype: CUdeviceptr, memory: device}
