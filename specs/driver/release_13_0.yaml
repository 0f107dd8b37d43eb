# What CUDA 13.1 renamed.
functions:
  cuDevSmResourceSplitByCount:
    until: 13.0
    like: cuDevSmResourceSplitByCount
    remaining: out
    useFlags: {type: CUdevSmResourceSplit_flags}

enums:
  CUdevSmResourceSplit_flags: {flags: true}
