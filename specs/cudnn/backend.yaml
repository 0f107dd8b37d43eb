functions:
  cudnnBackendCreateDescriptor:
    descriptor: {direction: out, release: cudnnBackendDestroyDescriptor}
  cudnnBackendDestroyDescriptor: {descriptor: releases}
  cudnnBackend{Initialize,Finalize}:
  cudnnBackendSetAttribute:
    arrayOfElements:
      {selector: attributeType, cases: backend_values, direction: in, count: elementCount, keep: descriptor, at: attributeName}
    after: {dnn_attribute_set: [descriptor, attributeName, arrayOfElements]}
  cudnnBackendGetAttribute:
    manual: it fills in descriptors that the caller has made, and writes every other type of value

  cudnnGetExecutionPlanWorkspaceSize: {workspaceSizeInBytes: out}
  cudnnBackendExecute:
    handle: queue
    launches: true
    before: {dnn_pack_fits: [executionPlan, variantPack]}
  cudnnBackend{Populate,Update}CudaGraph:
    executionPlan: {keep: graph}
    variantPack: {keep: graph}
    before: {dnn_pack_fits: [executionPlan, variantPack]}

tables:
  backend_values:
    CUDNN_TYPE_HANDLE: cudnnHandle_t
    CUDNN_TYPE_BACKEND_DESCRIPTOR: cudnnBackendDescriptor_t
    CUDNN_TYPE_VOID_PTR: {ctype: void *, memory: either, strided: true}    # a by-value tensor is on the host
    CUDNN_TYPE_BOOLEAN: {ctype: uint8_t, type: bool}
    CUDNN_TYPE_CHAR: uint8_t
    CUDNN_TYPE_INT32: int32_t
    CUDNN_TYPE_INT64: int64_t
    CUDNN_TYPE_FLOAT: float
    CUDNN_TYPE_DOUBLE: double
    CUDNN_TYPE_FRACTION: cudnnFraction_t
    CUDNN_TYPE_DATA_TYPE: cudnnDataType_t
    CUDNN_TYPE_CONVOLUTION_MODE: cudnnConvolutionMode_t
    CUDNN_TYPE_HEUR_MODE: cudnnBackendHeurMode_t
    CUDNN_TYPE_KNOB_TYPE: cudnnBackendKnobType_t
    CUDNN_TYPE_NAN_PROPOGATION: cudnnNanPropagation_t
    CUDNN_TYPE_NUMERICAL_NOTE: cudnnBackendNumericalNote_t
    CUDNN_TYPE_LAYOUT_TYPE: cudnnBackendLayoutType_t
    CUDNN_TYPE_ATTRIB_NAME: cudnnBackendAttributeName_t
    CUDNN_TYPE_POINTWISE_MODE: cudnnPointwiseMode_t
    CUDNN_TYPE_GENSTATS_MODE: cudnnGenStatsMode_t
    CUDNN_TYPE_BN_FINALIZE_STATS_MODE: cudnnBnFinalizeStatsMode_t
    CUDNN_TYPE_REDUCTION_OPERATOR_TYPE: cudnnReduceTensorOp_t
    CUDNN_TYPE_BEHAVIOR_NOTE: cudnnBackendBehaviorNote_t
    CUDNN_TYPE_TENSOR_REORDERING_MODE: cudnnBackendTensorReordering_t
    CUDNN_TYPE_RESAMPLE_MODE: cudnnResampleMode_t
    CUDNN_TYPE_PADDING_MODE: cudnnPaddingMode_t
    CUDNN_TYPE_SIGNAL_MODE: cudnnSignalMode_t
    CUDNN_TYPE_NORM_MODE: cudnnBackendNormMode_t
    CUDNN_TYPE_NORM_FWD_PHASE: cudnnBackendNormFwdPhase_t
    CUDNN_TYPE_RNG_DISTRIBUTION: cudnnRngDistribution_t
    CUDNN_TYPE_MOE_GROUPED_MATMUL_MODE: cudnnMoeGroupedMatmulMode_t
    CUDNN_TYPE_RESHAPE_MODE: cudnnBackendReshapeMode_t
    CUDNN_TYPE_OPERATIONGRAPH_MODE: cudnnBackendOperationGraphMode_t
    CUDNN_TYPE_CUDA_GRAPH_RETENTION: cudnnCudaGraphRetention_t
