# Products and sums from before the generic API.
functions:
  cusparse{S,D,C,Z}gemvi_bufferSize: {pBufferSize: out}
  cusparse{S,D,C,Z}gemvi:
    <<: &scaled {handle: queue, alpha: coefficient, beta: coefficient}
    A: dense_a
    xVal: nonzeros
    xInd: nonzeros
    y: {like: filled, shape: {op_vector: [transA, m, n, 1]}}
    pBuffer: queried

  cusparse{S,D,C,Z}bsrmv: &bsrmv
    <<: *scaled
    bsrSortedValA: blocks
    bsrSortedRowPtrA: block_offsets
    bsrSortedColIndA: block_indices
    x: {memory: device, shape: {sp_product: [nb, blockDim]}}
    y: {like: filled, shape: {sp_product: [mb, blockDim]}}
  cusparse{S,D,C,Z}bsrxmv:
    <<: *bsrmv
    bsrSortedMaskPtrA: {memory: device, shape: {vector: [sizeOfMask]}}
    bsrSortedRowPtrA: {memory: device, shape: {vector: [mb]}}
    bsrSortedEndPtrA: {memory: device, shape: {vector: [mb]}}
  cusparse{S,D,C,Z}bsrmm:
    <<: *scaled
    bsrSortedValA: sized_blocks
    bsrSortedRowPtrA: block_offsets
    bsrSortedColIndA: block_indices
    B: {memory: device, shape: {sp_block_matrix: [transB, kb, blockSize, n, ldb]}, steps: [ldb]}
    C: {like: filled, shape: {sp_block_matrix: [0, mb, blockSize, n, ldc]}, steps: [ldc]}

  cusparse{S,D,C,Z}csrgeam2_bufferSizeExt:
    alpha: {like: coefficient, nullable: true}
    beta: {like: coefficient, nullable: true}
    csrSortedValA: unread
    csrSortedRowPtrA: unread
    csrSortedColIndA: unread
    csrSortedValB: unread
    csrSortedRowPtrB: unread
    csrSortedColIndB: unread
    csrSortedValC: unread
    csrSortedRowPtrC: unread
    csrSortedColIndC: unread
    pBufferSizeInBytes: out
  cusparse{Xcsrgeam2Nnz,Scsrgeam2,Dcsrgeam2,Ccsrgeam2,Zcsrgeam2}:
    <<: *scaled
    csrSortedValA: nonzeros_a
    csrSortedRowPtrA: row_offsets
    csrSortedColIndA: nonzeros_a
    csrSortedValB: {memory: device, shape: {vector: [nnzB]}}
    csrSortedRowPtrB: row_offsets
    csrSortedColIndB: {memory: device, shape: {vector: [nnzB]}}
    csrSortedValC: filled
    csrSortedRowPtrC: row_offsets_out
    csrSortedColIndC: filled
    nnzTotalDevHostPtr: total
    # Counting is not told the precision, so it is held to the smallest.
    workspace: {like: workspace, workspace: {query: cusparseScsrgeam2_bufferSizeExt}}
    pBuffer: queried_ext
