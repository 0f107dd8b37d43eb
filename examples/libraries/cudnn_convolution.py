"""Run a convolution layer with the algorithm that cuDNN recommends."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cubind import cudnn, gpu

NCHW, FLOAT = cudnn.CUDNN_TENSOR_NCHW, cudnn.CUDNN_DATA_FLOAT
random = np.random.default_rng(0)
images = random.standard_normal((8, 3, 32, 32), np.float32)
filters = random.standard_normal((16, 3, 5, 5), np.float32)

x_desc, y_desc = cudnn.cudnnCreateTensorDescriptor(), cudnn.cudnnCreateTensorDescriptor()
w_desc, layer = cudnn.cudnnCreateFilterDescriptor(), cudnn.cudnnCreateConvolutionDescriptor()
cudnn.cudnnSetTensor4dDescriptor(x_desc, NCHW, FLOAT, *images.shape)
cudnn.cudnnSetFilter4dDescriptor(w_desc, FLOAT, NCHW, *filters.shape)
cudnn.cudnnSetConvolution2dDescriptor(layer, 0, 0, 1, 1, 1, 1, cudnn.CUDNN_CROSS_CORRELATION, FLOAT)
cudnn.cudnnSetConvolutionMathType(layer, cudnn.CUDNN_FMA_MATH)  # full precision, not TF32
shape = cudnn.cudnnGetConvolution2dForwardOutputDim(layer, x_desc, w_desc)
cudnn.cudnnSetTensor4dDescriptor(y_desc, NCHW, FLOAT, *shape)

with gpu.Device(0) as device, cudnn.cudnnCreate() as handle:
    (best,) = cudnn.cudnnGetConvolutionForwardAlgorithm_v7(handle, x_desc, w_desc, layer, y_desc, 1)
    size = cudnn.cudnnGetConvolutionForwardWorkspaceSize(
        handle, x_desc, w_desc, layer, y_desc, best.algo
    )
    x, w = device.to_device(images), device.to_device(filters)
    y, work = device.empty(tuple(shape), np.float32), device.empty(size, np.uint8)
    cudnn.cudnnConvolutionForward(
        handle, 1.0, x_desc, x, w_desc, w, layer, best.algo, work, size, 0.0, y_desc, y
    )
    result = y.to_host()

windows = sliding_window_view(images, filters.shape[2:], axis=(2, 3))
np.testing.assert_allclose(result, np.einsum("nchwrs,kcrs->nkhw", windows, filters), atol=1e-3)
print(f"Convolved {images.shape} into {result.shape} with {best.algo.name}.")
