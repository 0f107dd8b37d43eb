"""Memory is accepted wherever CUDA can reach it, and None wherever none is touched."""

import array
import ctypes

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import driver as cu
from cubind import gpu
from tests.lifetimes.computer import load_mix


class HostTensor:
    """It speaks DLPack alone, as a PyTorch tensor on the CPU does."""

    def __init__(self, values):
        self.values = values
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


def test_pinned_memory_serves_as_device_memory(computer):
    pinned = gpu.Device(0).pinned(8, "u1")
    for value, memory in enumerate([pinned, HostTensor(pinned), cu.HostPointer(pinned)]):
        cu.cuMemsetD8Async(memory, value, 8)
        cu.cuStreamSynchronize(None)
        assert_array_equal(pinned, value)
        with pytest.raises(ValueError, match="has 8 bytes, but the call needs 9"):
            cu.cuMemsetD8Async(memory, 0, 9)
    pinned.flags.writeable = False
    with pytest.raises(TypeError, match="read-only"):
        cu.cuMemsetD8Async(pinned, 0, 8)


@pytest.mark.parametrize("wrap", [np.asarray, HostTensor, cu.HostPointer, bytearray])
def test_pageable_memory_does_not(computer, wrap):
    with pytest.raises(TypeError, match="must be device memory"):
        cu.cuMemsetD8Async(wrap(np.zeros(8, "u1")), 0, 8)


def test_a_tensor_on_the_host_is_host_memory(computer):
    source, target = np.arange(6, dtype="u4"), np.zeros((2, 6), "u4")
    x = gpu.Device(0).to_device(HostTensor(source))
    cu.cuMemcpyDtoH(HostTensor(target[0]), x)
    out = HostTensor(target[1])
    assert x.to_host(out=out) is out
    assert target[0].tolist() == out.values.tolist() == source.tolist()
    with pytest.raises(ValueError, match="C-contiguous"):
        cu.cuMemcpyDtoH(HostTensor(target[:, ::2]), x)


def test_an_address_is_host_memory_only_where_cuda_knows_it(driver):
    buffer = np.zeros(64, "u1")
    with pytest.raises(TypeError, match="from_address"):
        cu.cuMemHostUnregister(buffer.ctypes.data)
    cu.cuMemHostRegister(buffer)
    with pytest.raises(ValueError, match="has 60 bytes"):
        cu.cuMemcpyHtoD(cu.cuMemAlloc(64), buffer.ctypes.data + 4, 64)
    cu.cuMemHostUnregister(buffer.ctypes.data)
    assert driver.calls.count("cuMemHostUnregister") == 1


def test_none_is_memory_only_for_a_call_that_touches_none(driver):
    memory = cu.cuMemAlloc(8)
    cu.cuMemcpyHtoD(None, None, 0)
    cu.cuMemsetD2D8(None, 8, 0, 8, 0)
    assert {"cuMemcpyHtoD", "cuMemsetD2D8"} <= set(driver.calls)
    with pytest.raises(TypeError, match=r"\(dstDevice\) must be memory, not None"):
        cu.cuMemcpyHtoD(None, bytes(1))
    with pytest.raises(TypeError, match="memory is None"):
        cu.cuMemcpyHtoD(memory, None)


@pytest.mark.parametrize(
    "table",
    [
        np.zeros(4, "u8"),
        np.zeros(4, "i8"),
        array.array("Q", [0] * 4),
        (ctypes.c_void_p * 4)(),
        4096,
    ],
)
def test_a_table_of_the_arguments_addresses_is_refused(computer, table):
    function = cu.CUfunction(load_mix(gpu.Device(0)).address)
    with pytest.raises(TypeError, match="the arguments themselves"):
        cu.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, table)
    with pytest.raises(TypeError, match="the arguments themselves"):
        cu.CUDA_KERNEL_NODE_PARAMS(func=function, kernelParams=table)


def test_a_split_can_be_asked_for_its_counts_alone(driver):
    def split(result, count, source, remainder, flags, groups):
        received.append(bool(result))

    driver.cuDevSmResourceSplit, received = split, []
    arguments = cu.CUdevResource(), 0, [cu.CU_DEV_SM_RESOURCE_GROUP_PARAMS()]
    assert len(cu.cuDevSmResourceSplit(*arguments).result) == 1
    assert cu.cuDevSmResourceSplit(*arguments, with_result=False).result is None
    assert received == [True, False]
