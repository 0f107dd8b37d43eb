# The specs in this folder are model-labelled, from the documentation in nvrtc.h.
format: 1
title: NVRTC
product: CUDA
wheels:
  - name: nvidia-cuda-nvrtc
    version: 13.5.79
    headers:
      nvrtc.h: d70ac3bc5a2e07adbf7ce8ab64d4b5217c5818d600502a703b03b1858e339b72
headers: [nvrtc.h]
pathfinder: nvrtc
installed: {function: nvrtcVersion, major: 13}
install: Install it with cubind's extra, pip install ".[nvrtc]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/nvrtc/index.html
status:
  type: nvrtcResult
  success: NVRTC_SUCCESS
  prefix: NVRTC_ERROR_
  base: NvrtcError
  hints:
    NVRTC_ERROR_BUILTIN_OPERATION_FAILURE: The library nvrtc-builtins must be beside NVRTC, and of the same version.
handles:
  nvrtcProgram: {}
