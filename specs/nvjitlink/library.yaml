# The specs in this folder are model-labelled, from the documentation in nvJitLink.h.
format: 1
title: nvJitLink
wheels:
  - name: nvidia-nvjitlink
    version: 13.5.79
    headers:
      nvJitLink.h: 3726aae592e0a91c53f826009da53a8bafb16dffc413884803e600630f347e72
headers: [nvJitLink.h]
defines: [NVJITLINK_NO_INLINE]
functions: nvJitLink\w+                     # not their twins that carry a release in their names
pathfinder: nvJitLink
installed: {function: nvJitLinkVersion, major: 13}
install: Install it with cubind's extra, pip install ".[nvjitlink]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/nvjitlink/index.html
status:
  type: nvJitLinkResult
  success: NVJITLINK_SUCCESS
  prefix: NVJITLINK_ERROR_
  base: NvJitLinkError
  hints:
    NVJITLINK_ERROR_MISSING_ARCH: Give an option such as -arch=sm_90.
handles:
  nvJitLinkHandle: {}
