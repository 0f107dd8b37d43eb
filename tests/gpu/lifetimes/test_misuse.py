"""Mistakes that crash or corrupt in C."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.compiler import compile_cubin, load_kernel
from tests.gpu.lifetimes.tools import SOURCE, allocated, isolated, launch, new_stream, read, zeros


@isolated
def test_a_copy_is_checked_against_both_its_ends():
    memory, small = zeros(16 << 20), np.ones(16, np.uint8)
    with pytest.raises(ValueError, match="16 bytes"):
        cu.cuMemcpyDtoH(small, memory, 16 << 20)
    with pytest.raises(ValueError, match="15 bytes"):
        cu.cuMemcpyHtoD(memory + ((16 << 20) - 15), small)
    with pytest.raises(TypeError, match="read-only"):
        cu.cuMemcpyDtoH(bytes(16), memory)
    cu.cuMemcpyHtoD(memory + ((16 << 20) - 16), small)
    assert read(memory + ((16 << 20) - 17), 2, np.uint8) == [0, 1]


@isolated
def test_a_pitched_copy_is_allowed_exactly_the_bytes_that_cuda_writes():
    host = np.zeros(4096, np.uint8)
    box = {"WidthInBytes": 12, "Height": 3, "dstPitch": 64, "dstXInBytes": 4, "dstY": 1}
    box |= {"srcHost": np.ones(72, np.uint8), "srcPitch": 12}
    slices = {"Depth": 2, "dstHeight": 5, "dstZ": 1, "srcHeight": 3}
    for copy, fields in ((cu.cuMemcpy2D, box), (cu.cuMemcpy3D, box | slices)):
        copy({**fields, "dstHost": host})
        end = np.flatnonzero(host)[-1] + 1
        copy({**fields, "dstHost": host[:end]})
        with pytest.raises(ValueError, match=f"needs {end}"):
            copy({**fields, "dstHost": host[: end - 1]})


@isolated
def test_what_was_released_is_refused():
    with new_stream() as stream, zeros(8) as memory:
        part = memory + 4
        with cu.cuModuleLoadData(compile_cubin(SOURCE)) as module:
            store = cu.cuModuleGetFunction(module, "store")
        with pytest.raises(ReleasedError, match="CUfunction"):
            launch(store, stream, part, np.float32(1))
    with pytest.raises(ReleasedError, match="CUstream"):
        cu.cuStreamSynchronize(stream)
    with pytest.raises(ReleasedError, match=r"kernelParams\)\[0\]"):
        launch(load_kernel(SOURCE, "store"), None, part, np.float32(1))


@isolated
def test_an_address_alone_stays_valid_until_it_is_freed():
    with pytest.warns(ResourceWarning):
        address = int(zeros(4))
    cu.cuMemsetD32(address, 7, 1)
    assert read(address) == [7]
    cu.cuMemFree(address)
    assert not allocated(address)


@isolated
def test_pinned_and_managed_memory_cannot_be_freed_under_a_view():
    for memory in (cu.cuMemAllocHost(8), cu.cuMemAllocManaged(8, cu.CU_MEM_ATTACH_GLOBAL)):
        values, address = np.frombuffer((memory + 4).view(), np.int32), memory.address
        values[0] = 5
        with pytest.raises(BufferError):
            memory.close()
        assert read(address + 4) == [5]
        del values
        memory.close()
        assert not allocated(address)


@isolated
def test_wrong_kernel_arguments_are_refused_by_name():
    store, memory = load_kernel(SOURCE, "store"), zeros(4)
    with pytest.raises(TypeError, match=r"kernelParams.*2 argument"):
        launch(store, None, memory)
    with pytest.raises(TypeError, match=r"kernelParams\)\[1\]"):
        launch(store, None, memory, np.float64(1))


@isolated
def test_an_array_of_the_wrong_type_is_refused_by_the_object_layer():
    from cubind import gpu

    device = gpu.Device(0)
    with pytest.raises(TypeError, match=r"float \*.*float64"):
        device.compile(SOURCE).kernel("store")[1, 1](device.to_device(np.zeros(1)), 1.0)


@isolated
def test_launches_from_many_threads_get_their_own_arguments():
    add, memory, context = load_kernel(SOURCE, "add"), zeros(32), cu.cuCtxGetCurrent()

    def work(index):
        cu.cuCtxSetCurrent(context)
        with new_stream() as stream:
            for _ in range(1000):
                launch(add, stream, memory, np.int32(index), np.int32(index + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    cu.cuCtxSynchronize()
    assert read(memory, 8) == [1000 * (index + 1) for index in range(8)]


def test_a_thread_with_no_context_is_told_why():
    with ThreadPoolExecutor(1) as pool, pytest.raises(cu.InvalidContextError, match="Each thread"):
        pool.submit(cu.cuMemAlloc, 8).result()


def write_out_of_bounds():
    store, memory = load_kernel(SOURCE, "store"), zeros(4)
    try:
        launch(store, None, cu.CUdeviceptr(8), np.float32(1))
        cu.cuMemFree(memory)
    except cu.IllegalAddressError as error:
        return error


@pytest.mark.asynchronous
def test_a_kernel_s_fault_is_explained_and_debugging_finds_its_launch(in_child):
    error = in_child(write_out_of_bounds)
    assert error.function == "cuMemFree"
    for advice in ("an earlier launch", "context is lost", "CUBIND_DEBUG=1"):
        assert advice in str(error)
    assert in_child(write_out_of_bounds, debug=True).function == "cuLaunchKernel"
