# The first and last release of each declaration that some release lacks. `cubind pin` writes it.
# Whatever the other specs say about a declaration is ignored in the releases that lack it.
since:
  13.0: [
    CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, CU_DEVICE_ATTRIBUTE_HOST_ALLOC_DMA_BUF_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED,
    CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED,
    CU_EXTERNAL_MEMORY_HANDLE_TYPE_DMABUF_FD, CU_JIT_SPLIT_COMPILE,
    CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING, CU_MEM_ALLOCATION_TYPE_MANAGED,
    CU_MEM_LOCATION_TYPE_NONE, CU_TARGET_COMPUTE_110, CU_TARGET_COMPUTE_110A,
    CU_TARGET_COMPUTE_110F, CUatomicOperation, CUatomicOperationCapability, CUcheckpointGpuPair,
    CUcheckpointRestoreArgs.gpuPairs, CUcheckpointRestoreArgs.gpuPairsCount,
    CUcheckpointRestoreArgs.reserved1, CUdevSmResource.minSmPartitionSize,
    CUdevSmResource.smCoscheduledAlignment, CUlaunchAttributeValue.nvlinkUtilCentricScheduling,
    cuCtxGetDevice_v2, cuCtxSynchronize_v2, cuDeviceGetHostAtomicCapabilities,
    cuDeviceGetP2PAtomicCapabilities, cuGreenCtxGetId, cuMemDiscardAndPrefetchBatchAsync,
    cuMemDiscardBatchAsync, cuMemGetDefaultMemPool, cuMemGetMemPool, cuMemPrefetchBatchAsync,
    cuMemSetMemPool
    ]
  13.1: [
    CUDA_ERROR_STREAM_DETACHED, CU_AD_FORMAT_UINT16_PLANAR_420, CU_AD_FORMAT_UINT16_PLANAR_422,
    CU_AD_FORMAT_UINT16_PLANAR_444, CU_AD_FORMAT_UINT16_SEMIPLANAR_420,
    CU_AD_FORMAT_UINT16_SEMIPLANAR_422, CU_AD_FORMAT_UINT16_SEMIPLANAR_444,
    CU_AD_FORMAT_UINT8_PACKED_422, CU_AD_FORMAT_UINT8_PACKED_444, CU_AD_FORMAT_UINT8_PLANAR_420,
    CU_AD_FORMAT_UINT8_PLANAR_422, CU_AD_FORMAT_UINT8_PLANAR_444, CU_AD_FORMAT_UINT8_SEMIPLANAR_420,
    CU_AD_FORMAT_UINT8_SEMIPLANAR_422, CU_AD_FORMAT_UINT8_SEMIPLANAR_444, CU_COREDUMP_GZIP_COMPRESS,
    CU_DEVICE_ATTRIBUTE_ATOMIC_REDUCTION_SUPPORTED, CU_DEV_RESOURCE_TYPE_WORKQUEUE,
    CU_DEV_RESOURCE_TYPE_WORKQUEUE_CONFIG, CU_DEV_SM_RESOURCE_GROUP_PARAMS,
    CU_JIT_BINARY_LOADER_THREAD_COUNT, CU_STREAM_MEM_OP_ATOMIC_REDUCTION,
    CUdevResource.nextResource, CUdevResource.wq, CUdevResource.wqConfig, CUdevSmResource.flags,
    CUdevSmResourceGroup_flags, CUdevSmResourceSplitByCount_flags, CUdevWorkqueueConfigResource,
    CUdevWorkqueueConfigScope, CUdevWorkqueueResource, CUstreamAtomicReductionDataType,
    CUstreamAtomicReductionOpType, CUstreamBatchMemOpParams.atomicReduction, cuDevSmResourceSplit,
    cuGraphExecGetId, cuGraphGetId, cuGraphNodeGetContainingGraph, cuGraphNodeGetLocalId,
    cuGraphNodeGetToolsId, cuMulticastBindAddr_v2, cuMulticastBindMem_v2, cuStreamGetDevResource
    ]
  13.2: [
    CUDA_HOST_NODE_PARAMS_v2.syncMode, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_INVALID,
    CU_LAUNCH_ATTRIBUTE_PORTABLE_CLUSTER_SIZE_MODE, CU_LAUNCH_ATTRIBUTE_SHARED_MEMORY_MODE,
    CU_MEMPOOL_ATTR_ALLOCATION_TYPE, CU_MEMPOOL_ATTR_EXPORT_HANDLE_TYPES,
    CU_MEMPOOL_ATTR_HW_DECOMPRESS_ENABLED, CU_MEMPOOL_ATTR_LOCATION_ID,
    CU_MEMPOOL_ATTR_LOCATION_TYPE, CU_MEMPOOL_ATTR_MAX_POOL_SIZE, CU_MEM_LOCATION_TYPE_INVISIBLE,
    CUcoredumpCallbackHandle, CUcoredumpStatusCallback, CUhostTaskSyncMode,
    CUlaunchAttributePortableClusterMode, CUlaunchAttributeValue.portableClusterSizeMode,
    CUlaunchAttributeValue.sharedMemoryMode, CUsharedMemoryMode, CUstreamCigCaptureParams,
    CUstreamCigDataType, CUstreamCigParam, cuCoredumpDeregisterCompleteCallback,
    cuCoredumpDeregisterStartCallback, cuCoredumpRegisterCompleteCallback,
    cuCoredumpRegisterStartCallback, cuFuncGetParamCount, cuGraphNodeGetParams,
    cuKernelGetParamCount, cuLaunchHostFunc_v2, cuMemcpy3DWithAttributesAsync,
    cuMemcpyWithAttributesAsync, cuStreamBeginCaptureToCig, cuStreamEndCaptureToCig
    ]
  13.3: [
    CUDA_ERROR_GRAPH_RECAPTURE_FAILURE, CU_COREDUMP_FAULTED_CONTEXTS_ONLY, CU_COREDUMP_LOG_ONLY,
    CU_COREDUMP_NO_ERRBAR_AT_EXIT, CU_DEVICE_ATTRIBUTE_D3D12_CIG_STREAMS_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_DMA_BUF_MMAP_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_LOGICAL_ENDPOINT_COUNTED_OPS_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_LOGICAL_ENDPOINT_MULTICAST_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_LOGICAL_ENDPOINT_UNICAST_ACCESS_ON_OWNER_DEVICE_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_LOGICAL_ENDPOINT_UNICAST_SUPPORTED,
    CU_FUNC_ATTRIBUTE_DEVICE_NODE_UPDATE_SUPPORTED, CU_GRAPH_NODE_TYPE_RESERVED_16,
    CU_GREEN_CTX_NONE, CUgraphNodeParams.asBytes, CUgraphRecaptureCallback, CUgraphRecaptureStatus,
    CUlogicalEndpointFabricHandle, CUlogicalEndpointFlag, CUlogicalEndpointId,
    CUlogicalEndpointIpcHandleType, CUlogicalEndpointProp, CUlogicalEndpointType,
    cuLogicalEndpointAddDevice, cuLogicalEndpointBindAddr, cuLogicalEndpointBindMem,
    cuLogicalEndpointCreate, cuLogicalEndpointDestroy, cuLogicalEndpointExport,
    cuLogicalEndpointGetLimits, cuLogicalEndpointIdRelease, cuLogicalEndpointIdReserve,
    cuLogicalEndpointImport, cuLogicalEndpointQuery, cuLogicalEndpointUnbind,
    cuStreamBeginRecaptureToGraph
    ]
  13.4: [
    CUDA_ERROR_FABRIC_NOT_READY, CUDA_ERROR_INSUFFICIENT_LOADER_VERSION,
    CUDA_ERROR_MULTICAST_RESOURCE_FULL, CUDA_EVENT_RECORD_NODE_PARAMS.ctx,
    CUDA_EVENT_RECORD_NODE_PARAMS.gCtx, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2.ctx,
    CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2.gCtx, CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2.ctx,
    CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2.gCtx, CUDA_HOST_NODE_PARAMS_v2.ctx,
    CUDA_HOST_NODE_PARAMS_v2.gCtx, CU_CLUSTER_SCHEDULING_POLICY_RUBIN_DSMEM_LOCALITY,
    CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_LOCALIZED_MEMORY_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_LOCALITY_DOMAIN_COUNT,
    CU_DEVICE_ATTRIBUTE_LOCALITY_DOMAIN_MULTIPROCESSOR_COUNT,
    CU_DEVICE_ATTRIBUTE_LOGICAL_ENDPOINT_SUPPORTED_HANDLE_TYPES,
    CU_DEVICE_ATTRIBUTE_MAX_OVERSIZED_SHARED_MEMORY_PER_BLOCK,
    CU_DEV_SM_RESOURCE_GROUP_LOCALITY_DOMAIN_ID, CU_DEV_SM_RESOURCE_GROUP_PARAMS.localityDomainId,
    CU_FUNC_ATTRIBUTE_SHARED_MEMORY_MODE, CU_LIMIT_PER_BLOCK_MEMORY_SIZE,
    CU_MEMPOOL_ATTR_LOCALITY_DOMAIN_ID, CU_MEM_CREATE_USAGE_GPU_DIRECT_RDMA_OVER_PCIE,
    CU_MEM_LOCATION_TYPE_DEVICE_LOCALITY_DOMAIN, CU_POINTER_ATTRIBUTE_LOCALITY_DOMAIN_ORDINAL,
    CU_PROCESS_STATE_CHECKPOINTING, CU_PROCESS_STATE_RESTORING,
    CU_SHARED_MEMORY_MODE_ALLOW_OVERSIZED_SHARED_MEMORY,
    CU_SHARED_MEMORY_MODE_PREFER_OVERSIZED_SHARED_MEMORY, CU_TARGET_COMPUTE_107,
    CU_TARGET_COMPUTE_107A, CU_TARGET_COMPUTE_107F,
    CUcheckpointCheckpointArgs.customStorageInfo_out, CUcheckpointCustomStorageInfo,
    CUcheckpointCustomStoragePerDeviceData, CUcheckpointOperationHandle,
    CUcheckpointRestoreArgs.customStorageInfo_out, CUcheckpointRestoreArgs.padding0, CUcliqueInfo,
    CUcliqueType, CUdevSmResource.localityDomainId, CUmemLocation.localized,
    CUmemPoolProps.gpuDirectRDMACapable, cuCheckpointOperationComplete, cuDeviceGetCliqueCount,
    cuDeviceGetCliqueInfo, cuDeviceGetFabricClusterUuid, cuGraphAddNode_v3, cuGraphNodeSetParams_v2,
    cuMemGetLocationInfo
    ]
  13.5: [
    CUDA_FABRIC_COPY_BATCH_OP, CUDA_FABRIC_CPY_BATCH_NODE_PARAMS, CUDA_MEMCPY_BATCH_NODE_PARAMS,
    CU_COREDUMP_SKIP_TENSOR_MEMORY, CU_DEVICE_ATTRIBUTE_TENSOR_MAP_LARGE_TENSOR_MIN_SIZE,
    CU_DEVICE_ATTRIBUTE_VULKAN_CIG_STREAMS_SUPPORTED,
    CU_DEV_SM_RESOURCE_GROUP_LOCALITY_DOMAIN_ID_ANY,
    CU_DEV_SM_RESOURCE_GROUP_LOCALITY_DOMAIN_SUPPLEMENTAL_SMS,
    CU_GRAPH_DEBUG_DOT_FLAGS_FABRIC_CPY_BATCH_NODE_PARAMS,
    CU_GRAPH_DEBUG_DOT_FLAGS_MEMCPY_BATCH_NODE_PARAMS, CU_GRAPH_NODE_TYPE_EXTERNAL_ENGINE,
    CU_GRAPH_NODE_TYPE_FABRIC_CPY_BATCH, CU_GRAPH_NODE_TYPE_MEMCPY_BATCH, CUfabricCpyOperand,
    CUfabricCpyOperandType, CUgraphNodeParams.fabricCpyBatch, CUgraphNodeParams.memcpyBatch,
    CUtensorMapAllocClass, STREAM_CIG_DATA_TYPE_VULKAN_COMMAND_BUFFER_HANDLE_NV,
    cuFabricCpyBatchAsync, cuTensorMapSetAllocationClass
    ]
until:
  12.9: [
    CU_TARGET_COMPUTE_101, CU_TARGET_COMPUTE_101A, CU_TARGET_COMPUTE_101F, cuCtxCreate_v3,
    cuCtxCreate_v4, cuDeviceGetUuid_v2, cuEventElapsedTime_v2, cuGraphAddDependencies_v2,
    cuGraphAddNode_v2, cuGraphGetEdges_v2, cuGraphNodeGetDependencies_v2,
    cuGraphNodeGetDependentNodes_v2, cuGraphRemoveDependencies_v2, cuMemAdvise_v2,
    cuMemPrefetchAsync_v2, cuStreamGetCaptureInfo_v3, cuStreamUpdateCaptureDependencies_v2
    ]
  13.0: [
    CUdevSmResourceSplit_flags, RESOURCE_ABI_EXTERNAL_BYTES, RESOURCE_ABI_VERSION
    ]
  13.2: [
    CUcheckpointRestoreArgs.reserved1
    ]
