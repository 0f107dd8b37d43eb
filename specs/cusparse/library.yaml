# The specs in this folder are model-labelled, from NVIDIA's manual.
format: 1
title: cuSPARSE
uses: [runtime]
wheels:
  - name: nvidia-cusparse
    version: 12.9.8.2
    headers:
      cusparse.h: 370b6916aeb17ec6dab19351f1ef12e6b9e35271648e78b67bd1691f3726497e
headers: [cusparse.h]
functions: cusparse\w+
pathfinder: cusparse
installed: {function: cusparseGetProperty, arguments: [0], major: 12}
install: Install it with cubind's extra, pip install ".[cusparse]", or with the CUDA toolkit.
manual: https://docs.nvidia.com/cuda/cusparse/index.html
elements: {cuComplex: c8, cuDoubleComplex: c16}
status:
  type: cusparseStatus_t
  success: CUSPARSE_STATUS_SUCCESS
  prefix: CUSPARSE_STATUS_
  base: CusparseError
  hints:
    CUSPARSE_STATUS_NOT_INITIALIZED: cuSPARSE could not start the runtime. Run `cubind doctor`.
    CUSPARSE_STATUS_{INVALID_VALUE,NOT_SUPPORTED}: Set CUSPARSE_LOG_LEVEL=1 to have the library say why.
handles:
  cusparseHandle_t:
    base: Descriptor
    getters: {stream: cusparseGetStream, pointer_mode: cusparseGetPointerMode}
  cusparseMatDescr_t: {waits: false}
  cusparseSpVecDescr_t: &description {base: Descriptor, waits: false}
  cusparseDnVecDescr_t: *description
  cusparseSpMatDescr_t: *description
  cusparseDnMatDescr_t: *description
  cusparseSpSVDescr_t: *description
  cusparseSpSMDescr_t: *description
  cusparseSpGEMMDescr_t: *description
  cusparseSpGEAMDescr_t: *description
  # These own device memory or code.
  cusparseSpMMOpPlan_t: &state {base: Descriptor}
  bsrsv2Info_t: *state
  bsrsm2Info_t: *state
  csric02Info_t: *state
  bsric02Info_t: *state
  csrilu02Info_t: *state
  bsrilu02Info_t: *state
  csru2csrInfo_t: *state
  pruneInfo_t: *state
  cusparseColorInfo_t: {}
