functions:
  cudaStreamCreate: {twin: true}
  cudaStreamCreateWithFlags: {twin: cuStreamCreate}
  cudaStream{CreateWithPriority,Destroy,GetPriority,GetFlags,GetId,GetDevice}: {twin: true}
  cudaStream{Query,Synchronize,WaitEvent,CopyAttributes}: {twin: true}
  cudaEventCreate: {twin: true}
  cudaEventCreateWithFlags: {twin: cuEventCreate}
  cudaEvent{Destroy,Record,RecordWithFlags,Query,Synchronize,ElapsedTime}: {twin: true}

enums:
  cudaStream_flags: {flags: true, macros: [cudaStreamDefault, cudaStreamNonBlocking]}
  cudaEvent_flags: {flags: true, macros: [cudaEventDefault, cudaEventBlockingSync, cudaEventDisableTiming, cudaEventInterprocess]}
  cudaEventRecord_flags: {flags: true, macros: cudaEventRecord*}
  cudaEventWait_flags: {flags: true, macros: cudaEventWait*}
