functions:
  cublasLtMatmul:
    alpha: {scalar: in, element: {lt_scale: [computeDesc]}, on_device: {lt_alpha_on_device: [computeDesc]}}
    beta: {scalar: in, element: {lt_scale: [computeDesc]}, on_device: {lt_beta_on_device: [computeDesc]}}
    A: {memory: device, element: {lt_element: [Adesc]}, shape: {lt_elements: [Adesc]}, layout: {lt_strides: [Adesc]}}
    B: {memory: device, element: {lt_element: [Bdesc]}, shape: {lt_elements: [Bdesc]}, layout: {lt_strides: [Bdesc]}}
    C: {memory: device, element: {lt_element: [Cdesc]}, shape: {lt_elements: [Cdesc]}, layout: {lt_strides: [Cdesc]}, nullable: true}
    D: {memory: device, element: {lt_element: [Ddesc]}, shape: {lt_elements: [Ddesc]}, layout: {lt_strides: [Ddesc]}, access: write}
    algo: optional
    workspace: {memory: device, access: write, size: workspaceSizeInBytes, nullable: true, default: null}
    workspaceSizeInBytes: {default: 0}
    stream: last_queue
    before:
      operands_given: [alpha, A, beta, C]
      lt_operands_fit: [computeDesc, alpha, beta, Adesc, Cdesc, Ddesc]

  cublasLtMatmulDescCreate: {matmulDesc: {direction: out, release: cublasLtMatmulDescDestroy}}
  cublasLtMatmulDescInit_internal: {after: {lt_reinitialized: [matmulDesc]}}
  cublasLtMatmulDescDestroy: {matmulDesc: releases}
  cublasLtMatmulDescSetAttribute:
    buf: {like: attribute_in, cases: matmul_attributes, keep: matmulDesc, at: attr}
    after: {lt_attribute_set: [matmulDesc, attr, buf]}
  cublasLtMatmulDescGetAttribute: {buf: {like: attribute_out, cases: matmul_attributes, owner: matmulDesc}}

  cublasLtEmulationDescCreate: {emulationDesc: {direction: out, release: cublasLtEmulationDescDestroy}}
  cublasLtEmulationDescInit_internal: {after: {lt_reinitialized: [emulationDesc]}}
  cublasLtEmulationDescDestroy: {emulationDesc: releases}
  cublasLtEmulationDescSetAttribute: {buf: {like: attribute_in, cases: emulation_attributes, keep: emulationDesc, at: attr}}
  cublasLtEmulationDescGetAttribute: {buf: {like: attribute_out, cases: emulation_attributes, owner: emulationDesc}}

tables:
  matmul_attributes:
    CUBLASLT_MATMUL_DESC_COMPUTE_TYPE: cublasComputeType_t
    CUBLASLT_MATMUL_DESC_SCALE_TYPE: cudaDataType
    CUBLASLT_MATMUL_DESC_{BIAS,EPILOGUE_AUX}_DATA_TYPE: {ctype: int32_t, type: cudaDataType}   # -1 for the default
    CUBLASLT_MATMUL_DESC_POINTER_MODE: cublasLtPointerMode_t
    CUBLASLT_MATMUL_DESC_TRANS{A,B,C}: cublasOperation_t
    CUBLASLT_MATMUL_DESC_FILL_MODE: cublasFillMode_t
    CUBLASLT_MATMUL_DESC_EPILOGUE: cublasLtEpilogue_t
    # The epilogue says whether the first two are read or written.
    CUBLASLT_MATMUL_DESC_{BIAS,EPILOGUE_AUX,A_SCALE,B_SCALE,C_SCALE,D_SCALE,EPILOGUE_AUX_SCALE}_POINTER: read_pointer
    CUBLASLT_MATMUL_DESC_{AMAX_D,EPILOGUE_AUX_AMAX,D_OUT_SCALE}_POINTER: written_pointer
    CUBLASLT_MATMUL_DESC_{BIAS,EPILOGUE_AUX,ALPHA_VECTOR,ALPHA,BETA}_BATCH_STRIDE: int64_t
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD: int64_t
    CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET: int32_t
    CUBLASLT_MATMUL_DESC_FAST_ACCUM: {ctype: int8_t, type: bool}
    CUBLASLT_MATMUL_DESC_{A,B,C,D,D_OUT,EPILOGUE_AUX}_SCALE_MODE: cublasLtMatmulMatrixScale_t
    CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR: cublasLtEmulationDesc_t
    CUBLASLT_MATMUL_DESC_BATCH_INVARIANCE_FLAGS: cublasLtMatmulBatchInvarianceFlags_t
  emulation_attributes:
    CUBLASLT_EMULATION_DESC_STRATEGY: cublasEmulationStrategy_t
    CUBLASLT_EMULATION_DESC_SPECIAL_VALUES_SUPPORT: cudaEmulationSpecialValuesSupport
    CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_CONTROL: cudaEmulationMantissaControl
    CUBLASLT_EMULATION_DESC_FIXEDPOINT_{MAX_MANTISSA_BIT_COUNT,MANTISSA_BIT_OFFSET}: int32_t
    CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_COUNT_POINTER: written_pointer

enums:
  cublasLtMatmulBatchInvarianceFlags_t: {flags: true, choices: 7}   # an alignment, and bits
