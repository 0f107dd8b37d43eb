# A function that ends in Host takes host arrays, and is done when it returns.
shorthands:
  host_nonzeros: {memory: host, shape: {vector: [nnz]}}
  host_nonzeros_a: {memory: host, shape: {vector: [nnzA]}}
  host_m_offsets: {memory: host, shape: {sp_offsets: [m]}}
  host_n_offsets: {memory: host, shape: {sp_offsets: [n]}}
  host_m: &m {memory: host, shape: {vector: [m]}}
  host_n: &n {memory: host, shape: {vector: [n]}}
  host_m_out: {<<: *m, access: write}
  host_n_out: {<<: *n, access: write}

functions:
  cusolverSp{S,D,C,Z}csrlsv{qr,chol}:
    {handle: queue, csrVal: nonzeros, csrRowPtr: row_offsets, csrColInd: nonzeros, b: per_row, x: per_row_out, singularity: out}
  cusolverSp{S,D,C,Z}csreigvsi:
    handle: queue
    csrValA: nonzeros
    csrRowPtrA: row_offsets
    csrColIndA: nonzeros
    x0: per_row
    mu: {like: filled, shape: {vector: [1]}}
    x: per_row_out

  cusolverSp{S,D,C,Z}csr{lsvqr,lsvchol,eigvsi,eigs}Host:
    <<: &matrix {csrValA: host_nonzeros, csrRowPtrA: host_m_offsets, csrColIndA: host_nonzeros}
    csrVal: host_nonzeros
    csrRowPtr: host_m_offsets
    csrColInd: host_nonzeros
    b: host_m
    x0: host_m
    x: host_m_out
    singularity: out
    mu: out
    num_eigs: out
  cusolverSp{S,D,C,Z}csrlsqvqrHost: {<<: *matrix, b: host_m, rankA: out, x: host_n_out, p: host_n_out, min_norm: out}
  cusolverSp{S,D,C,Z}csrlsvluHost:
    <<: &pattern {csrRowPtrA: host_n_offsets, csrColIndA: host_nonzeros_a}
    csrValA: host_nonzeros_a
    b: host_n
    x: host_n_out
    singularity: out

  cusolverSpXcsrissymHost:
    {csrRowPtrA: host_m, csrEndPtrA: host_m, csrColIndA: host_nonzeros_a, issym: {direction: out, type: bool}}
  cusolverSpXcsr{symrcm,symmdq,symamd,metisnd}Host:
    <<: *pattern
    options: {memory: host, nullable: true, shape: {vector: [40]}}   # METIS_NOPTIONS
    p: host_n_out
  cusolverSp{S,D,C,Z}csrzfdHost: {<<: *matrix, csrRowPtrA: host_n_offsets, P: host_n_out, numnz: out}
  cusolverSpXcsrperm_bufferSizeHost:
    {csrRowPtrA: host_m_offsets, csrColIndA: host_nonzeros_a, p: host_m, q: host_n, bufferSizeInBytes: out}
  cusolverSpXcsrpermHost:
    csrRowPtrA: {like: host_m_offsets, access: write}
    csrColIndA: {like: host_nonzeros_a, access: write}
    p: host_m
    q: host_n
    map: {like: host_nonzeros_a, access: write}
    pBuffer: {memory: host, access: write, workspace: {query: cusolverSpXcsrperm_bufferSizeHost}}

  cusolverSpCreateCsrqrInfo: {info: {direction: out, release: cusolverSpDestroyCsrqrInfo}}
  cusolverSpDestroyCsrqrInfo: {info: releases}
  cusolverSpXcsrqrAnalysisBatched: {handle: queue, csrRowPtrA: row_offsets, csrColIndA: nonzeros_a}
  cusolverSp{S,D,C,Z}csrqrBufferInfoBatched:
    handle: queue
    csrVal: unread
    csrRowPtr: row_offsets
    csrColInd: nonzeros
    internalDataInBytes: out
    workspaceInBytes: out
    after: {buffer_measured: [info, workspaceInBytes]}
  cusolverSp{S,D,C,Z}csrqrsvBatched:
    handle: queue
    csrValA: {memory: device, shape: {sp_product: [nnz, batchSize]}}
    csrRowPtrA: row_offsets
    csrColIndA: nonzeros
    b: {memory: device, shape: {sp_product: [m, batchSize]}}
    x: {like: filled, shape: {sp_product: [n, batchSize]}}
    pBuffer: workspace
    before: {buffer_as_measured: [pBuffer, info]}
