# The manual's section Peer Context Memory Access.
functions:
  cuCtxEnablePeerAccess: {Flags: zero}
  cuCtxDisablePeerAccess:
  cuDeviceGetP2PAtomicCapabilities:
    capabilities: {direction: out, length: count, type: CUatomicOperationCapability}
    operations: {direction: in, length: count}
  cuDeviceCanAccessPeer: {canAccessPeer: out_bool}
  cuDeviceGetP2PAttribute: {value: out}
