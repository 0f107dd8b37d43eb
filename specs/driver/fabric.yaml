# The manual's sections Fabric Clique Information, Logical Endpoint and Fabric Copy.
functions:
  cuDeviceGetFabricClusterUuid: {uuid: out}

  cuFabricCpyBatchAsync:
    opList: {direction: in, length: numOps}
    flags: int
    hStream: queue

  # An id is a plain integer, since programs count up from the base of a reserved range.
  cuLogicalEndpointIdReserve:
    baseLeId: {direction: out, note: to be given back with cuLogicalEndpointIdRelease}
  cuLogicalEndpoint{IdRelease,AddDevice,Destroy,Unbind}:
  cuLogicalEndpointCreate: {prop: in}
  cuLogicalEndpointBind{Addr,Mem}:
    ptr: {memory: device, size: size}
    flags: zero
  cuLogicalEndpointExport:
    handle: {direction: out, selector: handleType, cases: endpoint_handles}
  cuLogicalEndpointImport:
    handle: {direction: in, selector: handleType, cases: endpoint_handles}
  cuLogicalEndpointGetLimits: {bindAlignment: out, maxSize: out, prop: in}
  cuLogicalEndpointQuery: {queryStatus: out_bool}

  cuDeviceGetCliqueCount: {count: out}
  cuDeviceGetCliqueInfo:
    cliqueInfo: {direction: out, length: count, capacity: cuDeviceGetCliqueCount}

structs:
  CUDA_FABRIC_COPY_BATCH_OP: {flags: int, rule: linear_copy}
  CUfabricCpyOperand:
    op:
      selector: type
      cases:
        CU_FABRIC_COPY_OPERAND_TYPE_POINTER: ptr
        CU_FABRIC_COPY_OPERAND_TYPE_LOGICAL_ENDPOINT: le
        CU_FABRIC_COPY_OPERAND_TYPE_MAX: null
  CUfabricCpyOperand.op.ptr: {ptr: device}
  CUlogicalEndpointFabricHandle: {opaque: true}
  CUlogicalEndpointProp:
    ipcHandleTypes: {type: CUlogicalEndpointIpcHandleType}
    flags: {type: CUlogicalEndpointFlag}
    unions:
      - selector: type
        cases:
          CU_LOGICAL_ENDPOINT_TYPE_INVALID: null
          CU_LOGICAL_ENDPOINT_TYPE_UNICAST: unicast
          CU_LOGICAL_ENDPOINT_TYPE_MULTICAST: multicast

tables:
  endpoint_handles:
    CU_LOGICAL_ENDPOINT_IPC_HANDLE_TYPE_NONE: null
    CU_LOGICAL_ENDPOINT_IPC_HANDLE_TYPE_FABRIC: CUlogicalEndpointFabricHandle

enums:
  CUlogicalEndpoint{Flag,IpcHandleType}: {flags: true}
