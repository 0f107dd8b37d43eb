shorthands:
  host_lengths: {memory: host, shape: {dnn_samples: [probsDesc]}}
  device_lengths: {memory: device, shape: {dnn_samples: [probsDesc]}}

functions:
  cudnnCreateCTCLossDescriptor: {ctcLossDesc: {direction: out, release: cudnnDestroyCTCLossDescriptor}}
  cudnnDestroyCTCLossDescriptor: {ctcLossDesc: releases}
  cudnnSetCTCLossDescriptor{,Ex,_v8,_v9}:
  cudnnGetCTCLossDescriptor{,Ex,_v8,_v9}: {compType: out, normMode: out, gradMode: out, ctcGradMode: out, maxLabelLength: out}
  cudnnGetCTCLossWorkspaceSize{,_v8}:
    gradientsDesc: nullable
    labels: {memory: host, shape: {dnn_labels: [probsDesc, labelLengths]}}
    labelLengths: host_lengths
    inputLengths: host_lengths
    sizeInBytes: out
  cudnnCTCLoss{,_v8}:
    handle: queue
    probs: of_probs
    hostLabels: {memory: host, shape: {dnn_labels: [probsDesc, hostLabelLengths]}}
    hostLabelLengths: host_lengths
    hostInputLengths: host_lengths
    labels: device
    labelLengths: device_lengths
    inputLengths: device_lengths
    costs: {like: device_lengths, access: write, element: {dnn_element: [probsDesc]}}
    gradientsDesc: nullable
    gradients: {like: of_gradients, access: write, nullable: true}
    workspace: work
