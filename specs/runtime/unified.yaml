functions:
  cudaPointerGetAttributes:
    attributes: {direction: out, owner: ptr}
    ptr: {memory: either, strided: true, nullable: true}
  cudaMem{Advise,PrefetchAsync,GetLocationInfo,RangeGetAttribute,RangeGetAttributes}: {twin: true}
  cudaMem{Prefetch,Discard,DiscardAndPrefetch}BatchAsync: {twin: true}
  cudaStreamAttachMemAsync:
    twin: true
    length: {default: 0}
    flags: {type: cudaMemAttach_flags, default: cudaMemAttachSingle}

structs:
  cudaPointerAttributes: {devicePointer: device, hostPointer: host}
  cudaMemLocation:
    unions:
      - selector: type
        cases:
          cudaMemLocationType{Device,HostNuma,Host,HostNumaCurrent,Invisible}: id
          cudaMemLocationTypeDeviceLocalityDomain: localized
          cudaMemLocationTypeInvalid: null
        defaults: [cudaMemLocationTypeDevice]

tables:
  range_attributes:
    cudaMemRangeAttributeReadMostly: truth
    cudaMemRangeAttribute{Preferred,LastPrefetch}Location{,Id}: int
    cudaMemRangeAttribute{Preferred,LastPrefetch}LocationType: cudaMemLocationType
    cudaMemRangeAttributeAccessedBy: {ctype: "int[128]", terminator: cudaInvalidDeviceId}
