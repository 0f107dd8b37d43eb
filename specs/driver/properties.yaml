functions:
  cuDeviceGetAttribute: {pi: out}
  cuDeviceGetProperties: {prop: out}
  cuDeviceComputeCapability: {major: out, minor: out}
  cuDeviceGetLuid:
    luid: {direction: out, length: 8}
    deviceNodeMask: out
