# A descriptor's arrays may be None until it is used. The `_made` and `_set` rules keep them alive.
shorthands:
  described: &array {memory: device, nullable: true, note: The descriptor keeps it alive.}
  described_values: &values {<<: *array, element: {data_type: [valueType]}}
  nonzero_values: {<<: *values, shape: {vector: [nnz]}}
  new_offsets: {<<: *array, element: {sp_element: [spMatDescr, 0]}}
  new_indices: {<<: *array, element: {sp_element: [spMatDescr, 1]}}
  new_values: {<<: *array, element: {sp_element: [spMatDescr, 2]}}
  new_matrix: {direction: out, release: cusparseDestroySpMat}
  lent: &lent {direction: out, memory: device, nullable: true}
  lent_by_matrix: {<<: *lent, owner: spMatDescr}

functions:
  cusparseCreate{,Const}DnVec:
    dnVecDescr: {direction: out, release: cusparseDestroyDnVec}
    values: {like: described_values, shape: {vector: [size]}}
    after: {sp_dense_vector_made: [dnVecDescr, size, values, valueType]}
  cusparseDestroyDnVec: {dnVecDescr: releases}
  cusparse{,Const}DnVecGet{,Values}: {size: out, values: {like: lent, owner: dnVecDescr}, valueType: out}
  cusparseDnVecSetValues:
    values: {like: described, element: {sp_element: [dnVecDescr, 2]}}
    after: {sp_pointers_set: [dnVecDescr, values]}

  cusparseCreate{,Const}SpVec:
    spVecDescr: {direction: out, release: cusparseDestroySpVec}
    indices: {like: described, element: {sp_index: [idxType]}, shape: {vector: [nnz]}}
    values: nonzero_values
    after: {sp_vector_made: [spVecDescr, nnz, indices, idxType, values, valueType]}
  cusparseDestroySpVec: {spVecDescr: releases}
  cusparse{SpVecGet,SpVecGetValues,SpVecGetIndexBase,ConstSpVecGet,ConstSpVecGetValues}:
    size: out
    nnz: out
    indices: {like: lent, owner: spVecDescr}
    values: {like: lent, owner: spVecDescr}
    idxType: out
    idxBase: out
    valueType: out
  cusparseSpVecSetValues:
    values: {like: described, element: {sp_element: [spVecDescr, 2]}}
    after: {sp_pointers_set: [spVecDescr, values]}

  cusparseCreate{,Const}DnMat:
    dnMatDescr: {direction: out, release: cusparseDestroyDnMat}
    values:
      like: described_values
      shape: {sp_dense_matrix: [order, rows, cols, ld]}
      layout: {sp_dense_layout: [order, rows, cols, ld]}
    after: {sp_dense_matrix_made: [dnMatDescr, order, rows, cols, ld, values, valueType]}
  cusparseDestroyDnMat: {dnMatDescr: releases}
  cusparse{,Const}DnMatGet{,Values}:
    {rows: out, cols: out, ld: out, values: {like: lent, owner: dnMatDescr}, type: out, order: out}
  cusparseDnMatSetValues:
    values: {like: described, element: {sp_element: [dnMatDescr, 2]}, layout: {sp_layout: [dnMatDescr]}}
    after: {sp_pointers_set: [dnMatDescr, values]}
  cusparseDnMatSetStridedBatch: {after: {sp_batch_set: [dnMatDescr, batchCount, batchStride]}}
  cusparseDnMatGetStridedBatch: {batchCount: out, batchStride: out}

  cusparseCreate{,Const}Coo:
    spMatDescr: new_matrix
    cooRowInd: &coordinates {like: described, element: {sp_index: [cooIdxType]}, shape: {vector: [nnz]}}
    cooColInd: *coordinates
    cooValues: nonzero_values
    after: {sp_coordinates_made: [spMatDescr, nnz, cooRowInd, cooColInd, cooIdxType, cooValues, valueType]}
  cusparseCreate{,Const}Csr:
    spMatDescr: new_matrix
    csrRowOffsets: {like: described, element: {sp_index: [csrRowOffsetsType]}, shape: {sp_offsets: [rows]}}
    csrColInd: {like: described, element: {sp_index: [csrColIndType]}, shape: {vector: [nnz]}}
    csrValues: nonzero_values
    after:
      sp_compressed_made: [spMatDescr, rows, 1, nnz, csrRowOffsets, csrRowOffsetsType, csrColInd, csrColIndType, csrValues, valueType]
  cusparseCreate{,Const}Csc:
    spMatDescr: new_matrix
    cscColOffsets: {like: described, element: {sp_index: [cscColOffsetsType]}, shape: {sp_offsets: [cols]}}
    cscRowInd: {like: described, element: {sp_index: [cscRowIndType]}, shape: {vector: [nnz]}}
    cscValues: nonzero_values
    after:
      sp_compressed_made: [spMatDescr, cols, 1, nnz, cscColOffsets, cscColOffsetsType, cscRowInd, cscRowIndType, cscValues, valueType]
  cusparseCreateBsr:
    <<: &bsr
      spMatDescr: new_matrix
      bsrRowOffsets: {like: described, element: {sp_index: [bsrRowOffsetsType]}, shape: {sp_offsets: [brows]}}
      bsrColInd: {like: described, element: {sp_index: [bsrColIndType]}, shape: {vector: [bnnz]}}
    bsrValues: {like: described_values, shape: {sp_product: [bnnz, rowBlockSize, colBlockSize]}}
    after:
      sp_compressed_made: [spMatDescr, brows, 1, bnnz, bsrRowOffsets, bsrRowOffsetsType, bsrColInd, bsrColIndType, bsrValues, valueType, rowBlockSize, colBlockSize]
  cusparseCreateConstBsr:
    <<: *bsr
    bsrValues: {like: described_values, shape: {sp_product: [bnnz, rowBlockDim, colBlockDim]}}
    after:
      sp_compressed_made: [spMatDescr, brows, 1, bnnz, bsrRowOffsets, bsrRowOffsetsType, bsrColInd, bsrColIndType, bsrValues, valueType, rowBlockDim, colBlockDim]
  cusparseCreate{,Const}SlicedEll:
    spMatDescr: new_matrix
    sellSliceOffsets: {like: described, element: {sp_index: [sellSliceOffsetsType]}, shape: {sp_offsets: [rows, sliceSize]}}
    sellColInd: {like: described, element: {sp_index: [sellColIndType]}, shape: {vector: [sellValuesSize]}}
    sellValues: {like: described_values, shape: {vector: [sellValuesSize]}}
    after:
      sp_compressed_made: [spMatDescr, rows, sliceSize, sellValuesSize, sellSliceOffsets, sellSliceOffsetsType, sellColInd, sellColIndType, sellValues, valueType, 1]
  cusparseCreate{,Const}BlockedEll:
    spMatDescr: new_matrix
    ellColInd: {like: described, element: {sp_index: [ellIdxType]}, shape: {sp_blocks: [rows, ellCols, ellBlockSize]}}
    ellValue: {like: described_values, shape: {sp_product: [rows, ellCols]}}
    after: {sp_blocked_ell_made: [spMatDescr, rows, ellCols, ellBlockSize, ellColInd, ellIdxType, ellValue, valueType]}
  cusparseDestroySpMat: {spMatDescr: releases}

  cusparse{,Const}{Coo,Csr,Csc,BlockedEll}Get:
    rows: out
    cols: out
    nnz: out
    ellBlockSize: out
    ellCols: out
    cooRowInd: lent_by_matrix
    cooColInd: lent_by_matrix
    cooValues: lent_by_matrix
    csrRowOffsets: lent_by_matrix
    csrColInd: lent_by_matrix
    csrValues: lent_by_matrix
    cscColOffsets: lent_by_matrix
    cscRowInd: lent_by_matrix
    cscValues: lent_by_matrix
    ellColInd: lent_by_matrix
    ellValue: lent_by_matrix
    idxType: out
    csrRowOffsetsType: out
    csrColIndType: out
    cscColOffsetsType: out
    cscRowIndType: out
    ellIdxType: out
    idxBase: out
    valueType: out
  cusparseSpMatGet{Format,IndexBase,Size,StridedBatch}:
    {format: out, idxBase: out, rows: out, cols: out, nnz: out, batchCount: out}
  cusparse{,Const}SpMatGetValues: {values: lent_by_matrix}

  cusparseSpMatSetValues:
    values: new_values
    after: {sp_pointers_set: [spMatDescr, values]}
  cusparseCooSetPointers:
    cooRows: new_offsets
    cooColumns: new_indices
    cooValues: new_values
    after: {sp_pointers_set: [spMatDescr, cooRows, cooColumns, cooValues]}
  cusparseCsrSetPointers:
    csrRowOffsets: new_offsets
    csrColInd: new_indices
    csrValues: new_values
    after: {sp_pointers_set: [spMatDescr, csrRowOffsets, csrColInd, csrValues]}
  cusparseCscSetPointers:
    cscColOffsets: new_offsets
    cscRowInd: new_indices
    cscValues: new_values
    after: {sp_pointers_set: [spMatDescr, cscColOffsets, cscRowInd, cscValues]}

  cusparseCooSetStridedBatch: {after: {sp_batch_set: [spMatDescr, batchCount, batchStride]}}
  cusparseCsrSetStridedBatch: {after: {sp_batch_set: [spMatDescr, batchCount, offsetsBatchStride, columnsValuesBatchStride]}}
  cusparseBsrSetStridedBatch: {after: {sp_batch_set: [spMatDescr, batchCount, offsetsBatchStride, columnsBatchStride, ValuesBatchStride]}}

  cusparseSpMatGetAttribute: {data: {direction: out, selector: attribute, cases: matrix_attributes, size: dataSize}}
  cusparseSpMatSetAttribute: {data: {direction: in, selector: attribute, cases: matrix_attributes, size: dataSize}}

tables:
  matrix_attributes:
    CUSPARSE_SPMAT_FILL_MODE: cusparseFillMode_t
    CUSPARSE_SPMAT_DIAG_TYPE: cusparseDiagType_t
    CUSPARSE_SPMAT_STORAGE: cusparseSpMatStorage_t
    CUSPARSE_SPMAT_SYMMETRY_TYPE: cusparseSymmetryType_t
