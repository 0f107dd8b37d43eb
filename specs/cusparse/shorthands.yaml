# Operands under their usual dimensions. `_out` marks one that is written.
shorthands:
  coefficient: &coefficient {scalar: in, on_device: {device_mode: [handle]}}
  computed: {<<: *coefficient, element: {data_type: [computeType]}}
  total: {<<: *coefficient, scalar: out}

  unread: {memory: device, nullable: true, strided: true}   # a size query looks at no data
  filled: {memory: device, access: write}                   # its length is on the device

  workspace: &workspace {memory: device, access: write, nullable: true}
  queried: {<<: *workspace, workspace: {query: "*_bufferSize"}}
  queried_ext: {<<: *workspace, workspace: {query: "*_bufferSizeExt"}}

  row_offsets: &row_offsets {memory: device, shape: {sp_offsets: [m]}}
  row_offsets_out: {<<: *row_offsets, access: write}
  nonzeros: &nonzeros {memory: device, shape: {vector: [nnz]}}
  nonzeros_out: {<<: *nonzeros, access: write}
  nonzeros_a: {memory: device, shape: {vector: [nnzA]}}
  per_row: &per_row {memory: device, shape: {vector: [m]}}
  per_row_out: {<<: *per_row, access: write}
  dense_a: {memory: device, shape: {matrix: [m, n, lda]}, steps: [lda]}

  block_offsets: {memory: device, shape: {sp_offsets: [mb]}}
  block_indices: {memory: device, shape: {vector: [nnzb]}}
  blocks: {memory: device, shape: {sp_product: [nnzb, blockDim, blockDim]}}
  sized_blocks: {memory: device, shape: {sp_product: [nnzb, blockSize, blockSize]}}
