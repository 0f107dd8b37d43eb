# The manual's section Execution Control.
shorthands:
  kernel_arguments: {kernel: [f], default: null}
  packed_arguments: {extra: true, default: null}

functions:
  cuLaunch{,Cooperative}Kernel:
    f: launchable
    hStream: queue
    kernelParams: kernel_arguments
    extra: packed_arguments
    launches: true
  cuLaunchKernelEx:
    config: {direction: in, queue: hStream}
    f: launchable
    kernelParams: kernel_arguments
    extra: packed_arguments
    launches: true

  cuFuncGetModule:
    hmod: {direction: out, beside: hfunc}   # it may be a library's
  cuFuncGetAttribute: {pi: out}
  cuFuncSet{Attribute,CacheConfig,SharedMemConfig}:
  cuFuncGetName: {name: out_string}
  cuFuncGetParamInfo: {paramOffset: out, paramSize: out}
  cuFuncGetParamCount: {paramCount: out}
  cuFuncIsLoaded: {state: out}
  cuFuncLoad:

  cuLaunchHostFunc{,_v2}:
    hStream: queue
    fn: {scope: stream, closure: userData}
    syncMode: {type: CUhostTaskSyncMode}

  # The deprecated ways to launch.
  cuFuncSet{BlockShape,SharedSize}:
  cuParamSet{Size,i,f,TexRef}:
  cuParamSetv:
    ptr: {memory: host, size: numbytes}
  cuLaunch{,Grid}: {launches: true, on_default_stream: true}
  cuLaunchGridAsync: {hStream: last_queue, launches: true}
  cuLaunchCooperativeKernelMultiDevice:
    launchParamsList: {direction: in, length: numDevices}
    flags: {type: CUmultiDeviceLaunch_flags, default: 0}
    after: {launched_on_each: [launchParamsList]}

callbacks:
  CUhostFn: {userData: closure}

structs:
  CUlaunchConfig:
    attrs: {length: numAttrs}
  CUlaunchAttribute:
    value: {selector: id, cases: launch_attributes}
  CUlaunchAttributeValue.{programmatic,launchCompletion}Event:
    flags: {type: CUevent_record_flags}
  CUlaunchAttributeValue.deviceUpdatableKernelNode: {devNode: out}
  CUaccessPolicyWindow:
    base_ptr: {memory: device, size: num_bytes}
  CUDA_LAUNCH_PARAMS:
    function: launchable
    kernelParams: {kernel: [function]}

tables:
  launch_attributes:
    CU_LAUNCH_ATTRIBUTE_IGNORE: null
    CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW: accessPolicyWindow
    CU_LAUNCH_ATTRIBUTE_COOPERATIVE: cooperative
    CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY: syncPolicy
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION: clusterDim
    CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: clusterSchedulingPolicyPreference
    CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION: programmaticStreamSerializationAllowed
    CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT: programmaticEvent
    CU_LAUNCH_ATTRIBUTE_PRIORITY: priority
    CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP: memSyncDomainMap
    CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: memSyncDomain
    CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION: preferredClusterDim
    CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT: launchCompletionEvent
    CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE: deviceUpdatableKernelNode
    CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: sharedMemCarveout
    CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING: nvlinkUtilCentricScheduling
    CU_LAUNCH_ATTRIBUTE_PORTABLE_CLUSTER_SIZE_MODE: portableClusterSizeMode
    CU_LAUNCH_ATTRIBUTE_SHARED_MEMORY_MODE: sharedMemoryMode

enums:
  CUmultiDeviceLaunch_flags: {flags: true, macros: CUDA_COOPERATIVE_LAUNCH_MULTI_DEVICE_*}
