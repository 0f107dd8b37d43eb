# Operands under their usual names and dimensions, beside those of cuBLAS and cuSPARSE.
# `_out` marks one that is written, and `x_` one whose type a parameter gives.
shorthands:
  info: {memory: device, access: write, shape: {vector: [1]}}
  work: {memory: device, access: write, shape: {vector: [lwork]}, workspace: {query: "*_bufferSize", result: lwork, size: lwork}}
  Work: {memory: device, access: write, shape: {vector: [Lwork]}, workspace: {query: "*_bufferSize", size: Lwork}}
  device_work:
    <<: &optional {access: write, nullable: true}
    memory: device
    size: workspaceInBytesOnDevice
    workspace: {query: "*_bufferSize", result: workspaceInBytesOnDevice, size: workspaceInBytesOnDevice}
  host_work:
    <<: *optional
    memory: host
    size: workspaceInBytesOnHost
    workspace: {query: "*_bufferSize", result: workspaceInBytesOnHost, size: workspaceInBytesOnHost}

  a_out: &a {memory: device, access: write, shape: {matrix: [m, n, lda]}, steps: [lda]}
  square_out: &square {<<: *a, shape: {matrix: [n, n, lda]}}
  square_b_out: &b {<<: *a, shape: {matrix: [n, n, ldb]}, steps: [ldb]}
  sides_out: &sides {<<: *b, shape: {matrix: [n, nrhs, ldb]}}
  stacked_out: {<<: *a, shape: {la_stacked: [n, n, lda, batchSize]}}
  x_a_out: {<<: *a, element: {data_type: [dataTypeA]}}
  x_square: {<<: *square, element: {data_type: [dataTypeA]}, access: read}
  x_square_out: {<<: *square, element: {data_type: [dataTypeA]}}
  x_square_b_out: {<<: *b, element: {data_type: [dataTypeB]}}
  x_sides_out: {<<: *sides, element: {data_type: [dataTypeB]}}

  optional_out: {memory: device, access: write, nullable: true}
  per_column: &n {memory: device, shape: {vector: [n]}}
  per_column_out: {<<: *n, access: write}
  diagonal_out: {memory: device, access: write, shape: {reflector_scales: [m, n]}}
  row_swaps: {<<: *n, nullable: true}   # None for no pivoting
  row_swaps_out: {<<: *n, nullable: true, access: write}
