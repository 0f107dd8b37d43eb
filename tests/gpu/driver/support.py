"""What the driver's tests share: poisoned memory, copies to and from NumPy, small kernels."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu.compiler import load_kernel

POISON = 0xCD
POISON32 = 0xCDCDCDCD
MIB = 1 << 20
PAGE = 2 * MIB
DEVICE = cu.CUmemLocation(type=cu.CU_MEM_LOCATION_TYPE_DEVICE, id=0)
HOST = cu.CUmemLocation(type=cu.CU_MEM_LOCATION_TYPE_HOST)
FILE_DESCRIPTOR = cu.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
READ_WRITE = cu.CUmemAccessDesc(location=DEVICE, flags=cu.CU_MEM_ACCESS_FLAGS_PROT_READWRITE)

# Not commutative, so that the result shows the order of launches: each appends a decimal digit.
APPEND = 'extern "C" __global__ void append(unsigned *p, unsigned digit) { *p = *p * 10 + digit; }'


def attribute(name):
    return cu.cuDeviceGetAttribute(cu.CUdevice_attribute[f"CU_DEVICE_ATTRIBUTE_{name}"], 0)


def require(name, at_least=1):
    if attribute(name) < at_least:
        pytest.skip(f"this GPU's {name} is below {at_least}")


def pattern(*shape):
    """Bytes that differ from their neighbours and from the poison."""
    return (np.arange(np.prod(shape)) % 199).astype(np.uint8).reshape(shape)


def poison(*shape):
    return np.full(shape, POISON, np.uint8)


def upload(array):
    pointer = cu.cuMemAlloc(array.nbytes)
    cu.cuMemcpyHtoD(pointer, array)
    cu.cuCtxSynchronize()
    return pointer


def poisoned(nbytes):
    return upload(poison(nbytes))


def counter():
    return upload(np.zeros(1, np.uint32))


def download(pointer, dtype=np.uint8, nbytes=None):
    """Wait for all work, and read device memory."""
    array = poison(nbytes or pointer.nbytes)
    cu.cuCtxSynchronize()
    cu.cuMemcpyDtoH(array, pointer)
    return array.view(dtype)


def words(pointer, nbytes=None):
    return download(pointer, np.uint32, nbytes).tolist()


def launch(function, *arguments, stream=None, blocks=1, threads=1):
    cu.cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, arguments)


def appended(function, digit=7, stream=None):
    """Run an APPEND kernel on a number that starts as 4."""
    number = upload(np.uint32([4]))
    launch(function, number, np.uint32(digit), stream=stream)
    return words(number)[0]


def append_kernel():
    return load_kernel(APPEND, "append")


def append_node(number, digit, function=None, parameters=cu.CUDA_KERNEL_NODE_PARAMS):
    return parameters(
        func=function or append_kernel(),
        **{f"{level}Dim{axis}": 1 for level in ("grid", "block") for axis in "XYZ"},
        kernelParams=(number, np.uint32(digit)),
    )


def replay(graph_or_executable):
    executable = graph_or_executable
    if isinstance(executable, cu.CUgraph):
        executable = cu.cuGraphInstantiate(executable)
    cu.cuGraphLaunch(executable)
    cu.cuCtxSynchronize()


def allocation_properties(handle_type=cu.CU_MEM_HANDLE_TYPE_NONE):
    return cu.CUmemAllocationProp(
        type=cu.CU_MEM_ALLOCATION_TYPE_PINNED, location=DEVICE, requestedHandleTypes=handle_type
    )


def pool_properties(**more):
    return cu.CUmemPoolProps(allocType=cu.CU_MEM_ALLOCATION_TYPE_PINNED, location=DEVICE, **more)


@contextmanager
def mapped(handle, nbytes=PAGE):
    with cu.cuMemAddressReserve(nbytes, 0) as pointer:
        cu.cuMemMap(pointer, nbytes, 0, handle)
        try:
            cu.cuMemSetAccess(pointer, nbytes, [READ_WRITE])
            yield pointer
        finally:
            cu.cuMemUnmap(pointer, nbytes)


@contextmanager
def held(stream):
    """Keep the stream's later work from starting until the block ends."""
    gate = threading.Event()
    cu.cuLaunchHostFunc(stream, lambda: gate.wait(30))  # a failing test must not hang
    try:
        yield
    finally:
        gate.set()


@contextmanager
def current(context):
    cu.cuCtxPushCurrent(context)
    try:
        yield context
    finally:
        cu.cuCtxPopCurrent()
