shorthands:
  x_eigenvalues: {memory: device, access: write, shape: {vector: [n]}, element: {data_type: [dataTypeW]}}
  bound: {scalar: in, element: {data_type: [dataTypeW]}}
  not_yet_counted: {direction: error, note: A size query finds no eigenvalues.}

functions:
  cusolverDn{Ssy,Dsy,Che,Zhe}{evd,evdx,gvd,gvdx,evj,gvj,evjBatched}_bufferSize:
    {A: unread, B: unread, W: unread, meig: not_yet_counted, lwork: out}
  cusolverDn{Ssy,Dsy,Che,Zhe}{evd,evdx,gvd,gvdx}:
    <<: &problem {handle: queue, A: square_out, B: square_b_out, W: per_column_out, work: work, info: info}
    meig: out
  # `params` can go on to read the residual from the workspace.
  cusolverDn{Ssy,Dsy,Che,Zhe}{evj,gvj}: {<<: *problem, after: {buffer_held: [params, work]}}
  cusolverDn{Ssy,Dsy,Che,Zhe}evjBatched:
    {handle: queue, A: stacked_out, W: {like: filled, shape: {matrix: [n, batchSize, n]}}, work: work, info: statuses}

  cusolverDnX{syevd,syevdx,syevBatched,sygvd,sygvdx,sygvStridedBatched,stedc,geev}_bufferSize:
    params: nullable
    A: unread
    B: unread
    W: unread
    d_A: unread
    d_B: unread
    d_W: unread
    D: unread
    E: unread
    Z: unread
    VL: unread
    VR: unread
    vl: bound
    vu: bound
    meig: not_yet_counted
    h_meig: not_yet_counted
    workspaceInBytesOnDevice: out
    workspaceInBytesOnHost: out
  cusolverDnXsyevd{,x}:
    <<: &workspaces
      handle: queue
      params: nullable
      bufferOnDevice: device_work
      bufferOnHost: host_work
    A: x_square_out
    W: x_eigenvalues
    vl: bound
    vu: bound
    meig64: out
    info: info
  cusolverDnXsygvd{,x}:
    {<<: *workspaces, d_A: x_square_out, d_B: x_square_b_out, d_W: x_eigenvalues, vl: bound, vu: bound, meig: out, d_info: info}
  cusolverDnXsyevBatched:
    <<: *workspaces
    A: {like: stacked_out, element: {data_type: [dataTypeA]}}
    W: {like: x_eigenvalues, shape: {matrix: [n, batchSize, n]}}
    info: statuses
  cusolverDnXsygvStridedBatched:
    <<: *workspaces
    A: {like: x_square_out, shape: {strided_matrices: [0, n, n, lda, strideA, batchSize]}, steps: [lda, strideA]}
    B: {like: x_square_b_out, shape: {strided_matrices: [0, n, n, ldb, strideB, batchSize]}, steps: [ldb, strideB]}
    W: {like: x_eigenvalues, shape: {repeated: [n, strideW, batchSize]}, steps: [strideW]}
    info: statuses
  cusolverDnXstedc:
    <<: *workspaces
    D: {like: per_column_out, element: {data_type: [dataTypeDE]}}
    E: {like: off_diagonal_out, element: {data_type: [dataTypeDE]}}
    Z: {like: optional_out, element: {data_type: [dataTypeZ]}, shape: {la_tridiagonal_vectors: [compz, n, ldz]}, steps: [ldz]}
    info: info
    before: {la_tridiagonal_vectors_given: [Z, compz]}
  cusolverDnXgeev:
    <<: *workspaces
    A: x_square_out
    W: {like: x_eigenvalues, shape: {la_general_eigenvalues: [dataTypeW, n]}}
    VL: {like: optional_out, element: {data_type: [dataTypeVL]}, shape: {la_vectors: [jobvl, n, n, ldvl]}, steps: [ldvl]}
    VR: {like: optional_out, element: {data_type: [dataTypeVR]}, shape: {la_vectors: [jobvr, n, n, ldvr]}, steps: [ldvr]}
    info: info
    before: {buffer_given: [VL, jobvl, VR, jobvr]}
