functions:
  cudaLaunch{,Cooperative}Kernel:
    func: entry_point
    args: {kernel: [func], default: null}
    sharedMem: {default: 0}
    stream: last_queue
    launches: true
  cudaLaunchKernelExC:
    config: {direction: in, queue: stream}
    func: entry_point
    args: {kernel: [func], default: null}
    launches: true
  cudaOccupancy{MaxActiveBlocksPerMultiprocessor,MaxActiveBlocksPerMultiprocessorWithFlags}: {twin: true, func: entry_point}
  cudaOccupancy{AvailableDynamicSMemPerBlock,MaxPotentialClusterSize,MaxActiveClusters}: {twin: true, func: entry_point}
  cudaStream{Get,Set}Attribute: {twin: true}

structs:
  cudaLaunchConfig_t:
    attrs: {length: numAttrs}
  cudaLaunchAttribute:
    val: {selector: id, cases: launch_attributes}
  cudaLaunchAttributeValue.{programmatic,launchCompletion}Event:
    flags: {type: cudaEventRecord_flags}
  cudaLaunchAttributeValue.deviceUpdatableKernelNode: {devNode: out}
  cudaAccessPolicyWindow:
    base_ptr: {memory: device, size: num_bytes}

tables:
  launch_attributes:
    cudaLaunchAttributeIgnore: null
    cudaLaunchAttributeAccessPolicyWindow: accessPolicyWindow
    cudaLaunchAttributeCooperative: cooperative
    cudaLaunchAttributeSynchronizationPolicy: syncPolicy
    cudaLaunchAttributeClusterDimension: clusterDim
    cudaLaunchAttributeClusterSchedulingPolicyPreference: clusterSchedulingPolicyPreference
    cudaLaunchAttributeProgrammaticStreamSerialization: programmaticStreamSerializationAllowed
    cudaLaunchAttributeProgrammaticEvent: programmaticEvent
    cudaLaunchAttributePriority: priority
    cudaLaunchAttributeMemSyncDomainMap: memSyncDomainMap
    cudaLaunchAttributeMemSyncDomain: memSyncDomain
    cudaLaunchAttributePreferredClusterDimension: preferredClusterDim
    cudaLaunchAttributeLaunchCompletionEvent: launchCompletionEvent
    cudaLaunchAttributeDeviceUpdatableKernelNode: deviceUpdatableKernelNode
    cudaLaunchAttributePreferredSharedMemoryCarveout: sharedMemCarveout
    cudaLaunchAttributeNvlinkUtilCentricScheduling: nvlinkUtilCentricScheduling
    cudaLaunchAttributePortableClusterSizeMode: portableClusterSizeMode
    cudaLaunchAttributeSharedMemoryMode: sharedMemoryMode

enums:
  cudaOccupancy_flags: {flags: true, macros: cudaOccupancyD*}
