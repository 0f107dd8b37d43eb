shorthands:
  vector_coefficient: {scalar: in, on_device: {device_mode: [handle]}, element: {sp_vector_scale: [vecY]}}
  generic_work:
    memory: device
    access: write
    nullable: true
    workspace: &query {query: "*_bufferSize", without: [_preprocess, _analysis, _convert, _nnz]}

functions:
  cusparse{Axpby,Scatter}:
    handle: queue
    alpha: vector_coefficient
    beta: vector_coefficient
    before: {sp_reads: [vecX], sp_writes: [vecY]}
  cusparseGather:
    handle: queue
    before: {sp_reads: [vecY], sp_writes: [vecX]}
  cusparseRot:
    handle: queue
    c_coeff: vector_coefficient
    s_coeff: vector_coefficient
    before: {sp_writes: [vecX, vecY]}
  cusparseSpVV_bufferSize: {result: computed, bufferSize: out}
  cusparseSpVV:
    handle: queue
    result: {like: computed, scalar: out}
    externalBuffer: queried
    before: {sp_reads: [vecX, vecY]}

  cusparse{SparseToDense,DenseToSparse,SpMV,SpMM,SDDMM}_bufferSize: {alpha: computed, beta: computed, bufferSize: out}
  cusparse{SparseToDense,DenseToSparse_convert}:
    handle: queue
    externalBuffer: generic_work
    before: {sp_reads: [matA], sp_writes: [matB]}
  cusparseDenseToSparse_analysis:
    handle: queue
    externalBuffer: generic_work
    before: {sp_reads: [matA], sp_prepares: [matB]}
    after: {sp_counted: [matB]}

  # After `_preprocess`, the sparse matrix knows its buffer by address.
  cusparseSpMV:
    <<: &product {handle: queue, alpha: computed, beta: computed, externalBuffer: generic_work}
    before: {sp_reads: [matA, vecX], sp_writes: [vecY]}
  cusparseSpMV_preprocess:
    <<: *product
    before: {sp_prepares: [matA]}
    after: {buffer_held: [matA, externalBuffer]}
  cusparse{SpMM,SDDMM}:
    <<: *product
    before: {sp_reads: [matA, matB], sp_writes: [matC]}
  cusparseSpMM_preprocess:
    <<: *product
    before: {sp_prepares: [matA]}
    after: {buffer_held: [matA, externalBuffer]}
  cusparseSDDMM_preprocess:
    <<: *product
    before: {sp_prepares: [matC]}
    after: {buffer_held: [matC, externalBuffer]}

  cusparseSpSV_createDescr: {descr: {direction: out, release: cusparseSpSV_destroyDescr}}
  cusparseSpSM_createDescr: {descr: {direction: out, release: cusparseSpSM_destroyDescr}}
  cusparseSpGEMM_createDescr: {descr: {direction: out, release: cusparseSpGEMM_destroyDescr}}
  cusparseSpGEAM_createDescr: {descr: {direction: out, release: cusparseSpGEAM_destroyDescr}}
  cusparseSp{SV,SM,GEMM,GEAM}_destroyDescr: {descr: releases}

  # The analysis lives in its buffer, which the solve is not given again.
  cusparseSpSV_bufferSize:
    alpha: computed
    vecX: nullable
    vecY: nullable
    bufferSize: out
  cusparseSpSV_analysis:
    handle: queue
    alpha: computed
    vecX: nullable
    vecY: nullable
    externalBuffer: {like: workspace, keep: spsvDescr, workspace: {<<: *query, scratch: spsvDescr}}
    before: {sp_reads: [matA]}
    after: {sp_analysed: [spsvDescr, matA]}
  cusparseSpSV_solve:
    handle: queue
    alpha: computed
    before: {sp_reads: [matA, vecX], sp_writes: [vecY]}
  cusparseSpSV_updateMatrix:
    handle: queue
    newValues: {memory: device, element: {sp_update_element: [spsvDescr]}, shape: {sp_update_count: [spsvDescr, updatePart]}}
    after: {buffer_held: [spsvDescr, newValues]}
  cusparseSpSM_bufferSize:
    alpha: computed
    bufferSize: out
  cusparseSpSM_analysis:
    handle: queue
    alpha: computed
    externalBuffer: {like: workspace, keep: spsmDescr, remember: spsmDescr.buffer, workspace: {<<: *query, scratch: spsmDescr}}
    before: {sp_reads: [matA]}
    after: {sp_analysed: [spsmDescr, matA]}
  cusparseSpSM_solve:
    handle: queue
    alpha: computed
    before:
      sp_reads: [matA, matB]
      sp_writes: [matC]
      sp_solve_fits: [spsmDescr, handle, opA, opB, alpha, matA, matB, matC, computeType, alg]
  cusparseSpSM_updateMatrix:
    handle: queue
    newValues: {memory: device, element: {sp_update_element: [spsmDescr]}, shape: {sp_update_count: [spsmDescr, updatePart]}}
    after: {buffer_held: [spsmDescr, newValues]}

  # Each stage is called twice: with None for its buffers to get their sizes, and then to work.
  cusparseSpGEMM{,reuse}_workEstimation:
    <<: &factors {handle: queue, alpha: computed, beta: computed}
    bufferSize1: inout
    externalBuffer1: {like: workspace, size: bufferSize1, workspace: {query: "*", result: bufferSize1, size: bufferSize1}}
    before: &operands {sp_prepares: [matA, matB]}
    after: {sp_buffers_kept: [spgemmDescr, 1, externalBuffer1]}
  cusparseSpGEMM_getNumProducts: {num_prods: out}
  cusparseSpGEMM_estimateMemory:
    <<: *factors
    bufferSize3: inout
    externalBuffer3: {like: workspace, size: bufferSize3, workspace: {query: "*", result: bufferSize3, size: bufferSize3}}
    bufferSize2: out
    before: *operands
    after: {buffer_measured: [spgemmDescr, bufferSize2]}
  # Its buffer can be smaller than its own query says, so a rule checks it instead.
  cusparseSpGEMM_compute:
    <<: *factors
    bufferSize2: inout
    externalBuffer2: {like: workspace, size: bufferSize2}
    before: {sp_reads: [matA, matB], sp_estimate_met: [externalBuffer2, bufferSize2, alg, spgemmDescr]}
    after: {sp_buffers_kept: [spgemmDescr, 2, externalBuffer2], sp_counted: [matC]}
  cusparse{SpGEMM_copy,SpGEMMreuse_compute}:
    <<: *factors
    before: {sp_reads: [matA, matB], sp_writes: [matC]}
  cusparseSpGEMMreuse_nnz:
    handle: queue
    bufferSize2: inout
    externalBuffer2: {like: workspace, size: bufferSize2, workspace: {query: "*", result: bufferSize2, size: bufferSize2}}
    bufferSize3: inout
    externalBuffer3: {like: workspace, size: bufferSize3, workspace: {query: "*", result: bufferSize3, size: bufferSize3}}
    bufferSize4: inout
    externalBuffer4: {like: workspace, size: bufferSize4, workspace: {query: "*", result: bufferSize4, size: bufferSize4}}
    before: *operands
    after: {sp_buffers_kept: [spgemmDescr, 1, null, 3, externalBuffer3, 4, externalBuffer4], sp_counted: [matC]}
  cusparseSpGEMMreuse_copy:
    handle: queue
    bufferSize5: inout
    externalBuffer5: {like: workspace, size: bufferSize5, workspace: {query: "*", result: bufferSize5, size: bufferSize5}}
    before: {sp_prepares: [matA, matB, matC]}
    after: {sp_buffers_kept: [spgemmDescr, 3, null, 5, externalBuffer5]}

  cusparseSpGEAM_bufferSize:
    alpha: computed
    beta: computed
    bufferSize: out
    after: {buffer_measured: [spgeamDescr, bufferSize]}
  cusparseSpGEAM_nnz:
    <<: *product
    before: {sp_prepares: [matA, matB]}
    after: {sp_counted: [matC], buffer_held: [spgeamDescr, externalBuffer]}
  cusparseSpGEAM:
    <<: *product
    externalBuffer: workspace
    before: {sp_reads: [matA, matB], sp_writes: [matC], buffer_as_measured: [externalBuffer, spgeamDescr]}

  cusparseSpMMOp_createPlan:
    handle: {remember: plan.handle}
    plan: {direction: out, release: cusparseSpMMOp_destroyPlan}
    matA: {keep: plan}
    matB: {keep: plan}
    matC: {keep: plan}
    addOperationLtoirBuffer: {memory: host, size: addOperationBufferSize}
    mulOperationLtoirBuffer: {memory: host, size: mulOperationBufferSize}
    epilogueLtoirBuffer: {memory: host, size: epilogueBufferSize}
    SpMMWorkspaceSize: out
    before: {sp_reads: [matA, matB], sp_writes: [matC]}
    after: {buffer_measured: [plan, SpMMWorkspaceSize], sp_tied: [plan, handle]}
  cusparseSpMMOp:
    externalBuffer: workspace
    before: {buffer_as_measured: [externalBuffer, plan]}
    around: {sp_plan_running: [plan, externalBuffer]}
  cusparseSpMMOp_destroyPlan: {plan: releases}
