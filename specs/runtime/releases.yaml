# The first and last release of each declaration that some release lacks. `cubind pin` writes it.
# Whatever the other specs say about a declaration is ignored in the releases that lack it.
since:
  13.0: [
    cudaAtomicOperation, cudaAtomicOperationCapability, cudaCGScopeReserved,
    cudaDevAttrHostMemoryPoolsSupported, cudaDevAttrOnlyPartialHostNativeAtomicSupported,
    cudaDevAttrReserved145, cudaDevAttrReserved96, cudaDevP2PAttrOnlyPartialNativeAtomicSupported,
    cudaDeviceGetHostAtomicCapabilities, cudaDeviceGetP2PAtomicCapabilities,
    cudaDeviceProp.deviceNumaConfig, cudaDeviceProp.deviceNumaId, cudaDeviceProp.gpuPciDeviceID,
    cudaDeviceProp.gpuPciSubsystemID, cudaDeviceProp.hostNumaId,
    cudaDeviceProp.hostNumaMultinodeIpcSupported, cudaDeviceProp.mpsEnabled,
    cudaEmulationMantissaControl, cudaEmulationSpecialValuesSupport, cudaEmulationStrategy,
    cudaExternalMemoryBufferDesc.reserved, cudaExternalMemoryHandleDesc.reserved,
    cudaExternalMemoryMipmappedArrayDesc.reserved, cudaExternalSemaphoreHandleDesc.reserved,
    cudaKernelNodeAttributeNvlinkUtilCentricScheduling,
    cudaLaunchAttributeNvlinkUtilCentricScheduling,
    cudaLaunchAttributeValue.nvlinkUtilCentricScheduling, cudaLogIterator, cudaLogLevel,
    cudaLogsCallbackHandle, cudaLogsCallback_t, cudaLogsCurrent, cudaLogsDumpToFile,
    cudaLogsDumpToMemory, cudaLogsRegisterCallback, cudaLogsUnregisterCallback,
    cudaMemAllocationTypeManaged, cudaMemDiscardAndPrefetchBatchAsync, cudaMemDiscardBatchAsync,
    cudaMemGetDefaultMemPool, cudaMemGetMemPool, cudaMemLocationTypeNone, cudaMemPrefetchBatchAsync,
    cudaMemSetMemPool, cudaPointerAttributes.reserved, cudaResourceDesc.flags,
    cudaResourceDesc.res.reserved, cudaResourceViewDesc.reserved, double4_16a, double4_32a,
    long4_16a, long4_32a, longlong4_16a, longlong4_32a, ulong4_16a, ulong4_32a, ulonglong4_16a,
    ulonglong4_32a
    ]
  13.1: [
    cudaConditionalNodeParams.ctx, cudaDevResource, cudaDevResourceDesc_t,
    cudaDevResourceGenerateDesc, cudaDevResourceType, cudaDevSmResource,
    cudaDevSmResourceGroupParams, cudaDevSmResourceGroup_flags, cudaDevSmResourceSplit,
    cudaDevSmResourceSplitByCount, cudaDevSmResourceSplitByCount_flags,
    cudaDevWorkqueueConfigResource, cudaDevWorkqueueConfigScope, cudaDevWorkqueueResource,
    cudaDeviceGetDevResource, cudaDeviceGetExecutionCtx, cudaErrorStreamDetached,
    cudaExecutionContext_t, cudaExecutionCtxDestroy, cudaExecutionCtxGetDevResource,
    cudaExecutionCtxGetDevice, cudaExecutionCtxGetId, cudaExecutionCtxRecordEvent,
    cudaExecutionCtxStreamCreate, cudaExecutionCtxSynchronize, cudaExecutionCtxWaitEvent,
    cudaGraphConditionalHandleCreate_v2, cudaGraphExecGetId, cudaGraphGetId,
    cudaGraphNodeGetContainingGraph, cudaGraphNodeGetLocalId, cudaGraphNodeGetToolsId,
    cudaGreenCtxCreate, cudaKernelNodeParamsV2.ctx, cudaMemcpyNodeParams.ctx,
    cudaMemsetParamsV2.ctx, cudaStreamGetDevResource
    ]
  13.2: [
    cudaErrorVersionTranslation, cudaFuncAttributes.reserved0, cudaFuncGetParamCount,
    cudaGraphChildGraphOwnershipInvalid, cudaGraphNodeGetParams, cudaHostNodeParamsV2.syncMode,
    cudaHostTaskSyncMode, cudaKernelFunctionType, cudaKernelNodeParamsV2.cuFunc,
    cudaKernelNodeParamsV2.functionType, cudaKernelNodeParamsV2.kern,
    cudaLaunchAttributePortableClusterMode, cudaLaunchAttributePortableClusterSizeMode,
    cudaLaunchAttributeSharedMemoryMode, cudaLaunchAttributeValue.portableClusterSizeMode,
    cudaLaunchAttributeValue.sharedMemoryMode, cudaLaunchHostFunc_v2, cudaMemLocationTypeInvisible,
    cudaMemPoolAttrAllocationType, cudaMemPoolAttrExportHandleTypes,
    cudaMemPoolAttrHwDecompressEnabled, cudaMemPoolAttrLocationId, cudaMemPoolAttrLocationType,
    cudaMemPoolAttrMaxPoolSize, cudaMemcpy3DWithAttributesAsync, cudaMemcpyWithAttributesAsync,
    cudaSharedMemoryMode
    ]
  13.3: [
    cudaChannelFormatKindUnsigned16Planar420, cudaChannelFormatKindUnsigned16Planar422,
    cudaChannelFormatKindUnsigned16Planar444, cudaChannelFormatKindUnsigned16SemiPlanar420,
    cudaChannelFormatKindUnsigned16SemiPlanar422, cudaChannelFormatKindUnsigned16SemiPlanar444,
    cudaChannelFormatKindUnsigned8Packed422, cudaChannelFormatKindUnsigned8Packed444,
    cudaChannelFormatKindUnsigned8Planar420, cudaChannelFormatKindUnsigned8Planar422,
    cudaChannelFormatKindUnsigned8Planar444, cudaChannelFormatKindUnsigned8SemiPlanar420,
    cudaChannelFormatKindUnsigned8SemiPlanar422, cudaChannelFormatKindUnsigned8SemiPlanar444,
    cudaDevAttrAtomicReductionSupported, cudaDevAttrCigStreamsSupported,
    cudaErrorGraphRecaptureFailure, cudaFabricOpStatusInfo, cudaFabricOpStatusSource,
    cudaFuncAttributes.deviceNodeUpdateStatus, cudaFuncAttributes.reserved1,
    cudaGraphNodeTypeReserved16, cudaGraphRecaptureCallbackData, cudaGraphRecaptureCallback_t,
    cudaGraphRecaptureStatus, cudaStreamBeginRecaptureToGraph
    ]
  13.4: [
    CUDA_R_8F_UE5M3, cudaClusterSchedulingPolicyRubinDsmemLocality, cudaDevAttrLocalityDomainCount,
    cudaDevAttrLocalityDomainMultiprocessorCount, cudaDevAttrOversizedSharedMemoryPerBlock,
    cudaDevSmResource.localityDomainId, cudaDevSmResourceGroupLocalityDomainId,
    cudaDevSmResourceGroupParams.localityDomainId, cudaErrorFabricNotReady,
    cudaErrorInsufficientLoaderVersion, cudaEventRecordNodeParams.ctx,
    cudaExternalSemaphoreSignalNodeParamsV2.ctx, cudaExternalSemaphoreWaitNodeParamsV2.ctx,
    cudaFuncAttributeSharedMemoryMode, cudaFuncAttributes.sharedMemoryMode,
    cudaHostNodeParamsV2.ctx, cudaLimitPerBlockMemorySize, cudaMemGetLocationInfo,
    cudaMemLocation.localized, cudaMemLocationTypeDeviceLocalityDomain,
    cudaMemPoolAttrLocalityDomainId, cudaPointerAttributes.localityDomainOrdinal,
    cudaPointerAttributes.unused, cudaSharedMemoryModeAllowOversizedSharedMemory,
    cudaSharedMemoryModePreferOversizedSharedMemory
    ]
  13.5: [
    cudaDevAttrTensorMapLargeTensorMinSize, cudaDevSmResourceGroupLocalityDomainIdAny,
    cudaDevSmResourceGroupLocalityDomainSupplementalSms,
    cudaGraphDebugDotFlagsMemcpyBatchNodeParams, cudaGraphNodeParams.memcpyBatch,
    cudaGraphNodeTypeExternalEngine, cudaGraphNodeTypeMemcpyBatch, cudaMemPoolProps.reserved1,
    cudaMemcpyBatchNodeParams
    ]
until:
  12.9: [
    cudaCGScopeMultiGrid, cudaCooperativeLaunchMultiDeviceNoPostSync,
    cudaCooperativeLaunchMultiDeviceNoPreSync, cudaDevAttrCooperativeMultiDeviceLaunch,
    cudaDevAttrMaxTimelineSemaphoreInteropSupported, cudaDeviceProp.clockRate,
    cudaDeviceProp.computeMode, cudaDeviceProp.cooperativeMultiDeviceLaunch,
    cudaDeviceProp.deviceOverlap, cudaDeviceProp.kernelExecTimeoutEnabled,
    cudaDeviceProp.maxTexture1DLinear, cudaDeviceProp.memoryClockRate,
    cudaDeviceProp.singleToDoublePrecisionPerfRatio, cudaEventElapsedTime_v2,
    cudaExternalSemaphoreSignalParams_v1, cudaExternalSemaphoreWaitParams_v1,
    cudaGraphAddDependencies_v2, cudaGraphAddNode_v2, cudaGraphGetEdges_v2,
    cudaGraphNodeGetDependencies_v2, cudaGraphNodeGetDependentNodes_v2,
    cudaGraphRemoveDependencies_v2, cudaLaunchCooperativeKernelMultiDevice, cudaLaunchParams,
    cudaMemAdvise_v2, cudaMemPrefetchAsync_v2, cudaSetDoubleForDevice, cudaSetDoubleForHost,
    cudaStreamGetCaptureInfo_v3, cudaStreamUpdateCaptureDependencies_v2, cudaThreadExit,
    cudaThreadGetCacheConfig, cudaThreadGetLimit, cudaThreadSetCacheConfig, cudaThreadSetLimit,
    cudaThreadSynchronize
    ]
  13.2: [
    cudaFuncAttributes.reserved0
    ]
  13.3: [
    cudaFuncAttributes.reserved1
    ]
