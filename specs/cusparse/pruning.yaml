# Dropping small entries.
shorthands:
  pruning_work: {<<: &buffer {memory: device, access: write, nullable: true}, workspace: &ask {query: "*_bufferSizeExt", without: [Nnz]}}
  percentage_work: {<<: *buffer, workspace: {<<: *ask, scratch: info}}

functions:
  cusparse{S,D,C,Z}nnz_compress:
    {handle: queue, csrSortedValA: device, csrSortedRowPtrA: row_offsets, nnzPerRow: per_row_out, nnzC: total}
  cusparse{C,Z}csr2csr_compress: &compress
    <<: &csr {csrSortedValA: nonzeros_a, csrSortedRowPtrA: row_offsets, csrSortedColIndA: nonzeros_a}
    handle: queue
    nnzPerRow: per_row
    csrSortedValC: filled
    csrSortedColIndC: filled
    csrSortedRowPtrC: row_offsets_out
  cusparseScsr2csr_compress: {<<: *compress, before: {sp_no_negatives_kept: [handle, csrSortedValA, nnzA, 4, tol]}}
  cusparseDcsr2csr_compress: {<<: *compress, before: {sp_no_negatives_kept: [handle, csrSortedValA, nnzA, 8, tol]}}

  cusparse{S,D}prune{Dense,Csr}2csr_bufferSizeExt:
    <<: &query
      <<: *csr
      A: dense_a
      csrSortedValC: unread
      csrSortedRowPtrC: unread
      csrSortedColIndC: unread
      pBufferSizeInBytes: out
    threshold: coefficient
  cusparse{S,D}prune{Dense,Csr}2csrByPercentage_bufferSizeExt:
    <<: *query
    after: {sp_tied: [info, handle]}
  cusparse{S,D}prune{Dense,Csr}2csrNnz:
    <<: &counting
      <<: &source [*csr, {handle: queue, A: dense_a, pBuffer: pruning_work}]
      csrRowPtrC: row_offsets_out
      csrSortedRowPtrC: row_offsets_out
      nnzTotalDevHostPtr: total
    threshold: coefficient
  cusparse{S,D}prune{Dense,Csr}2csrNnzByPercentage:
    <<: *counting
    pBuffer: percentage_work
    after: {sp_tied: [info, handle]}
  cusparse{S,D}prune{Dense,Csr}2csr:
    <<: &pruning
      <<: *source
      csrSortedValC: filled
      csrSortedRowPtrC: row_offsets
      csrSortedColIndC: filled
    threshold: coefficient
  cusparse{S,D}prune{Dense,Csr}2csrByPercentage:
    <<: *pruning
    pBuffer: percentage_work
    after: {sp_tied: [info, handle]}
