functions:
  cuUserObjectCreate:
    object_out: {direction: out, release: cuUserObjectRelease, arguments: [1]}
    destroy: {scope: once, closure: ptr}
    flags: {type: CUuserObject_flags}       # zero is not valid
    after: {object_created: [object_out, initialRefcount, destroy]}
  cuUserObjectRetain: {after: {object_retained: [object, count]}}
  cuUserObjectRelease: {around: {releasing_object: [object, count]}}
  cuGraphRetainUserObject:
    flags: {type: CUuserObjectRetain_flags, default: 0}
    around: {moving_object: [object, count, flags]}
  cuGraphReleaseUserObject:

enums:
  CUuserObject{,Retain}_flags: {flags: true}
