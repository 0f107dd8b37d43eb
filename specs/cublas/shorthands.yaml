# Operands under their usual names and dimensions. `_out` marks one that is written.
shorthands:
  factor: &factor {scalar: in, on_device: {device_mode: [handle]}}
  updated: {<<: *factor, scalar: inout}
  answer: {<<: *factor, scalar: out, default: null}
  answer_amid: {<<: *factor, scalar: out}   # other parameters follow it
  gemm_factor: {<<: *factor, element: {gemm_scale: [computeType, Ctype]}}

  x: &x {memory: device, shape: {vector: [n, incx]}, steps: [incx], increment: true}
  y: &y {memory: device, shape: {vector: [n, incy]}, steps: [incy], increment: true}
  x_out: {<<: *x, access: write}
  y_out: {<<: *y, access: write}
  x_ex: {<<: *x, element: {data_type: [xType]}}
  y_ex: {<<: *y, element: {data_type: [yType]}}
  gemv_x: {<<: *x, shape: {op_vector: [trans, n, m, incx]}}
  gemv_y: {<<: *y, shape: {op_vector: [trans, m, n, incy]}, access: write}

  a: &a {memory: device, shape: {matrix: [m, n, lda]}, steps: [lda]}
  b: &b {memory: device, shape: {matrix: [m, n, ldb]}, steps: [ldb]}
  c_out: &c {memory: device, shape: {matrix: [m, n, ldc]}, steps: [ldc], access: write}
  square: {<<: *a, shape: {matrix: [n, n, lda]}}
  square_c: {<<: *c, shape: {matrix: [n, n, ldc]}}
  band: {<<: *a, shape: {band_matrix: [k, 0, n, lda]}}
  packed: {memory: device, shape: {packed_triangle: [n]}}
  sided: {<<: *a, shape: {side_matrix: [side, m, n, lda]}}
  rank_a: {<<: *a, shape: {op_matrix: [trans, n, k, lda]}}
  rank_b: {<<: *b, shape: {op_matrix: [trans, n, k, ldb]}}
  gemm_a: {<<: *a, shape: {op_matrix: [transa, m, k, lda]}}
  gemm_b: {<<: *b, shape: {op_matrix: [transb, k, n, ldb]}}

  strided_a: {memory: device, shape: {strided_matrices: [transa, m, k, lda, strideA, batchCount]}, steps: [lda, strideA]}
  strided_b: {memory: device, shape: {strided_matrices: [transb, k, n, ldb, strideB, batchCount]}, steps: [ldb, strideB]}
  strided_c: {memory: device, shape: {strided_matrices: [0, m, n, ldc, strideC, batchCount]}, steps: [ldc, strideC], access: write}

  per_group: {direction: in, length: group_count}
  grouped_a: {memory: device, batch: {grouped_count: [group_size]}, shape: {grouped_matrices: [transa_array, m_array, k_array, lda_array, group_size]}}
  grouped_b: {memory: device, batch: {grouped_count: [group_size]}, shape: {grouped_matrices: [transb_array, k_array, n_array, ldb_array, group_size]}}
  grouped_c: {memory: device, batch: {grouped_count: [group_size]}, shape: {grouped_matrices: [null, m_array, n_array, ldc_array, group_size]}, access: write}

  statuses: {memory: device, access: write, shape: {vector: [batchSize]}}
  pivots: {memory: device, nullable: true, shape: {matrix: [n, batchSize, n]}}   # None for no pivoting
  bad_parameter: {direction: out, failure: true}                                 # on the host
