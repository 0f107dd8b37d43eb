# What CUDA 13.0 changed or dropped.
functions:
  # It gave these names to later versions, which 12.9 has under names of their own.
  cuCtxCreate: {until: 12.9, like: cuCtxCreate}
  cuCtxCreate_v3:
    like: cuCtxCreate
    paramsArray: {direction: in, length: numParams, nullable: true}
  cuCtxCreate_v4: {like: cuCtxCreate}
  cuDeviceGetUuid_v2: {like: cuDeviceGetUuid}
  cuEventElapsedTime_v2: {like: cuEventElapsedTime}
  cuMemAdvise_v2: {like: cuMemAdvise}
  cuMemPrefetchAsync: {until: 12.9, like: cuMemPrefetchAsync}
  cuMemPrefetchAsync_v2: {like: cuMemPrefetchAsync}
  cuStreamGetCaptureInfo: {until: 12.9, like: cuStreamGetCaptureInfo}
  cuStreamGetCaptureInfo_v3: {like: cuStreamGetCaptureInfo}
  cuGraphGetEdges: {until: 12.9, like: cuGraphGetEdges}
  cuGraphGetEdges_v2: {like: cuGraphGetEdges}
  cuGraphNodeGetDependencies: {until: 12.9, like: cuGraphNodeGetDependencies}
  cuGraphNodeGetDependencies_v2: {like: cuGraphNodeGetDependencies}
  cuGraphNodeGetDependentNodes: {until: 12.9, like: cuGraphNodeGetDependentNodes}
  cuGraphNodeGetDependentNodes_v2: {like: cuGraphNodeGetDependentNodes}
  cuGraphAddDependencies: {until: 12.9, like: cuGraphAddDependencies}
  cuGraphAddDependencies_v2: {like: cuGraphAddDependencies}
  cuGraphRemoveDependencies: {until: 12.9, like: cuGraphRemoveDependencies}
  cuGraphRemoveDependencies_v2: {like: cuGraphRemoveDependencies}
  cuGraphAddNode: {until: 12.9, like: cuGraphAddNode}
  cuGraphAddNode_v2: {like: cuGraphAddNode}
  cuStreamUpdateCaptureDependencies: {until: 12.9, like: cuStreamUpdateCaptureDependencies}
  cuStreamUpdateCaptureDependencies_v2: {like: cuStreamUpdateCaptureDependencies}

  # It took `failIdx` away.
  cuMemcpyBatchAsync: {until: 12.9, like: cuMemcpyBatchAsync, failIdx: {direction: error}}
  cuMemcpy3DBatchAsync: {until: 12.9, like: cuMemcpy3DBatchAsync, failIdx: {direction: error}}
