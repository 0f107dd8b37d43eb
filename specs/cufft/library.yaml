# The specs in this folder are model-labelled, from cufft.h and NVIDIA's manual.
format: 1
title: cuFFT
uses: [runtime]
wheels:
  - name: nvidia-cufft
    version: 12.5.0.65
    headers:
      cufft.h: 3a88a382aaa2f2119b9a7b632398a61018821fdbd84da0117a93c550b8d8fca6
headers: [cufft.h]
functions: cufft.*
pathfinder: cufft
installed: {function: cufftGetVersion, scale: 1000, major: 12}
install: Install it with cubind's extra, pip install ".[cufft]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/cufft/index.html
elements: {cuComplex: c8, cuDoubleComplex: c16}
status:
  type: cufftResult
  success: CUFFT_SUCCESS
  prefix: CUFFT_
  base: CufftError
  hints:
    CUFFT_NO_WORKSPACE: Automatic allocation is off, so give the plan memory with cufftSetWorkArea.
    CUFFT_UNALIGNED_DATA: Real data too must be aligned as a complex number is.
handles:
  cufftHandle: {base: Descriptor}
