functions:
  cublas{S,D,C,Z}geam{,_64}:
    handle: queue
    alpha: factor
    beta: factor
    A: {like: a, shape: {op_matrix: [transa, m, n, lda]}, nullable: true}
    B: {like: b, shape: {op_matrix: [transb, m, n, ldb]}, nullable: true}
    C: c_out
    before: {operands_given: [alpha, A, beta, B]}
  cublas{S,D,C,Z}dgmm{,_64}: {handle: queue, A: a, x: {like: x, shape: {op_vector: [mode, m, n, incx]}}, C: c_out}
  cublas{S,D,C,Z}tpttr: {handle: queue, AP: packed, A: {like: square, access: write}}
  cublas{S,D,C,Z}trttp: {handle: queue, A: square, AP: {like: packed, access: write}}

  cublas{S,D,C,Z}getrfBatched:
    handle: queue
    A: {like: square, batch: batchSize, access: write}
    P: {like: pivots, access: write}
    info: statuses
  cublas{S,D,C,Z}{getri,matinv}Batched:
    handle: queue
    A: {like: square, batch: batchSize}
    P: pivots
    C: {like: square_c, batch: batchSize}
    Ainv: {like: square_c, batch: batchSize, shape: {matrix: [n, n, lda_inv]}, steps: [lda_inv]}
    info: statuses
  cublas{S,D,C,Z}getrsBatched:
    handle: queue
    Aarray: {like: square, batch: batchSize}
    devIpiv: pivots
    Barray: {like: b, batch: batchSize, shape: {matrix: [n, nrhs, ldb]}, access: write}
    info: bad_parameter
  cublas{S,D,C,Z}{geqrf,gels}Batched:
    handle: queue
    Aarray: {like: a, batch: batchSize, access: write}
    TauArray: {memory: device, batch: batchSize, shape: {reflector_scales: [m, n]}, access: write}
    Carray: {like: c_out, batch: batchSize, shape: {least_squares_sides: [m, n, nrhs, ldc]}}
    info: bad_parameter
    devInfoArray: {like: statuses, nullable: true}
