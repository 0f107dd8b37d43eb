import pytest
import torch
from torch.nn import functional

from cubind import cudnn
from cubind import driver as cu
from tests.gpu.cudnn.support import (
    FLOAT,
    NAN,
    activation,
    assert_close,
    describe,
    exact,
    pair,
    random,
    space,
)
from tests.gpu.lifetimes.tools import allocated

SHAPE = 2, 6, 4, 8
EPSILON = 1e-5


def pooling():
    made = cudnn.cudnnCreatePoolingDescriptor()
    cudnn.cudnnSetPooling2dDescriptor(made, cudnn.CUDNN_POOLING_MAX, NAN, 2, 2, 0, 0, 2, 2)
    return made


def response():
    made = cudnn.cudnnCreateLRNDescriptor()
    cudnn.cudnnSetLRNDescriptor(made, 3, 0.5, 0.75, 2)
    return made


LAYERS = {
    "Activation": (lambda: [activation(cudnn.CUDNN_ACTIVATION_TANH)], torch.tanh),
    "Pooling": (lambda: [pooling()], lambda x: functional.max_pool2d(x, 2)),
    "Softmax": (
        lambda: [cudnn.CUDNN_SOFTMAX_ACCURATE, cudnn.CUDNN_SOFTMAX_MODE_CHANNEL],
        lambda x: x.softmax(1),
    ),
    "LRNCrossChannel": (
        lambda: [response(), cudnn.CUDNN_LRN_CROSS_CHANNEL_DIM1],
        lambda x: functional.local_response_norm(x, 3, 0.5, 0.75, 2),
    ),
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_agrees_with_pytorch_both_ways(handle, name, dtype):
    settings, reference = LAYERS[name]
    x, dx = random(*SHAPE, dtype=dtype), random(*SHAPE, dtype=dtype)
    expected = reference(source := exact(x)[0])
    y, dy = (random(*expected.shape, dtype=dtype) for _ in range(2))
    getattr(cudnn, f"cudnn{name}Forward")(handle, *settings(), 1, *pair(x), 0, *pair(y))
    assert_close(y, expected)
    known = pair(y, dy) if name == "Softmax" else pair(y, dy, x)
    getattr(cudnn, f"cudnn{name}Backward")(handle, *settings(), 3, *known, 0, *pair(dx))
    expected.backward(dy.double().cpu())
    assert_close(dx, 3 * source.grad)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_values_and_factors_are_converted_for_the_data(handle, dtype):
    y = random(*SHAPE, dtype=dtype)
    cudnn.cudnnSetTensor(handle, *pair(y), 1.5)
    cudnn.cudnnScaleTensor(handle, *pair(y), -2)
    assert y.unique().tolist() == [-3]


def test_tensors_are_added_multiplied_and_gathered_from_a_view(handle):
    a, row, c = random(*SHAPE), random(1, 6, 1, 1), random(*SHAPE)
    expected = 2 * row + 3 * c
    cudnn.cudnnAddTensor(handle, 2, *pair(row), 3, *pair(c))
    assert_close(c, expected)
    product = cudnn.cudnnCreateOpTensorDescriptor()
    cudnn.cudnnSetOpTensorDescriptor(product, cudnn.CUDNN_OP_TENSOR_MUL, FLOAT, NAN)
    cudnn.cudnnOpTensor(handle, product, 2, *pair(a), 3, *pair(row), 0, *pair(c))
    assert_close(c, 6 * a * row)
    view = random(2, 6, 5, 16)[:, :, 1:, ::2]
    cudnn.cudnnTransformTensor(handle, 1, *pair(view), 0, *pair(c))
    assert torch.equal(c, view)


def test_a_transform_pads(handle):
    x, how = random(*SHAPE), cudnn.cudnnCreateTensorTransformDescriptor()
    padding = [0, 0, 1, 2], [0, 0, 3, 0]
    cudnn.cudnnSetTensorTransformDescriptor(
        how, cudnn.CUDNN_TENSOR_NCHW, *padding, None, cudnn.CUDNN_TRANSFORM_FOLD
    )
    expected, target = functional.pad(x, (2, 0, 1, 3)), cudnn.cudnnCreateTensorDescriptor()
    assert cudnn.cudnnInitTransformDest(how, describe(x), target) == expected.nbytes
    y = torch.ones_like(expected)
    cudnn.cudnnTransformTensorEx(handle, how, 1, *pair(x), 0, target, y)
    assert torch.equal(y, expected)


def test_a_filter_is_transformed_to_channels_last(handle):
    w, how = random(*SHAPE), cudnn.cudnnCreateTensorTransformDescriptor()
    cudnn.cudnnSetTensorTransformDescriptor(how, cudnn.CUDNN_TENSOR_NHWC, [0] * 4, None, None, 0)
    source, target = (cudnn.cudnnCreateFilterDescriptor() for _ in range(2))
    cudnn.cudnnSetFilter4dDescriptor(source, FLOAT, cudnn.CUDNN_TENSOR_NCHW, *SHAPE)
    cudnn.cudnnSetFilter4dDescriptor(target, FLOAT, cudnn.CUDNN_TENSOR_NHWC, *SHAPE)
    moved = torch.zeros_like(w, memory_format=torch.channels_last)
    cudnn.cudnnTransformFilter(handle, how, 1, source, w, 0, target, moved)
    assert torch.equal(moved, w)


def test_a_descriptor_that_is_set_again_is_checked_anew(handle):
    y = random(*SHAPE)
    described = describe(y)
    cudnn.cudnnSetTensor(handle, described, y, 1)
    cudnn.cudnnSetTensor4dDescriptor(described, cudnn.CUDNN_TENSOR_NCHW, FLOAT, 3, *SHAPE[1:])
    with pytest.raises(ValueError, match="but the call needs 2304"):
        cudnn.cudnnSetTensor(handle, described, y, 1)
    cudnn.cudnnDestroy(handle)


def test_a_reduction_gives_values_and_indices(handle):
    a, c, how = random(*SHAPE), random(2, 1, 4, 8), cudnn.cudnnCreateReduceTensorDescriptor()
    with_indices = cudnn.CUDNN_REDUCE_TENSOR_FLATTENED_INDICES, cudnn.CUDNN_32BIT_INDICES
    cudnn.cudnnSetReduceTensorDescriptor(
        how, cudnn.CUDNN_REDUCE_TENSOR_MAX, FLOAT, NAN, *with_indices
    )
    asked = handle, how, describe(a), describe(c)
    size = cudnn.cudnnGetReductionIndicesSize(*asked)
    indices = torch.zeros(size // 4, dtype=torch.int32, device="cuda")
    work = space(cudnn.cudnnGetReductionWorkspaceSize(*asked))
    cudnn.cudnnReduceTensor(handle, how, indices, size, *work, 1, *pair(a), 0, *pair(c))
    assert torch.equal(c, a.amax(1, keepdim=True))
    assert indices[: c.numel()].tolist() == a.argmax(1).ravel().tolist()


class Normalized:
    """Tensors for one step of batch normalization, and PyTorch's results."""

    def __init__(self):
        self.x, self.y, self.dy, self.dx = (random(*SHAPE) for _ in range(4))
        self.scale, self.bias, self.dscale, self.dbias = (random(6) for _ in range(4))
        self.running, self.saved = (random(6), random(6).exp()), (random(6), random(6))
        self.descriptor = describe(self.x)
        self.sources = exact(self.x, self.scale, self.bias)
        self.moments = [moment.double().cpu() for moment in self.running]
        self.expected = self.reference(training=True)
        self.expected.backward(self.dy.double().cpu())

    def reference(self, training):
        x, scale, bias = self.sources
        return functional.batch_norm(x, *self.moments, scale, bias, training, 0.25, EPSILON)

    def assert_trained(self):
        assert_close(self.y, self.expected)
        for found, expected in zip(self.running, self.moments, strict=True):
            assert_close(found, expected)
        for found, source in zip((self.dx, self.dscale, self.dbias), self.sources, strict=True):
            assert_close(found, source.grad)


@pytest.mark.parametrize("extended", [False, True])
def test_batch_normalization_trains_and_infers(handle, extended):
    n, channels = Normalized(), cudnn.cudnnCreateTensorDescriptor()
    start, d = (handle, cudnn.CUDNN_BATCHNORM_SPATIAL), n.descriptor
    cudnn.cudnnDeriveBNTensorDescriptor(channels, d, start[1])
    weights, gradients = (channels, n.scale, n.bias), (n.dscale, n.dbias, EPSILON, *n.saved)
    statistics = *weights, 0.25, *n.running, EPSILON, *n.saved
    if extended:
        how = *start, cudnn.CUDNN_BATCHNORM_OPS_BN
        forward = cudnn.cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize
        backward = cudnn.cudnnGetBatchNormalizationBackwardExWorkspaceSize
        size = max(
            forward(*how, d, None, d, channels, None),
            backward(*how, d, None, d, None, d, channels, None),
        )
        reserved = cudnn.cudnnGetBatchNormalizationTrainingExReserveSpaceSize(*how, None, d)
        spaces = None, *space(size), *space(reserved)
        cudnn.cudnnBatchNormalizationForwardTrainingEx(
            *how, 1, 0, d, n.x, None, None, d, n.y, *statistics, *spaces
        )
        tensors = d, n.x, None, None, d, n.dy, None, None, d, n.dx
        cudnn.cudnnBatchNormalizationBackwardEx(
            *how, 1, 0, 1, 0, *tensors, *weights, *gradients, *spaces
        )
    else:
        cudnn.cudnnBatchNormalizationForwardTraining(*start, 1, 0, *pair(n.x, n.y), *statistics)
        cudnn.cudnnBatchNormalizationBackward(
            *start, 1, 0, 1, 0, *pair(n.x, n.dy, n.dx), channels, n.scale, *gradients
        )
    n.assert_trained()
    cudnn.cudnnBatchNormalizationForwardInference(
        *start, 1, 0, *pair(n.x, n.y), *weights, *n.running, EPSILON
    )
    assert_close(n.y, n.reference(training=False))


def test_normalization_trains_and_infers(handle):
    n, mode = Normalized(), cudnn.CUDNN_NORM_PER_CHANNEL
    scales, moments, d = *(cudnn.cudnnCreateTensorDescriptor() for _ in range(2)), n.descriptor
    cudnn.cudnnDeriveNormTensorDescriptor(scales, moments, d, mode, 1)
    how = handle, mode, cudnn.CUDNN_NORM_OPS_NORM, cudnn.CUDNN_NORM_ALGO_STANDARD
    rest = scales, None, moments, 1
    size = max(
        cudnn.cudnnGetNormalizationForwardTrainingWorkspaceSize(*how, d, None, d, *rest),
        cudnn.cudnnGetNormalizationBackwardWorkspaceSize(*how, d, None, d, None, d, *rest),
    )
    reserved = cudnn.cudnnGetNormalizationTrainingReserveSpaceSize(*how, None, d, 1)
    spaces, weights = (*space(size), *space(reserved), 1), (scales, n.scale, n.bias)
    statistics = 0.25, moments, *n.running, EPSILON, *n.saved
    cudnn.cudnnNormalizationForwardTraining(
        *how, 1, 0, d, n.x, *weights, *statistics, None, None, None, d, n.y, *spaces
    )
    tensors = d, n.x, None, None, d, n.dy, None, None, d, n.dx
    gradients = n.dscale, n.dbias, EPSILON, moments, *n.saved
    cudnn.cudnnNormalizationBackward(
        *how, 1, 0, 1, 0, *tensors, *weights, *gradients, None, *spaces
    )
    n.assert_trained()
    cudnn.cudnnNormalizationForwardInference(
        *how, 1, 0, d, n.x, *weights, moments, *n.running, None, None, None, d, n.y, EPSILON, 1
    )
    assert_close(n.y, n.reference(training=False))


def test_a_spatial_transformer_agrees_with_pytorch_both_ways(handle):
    how = cudnn.cudnnCreateSpatialTransformerDescriptor()
    cudnn.cudnnSetSpatialTransformerNdDescriptor(how, cudnn.CUDNN_SAMPLER_BILINEAR, FLOAT, SHAPE)
    x, y, dy, dx = (random(*SHAPE) for _ in range(4))
    theta, dtheta, grid, dgrid = (random(*shape) for shape in [(2, 2, 3)] * 2 + [(2, 4, 8, 2)] * 2)
    cudnn.cudnnSpatialTfGridGeneratorForward(handle, how, theta, grid)
    cudnn.cudnnSpatialTfSamplerForward(handle, how, 1, *pair(x), grid, 0, *pair(y))
    cudnn.cudnnSpatialTfSamplerBackward(
        handle, how, 1, *pair(x), 0, *pair(dx), 1, *pair(dy), grid, 0, dgrid
    )
    cudnn.cudnnSpatialTfGridGeneratorBackward(handle, how, dgrid, dtheta)
    source, matrices = exact(x, theta)
    points = functional.affine_grid(matrices, SHAPE, align_corners=True)
    expected = functional.grid_sample(source, points, align_corners=True)
    expected.backward(dy.double().cpu())
    for found, right in [(y, expected), (dx, source.grad), (dtheta, matrices.grad)]:
        assert_close(found, right)
    with pytest.raises(ValueError, match=r"\(grid\) has"):
        cudnn.cudnnSpatialTfGridGeneratorForward(handle, how, theta, grid[:1])
    cudnn.cudnnDestroySpatialTransformerDescriptor(how)


def test_dropout_keeps_its_states_and_its_mask(handle):
    how, size = cudnn.cudnnCreateDropoutDescriptor(), cudnn.cudnnDropoutGetStatesSize(handle)
    cudnn.cudnnSetDropoutDescriptor(how, handle, 0.5, *space(size), 1 << 40)
    cu.cuCtxSynchronize()
    rate, states, seed = cudnn.cudnnGetDropoutDescriptor(how, handle)
    assert (rate, states.nbytes, seed) == (0.5, size, 1 << 40)
    cudnn.cudnnRestoreDropoutDescriptor(how, handle, 0.5, states, size, seed)
    address = states.address
    del states
    assert allocated(address)
    x, y, dx = (random(8, 8, 8, 8) for _ in range(3))
    mask = space(cudnn.cudnnDropoutGetReserveSpaceSize(describe(x)))
    cudnn.cudnnDropoutForward(handle, how, *pair(x, y), *mask)
    assert 0.45 < float((y != 0).float().mean()) < 0.55
    assert_close(y, 2 * x * (y != 0))
    cudnn.cudnnDropoutBackward(handle, how, *pair(x, dx), *mask)
    assert_close(dx, y)
    cudnn.cudnnDestroyDropoutDescriptor(how)
    assert not allocated(address)
