"""Memory that two libraries share is ordered in both directions, and lasts while either uses it."""

from contextlib import suppress

import numpy as np
import pytest

from cubind import gpu
from tests.gpu.frameworks.support import ROUNDS, assert_all, delay, isolated, kernels

COUNT = 256

protocols = pytest.mark.parametrize("protocol", ["dlpack", "array interface"])
sides = pytest.mark.parametrize("side", [False, True], ids=["default", "side"])


def as_tensor(torch, array, protocol):
    if protocol == "dlpack":
        return torch.from_dlpack(array)
    return torch.as_tensor(array, device="cuda")


def as_cupy(cupy, array, protocol):
    return cupy.from_dlpack(array) if protocol == "dlpack" else cupy.asarray(array)


def overwrite_free_memory(dev, streams):
    """Return new arrays of zeros, which take the place of whatever has been freed."""
    return [dev.zeros(COUNT, "f4", stream) for stream in streams for _ in range(8)]


@protocols
@pytest.mark.parametrize(
    ("taken_on", "read_on"), [("default", "default"), ("default", "side"), ("side", "side")]
)
def test_memory_is_not_reused_under_a_late_read(dev, torch, protocol, taken_on, read_on):
    theirs = {"default": torch.cuda.default_stream(), "side": torch.cuda.Stream()}
    ours, out = dev.stream(), torch.empty(COUNT, device="cuda")
    for value in ROUNDS:
        x = dev.to_device(np.full(COUNT, value, "f4"), ours)
        dev.synchronize()
        with torch.cuda.stream(theirs[taken_on]):
            tensor = as_tensor(torch, x, protocol)
        del x
        with torch.cuda.stream(theirs[read_on]):
            delay(theirs[read_on])
            out.copy_(tensor)
        del tensor
        others = overwrite_free_memory(dev, [ours, None])
        torch.cuda.synchronize()
        assert_all(out, value)
        assert_all(others[0], 0)


@protocols
@sides
def test_torch_takes_an_array_that_is_still_being_written(dev, k, torch, protocol, side):
    ours = dev.stream()
    with torch.cuda.stream(torch.cuda.Stream() if side else None):
        for value in ROUNDS:
            x = dev.zeros(COUNT, "f4", ours)
            k.slow_fill[1, COUNT, ours](x, value, COUNT)
            assert_all(as_tensor(torch, x, protocol), value)


def assert_ordered_both_ways(x, theirs, read, write):
    """`read()` gives a copy of `x` and `write(value)` fills it, both on the stream `theirs`."""
    dev, k = x.device, kernels()
    ours, out = dev.stream(), dev.zeros(COUNT, "f4")
    for value in ROUNDS:
        k.slow_fill[1, COUNT, ours](x, value, COUNT)
        assert_all(read(), value)

        delay(theirs)
        write(value + 10)
        k.add_one[1, COUNT, ours](x, out, COUNT)
        assert_all(out, value + 11)

        k.slow_copy[1, COUNT, ours](x, out, COUNT)
        write(value + 20)
        assert_all(out, value + 10)

        delay(theirs)
        late = read()
        k.fill[1, COUNT, ours](x, -1.0, COUNT)
        assert_all(late, value + 20)


@protocols
@sides
def test_work_after_an_export_is_ordered_with_torch(dev, torch, protocol, side):
    x = dev.zeros(COUNT, "f4")
    with torch.cuda.stream(torch.cuda.Stream() if side else None):
        tensor = as_tensor(torch, x, protocol)
        assert tensor.data_ptr() == x.address
        assert_ordered_both_ways(x, torch.cuda.current_stream(), tensor.clone, tensor.fill_)


@protocols
def test_the_stream_of_an_export_is_waited_for_after_its_block(dev, torch, protocol):
    theirs = torch.cuda.Stream()
    for value in ROUNDS:
        x = dev.zeros(COUNT, "f4")
        with torch.cuda.stream(theirs):
            tensor = as_tensor(torch, x, protocol)
            delay(theirs)
            tensor.fill_(value)
        assert_all(x, value)


@protocols
@sides
def test_work_after_an_export_is_ordered_with_cupy(dev, cupy, protocol, side):
    x = dev.zeros(COUNT, "f4")
    with cupy.cuda.Stream(non_blocking=True) if side else cupy.cuda.Stream.null as stream:
        array = as_cupy(cupy, x, protocol)
        assert array.data.ptr == x.address
        assert_ordered_both_ways(x, stream, array.copy, array.fill)


@isolated("numba", "numba_cuda")
def test_work_before_and_after_an_export_is_ordered_with_numba():
    from numba import cuda

    dev, k = gpu.Device(0), kernels()
    x, out, ours = dev.zeros(COUNT, "f4"), dev.zeros(COUNT, "f4"), dev.stream()
    sevens = cuda.to_device(np.full(COUNT, 7, "f4"))
    k.slow_fill[1, COUNT, ours](x, 5.0, COUNT)
    array = cuda.as_cuda_array(x)
    assert_all(array.copy_to_host(), 5)
    for value in ROUNDS:
        k.slow_fill[1, COUNT, ours](x, value, COUNT)
        assert_all(array.copy_to_host(), value)
        delay(dev.default_stream)
        array.copy_to_device(sevens)
        k.add_one[1, COUNT, ours](x, out, COUNT)
        assert_all(out, 8)


def test_jax_does_not_overwrite_a_donated_array_under_a_kernel(dev, k, jax):
    negate = jax.jit(lambda array: -array, donate_argnums=0)
    out, ours = dev.zeros(COUNT, "f4"), dev.stream()
    for value in ROUNDS:
        array = jax.numpy.full(COUNT, value, "float32").block_until_ready()
        k.slow_copy[1, COUNT, ours](array, out, COUNT)
        assert_all(np.asarray(negate(array)), -value)
        assert_all(out, value)


@protocols
def test_closing_an_array_does_not_take_it_from_cupy(dev, cupy, protocol):
    x = dev.to_device(np.full(COUNT, 5, "f4"))
    with suppress(BufferError), x:  # Refusing is as safe as putting the release off.
        array = as_cupy(cupy, x, protocol)
    del x
    dev.synchronize()
    others = overwrite_free_memory(dev, [None])
    assert_all(array.get(), 5)
    assert array.data.ptr not in [other.address for other in others]
