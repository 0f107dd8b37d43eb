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

  cuStreamGetAttribute:
    value_out: {direction: out, selector: attr, cases: launch_attributes}
  cuStreamSetAttribute:
    value: {direction: in, selector: attr, cases: launch_attributes}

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
