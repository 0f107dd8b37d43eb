import gc

import numpy as np
import pytest
import torch
from torch.nn import functional

from cubind import cudnn
from cubind import driver as cu
from tests.gpu.cudnn.support import (
    DOUBLE,
    FLOAT,
    TYPES,
    activation,
    assert_close,
    describe,
    exact,
    pair,
    random,
    space,
)
from tests.gpu.lifetimes.tools import allocated, held_back, isolated, new_stream

CORRELATION = cudnn.CUDNN_CROSS_CORRELATION
PLAIN = cudnn.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM
OPTIONS = {"padding": (1, 2), "stride": (2, 1)}


class Layer:
    def __init__(self, dtype=torch.float32, order=torch.contiguous_format):
        def tensor(*shape):
            return random(*shape, dtype=dtype).contiguous(memory_format=order)

        self.x, self.w = tensor(2, 8, 9, 7), tensor(16, 8, 3, 3)
        self.filter, self.how = cudnn.cudnnCreateFilterDescriptor(), convolution(dtype)
        channels_last = order is torch.channels_last
        cudnn.cudnnSetFilter4dDescriptor(self.filter, TYPES[dtype], int(channels_last), 16, 8, 3, 3)
        shape = cudnn.cudnnGetConvolution2dForwardOutputDim(self.how, describe(self.x), self.filter)
        self.y, self.dy = tensor(*shape), tensor(*shape)
        self.exact_x, self.exact_w = exact(self.x, self.w)
        self.expected = functional.conv2d(self.exact_x, self.exact_w, **OPTIONS)
        self.expected.backward(self.dy.double().cpu())

    def forward(self, handle, x):
        inputs = describe(self.x), x, self.filter, self.w, self.how
        cudnn.cudnnConvolutionForward(handle, 1, *inputs, PLAIN, None, 0, 0, *pair(self.y))


def convolution(dtype):
    how, compute = cudnn.cudnnCreateConvolutionDescriptor(), FLOAT
    if dtype is torch.float64:
        compute = DOUBLE
    cudnn.cudnnSetConvolution2dDescriptor(how, 1, 2, 2, 1, 1, 1, CORRELATION, compute)
    return how


def choose(handle, direction, *descriptors):
    """Return the best algorithm, and its workspace."""
    most = getattr(cudnn, f"cudnnGetConvolution{direction}AlgorithmMaxCount")(handle)
    ranked = getattr(cudnn, f"cudnnGetConvolution{direction}Algorithm_v7")
    best = ranked(handle, *descriptors, most)[0]
    assert best.status == cudnn.CUDNN_STATUS_SUCCESS
    measure = getattr(cudnn, f"cudnnGetConvolution{direction}WorkspaceSize")
    return best.algo, *space(measure(handle, *descriptors, best.algo))


@pytest.mark.parametrize(
    ("dtype", "order"),
    [
        (torch.float32, torch.contiguous_format),
        (torch.float64, torch.contiguous_format),
        (torch.float16, torch.channels_last),
    ],
)
def test_convolution_forward_and_backward_agree_with_pytorch(handle, dtype, order):
    layer = Layer(dtype, order)
    (x_desc, x, y_desc, y), dy, w = pair(layer.x, layer.y), layer.dy, layer.w
    w_desc, how, before = layer.filter, layer.how, layer.y.double().cpu()
    chosen = choose(handle, "Forward", x_desc, w_desc, how, y_desc)
    cudnn.cudnnConvolutionForward(handle, 0.5, x_desc, x, w_desc, w, how, *chosen, 2, y_desc, y)
    assert_close(y, 0.5 * layer.expected + 2 * before)

    dx, chosen = torch.zeros_like(x), choose(handle, "BackwardData", w_desc, y_desc, how, x_desc)
    cudnn.cudnnConvolutionBackwardData(handle, 1, w_desc, w, y_desc, dy, how, *chosen, 0, *pair(dx))
    assert_close(dx, layer.exact_x.grad)

    dw, chosen = torch.zeros_like(w), choose(handle, "BackwardFilter", x_desc, y_desc, how, w_desc)
    cudnn.cudnnConvolutionBackwardFilter(handle, 1, *pair(x, dy), how, *chosen, 0, w_desc, dw)
    assert_close(dw, layer.exact_w.grad)

    db = random(1, 16, 1, 1, dtype=dtype)
    cudnn.cudnnConvolutionBackwardBias(handle, 1, *pair(dy), 0, *pair(db))
    assert_close(db, dy.double().sum((0, 2, 3), keepdim=True))


def test_each_search_ranks_algorithms_by_time(handle):
    layer = Layer()
    x, w, y, how = pair(layer.x), [layer.filter, layer.w], pair(layer.y), [layer.how]
    for direction, groups in [
        ("Forward", (x, w, how, y)),
        ("BackwardData", (w, y, how, x)),
        ("BackwardFilter", (x, y, how, w)),
    ]:
        name = f"cudnnFindConvolution{direction}Algorithm"
        with_data = [item for group in groups for item in group]
        for first, second in (
            getattr(cudnn, name)(handle, *(group[0] for group in groups), 2),
            getattr(cudnn, f"{name}Ex")(handle, *with_data, 2, *space(1 << 24)),
        ):
            assert first.status == second.status == cudnn.CUDNN_STATUS_SUCCESS
            assert 0 < first.time <= second.time


def test_bias_and_activation_are_fused(handle):
    layer, bias = Layer(), random(1, 16, 1, 1)
    algorithm = cudnn.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM
    inputs = *pair(layer.x), layer.filter, layer.w, layer.how, algorithm, *space(1 << 24)
    cudnn.cudnnConvolutionBiasActivationForward(
        handle, 1, *inputs, 2, *pair(layer.dy, bias), activation(), *pair(layer.y)
    )
    assert_close(layer.y, (layer.expected + (2 * layer.dy + bias).cpu()).relu())


def test_im2col_needs_a_filter_of_input_for_each_output(handle):
    layer = Layer()
    expected = functional.unfold(layer.exact_x, 3, **OPTIONS).transpose(0, 1)
    columns, inputs = random(*expected.shape), (*pair(layer.x), layer.filter, layer.how)
    cudnn.cudnnIm2Col(handle, *inputs, columns)
    assert_close(columns, expected)
    with pytest.raises(ValueError, match="colBuffer"):
        cudnn.cudnnIm2Col(handle, *inputs, columns.ravel()[1:])


def test_misuse_is_refused(handle):
    layer = Layer()
    for x, error, message in [
        (np.zeros(layer.x.shape, "f4"), TypeError, "must be device memory"),
        (layer.x.half(), TypeError, "must hold float32, not float16"),
        (layer.x[:1], ValueError, "has 2016 bytes, but the call needs 4032"),
        (layer.x.contiguous(memory_format=torch.channels_last), ValueError, "was described as"),
    ]:
        with pytest.raises(error, match=rf"cudnnConvolutionForward\(x\) .*{message}"):
            layer.forward(handle, x)
    with pytest.raises(TypeError, match=r"\(alpha\)"):
        cudnn.cudnnScaleTensor(handle, *pair(layer.y), random(1))


@isolated
def test_a_dropped_input_lasts_until_the_convolution_is_done():
    handle, stream, layer = cudnn.cudnnCreate(), new_stream(), Layer()
    x = cu.cuMemAlloc(layer.x.nbytes)
    cu.cuMemcpyDtoD(x, layer.x, layer.x.nbytes)
    cu.cuCtxSynchronize()
    cudnn.cudnnSetStream(handle, stream)
    assert cudnn.cudnnGetStream(handle) == stream
    layer.forward(handle, torch.zeros_like(layer.x))
    cu.cuCtxSynchronize()
    address = x.address
    with held_back(stream):
        layer.forward(handle, x)
        del x, handle
        gc.collect()
        assert allocated(address)
    cu.cuCtxSynchronize()
    assert_close(layer.y, layer.expected)
    assert not allocated(address)
