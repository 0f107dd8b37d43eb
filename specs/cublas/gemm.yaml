functions:
  cublas{Sgemm,Dgemm,Cgemm,Zgemm,Cgemm3m,Zgemm3m}{,_64}:
    &gemm {handle: queue, alpha: factor, A: gemm_a, B: gemm_b, beta: factor, C: c_out}
  cublas{Sgemm,Cgemm,Cgemm3m}Ex{,_64}: &mixed
    <<: *gemm
    A: {like: gemm_a, element: {data_type: [Atype]}}
    B: {like: gemm_b, element: {data_type: [Btype]}}
    C: {like: c_out, element: {data_type: [Ctype]}}
  cublasGemmEx{,_64}: {<<: *mixed, alpha: gemm_factor, beta: gemm_factor}
  cublasUint8gemmBias:
    {handle: queue, A: gemm_a, B: gemm_b, C: {like: c_out, shape: {op_matrix: [transc, m, n, ldc]}}}
