functions:
  cublas{Sgemm,Dgemm,Cgemm,Zgemm,Cgemm3m}Batched{,_64}:
    handle: queue
    alpha: factor
    beta: factor
    Aarray: {like: gemm_a, batch: batchCount}
    Barray: {like: gemm_b, batch: batchCount}
    Carray: {like: c_out, batch: batchCount}
  cublasGemmBatchedEx{,_64}:
    handle: queue
    alpha: gemm_factor
    beta: gemm_factor
    Aarray: {like: gemm_a, batch: batchCount, element: {data_type: [Atype]}}
    Barray: {like: gemm_b, batch: batchCount, element: {data_type: [Btype]}}
    Carray: {like: c_out, batch: batchCount, element: {data_type: [Ctype]}}

  cublas{Sgemm,Dgemm,Cgemm,Zgemm,Cgemm3m}StridedBatched{,_64}: &strided
    handle: queue
    alpha: factor
    beta: factor
    A: strided_a
    B: strided_b
    C: strided_c
    before: {strides_go_forward: [batchCount, A, strideA, B, strideB, C, strideC]}
  cublasGemmStridedBatchedEx{,_64}:
    <<: *strided
    alpha: gemm_factor
    beta: gemm_factor
    A: {like: strided_a, element: {data_type: [Atype]}}
    B: {like: strided_b, element: {data_type: [Btype]}}
    C: {like: strided_c, element: {data_type: [Ctype]}}

  # Their factors are on the host in either pointer mode.
  cublas{S,D}gemmGroupedBatched{,_64}: &grouped
    handle: queue
    transa_array: per_group
    transb_array: per_group
    m_array: per_group
    n_array: per_group
    k_array: per_group
    lda_array: per_group
    ldb_array: per_group
    ldc_array: per_group
    group_size: per_group
    alpha_array: {scalar: in, length: group_count}
    beta_array: {scalar: in, length: group_count}
    Aarray: grouped_a
    Barray: grouped_b
    Carray: grouped_c
  cublasGemmGroupedBatchedEx{,_64}:
    <<: *grouped
    alpha_array: &factors {scalar: in, length: group_count, element: {gemm_scale: [computeType, Ctype]}}
    beta_array: *factors
    Aarray: {like: grouped_a, element: {data_type: [Atype]}}
    Barray: {like: grouped_b, element: {data_type: [Btype]}}
    Carray: {like: grouped_c, element: {data_type: [Ctype]}}
