"""Against the real PyTorch, CuPy and JAX."""

import gc
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind._support.memory.layouts import layout_of
from tests.gpu.objects.kernels import SLOW_FILL

WIDEN = """
#include <cuda_fp8.h>
template <class T>
__global__ void widen(const T *x, float *y) { y[threadIdx.x] = float(x[threadIdx.x]); }
"""
SMALL_FLOATS = {"bfloat16": "__nv_bfloat16", "float8_e4m3fn": "__nv_fp8_e4m3"}


class Only:
    """Speaks one protocol on behalf of an array."""

    def __init__(self, array, *names):
        self.array, self.names = array, names

    def __getattr__(self, name):
        if name not in self.names:
            raise AttributeError(name)
        return getattr(self.array, name)


def widened(dev, array, name):
    out = dev.zeros(2, "f4")
    dev.compile(WIDEN).kernel(f"widen<{SMALL_FLOATS[name]}>")[1, 2](array, out)
    return out.to_host()


@pytest.mark.parametrize("name", SMALL_FLOATS)
def test_torch_small_floats_are_arguments_of_their_own_type(dev, torch, name):
    tensor = torch.tensor([1.5, -2], device="cuda").to(getattr(torch, name))
    assert_array_equal(widened(dev, tensor, name), [1.5, -2])
    with pytest.raises(TypeError, match=f"{name}, not float8_e5m2"):
        widened(dev, tensor.to(torch.float8_e5m2), name)
    host = np.array([1.5, -2], getattr(pytest.importorskip("ml_dtypes"), name))
    assert torch.from_dlpack(dev.to_device(host)).float().tolist() == [1.5, -2]


def test_torch_parameters_are_arguments_and_misfits_are_not(saxpy, torch):
    x, y = torch.nn.Parameter(torch.ones(4, device="cuda")), torch.zeros(4, device="cuda")
    saxpy[1, 4](2.0, x, y, 4)
    for bad, error in [
        (y.double(), TypeError),
        (y.cpu(), TypeError),
        (y[::2], ValueError),
        (y._neg_view(), ValueError),
    ]:
        with pytest.raises(error, match="saxpy"):
            saxpy[1, 4](2.0, bad, y, 4)
    assert y.tolist() == [2] * 4


def test_a_tensor_on_our_stream_is_not_held_and_not_reused_early(dev, saxpy, slow_fill, torch):
    y, busy, stream = torch.zeros(4, device="cuda"), dev.empty(1, "f4"), dev.stream()
    for _ in range(5):
        x = torch.ones(4, device="cuda") * 3
        slow_fill[1, 1, stream](busy, 0.0, 1)
        saxpy[1, 4, stream](2.0, x, y, 4)
        dropped = weakref.ref(x)
        del x
        assert dropped() is None
        successors = [torch.full_like(y, -1) for _ in range(4)]
        del successors
    assert y.tolist() == [30] * 4


def test_what_passed_before_does_not_let_a_misfit_through(dev, module):
    def lent(array, **changes):
        return SimpleNamespace(__cuda_array_interface__=array.__cuda_array_interface__ | changes)

    saxpy, x, y = module.kernel("saxpy"), dev.to_device(np.ones(8, "f4")), dev.zeros(8, "f4")
    for _ in range(2):
        saxpy[1, 4](2.0, lent(x, data=(x.address, True)), lent(y), 4)
    for change, error, message in [
        ({"data": (y.address, True)}, TypeError, "read-only"),
        ({"data": (y.address + 2, False)}, ValueError, "aligned"),
        ({"typestr": "<i4"}, TypeError, "not int32"),
        ({"strides": (8,), "shape": (4,)}, ValueError, "C-contiguous"),
        ({"mask": y}, ValueError, "masked"),
    ]:
        with pytest.raises(error, match=rf"arguments\[2\].*{message}"):
            saxpy[1, 4](2.0, lent(x), lent(y, **change), 4)
    assert y.to_host().tolist() == [4] * 4 + [0] * 4


def test_a_tensor_has_the_layout_that_pytorch_reports(torch):
    types = {
        "b1": torch.bool,
        "i1": torch.int8,
        "bfloat16": torch.bfloat16,
        "float8_e5m2": torch.float8_e5m2,
        "c8": torch.complex64,
        "f4": torch.float32,
    }
    tensors = [torch.ones(3, 4, device="cuda").to(dtype) for dtype in types.values()]
    tensors += [torch.nn.Parameter(torch.ones(2, device="cuda")), tensors[1][1:], tensors[1].T]
    tensors += [tensors[1][0, 0], tensors[1][:0]]
    for tensor in tensors:
        found = layout_of(tensor, "x")
        assert (found.address, tuple(found.shape)) == (tensor.data_ptr(), tuple(tensor.shape))
        assert (types[found.typestr], found.readonly) == (tensor.dtype, False)
        assert (found.contiguous(), found.span()) == (tensor.is_contiguous(), tensor.nbytes)
    with pytest.raises(ValueError, match="conjugated"):
        layout_of(tensors[4].conj(), "x")


@pytest.mark.parametrize("own_stream", [False, True])
@pytest.mark.parametrize("torch_default", [False, True])
def test_torch_is_waited_for_and_waits(dev, saxpy, slow_fill, torch, own_stream, torch_default):
    stream, out = dev.stream() if own_stream else None, dev.zeros(4, "f4")
    with torch.cuda.stream(None if torch_default else torch.cuda.Stream()):
        x = torch.zeros(4, device="cuda").add_(0).clone()
        torch.cuda._sleep(10**8)
        x.add_(3)
        saxpy[1, 4, stream](1.0, x, out, 4)
        slow_fill[1, 32, stream](x, 7.0, 4)
        assert x.clone().tolist() == [7] * 4
    assert_array_equal(out.to_host(), 3)


def test_torch_takes_an_array_that_is_still_being_written(dev, slow_fill, torch):
    for take in (torch.from_dlpack, lambda a: torch.as_tensor(a, device="cuda")):
        array = dev.zeros((4, 4), "f4")
        slow_fill[1, 32, dev.stream()](array, 2.0, 16)
        tensor = take(array[1:3, ::2])
        assert tensor.tolist() == [[2, 2]] * 2 and tensor.data_ptr() == array[1].address
        torch.cuda._sleep(10**8)
        tensor.zero_()
        assert array.to_host(stream=dev.stream()).sum() == 24


def test_an_exported_array_outlives_its_owner_and_refuses_close(dev, torch):
    array = dev.to_device(np.arange(4.0))
    tensor = torch.from_dlpack(array)
    with pytest.raises(BufferError):
        array.close()
    del tensor
    array.__dlpack__()  # a capsule that nobody consumes
    array.close()
    tensor = torch.from_dlpack(dev.to_device(np.arange(4.0)))
    gc.collect()
    assert not dev.zeros(4, "f8").to_host().any()
    assert tensor.tolist() == [0, 1, 2, 3]


def test_a_launch_on_a_torch_stream_can_be_captured_by_torch(dev, saxpy, torch):
    x, y = dev.to_device(np.ones(4, "f4")), torch.zeros(4, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        saxpy[1, 4, torch.cuda.current_stream().cuda_stream](2.0, x, y, 4)
    del x
    graph.replay(), graph.replay()
    assert y.tolist() == [4] * 4


@pytest.mark.parametrize(
    "protocol", [("__cuda_array_interface__",), ("__dlpack__", "__dlpack_device__")]
)
@pytest.mark.parametrize("again", [False, True], ids=["first launch", "later launch"])
def test_cupy_still_writing_is_waited_for(dev, module, cupy, protocol, again):
    saxpy, stream = module.kernel("saxpy"), dev.stream()
    fill, out, copy = cupy.RawKernel(SLOW_FILL, "slow_fill"), dev.zeros(4, "f4"), dev.zeros(2, "f4")
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.zeros(4, "f4")
        if again:
            saxpy[1, 4, stream](1.0, Only(x, *protocol), out, 4)
        fill((1,), (32,), (x, np.float32(3), np.int32(4)))
        saxpy[1, 4, stream](1.0, Only(x, *protocol), out, 4)
        assert_array_equal(out.to_host(), 3)
        fill((1,), (32,), (x, np.float32(5), np.int32(4)))
        copy.copy_from(Only(x[::2], *protocol))
    assert_array_equal(copy.to_host(), 5)


@pytest.mark.parametrize("take", ["asarray", "from_dlpack"])
def test_cupy_on_its_own_stream_takes_an_array_still_being_written(dev, slow_fill, cupy, take):
    array = dev.zeros(4, "f4")
    with cupy.cuda.Stream(non_blocking=True):
        slow_fill[1, 32, dev.stream()](array, 2.0, 4)
        taken = getattr(cupy, take)(array)
        assert taken.get().tolist() == [2] * 4 and taken.data.ptr == array.address


def test_streams_pass_in_both_directions(dev, slow_fill, cupy):
    ours, theirs, x = dev.stream(), cupy.cuda.Stream(non_blocking=True), dev.zeros(4, "f4")
    assert ours.__cuda_stream__() == (0, ours.address)
    for value, stream in enumerate([theirs, ours, theirs, None], 1):
        slow_fill[1, 32, stream](x, value, 4)
        assert_array_equal(x.to_host(), value)


def test_jax_arrays_are_read_only_arguments(dev, saxpy, jnp):
    square, out = jnp.ones((4096, 4096)), dev.zeros(4, "f4")
    for _ in range(8):
        square = square @ square / 4096
    saxpy[1, 4, dev.stream()](3.0, square, out, 4)
    assert_array_equal(out.to_host(), 3)
    with pytest.raises(TypeError, match="read-only"):
        saxpy[1, 4](3.0, out, square, 4)
    assert_array_equal(widened(dev, jnp.array([1.5, -2], jnp.bfloat16), "bfloat16"), [1.5, -2])
    assert_array_equal(dev.to_device(jnp.arange(3)).to_host(), [0, 1, 2])


def test_jax_takes_an_array_that_is_still_being_written(dev, slow_fill, jnp):
    array = dev.zeros(4, "f4")
    assert jnp.zeros(4).sum() == 0
    slow_fill[1, 32, dev.stream()](array, 2.0, 4)
    assert jnp.from_dlpack(array).sum() == 8


def test_an_array_on_another_device_is_refused(dev, saxpy):
    x = dev.zeros(4, "f4")
    elsewhere = Only(x, "__cuda_array_interface__")
    elsewhere.__dlpack_device__ = lambda: (2, 5)
    with pytest.raises(ValueError, match=r"\[1\].*on device 5"):
        saxpy[1, 4](1.0, elsewhere, x, 4)


def test_the_array_interface_follows_its_specification(dev):
    array = dev.zeros((4, 6), "f4")
    assert array[1:, ::2].__cuda_array_interface__ == {
        "version": 3,
        "shape": (3, 3),
        "typestr": "<f4",
        "data": (array.address + 24, False),
        "strides": (24, 8),
        "stream": 1,
    }
    assert array.__cuda_array_interface__["strides"] is None
    assert array[2:2].__cuda_array_interface__["data"] == (0, False)
    assert dev.zeros(1, "i4, f4").__cuda_array_interface__["descr"] == np.dtype("i4, f4").descr


def test_dlpack_follows_its_specification(dev, torch):
    array = dev.to_device(np.arange(4.0))
    assert array.__dlpack_device__() == (2, 0)
    assert '"dltensor"' in repr(array.__dlpack__())
    assert '"dltensor_versioned"' in repr(array.__dlpack__(max_version=(1, 1), stream=-1))
    copy = torch.from_dlpack(array.__dlpack__(copy=True, stream=2))
    assert copy.data_ptr() != array.address and copy.tolist() == [0, 1, 2, 3]
    assert_array_equal(np.from_dlpack(array, device="cpu"), [0, 1, 2, 3])
    assert torch.from_dlpack(array[2]).item() == 2 and torch.from_dlpack(array[:0]).shape == (0,)
    for options, error in [
        ({"stream": 0}, ValueError),
        ({"dl_device": (2, 1)}, BufferError),
        ({"dl_device": (1, 0), "copy": False}, BufferError),
    ]:
        with pytest.raises(error):
            array.__dlpack__(**options)
    for dtype in ("i4, f4", ">f4"):
        with pytest.raises(BufferError):
            dev.zeros(1, dtype).__dlpack__()
