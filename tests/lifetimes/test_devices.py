"""Copies and waits between two devices, and between two contexts of one."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import driver as cu
from cubind import gpu
from tests.lifetimes.computer import load_mix

VALUES = np.arange(24, dtype="u4").reshape(4, 6)


@pytest.fixture
def devices(computer):
    return gpu.devices()


def mixed_late(device, stream):
    """Return an array whose last write is still queued, and what it will hold."""
    array = device.to_device(VALUES, stream)
    load_mix(device)[1, 1, stream](array, array, array.size, 5)
    return array, VALUES * 32 + 5


@pytest.mark.parametrize("key", [np.s_[...], np.s_[1:, ::2]], ids=["dense", "strided"])
@pytest.mark.parametrize("written_on_a_stream", [False, True])
@pytest.mark.parametrize("copied_on_a_stream", [False, True])
def test_an_array_moves_to_another_device(devices, key, written_on_a_stream, copied_on_a_stream):
    first, second = devices
    array, expected = mixed_late(first, first.stream() if written_on_a_stream else None)
    moved = second.to_device(array[key], second.stream() if copied_on_a_stream else None)
    assert moved.device is second
    array[...] = 0  # it has to wait for the copy
    first.default_stream.synchronize()
    del array
    assert_array_equal(moved.to_host(), expected[key])


def test_a_stream_waits_for_one_of_another_device(devices):
    first, second = devices
    for borrowed in (False, True):
        earlier, later, calls = first.stream(), second.stream(), []
        earlier.callback(lambda calls=calls: calls.append("earlier"))
        later.wait(earlier.address if borrowed else earlier)
        later.synchronize()
        assert calls == ["earlier"]


def test_a_kernel_refuses_an_array_of_another_device(devices):
    first, second = devices
    array = first.zeros(4, "u4")
    with pytest.raises(ValueError, match="is on device 0, but the kernel is on device 1"):
        load_mix(second)[1, 1](array, array, 4, 0)


@pytest.mark.parametrize("place", ["another context", "another device"])
@pytest.mark.parametrize("named", ["a stream", "the legacy stream"])
def test_a_foreign_array_is_copied_in_order_with_its_own_context(devices, place, named):
    if place == "another device":
        cu.cuCtxPushCurrent(cu.cuDevicePrimaryCtxRetain(1))
    else:
        cu.cuCtxCreate(None, 0, 0)
    stream = cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING) if named == "a stream" else None
    memory = cu.cuMemAlloc(16)
    cu.cuMemsetD32Async(memory, 7, 4, stream)
    theirs = cu.cuCtxPopCurrent()
    interface = {"version": 3, "shape": (4,), "typestr": "<u4", "data": (memory.address, False)}
    interface["stream"] = stream.address if stream else 1
    copy = devices[0].to_device(SimpleNamespace(__cuda_array_interface__=interface))
    cu.cuCtxSetCurrent(theirs)
    cu.cuMemsetD32Async(memory, 9, 4, stream)
    cu.cuStreamSynchronize(stream)
    assert_array_equal(copy.to_host(), 7)
