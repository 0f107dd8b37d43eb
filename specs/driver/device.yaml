functions:
  cuInit: {Flags: zero}
  cuDriverGetVersion: {driverVersion: out}
  cuDeviceGet: {device: out}
  cuDeviceGetCount: {count: out}
  cuDeviceGetName:
    name: {like: out_string, length: len, capacity: 256}
  cuDeviceGet{,FabricCluster}Uuid: {uuid: out}
  cuDeviceTotalMem: {bytes: out}
  cuDeviceGetByPCIBusId: {dev: out, pciBusId: string}
  cuDeviceGetPCIBusId:
    pciBusId: {like: out_string, length: len, capacity: 32}

structs:
  CUuuid: {opaque: true}
