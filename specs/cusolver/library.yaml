# The specs in this folder are model-labelled, from NVIDIA's manual.
format: 1
title: cuSOLVER
uses: [runtime, cublas, cusparse]
wheels:
  - name: nvidia-cusolver
    version: 12.4.2.4
    headers:
      cusolverDn.h: 36e07e3f13add9d18bb7e2adaea8d2a871e4c5c113afb994a170517cfde5f344
      cusolverSp.h: 66cbede3b53ad608f273afbc03184d65675db79d59ceacd7dfd247b7e9985c35
      cusolver_common.h: e9a23765fa3d44fdaff59c4214669387d6e9c8156de3e43d642db979c915f8c2
headers: [cusolverDn.h, cusolverSp.h]
functions: cusolver\w+
pathfinder: cusolver
installed: {function: cusolverGetProperty, arguments: [0], major: 12}
install: Install it with cubind's extra, pip install ".[cusolver]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/cusolver/index.html
elements: {cuComplex: c8, cuDoubleComplex: c16}
status:
  type: cusolverStatus_t
  success: CUSOLVER_STATUS_SUCCESS
  prefix: CUSOLVER_STATUS_
  base: CusolverError
  hints:
    CUSOLVER_STATUS_NOT_INITIALIZED: cuSOLVER could not start the runtime. Run `cubind doctor`.
    CUSOLVER_STATUS_INVALID_VALUE: Matrices are column-major, so a leading dimension is at least the number of rows.
handles:
  cusolverDnHandle_t: {base: Descriptor, getters: {stream: cusolverDnGetStream}}
  cusolverSpHandle_t: {base: Descriptor, getters: {stream: cusolverSpGetStream}}
  cusolverDnParams_t: {waits: false}
  cusolverDnIRSParams_t: {base: Descriptor, waits: false}
  cusolverDnIRSInfos_t: {}
  syevjInfo_t: {base: Descriptor}
  gesvdjInfo_t: {base: Descriptor}
  csrqrInfo_t: {base: Descriptor}
