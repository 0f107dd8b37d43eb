functions:
  cublasLtMatrixTransform:
    alpha: &factor {scalar: in, element: {lt_scale: [transformDesc]}, on_device: {lt_alpha_on_device: [transformDesc]}}
    beta: {<<: *factor, nullable: true}
    A: {memory: device, element: {lt_element: [Adesc]}, shape: {lt_elements: [Adesc]}, layout: {lt_strides: [Adesc]}, nullable: true}
    B: {memory: device, element: {lt_element: [Bdesc]}, shape: {lt_elements: [Bdesc]}, layout: {lt_strides: [Bdesc]}, nullable: true}
    C: {memory: device, element: {lt_element: [Cdesc]}, shape: {lt_elements: [Cdesc]}, layout: {lt_strides: [Cdesc]}, access: write}
    Adesc: nullable
    Bdesc: nullable
    stream: last_queue
    before: {operands_given: [alpha, A, beta, B]}

  cublasLtMatrixTransformDescCreate: {transformDesc: {direction: out, release: cublasLtMatrixTransformDescDestroy}}
  cublasLtMatrixTransformDescInit_internal: {after: {lt_changed: [transformDesc]}}
  cublasLtMatrixTransformDescDestroy: {transformDesc: releases}
  cublasLtMatrixTransformDescSetAttribute:
    buf: {like: attribute_in, cases: transform_attributes}
    after: {lt_changed: [transformDesc]}
  cublasLtMatrixTransformDescGetAttribute: {buf: {like: attribute_out, cases: transform_attributes}}

tables:
  transform_attributes:
    CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE: cudaDataType
    CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE: cublasLtPointerMode_t
    CUBLASLT_MATRIX_TRANSFORM_DESC_TRANS{A,B}: cublasOperation_t
