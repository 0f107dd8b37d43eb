"""Which arrays pass where a plan or a descriptor gives the strides."""

from types import SimpleNamespace

import numpy as np
import pytest

from cubind._support.core.layout import Layout
from cubind._support.memory import dlpack
from cubind._support.memory.layouts import exchanged, host_layout_of, layout_of
from cubind._support.memory.shapes import Axes

CHANNELS_LAST = Axes((2, 3, 4), (12, 1, 3))
EVERY_OTHER = Axes((2, 4), (8, 2))


def check(axes, array):
    axes(Layout(0, array.shape, array.strides, array.itemsize, "f8", False, None), "x")


@pytest.mark.parametrize(
    ("axes", "array"),
    [
        (CHANNELS_LAST, np.empty((2, 4, 3)).transpose(0, 2, 1)),
        (CHANNELS_LAST, np.empty((2, 4, 3))),
        (CHANNELS_LAST, np.empty(24)),
        (Axes((3, 3), (1, 3)), np.empty((3, 3), order="F")),
        (Axes((1, 2, 4)), np.empty((4, 2), order="F")),
        (EVERY_OTHER, np.empty((2, 8))[:, ::2]),
        (EVERY_OTHER, np.empty((2, 8))),
    ],
)
def test_the_described_view_or_its_whole_buffer_passes(axes, array):
    assert check(axes, array) is None


@pytest.mark.parametrize(
    ("axes", "array"),
    [
        (CHANNELS_LAST, np.empty((2, 3, 4))),
        (Axes((3, 3)), np.empty((3, 3)).T),
        (Axes((3, 3), (1, 3)), np.empty((3, 3))),
        (Axes((2, 4)), np.empty((2, 8))[:, ::2]),
        (EVERY_OTHER, np.empty((2, 12))[:, ::3]),
    ],
)
def test_other_strides_are_refused(axes, array):
    with pytest.raises(ValueError, match="x has the lengths and strides"):
        check(axes, array)


def test_the_extent_ends_at_the_last_element():
    assert (CHANNELS_LAST.extent, EVERY_OTHER.extent, Axes((3, 0)).extent) == (24, 15, 0)


@pytest.mark.parametrize("conjugated", [True, False], ids=["conjugated", "negated"])
def test_a_proxy_for_an_unresolved_tensor_is_refused(conjugated):
    interface = {"data": (1 << 40, False), "shape": (2,), "typestr": "<c8", "version": 2}
    proxy = SimpleNamespace(
        __cuda_array_interface__=interface,
        is_conj=lambda: conjugated,
        is_neg=lambda: not conjugated,
    )
    with pytest.raises(ValueError, match="x is conjugated or negated"):
        layout_of(proxy, "x")


def test_pytorch_s_exchange_table_agrees_with_its_capsules():
    torch = pytest.importorskip("torch")
    describe, _ = dlpack.exchange_functions(torch.Tensor)
    if not describe:
        pytest.skip("this PyTorch has no exchange table")
    types = torch.bool, torch.int8, torch.bfloat16, torch.float8_e4m3fn, torch.complex64
    matrix = torch.zeros(4, 6)
    tensors = [torch.zeros(3, dtype=dtype) for dtype in types]
    tensors += [matrix, matrix.T, matrix[1:, ::2], matrix[2, 3], torch.nn.Parameter(matrix)]
    for tensor in tensors:
        quick, slow = exchanged(describe, tensor, dlpack.CPU, "x"), host_layout_of(tensor, "x")
        for name in ("address", "shape", "itemsize", "typestr"):
            assert getattr(quick, name) == getattr(slow, name)
        assert quick.strides == (None if slow.contiguous() else slow.strides)
        assert exchanged(describe, tensor, dlpack.CUDA, "x") is None
    for tensor in (matrix.to_sparse(), matrix.to("meta"), matrix[:0]):
        assert exchanged(describe, tensor, dlpack.CPU, "x") is None
