# Incomplete factorizations and block triangular solves, which keep their analysis in an `info`.
shorthands:
  staged:
    memory: device
    access: write
    nullable: true
    workspace: &query {query: "*_bufferSize", without: [_analysis, _solve], scratch: info}

functions:
  cusparse{S,D,C,Z}{bsrsv2,bsrsm2,csrilu02,bsrilu02,csric02,bsric02}_bufferSize:
    <<: &unread
      bsrSortedValA: unread
      bsrSortedRowPtrA: unread
      bsrSortedColIndA: unread
      bsrSortedVal: unread
      bsrSortedRowPtr: unread
      bsrSortedColInd: unread
    csrSortedValA: unread
    csrSortedRowPtrA: unread
    csrSortedColIndA: unread
    pBufferSizeInBytes: out
    after: {buffer_measured: [info, pBufferSizeInBytes], sp_tied: [info, handle]}
  cusparse{S,D,C,Z}{bsrsv2,bsrsm2,csrilu02,bsrilu02,csric02,bsric02}_bufferSizeExt:
    <<: *unread
    csrSortedVal: unread
    csrSortedRowPtr: unread
    csrSortedColInd: unread
    pBufferSize: out
    after: {buffer_measured: [info, pBufferSize], sp_tied: [info, handle]}
  cusparseX{bsrsv2,bsrsm2,csrilu02,bsrilu02,csric02,bsric02}_zeroPivot:
    handle: queue
    position: {like: total, default: null, failure: true}
  cusparse{S,D,C,Z}{csr,bsr}ilu02_numericBoost:
    enable_boost: bool
    tol: {like: coefficient, nullable: true}
    boost_val: {like: coefficient, nullable: true}

  cusparse{S,D,C,Z}csr{ilu,ic}02_analysis:
    <<: &staged
      handle: queue
      pBuffer: staged
      after: {buffer_held: [info, pBuffer], sp_tied: [info, handle]}
    csrSortedValA: nonzeros
    csrSortedRowPtrA: row_offsets
    csrSortedColIndA: nonzeros
  cusparse{S,D,C,Z}csr{ilu,ic}02:
    <<: *staged
    csrSortedValA_valM: nonzeros_out
    csrSortedRowPtrA: row_offsets
    csrSortedColIndA: nonzeros
    pBuffer: {like: staged, workspace: {<<: *query, arguments: {csrSortedValA: csrSortedValA_valM}}}
  cusparse{S,D,C,Z}bsr{ilu,ic}02:
    <<: [*staged, &pattern {bsrSortedRowPtr: block_offsets, bsrSortedColInd: block_indices}]
    bsrSortedVal: {like: blocks, access: write}
  cusparse{S,D,C,Z}bsrilu02_analysis:
    <<: [*staged, *pattern]
    bsrSortedVal: blocks
  cusparse{S,D,C,Z}bsric02_analysis:
    <<: *pattern
    handle: queue
    bsrSortedVal: blocks
    pInputBuffer: staged
    after: {buffer_held: [info, pInputBuffer], sp_tied: [info, handle]}

  cusparse{S,D,C,Z}bsrsv2_{analysis,solve}:
    <<: *staged
    alpha: coefficient
    bsrSortedValA: blocks
    bsrSortedRowPtrA: block_offsets
    bsrSortedColIndA: block_indices
    f: {memory: device, shape: {sp_product: [mb, blockDim]}}
    x: {like: filled, shape: {sp_product: [mb, blockDim]}}
  cusparse{S,D,C,Z}bsrsm2_{analysis,solve}:
    <<: [*staged, *pattern]
    alpha: coefficient
    bsrSortedVal: sized_blocks
    B: {memory: device, shape: {sp_block_matrix: [transXY, mb, blockSize, n, ldb]}, steps: [ldb]}
    X: {like: filled, shape: {sp_block_matrix: [transXY, mb, blockSize, n, ldx]}, steps: [ldx]}
    # The solve uses the layout of the last query, even if that was for more columns.
    before: {buffer_as_measured: [pBuffer, info]}

  cusparse{S,D,C,Z}csrcolor:
    handle: queue
    csrSortedValA: nonzeros
    csrSortedRowPtrA: row_offsets
    csrSortedColIndA: nonzeros
    fractionToColor: coefficient
    ncolors: total
    coloring: per_row_out
    reordering: {like: per_row_out, nullable: true}
    before: {sp_blocking_stream: [handle]}
