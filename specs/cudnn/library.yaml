# The specs in this folder are model-labelled, from the documentation in the headers and NVIDIA's manual.
format: 1
title: cuDNN
uses: [runtime]
wheels:
  - name: nvidia-cudnn-cu13
    version: 9.29.0.40
    headers:
      cudnn.h: 1c926a330ff35736b3b5af7f4ac32ad8c35c72e0dbcfc952f78bed59a4e7b05c
      cudnn_adv.h: c47ecb79d622ea317d6c6213fde26c47d33a2f96b15329e3ad9553681b351a34
      cudnn_cnn.h: baba0c40d31031d8fd41b067c686216ba91964c73de3c17eb4df6aacff65dade
      cudnn_gnn_ops.h: a92b97a6e9d388a5acf2435fd93aa74155568f4c7544679a6da43df9bf68801d
      cudnn_graph.h: 5d06834dc66e5d9a3fe50902dfe5b2ee7e7f1369356cc0268a7fe19570e27a76
      cudnn_ops.h: 2b090e197ee5745f00af80a102496e5ab5a1d7f6ae51e5aa2cc9b2d126526d38
      cudnn_subquadratic_ops.h: 9b8c01398bed1f1f4264839884ca500230e8ec9c3553606db515f0680eb94c8f
      cudnn_version.h: 440907195c232b4dae5b87dccb0fb62a38815486cf7b14ae0b9f7d12fcef4b80
headers: [cudnn.h]
defines: [CUDNN_WARN_DEPRECATED]
functions: cudnn.*
pathfinder: cudnn
installed: {function: cudnnGetVersion, scale: 10000, major: 9}
install: Install it with cubind's extra, pip install ".[cudnn]".
manual: https://docs.nvidia.com/deeplearning/cudnn/backend/latest/api/overview.html
reserved: reserved
elements: {}
status:
  type: cudnnStatus_t
  success: CUDNN_STATUS_SUCCESS
  prefix: CUDNN_STATUS_
  base: CudnnError
  hints:
    ? CUDNN_STATUS_{BAD_PARAM,BAD_PARAM_NULL_POINTER,BAD_PARAM_SHAPE_MISMATCH,BAD_PARAM_OUT_OF_BOUND,NOT_SUPPORTED}
    : cudnnGetLastErrorString() names the condition that failed.
    CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED: Call cudnnBackendFinalize on a descriptor before using it.

# cuDNN has read a descriptor with `waits: false` by the time that the call returns.
handles:
  cudnnHandle_t: {base: Descriptor, getters: {stream: cudnnGetStream}}
  cudnnDropoutDescriptor_t: {base: Descriptor}
  cudnnBackendDescriptor_t: {base: Descriptor, waits: false}
  cudnnTensorDescriptor_t: {base: Descriptor, waits: false}
  cudnnFilterDescriptor_t: {base: Descriptor, waits: false}
  cudnnSpatialTransformerDescriptor_t: {base: Descriptor, waits: false}
  cudnnRNNDescriptor_t: {base: Descriptor, waits: false}
  cudnnRNNDataDescriptor_t: {base: Descriptor, waits: false}
  cudnnSeqDataDescriptor_t: {base: Descriptor, waits: false}
  cudnnAttnDescriptor_t: {base: Descriptor, waits: false}
  cudnnFusedOpsVariantParamPack_t: {base: Descriptor, waits: false}
  cudnnFusedOpsConstParamPack_t: {base: Descriptor, waits: false}
  cudnnFusedOpsPlan_t: {base: Descriptor, waits: false}
  cudnnConvolutionDescriptor_t: {waits: false}
  cudnnPoolingDescriptor_t: {waits: false}
  cudnnLRNDescriptor_t: {waits: false}
  cudnnActivationDescriptor_t: {waits: false}
  cudnnOpTensorDescriptor_t: {waits: false}
  cudnnReduceTensorDescriptor_t: {waits: false}
  cudnnTensorTransformDescriptor_t: {waits: false}
  cudnnCTCLossDescriptor_t: {waits: false}
