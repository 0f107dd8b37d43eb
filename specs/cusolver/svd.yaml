shorthands:
  job: {note: 'One of LAPACK''s letters, as in ord("A").'}
  left_vectors: {memory: device, access: write, nullable: true, shape: {la_left_vectors: [jobu, m, n, ldu]}, steps: [ldu]}
  right_vectors: {memory: device, access: write, nullable: true, shape: {la_right_vectors: [jobvt, m, n, ldvt]}, steps: [ldvt]}
  x_singular_values: {memory: device, access: write, shape: {reflector_scales: [m, n]}, element: {data_type: [dataTypeS]}}
  diagnostic: {memory: device, access: write, nullable: true, shape: {vector: [1]}}

functions:
  cusolverDn{S,D,C,Z}{gesvd,gesvdj,gesvdjBatched,gesvdaStridedBatched}_bufferSize:
    {A: unread, S: unread, U: unread, V: unread, d_A: unread, d_S: unread, d_U: unread, d_V: unread, lwork: out}
  cusolverDn{S,D,C,Z}gesvd:
    <<: &svd {handle: queue, A: a_out, S: diagonal_out, work: work, info: info}
    jobu: job
    jobvt: job
    U: left_vectors
    VT: right_vectors
    rwork: {like: optional_out, shape: {la_off_diagonal: [m, n]}}
    before: {la_vectors_given: [U, jobu, VT, jobvt]}

  # The Jacobi, approximate and polar methods work in U and V, even if no vectors are asked for.
  cusolverDn{S,D,C,Z}gesvdj:
    <<: *svd
    U: {like: filled, shape: {la_singular_vectors: [econ, m, n, ldu]}, steps: [ldu]}
    V: {like: filled, shape: {la_singular_vectors: [econ, n, m, ldv]}, steps: [ldv]}
    after: {buffer_held: [params, work]}
  cusolverDn{S,D,C,Z}gesvdjBatched:
    <<: *svd
    A: {like: a_out, shape: {la_stacked: [m, n, lda, batchSize]}}
    S: {like: filled, shape: {la_stacked_diagonals: [m, n, batchSize]}}
    U: {like: filled, shape: {la_stacked: [m, m, ldu, batchSize]}, steps: [ldu]}
    V: {like: filled, shape: {la_stacked: [n, n, ldv, batchSize]}, steps: [ldv]}
    info: statuses
  cusolverDn{S,D,C,Z}gesvdaStridedBatched:
    handle: queue
    d_A: {memory: device, shape: {strided_matrices: [0, m, n, lda, strideA, batchSize]}, steps: [lda, strideA]}
    d_S: {like: filled, shape: {repeated: [rank, strideS, batchSize]}, steps: [strideS]}
    d_U: {like: filled, shape: {strided_matrices: [0, m, rank, ldu, strideU, batchSize]}, steps: [ldu, strideU]}
    d_V: {like: filled, shape: {strided_matrices: [0, n, rank, ldv, strideV, batchSize]}, steps: [ldv, strideV]}
    d_work: work
    d_info: statuses
    h_R_nrmF: {memory: host, access: write, nullable: true, shape: {vector: [batchSize]}}

  cusolverDnX{gesvd,gesvdp,gesvdr,polar}_bufferSize:
    params: nullable
    A: unread
    S: unread
    U: unread
    V: unread
    VT: unread
    Srand: unread
    Urand: unread
    Vrand: unread
    H: unread
    workspaceInBytesOnDevice: out
    workspaceInBytesOnHost: out
  cusolverDnXgesvd:
    <<: &workspaces {handle: queue, params: nullable, A: x_a_out, bufferOnDevice: device_work, bufferOnHost: host_work}
    jobu: job
    jobvt: job
    S: x_singular_values
    U: {like: left_vectors, element: {data_type: [dataTypeU]}}
    VT: {like: right_vectors, element: {data_type: [dataTypeVT]}}
    info: info
    before: {la_vectors_given: [U, jobu, VT, jobvt]}
  cusolverDnXgesvdp:
    <<: *workspaces
    S: x_singular_values
    # It writes to their padding, so they may have no gaps.
    U: {like: filled, element: {data_type: [dataTypeU]}, shape: {la_singular_vectors: [econ, m, n, ldu]}}
    V: {like: filled, element: {data_type: [dataTypeV]}, shape: {la_singular_vectors: [econ, n, m, ldv]}}
    d_info: info
    h_err_sigma: out
  cusolverDnXgesvdr:
    <<: *workspaces
    jobu: job
    jobv: job
    Srand: {like: filled, element: {data_type: [dataTypeSrand]}, shape: {vector: [k]}}
    Urand: {like: optional_out, element: {data_type: [dataTypeUrand]}, shape: {la_left_vectors: [jobu, m, k, ldUrand]}, steps: [ldUrand]}
    Vrand: {like: optional_out, element: {data_type: [dataTypeVrand]}, shape: {la_left_vectors: [jobv, n, k, ldVrand]}, steps: [ldVrand]}
    d_info: info
    before: {la_vectors_given: [Urand, jobu, Vrand, jobv]}
  cusolverDnXpolar:
    <<: *workspaces
    A: {like: x_a_out, shape: {matrix: [M, N, lda]}}
    H: {like: optional_out, element: {data_type: [dataTypeH]}, shape: {matrix: [N, N, ldh]}, steps: [ldh]}
    d_res_nrm: diagnostic
    d_A_nrmF: diagnostic
    d_rcond: diagnostic
    d_info: info
