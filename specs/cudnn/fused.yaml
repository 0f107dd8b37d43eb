# A setter takes a descriptor or device memory as itself, and any other value by address.
shorthands:
  placeholder: {ctype: cudnnFusedOpsPointerPlaceHolder_t *, items: {}}

functions:
  cudnnCreateFusedOpsConstParamPack: {constPack: {direction: out, release: cudnnDestroyFusedOpsConstParamPack}}
  cudnnCreateFusedOpsVariantParamPack: {varPack: {direction: out, release: cudnnDestroyFusedOpsVariantParamPack}}
  cudnnCreateFusedOpsPlan: {plan: {direction: out, release: cudnnDestroyFusedOpsPlan}}
  cudnnDestroyFusedOps{ConstParamPack,VariantParamPack,Plan}: {constPack: releases, varPack: releases, plan: releases}

  cudnnSetFusedOpsConstParamPackAttribute:
    param: {selector: paramLabel, cases: fused_constants, direction: value}
    after: {dnn_constant_set: [constPack, paramLabel, param]}
  cudnnGetFusedOpsConstParamPackAttribute:
    manual: it fills in a descriptor that the caller has made, and writes every other type of value
  cudnnSetFusedOpsVariantParamPackAttribute:
    ptr: {selector: paramLabel, cases: fused_variants, direction: value, note: varPack keeps memory}
    after: {dnn_variant_set: [varPack, paramLabel, ptr]}
  cudnnGetFusedOpsVariantParamPackAttribute:
    ptr: {selector: paramLabel, cases: fused_variant_results, direction: out, owner: varPack}
  cudnnMakeFusedOpsPlan: {workspaceSizeInBytes: out, after: {dnn_fusion_planned: [plan, constPack, workspaceSizeInBytes]}}
  cudnnFusedOpsExecute: {handle: queue, before: {dnn_variants_fit: [plan, varPack]}}

tables:
  fused_constants:
    CUDNN_PARAM_{X,Y,Z,DX,DY,DZ}DESC: cudnnTensorDescriptor_t
    CUDNN_PARAM_{BN_EQSCALEBIAS,BN_Z_EQSCALEBIAS,BN_SCALEBIAS_MEANVAR,YSTATS,ACTIVATION_BITMASK}_DESC: cudnnTensorDescriptor_t
    CUDNN_PARAM_{W,DW}DESC: cudnnFilterDescriptor_t
    CUDNN_PARAM_ACTIVATION_DESC: cudnnActivationDescriptor_t
    CUDNN_PARAM_CONV_DESC: cudnnConvolutionDescriptor_t
    CUDNN_PARAM_BN_MODE: {ctype: cudnnBatchNormMode_t *, items: {}}
    CUDNN_PARAM_{X,Y,Z,W,DX,DY,DZ,DW}DATA_PLACEHOLDER: placeholder
    CUDNN_PARAM_{YSUM,YSQSUM,ACTIVATION_BITMASK}_PLACEHOLDER: placeholder
    CUDNN_PARAM_BN_{,D,EQ,Z_EQ}{SCALE,BIAS}_PLACEHOLDER: placeholder
    CUDNN_PARAM_BN_{SAVED_MEAN,SAVED_INVSTD,RUNNING_MEAN,RUNNING_VAR}_PLACEHOLDER: placeholder
  fused_variants:
    CUDNN_PTR_{XDATA,YDATA,ZDATA,WDATA,DXDATA,DYDATA,DZDATA,DWDATA,YSUM,YSQSUM,ACTIVATION_BITMASK,WORKSPACE}: {ctype: void *, memory: device, strided: true}
    CUDNN_PTR_BN_{SCALE,BIAS,DSCALE,DBIAS,EQSCALE,EQBIAS,Z_EQSCALE,Z_EQBIAS,SAVED_MEAN,SAVED_INVSTD,RUNNING_MEAN,RUNNING_VAR}: {ctype: void *, memory: device}
    CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES: {ctype: size_t *, items: {}}
    CUDNN_SCALAR_INT64_T_BN_ACCUMULATION_COUNT: {ctype: int64_t *, items: {}}
    CUDNN_SCALAR_DOUBLE_BN_{EXP_AVG_FACTOR,EPSILON}: {ctype: double *, items: {}}
  fused_variant_results:
    CUDNN_PTR_{XDATA,YDATA,ZDATA,WDATA,DXDATA,DYDATA,DZDATA,DWDATA,YSUM,YSQSUM,ACTIVATION_BITMASK,WORKSPACE}: {ctype: void *, memory: device}
    CUDNN_PTR_BN_{SCALE,BIAS,DSCALE,DBIAS,EQSCALE,EQBIAS,Z_EQSCALE,Z_EQBIAS,SAVED_MEAN,SAVED_INVSTD,RUNNING_MEAN,RUNNING_VAR}: {ctype: void *, memory: device}
    CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES: size_t
    CUDNN_SCALAR_INT64_T_BN_ACCUMULATION_COUNT: int64_t
    CUDNN_SCALAR_DOUBLE_BN_{EXP_AVG_FACTOR,EPSILON}: double
