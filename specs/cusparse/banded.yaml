# Tridiagonal and pentadiagonal systems.
shorthands:
  strided_diagonals: {memory: device, shape: {repeated: [m, batchStride, batchCount]}, steps: [batchStride]}
  interleaved: {memory: device, access: write, shape: {sp_product: [m, batchCount]}}

functions:
  cusparse{S,D,C,Z}{gtsv2,gtsv2_nopivot,gtsv2StridedBatch,gtsvInterleavedBatch,gpsvInterleavedBatch}_bufferSizeExt:
    {ds: unread, dl: unread, d: unread, du: unread, dw: unread, B: unread, x: unread, bufferSizeInBytes: out, pBufferSizeInBytes: out}
  cusparse{S,D,C,Z}gtsv2{,_nopivot}:
    <<: &solver {handle: queue, pBuffer: queried_ext}
    dl: per_row
    d: per_row
    du: per_row
    B: {like: filled, shape: {matrix: [m, n, ldb]}, steps: [ldb]}
  cusparse{S,D,C,Z}gtsv2StridedBatch:
    <<: *solver
    dl: strided_diagonals
    d: strided_diagonals
    du: strided_diagonals
    x: {like: strided_diagonals, access: write}
  cusparse{S,D,C,Z}gtsvInterleavedBatch:
    <<: [*solver, &three {dl: interleaved, d: interleaved, du: interleaved, x: interleaved}]
  cusparse{S,D,C,Z}gpsvInterleavedBatch:
    <<: [*solver, *three]
    ds: interleaved
    dw: interleaved
