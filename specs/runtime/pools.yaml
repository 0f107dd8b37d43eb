functions:
  cudaMemPool{Create,Destroy,TrimTo,SetAttribute,GetAttribute,SetAccess,GetAccess}: {twin: true}
  cudaMemPool{ExportToShareableHandle,ImportFromShareableHandle,ExportPointer,ImportPointer}: {twin: true}
  cuda{Device,Mem}{Get,GetDefault,Set}MemPool: {twin: true}
  cudaIpc{GetEvent,OpenEvent,GetMem,OpenMem,CloseMem}Handle: {twin: true}

structs:
  cudaMemPoolProps:
    win32SecurityAttributes: address
    usage: {type: cudaMemPoolUsage_flags}
  cudaMemPoolPtrExportData: {opaque: true}
  cuda{IpcEvent,IpcMem,MemFabric}Handle_t: {opaque: true}

tables:
  pool_attributes:
    cudaMemPoolReuse{FollowEventDependencies,AllowOpportunistic,AllowInternalDependencies}: truth
    cudaMemPoolAttr{ReleaseThreshold,MaxPoolSize}: uint64_t
    cudaMemPoolAttr{Reserved,Used}Mem{Current,High}: uint64_t
    cudaMemPoolAttrAllocationType: cudaMemAllocationType
    cudaMemPoolAttrExportHandleTypes: cudaMemAllocationHandleType
    cudaMemPoolAttr{LocationId,LocalityDomainId}: int
    cudaMemPoolAttrLocationType: cudaMemLocationType
    cudaMemPoolAttrHwDecompressEnabled: truth
  shareable_handles:
    cudaMemHandleTypePosixFileDescriptor: int
    cudaMemHandleTypeWin32{,Kmt}: uintptr_t
    cudaMemHandleTypeFabric: cudaMemFabricHandle_t
    cudaMemHandleTypeNone: null

enums:
  cudaMemAllocationHandleType: {flags: true}
  cudaMemPoolUsage_flags: {flags: true, macros: cudaMemPoolCreateUsage*}
  cudaIpcMem_flags: {flags: true, macros: cudaIpcMemLazy*}
