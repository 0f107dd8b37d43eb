# The manual's section Multicast Object Management.
functions:
  cuMulticastCreate: {mcHandle: physical, prop: in}
  cuMulticast{AddDevice,Unbind}:
  cuMulticastBindMem{,_v2}: {flags: zero}
  cuMulticastBindAddr{,_v2}:
    memptr: {memory: device, size: size}
    flags: zero
  cuMulticastGetGranularity: {granularity: out, prop: in}

structs:
  CUmulticastObjectProp:
    handleTypes: {type: CUmemAllocationHandleType}
    flags: int
