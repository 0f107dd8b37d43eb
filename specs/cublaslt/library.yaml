# The specs in this folder are model-labelled, from NVIDIA's manual and the documentation in cublasLt.h.
format: 1
title: cuBLASLt
uses: [runtime, cublas]
wheels:
  - name: nvidia-cublas
    version: 13.11.0.59
    headers:
      cublasLt.h: 2b095d199fcf42f6dec525d7bf684bb14532d5689327cc58b342d09765c0166b
headers: [cublasLt.h]
functions: cublasLt\w+
pathfinder: cublasLt
installed: {function: cublasLtGetProperty, arguments: [0], major: 13}
install: Install it with cubind's extra, pip install ".[cublaslt]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/cublas/index.html#using-the-cublaslt-api
reserved: reserved
elements: {}
status:
  type: cublasStatus_t
  success: CUBLAS_STATUS_SUCCESS
  prefix: CUBLAS_STATUS_
  base: CublasLtError
  hints:
    CUBLAS_STATUS_{INVALID_VALUE,NOT_SUPPORTED}: Set CUBLASLT_LOG_LEVEL=1 to have the library say why.
handles:
  cublasLtHandle_t: {}
  cublasLtMatrixLayout_t: &descriptor {base: Descriptor, waits: false}
  cublasLtMatmulDesc_t: *descriptor
  cublasLtMatrixTransformDesc_t: *descriptor
  cublasLtEmulationDesc_t: *descriptor
  cublasLtMatmulPreference_t: {waits: false}
