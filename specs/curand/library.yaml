# The specs in this folder are model-labelled, from the documentation in curand.h.
format: 1
title: cuRAND
uses: [runtime]
wheels:
  - name: nvidia-curand
    version: 10.4.5.76
    headers:
      curand.h: 0dc6da69f02a0183ef6ddc6a064cffab7d0d71b0f2bd6f57a050a679f7b4e07d
headers: [curand.h]
functions: curand.*
pathfinder: curand
installed: {function: curandGetVersion, scale: 1000, major: 10}
install: Install it with cubind's extra, pip install ".[curand]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/curand/group__HOST.html
elements: {}
status:
  type: curandStatus_t
  success: CURAND_STATUS_SUCCESS
  prefix: CURAND_STATUS_
  base: CurandError
  hints:
    CURAND_STATUS_LENGTH_NOT_MULTIPLE: >-
      Ask a pseudorandom generator for an even number of normal or log-normal values, and a
      quasirandom one for a multiple of its dimensions.
    CURAND_STATUS_TYPE_ERROR: This sort of generator does not offer the call.
handles:
  curandGenerator_t: {base: Descriptor}
  curandDiscreteDistribution_t: {}
