functions:
  cublasLt{,Grouped}MatrixLayoutCreate:
    matLayout: {direction: out, release: cublasLtMatrixLayoutDestroy}
    rows_array: &per_group {memory: device, keep: matLayout}
    cols_array: *per_group
    ld_array: *per_group
  cublasLt{,Grouped}MatrixLayoutInit_internal:
    rows_array: *per_group
    cols_array: *per_group
    ld_array: *per_group
    after: {lt_reinitialized: [matLayout]}
  cublasLtMatrixLayoutDestroy: {matLayout: releases}
  cublasLtMatrixLayoutSetAttribute:
    buf: {like: attribute_in, cases: layout_attributes, keep: matLayout, at: attr}
    after: {lt_changed: [matLayout]}
  cublasLtMatrixLayoutGetAttribute: {buf: {like: attribute_out, cases: layout_attributes, owner: matLayout}}

tables:
  layout_attributes:
    CUBLASLT_MATRIX_LAYOUT_TYPE: cudaDataType
    CUBLASLT_MATRIX_LAYOUT_ORDER: cublasLtOrder_t
    CUBLASLT_MATRIX_LAYOUT_{ROWS,COLS}: uint64_t
    CUBLASLT_MATRIX_LAYOUT_{LD,STRIDED_BATCH_OFFSET,PLANE_OFFSET}: int64_t
    CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT: int32_t
    CUBLASLT_MATRIX_LAYOUT_BATCH_MODE: cublasLtBatchMode_t
    CUBLASLT_GROUPED_MATRIX_LAYOUT_{ROWS,COLS,LD}_ARRAY: {ctype: void *, memory: device}
    CUBLASLT_GROUPED_MATRIX_LAYOUT_{ROWS_COLS,LD}_ARRAY_INTEGER_WIDTH: cublasLtIntegerWidth_t
