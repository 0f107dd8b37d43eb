functions:
  cudnnCreateTensorDescriptor: {tensorDesc: {direction: out, release: cudnnDestroyTensorDescriptor}}
  cudnnCreateFilterDescriptor: {filterDesc: {direction: out, release: cudnnDestroyFilterDescriptor}}
  cudnnCreateOpTensorDescriptor: {opTensorDesc: {direction: out, release: cudnnDestroyOpTensorDescriptor}}
  cudnnCreateReduceTensorDescriptor: {reduceTensorDesc: {direction: out, release: cudnnDestroyReduceTensorDescriptor}}
  cudnnCreateTensorTransformDescriptor: {transformDesc: {direction: out, release: cudnnDestroyTensorTransformDescriptor}}
  cudnnDestroy{Tensor,Filter,OpTensor,ReduceTensor,TensorTransform}Descriptor:
    {tensorDesc: releases, filterDesc: releases, opTensorDesc: releases, reduceTensorDesc: releases, transformDesc: releases}

  cudnnSetTensor{4d,Nd}Descriptor{,Ex}:
    {dimA: each_dimension, strideA: each_dimension, after: {dnn_changed: [tensorDesc]}}
  cudnnSetFilter{4d,Nd}Descriptor: {filterDimA: each_dimension, after: {dnn_changed: [filterDesc]}}
  cudnnGet{Tensor,Filter}4dDescriptor:
    {dataType: out, format: out, n: out, k: out, c: out, h: out, w: out, nStride: out, cStride: out, hStride: out, wStride: out}
  cudnnGet{Tensor,Filter}NdDescriptor:
    {nbDimsRequested: all_dimensions, dataType: out, format: out, dimA: dimensions, strideA: dimensions, filterDimA: dimensions}
  cudnnGet{Tensor,Filter}SizeInBytes: {size: out}

  cudnnSetTensor:
    handle: queue
    y: {like: of_y, access: write}
    valuePtr: scales_y    # the header says that it has the tensor's type, but half and int8 data take a float
  cudnn{Scale,Transform}Tensor:
    {handle: queue, alpha: scales_y, beta: scales_y, x: of_x, y: {like: of_y, access: write}}
  cudnn{Add,Op}Tensor:
    handle: queue
    alpha: scales_c
    alpha1: scales_c
    alpha2: scales_c
    beta: scales_c
    A: of_a
    B: of_b
    C: {like: of_c, access: write}
  cudnnSet{Op,Reduce}TensorDescriptor:
  cudnnGetOpTensorDescriptor: {opTensorOp: out, opTensorCompType: out, opTensorNanOpt: out}

  cudnnGetReduceTensorDescriptor:
    {reduceTensorOp: out, reduceTensorCompType: out, reduceTensorNanOpt: out, reduceTensorIndices: out, reduceTensorIndicesType: out}
  cudnnGetReduction{Indices,Workspace}Size: {sizeInBytes: out}
  cudnnReduceTensor:
    handle: queue
    indices: {like: work, size: indicesSizeInBytes}
    workspace: {like: work, size: workspaceSizeInBytes}
    alpha: scales_c
    beta: scales_c
    A: of_a
    C: {like: of_c, access: write}

  cudnnSetTensorTransformDescriptor:
    padBeforeA: {like: each_dimension, nullable: true}
    padAfterA: {like: each_dimension, nullable: true}
    foldA: {like: each_dimension, nullable: true, less: 2}    # only the spatial dimensions fold
  cudnnGetTensorTransformDescriptor:
    destFormat: out
    padBeforeA: {direction: out, length: nbDimsRequested}
    padAfterA: {direction: out, length: nbDimsRequested}
    foldA: {direction: out, length: nbDimsRequested}
    direction: out
  cudnnInitTransformDest: {destSizeInBytes: out, after: {dnn_changed: [destDesc]}}
  cudnnTransform{TensorEx,Filter}:
    {handle: queue, alpha: scales_dest, beta: scales_dest, srcData: of_src, destData: {like: of_dest, access: write}}
