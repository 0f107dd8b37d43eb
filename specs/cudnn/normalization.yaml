# The z tensors and the activation are only for the fused forms.
functions:
  cudnnDeriveBNTensorDescriptor: {after: {dnn_changed: [derivedBnDesc]}}
  cudnnDeriveNormTensorDescriptor: {after: {dnn_changed: [derivedNormScaleBiasDesc, derivedNormMeanVarDesc]}}
  cudnnGet{BatchNormalizationForwardTrainingEx,NormalizationForwardTraining}WorkspaceSize:
    {zDesc: nullable, activationDesc: nullable, sizeInBytes: out}
  cudnnGet{BatchNormalizationBackwardEx,NormalizationBackward}WorkspaceSize:
    {yDesc: nullable, dzDesc: nullable, activationDesc: nullable, sizeInBytes: out}
  cudnnGet{BatchNormalizationTrainingEx,NormalizationTraining}ReserveSpaceSize:
    {activationDesc: nullable, sizeInBytes: out}

  cudnnBatchNormalizationForward{Inference,Training,TrainingEx}:
    handle: queue
    alpha: scales_y
    beta: scales_y
    x: of_x
    xData: of_x
    zDesc: nullable
    zData: {like: of_z, nullable: true}
    y: {like: of_y, access: write}
    yData: {like: of_y, access: write}
    bnScale: of_bn
    bnBias: of_bn
    estimatedMean: of_bn
    estimatedVariance: of_bn
    resultRunningMean: {like: of_bn, access: write, nullable: true}
    resultRunningVariance: {like: of_bn, access: write, nullable: true}
    resultSaveMean: {like: of_bn, access: write, nullable: true}
    resultSaveInvVariance: {like: of_bn, access: write, nullable: true}
    activationDesc: nullable
    workspace: work
    reserveSpace: reserve
  cudnnBatchNormalizationBackward{,Ex}:
    handle: queue
    alphaDataDiff: scales_x
    betaDataDiff: scales_x
    alphaParamDiff: scales_x
    betaParamDiff: scales_x
    x: of_x
    xData: of_x
    yDesc: nullable
    yData: {like: of_y, nullable: true}
    dy: of_dy
    dyData: of_dy
    dzDesc: nullable
    dzData: {like: of_dz, access: write, nullable: true}
    dx: {like: of_dx, access: write}
    dxData: {like: of_dx, access: write}
    bnScale: of_dbn
    bnScaleData: of_dbn
    bnBiasData: {like: of_dbn, nullable: true}
    dBnScaleResult: {like: of_dbn, access: write}
    dBnScaleData: {like: of_dbn, access: write}
    dBnBiasResult: {like: of_dbn, access: write}
    dBnBiasData: {like: of_dbn, access: write}
    savedMean: {like: of_dbn, nullable: true}
    savedInvVariance: {like: of_dbn, nullable: true}
    activationDesc: nullable
    workSpace: work
    reserveSpace: reserve

  cudnnNormalizationForward{Inference,Training}:
    handle: queue
    alpha: scales_y
    beta: scales_y
    x: of_x
    xData: of_x
    zDesc: nullable
    z: {like: of_z, nullable: true}
    zData: {like: of_z, nullable: true}
    y: {like: of_y, access: write}
    yData: {like: of_y, access: write}
    normScale: of_norm
    normBias: of_norm
    estimatedMean: of_moments
    estimatedVariance: of_moments
    resultRunningMean: {like: of_moments, access: write, nullable: true}
    resultRunningVariance: {like: of_moments, access: write, nullable: true}
    resultSaveMean: {like: of_moments, access: write, nullable: true}
    resultSaveInvVariance: {like: of_moments, access: write, nullable: true}
    activationDesc: nullable
    workspace: work
    reserveSpace: reserve
  cudnnNormalizationBackward:
    handle: queue
    alphaDataDiff: scales_x
    betaDataDiff: scales_x
    alphaParamDiff: scales_x
    betaParamDiff: scales_x
    xData: of_x
    yDesc: nullable
    yData: {like: of_y, nullable: true}
    dyData: of_dy
    dzDesc: nullable
    dzData: {like: of_dz, access: write, nullable: true}
    dxData: {like: of_dx, access: write}
    normScaleData: of_dnorm
    normBiasData: {like: of_dnorm, nullable: true}
    dNormScaleData: {like: of_dnorm, access: write}
    dNormBiasData: {like: of_dnorm, access: write}
    savedMean: {like: of_moments, nullable: true}
    savedInvVariance: {like: of_moments, nullable: true}
    activationDesc: nullable
    workSpace: work
    reserveSpace: reserve
