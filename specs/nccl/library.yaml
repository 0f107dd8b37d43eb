# The specs in this folder are model-labelled, from the documentation in nccl.h and NVIDIA's manual.
format: 1
title: NCCL
uses: [runtime]
wheels:
  - name: nvidia-nccl-cu13
    version: 2.32.7
    headers:
      nccl.h: 0c72870c4c9e60c079142936bfc98a380ae60413ff1098ee97ec5318317e1d10
headers: [nccl.h]
functions: nccl.*
pathfinder: nccl
installed: {function: ncclGetVersion, scale: 10000, major: 2}
install: Install it with cubind's extra, pip install ".[nccl]". NVIDIA makes it for Linux only.
manual: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/api.html
elements: {}
status:
  type: ncclResult_t
  success: ncclSuccess
  prefix: nccl
  base: NcclError
  hints:
    nccl{UnhandledCudaError,SystemError,InternalError,InvalidArgument,InvalidUsage,RemoteError}: >-
      ncclGetLastError() gives the cause; for more, run with NCCL_DEBUG=INFO.
handles:
  # ncclCommDestroy flushes by itself, and ncclCommAbort must not wait for work that is stuck.
  ncclComm_t: {base: Descriptor, waits: false}
  ncclWindow_t: {}
  ncclParamHandle_t: {}
