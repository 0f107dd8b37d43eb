# What CUDA 13.0 dropped.
functions:
  nvrtcGetNVVMSize: {nvvmSizeRet: out}
  nvrtcGetNVVM:
    nvvm: {direction: out, capacity: nvrtcGetNVVMSize}
