# An array is plain `device` or `filled` where the call is not told the number of non-zeros.
# A function that counts is not told the precision, so its workspace is held to the smallest.
functions:
  cusparse{S,D,C,Z}nnz:
    handle: queue
    A: dense_a
    nnzPerRowCol: {like: filled, shape: {op_vector: [dirA, m, n, 1]}}
    nnzTotalDevHostPtr: {like: total, default: null}
  cusparseXcoo2csr: {handle: queue, cooRowInd: nonzeros, csrSortedRowPtr: row_offsets_out}
  cusparseXcsr2coo: {handle: queue, csrSortedRowPtr: row_offsets, cooRowInd: nonzeros_out}

  cusparseCsr2cscEx2_bufferSize:
    {csrVal: unread, csrRowPtr: unread, csrColInd: unread, cscVal: unread, cscColPtr: unread, cscRowInd: unread, bufferSize: out}
  cusparseCsr2cscEx2:
    handle: queue
    csrVal: {like: nonzeros, element: {data_type: [valType]}, nullable: true}
    csrRowPtr: row_offsets
    csrColInd: nonzeros
    cscVal: {like: nonzeros_out, element: {data_type: [valType]}, nullable: true}
    cscColPtr: {like: filled, shape: {sp_offsets: [n]}}
    cscRowInd: nonzeros_out
    buffer: queried

  cusparse{S,D,C,Z}{gebsr2gebsc,csr2gebsr,gebsr2gebsr}_bufferSize{,Ext}:
    bsrSortedVal: unread
    bsrSortedRowPtr: unread
    bsrSortedColInd: unread
    bsrSortedValA: unread
    bsrSortedRowPtrA: unread
    bsrSortedColIndA: unread
    csrSortedValA: unread
    csrSortedRowPtrA: unread
    csrSortedColIndA: unread
    pBufferSizeInBytes: out
    pBufferSize: out
  cusparse{Xcsr2bsrNnz,Scsr2bsr,Dcsr2bsr,Ccsr2bsr,Zcsr2bsr}:
    <<: &from_csr
      handle: queue
      csrSortedValA: device
      csrSortedRowPtrA: row_offsets
      csrSortedColIndA: device
      bsrSortedValC: filled
      bsrSortedColIndC: filled
    bsrSortedRowPtrC: {like: filled, shape: {sp_offsets: [m, blockDim]}}
    nnzTotalDevHostPtr: {like: total, default: null}
  cusparseXcsr2gebsrNnz:
    handle: queue
    csrSortedRowPtrA: row_offsets
    csrSortedColIndA: device
    bsrSortedRowPtrC: &general_offsets {like: filled, shape: {sp_offsets: [m, rowBlockDim]}}
    nnzTotalDevHostPtr: total
    pBuffer: {like: workspace, workspace: {query: cusparseScsr2gebsr_bufferSize}}
  cusparse{S,D,C,Z}csr2gebsr: {<<: *from_csr, bsrSortedRowPtrC: *general_offsets, pBuffer: queried}
  cusparse{S,D,C,Z}bsr2csr:
    <<: &to_csr
      handle: queue
      bsrSortedValA: device
      bsrSortedRowPtrA: block_offsets
      bsrSortedColIndA: device
      csrSortedValC: filled
      csrSortedColIndC: filled
    csrSortedRowPtrC: {like: filled, shape: {sp_split_offsets: [mb, blockDim, 1]}}
  cusparse{S,D,C,Z,X}gebsr2csr:
    <<: *to_csr
    csrSortedRowPtrC: {like: filled, shape: {sp_split_offsets: [mb, rowBlockDim, 1]}}
  cusparse{S,D,C,Z}gebsr2gebsc:
    handle: queue
    bsrSortedVal: {memory: device, nullable: true, shape: {sp_product: [nnzb, rowBlockDim, colBlockDim]}}
    bsrSortedRowPtr: block_offsets
    bsrSortedColInd: block_indices
    bscVal: {like: filled, nullable: true, shape: {sp_product: [nnzb, rowBlockDim, colBlockDim]}}
    bscRowInd: {like: block_indices, access: write}
    bscColPtr: {like: filled, shape: {sp_offsets: [nb]}}
    pBuffer: queried
    before: {buffer_given: [bsrSortedVal, copyValues, bscVal, copyValues]}
  cusparseXgebsr2gebsrNnz:
    <<: &reblocked
      handle: queue
      bsrSortedRowPtrA: block_offsets
      bsrSortedColIndA: block_indices
      bsrSortedRowPtrC: {like: filled, shape: {sp_split_offsets: [mb, rowBlockDimA, rowBlockDimC]}}
    nnzTotalDevHostPtr: total
    pBuffer: {like: workspace, workspace: {query: cusparseSgebsr2gebsr_bufferSize}}
  cusparse{S,D,C,Z}gebsr2gebsr:
    <<: *reblocked
    bsrSortedValA: {memory: device, shape: {sp_product: [nnzb, rowBlockDimA, colBlockDimA]}}
    bsrSortedValC: filled
    bsrSortedColIndC: filled
    pBuffer: queried

  cusparseCreateIdentityPermutation: {handle: queue, p: {like: filled, shape: {vector: [n]}}}
  cusparseX{coo,csr,csc}sort_bufferSizeExt:
    {cooRowsA: unread, cooColsA: unread, csrRowPtrA: unread, csrColIndA: unread, cscColPtrA: unread, cscRowIndA: unread, pBufferSizeInBytes: out}
  cusparseXcoosortBy{Row,Column}:
    <<: &sort {handle: queue, P: nonzeros_out, pBuffer: queried_ext}
    pBuffer: {like: workspace, workspace: {query: cusparseXcoosort_bufferSizeExt}}
    cooRowsA: nonzeros_out
    cooColsA: nonzeros_out
  cusparseXcsrsort:
    <<: *sort
    csrRowPtrA: row_offsets
    csrColIndA: nonzeros_out
  cusparseXcscsort:
    <<: *sort
    cscColPtrA: {memory: device, shape: {sp_offsets: [n]}}
    cscRowIndA: nonzeros_out
  # This query allocates the permutation in `info`, and the library refuses any other `nnz`.
  cusparse{S,D,C,Z}csru2csr_bufferSizeExt:
    csrVal: unread
    csrRowPtr: unread
    csrColInd: unread
    pBufferSizeInBytes: out
    after: {buffer_measured: [info, pBufferSizeInBytes], sp_tied: [info, handle]}
  cusparse{S,D,C,Z}{csru2csr,csr2csru}:
    handle: queue
    csrVal: nonzeros_out
    csrRowPtr: row_offsets
    csrColInd: nonzeros_out
    pBuffer: workspace
    before: {buffer_as_measured: [pBuffer, info]}
    after: {sp_tied: [info, handle]}
