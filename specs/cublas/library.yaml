# The specs in this folder are model-labelled, from NVIDIA's manual.
format: 1
title: cuBLAS
uses: [runtime]
wheels:
  - name: nvidia-cublas
    version: 13.11.0.59
    headers:
      cublas_api.h: 06e7b3ee9d4de4495ec4a0b96a9f830ca82a8cf3ebf813fab653c6a3998a4c72
      cublas_v2.h: 78514be9bda58bf84a21eb35a8d31b6744562a62beab78757ce22eae7c6f1b26
headers: [cublas_v2.h]
functions: cublas\w+
pathfinder: cublas
installed: {function: cublasGetProperty, arguments: [0], major: 13}
install: Install it with cubind's extra, pip install ".[cublas]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/cublas/index.html
elements: {cuComplex: c8, cuDoubleComplex: c16}
status:
  type: cublasStatus_t
  success: CUBLAS_STATUS_SUCCESS
  prefix: CUBLAS_STATUS_
  base: CublasError
  hints:
    CUBLAS_STATUS_NOT_INITIALIZED: cuBLAS could not start the runtime. Run `cubind doctor`.
    CUBLAS_STATUS_INVALID_VALUE: Matrices are column-major, so a leading dimension is at least the number of rows.
    CUBLAS_STATUS_NOT_SUPPORTED: See the manual's table of the types and alignments that go together.
    CUBLAS_STATUS_EXECUTION_FAILED: An earlier kernel may have failed, or the handle may be of another device.
handles:
  cublasHandle_t:
    base: Descriptor
    getters: {stream: cublasGetStream, pointer_mode: cublasGetPointerMode}
