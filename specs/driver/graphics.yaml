# The manual's section Graphics Interoperability.
functions:
  cuGraphicsUnregisterResource: {resource: releases}
  cuGraphicsSubResourceGetMappedArray:
    pArray: {direction: out, owner: resource}
  cuGraphicsResourceGetMappedMipmappedArray:
    pMipmappedArray: {direction: out, owner: resource}
  cuGraphicsResourceGetMappedPointer:
    pDevPtr: {direction: out, size: pSize, owner: resource}
    pSize: out
  cuGraphicsResourceSetMapFlags:
    flags: {type: CUgraphicsMapResourceFlags}
  cuGraphicsMapResources:
    resources: {direction: in, length: count}
    hStream: last_queue
  cuGraphicsUnmapResources:
    resources: {direction: in, length: count}
    hStream: last_queue
    after: {unmapped_graphics: [resources]}

enums:
  CUgraphicsRegisterFlags: {flags: true}
