# Dropping small entries.
functions:
  cusparse{S,D,C,Z}nnz_compress:
    {handle: queue, csrSortedValA: device, csrSortedRowPtrA: row_offsets, nnzPerRow: per_row_out, nnzC: total}
  cusparse{S,D,C,Z}csr2csr_compress:
    <<: &csr {csrSortedValA: nonzeros_a, csrSortedRowPtrA: row_offsets, csrSortedColIndA: nonzeros_a}
    handle: queue
    nnzPerRow: per_row
    csrSortedValC: filled
    csrSortedColIndC: filled
    csrSortedRowPtrC: row_offsets_out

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
    after: {buffer_measured: [info, pBufferSizeInBytes], sp_tied: [info, handle]}
  cusparse{S,D}prune{Dense,Csr}2csrNnz:
    <<: &counting
      <<: &source [*csr, {handle: queue, A: dense_a, pBuffer: workspace}]
      csrRowPtrC: row_offsets_out
      csrSortedRowPtrC: row_offsets_out
      nnzTotalDevHostPtr: total
    threshold: coefficient
  cusparse{S,D}prune{Dense,Csr}2csrNnzByPercentage:
    <<: *counting
    before: {buffer_as_measured: [pBuffer, info]}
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
    before: {buffer_as_measured: [pBuffer, info]}
    after: {sp_tied: [info, handle]}
