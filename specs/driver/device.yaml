functions:
  cuInit: {Flags: zero}
  cuDriverGetVersion: {driverVersion: out}
  cuDeviceGet: {device: out}
  cuDeviceGetCount: {count: out}
  cuDeviceGetName:
    name: {like: out_string, length: len, capacity: 256}
  cuDeviceGet{,FabricCluster}Uuid: {uuid: out}
  cuDeviceGetLuid:
    luid: {direction: out, length: 8}
    deviceNodeMask: out
  cuDeviceTotalMem: {bytes: out}
  cuDeviceGetAttribute: {pi: out}
  cuDeviceGetProperties: {prop: out}
  cuDeviceComputeCapability: {major: out, minor: out}
  cuDeviceGetByPCIBusId: {dev: out, pciBusId: string}
  cuDeviceGetPCIBusId:
    pciBusId: {like: out_string, length: len, capacity: 32}

structs:
  CUuuid: {opaque: true}
