"""Each kind of linear memory, and what CUDA says about a pointer to it."""

import mmap

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import (
    DEVICE,
    HOST,
    PAGE,
    POISON32,
    append_kernel,
    attribute,
    download,
    launch,
    pattern,
    poison,
    poisoned,
    require,
    upload,
    words,
)


def managed(nbytes):
    return cu.cuMemAllocManaged(nbytes, cu.CU_MEM_ATTACH_GLOBAL)


def about(pointer, name):
    return cu.cuPointerGetAttribute(cu.CUpointer_attribute[f"CU_POINTER_ATTRIBUTE_{name}"], pointer)


def about_range(pointer, name):
    selector = cu.CUmem_range_attribute[f"CU_MEM_RANGE_ATTRIBUTE_{name}"]
    return cu.cuMemRangeGetAttribute(selector, pointer, pointer.nbytes)


def append_through(on_device, view):
    view[:4] = np.uint32(4).tobytes()
    launch(append_kernel(), on_device, np.uint32(7))
    cu.cuCtxSynchronize()
    return int.from_bytes(view[:4], "little")


def test_an_inner_pointer_leads_to_its_allocation_until_that_is_freed():
    memory = cu.cuMemAlloc(4096)
    address = memory.address
    base, size = cu.cuMemGetAddressRange(memory + 100)
    assert (base, size, base.nbytes) == (memory, 4096, 4096)
    cu.cuMemFree(memory)
    with pytest.raises(cu.NotFoundError):
        cu.cuMemGetAddressRange(address)


def test_pitched_memory_has_padded_rows():
    memory, pitch = cu.cuMemAllocPitch(100, 7, 4)
    assert pitch > 100
    assert pitch % attribute("TEXTURE_PITCH_ALIGNMENT") == 0
    assert memory.nbytes == 7 * pitch == cu.cuMemGetAddressRange(memory).psize


def test_pinned_memory_is_shared_with_kernels():
    pinned = cu.cuMemAllocHost(64)
    on_device = cu.cuMemHostGetDevicePointer(pinned + 8)
    assert on_device.nbytes == 56
    assert append_through(on_device, pinned.view(8)) == 47
    cu.cuMemFreeHost(pinned)
    with pytest.raises(ReleasedError):
        download(on_device)


def test_pinned_memory_remembers_its_flags():
    flags = cu.CU_MEMHOSTALLOC_PORTABLE | cu.CU_MEMHOSTALLOC_DEVICEMAP
    assert cu.cuMemHostGetFlags(cu.cuMemHostAlloc(64, flags)) == flags


def test_a_registered_buffer_is_shared_with_kernels_until_it_is_unregistered():
    buffer = mmap.mmap(-1, 8192)
    cu.cuMemHostRegister(buffer, Flags=cu.CU_MEMHOSTREGISTER_DEVICEMAP)
    assert about(buffer, "RANGE_SIZE") == 8192
    assert append_through(cu.cuMemHostGetDevicePointer(buffer), buffer) == 47
    cu.cuMemHostUnregister(buffer)
    with pytest.raises(cu.InvalidValueError):
        cu.cuMemHostGetDevicePointer(buffer)


def test_managed_memory_is_shared_with_kernels(stream):
    memory = cu.cuMemAllocManaged(64, cu.CU_MEM_ATTACH_HOST)
    cu.cuStreamAttachMemAsync(stream, memory, 0, cu.CU_MEM_ATTACH_GLOBAL)
    cu.cuStreamSynchronize(stream)
    assert append_through(memory + 4, memory.view(4)) == 47
    with pytest.raises(cu.InvalidValueError):
        cu.cuStreamAttachMemAsync(stream, memory, 32, cu.CU_MEM_ATTACH_GLOBAL)  # only part of it


def test_pointer_attributes_have_their_own_types(primary):
    memory = cu.cuMemAlloc(4096)
    expected = {
        "CONTEXT": primary,
        "MEMORY_TYPE": cu.CU_MEMORYTYPE_DEVICE,
        "DEVICE_POINTER": memory + 100,
        "DEVICE_ORDINAL": 0,
        "IS_MANAGED": False,
        "MAPPED": True,
        "IS_LEGACY_CUDA_IPC_CAPABLE": True,
        "RANGE_START_ADDR": memory,
        "RANGE_SIZE": 4096,
        "ALLOWED_HANDLE_TYPES": cu.CU_MEM_HANDLE_TYPE_NONE,
        "MEMPOOL_HANDLE": None,
    }
    selectors = [cu.CUpointer_attribute[f"CU_POINTER_ATTRIBUTE_{name}"] for name in expected]
    together = cu.cuPointerGetAttributes(selectors, memory + 100)
    singly = [about(memory + 100, name) for name in expected]
    assert together == singly == list(expected.values())
    assert list(map(type, together)) == list(map(type, expected.values()))
    assert about(memory, "ACCESS_FLAGS") is cu.CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE
    assert about(memory, "BUFFER_ID") != about(cu.cuMemAlloc(1), "BUFFER_ID")
    start = about(memory, "MAPPING_BASE_ADDR").address
    assert start <= memory.address < start + about(memory, "MAPPING_SIZE")


def test_host_and_managed_pointers_are_told_apart():
    pinned = cu.cuMemAllocHost(64)
    assert about(pinned + 8, "HOST_POINTER") == pinned + 8
    assert about(pinned, "MEMORY_TYPE") is cu.CU_MEMORYTYPE_HOST
    assert about(managed(64), "IS_MANAGED") is True


def test_a_pointer_attribute_can_be_set():
    memory = cu.cuMemAlloc(PAGE)
    for value in (True, False):
        cu.cuPointerSetAttribute(value, cu.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory)
        assert about(memory, "SYNC_MEMOPS") is value


def test_advice_with_a_location_passed_by_value_comes_back():
    require("CONCURRENT_MANAGED_ACCESS")
    memory = managed(PAGE)
    assert about_range(memory, "PREFERRED_LOCATION") == cu.CU_DEVICE_INVALID
    assert list(about_range(memory, "ACCESSED_BY")) == []
    for location, ordinal in ((DEVICE, 0), (HOST, cu.CU_DEVICE_CPU)):
        cu.cuMemAdvise(memory, PAGE, cu.CU_MEM_ADVISE_SET_PREFERRED_LOCATION, location)
        assert about_range(memory, "PREFERRED_LOCATION") == ordinal
        assert about_range(memory, "PREFERRED_LOCATION_TYPE") is location.type
    cu.cuMemAdvise(memory, PAGE, cu.CU_MEM_ADVISE_SET_ACCESSED_BY, DEVICE)
    cu.cuMemAdvise(memory, PAGE, cu.CU_MEM_ADVISE_SET_READ_MOSTLY, DEVICE)
    selectors = [cu.CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, cu.CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY]
    mostly, accessors = cu.cuMemRangeGetAttributes(selectors, memory, PAGE)
    assert mostly is True
    assert list(accessors) == [0]
    with pytest.raises((cu.InvalidDeviceError, cu.InvalidValueError)):
        cu.cuMemAdvise(memory, PAGE, cu.CU_MEM_ADVISE_SET_ACCESSED_BY, cu.CUmemLocation(id=4096))


def test_a_prefetch_goes_to_its_location(stream):
    require("CONCURRENT_MANAGED_ACCESS")
    memory = managed(PAGE)
    for location in (DEVICE, HOST):
        cu.cuMemPrefetchAsync(memory, PAGE, location, hStream=stream)
        cu.cuStreamSynchronize(stream)
        assert about_range(memory, "LAST_PREFETCH_LOCATION_TYPE") is location.type


@pytest.mark.parametrize("name", ["cuMemPrefetchBatchAsync", "cuMemDiscardAndPrefetchBatchAsync"])
def test_a_batch_of_prefetches_goes_to_its_locations(stream, name):
    require("CONCURRENT_MANAGED_ACCESS")
    ranges = [managed(PAGE) for _ in range(3)]
    getattr(cu, name)(ranges, [PAGE] * 3, [HOST, DEVICE], [0, 2], 0, stream)
    cu.cuStreamSynchronize(stream)
    assert [about_range(each, "LAST_PREFETCH_LOCATION") for each in ranges] == [-1, -1, 0]


def test_a_discard_leaves_the_rest_and_can_be_overwritten(stream):
    require("CONCURRENT_MANAGED_ACCESS")
    memory = managed(2 * PAGE)
    cu.cuMemsetD32Async(memory, 1, PAGE // 2, stream)
    cu.cuMemDiscardBatchAsync([memory], [PAGE], 0, stream)
    cu.cuMemsetD32Async(memory, 2, PAGE // 4, stream)
    assert (download(memory, np.uint32) == np.repeat([2, 1], PAGE // 4)).all()


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize("bits", [8, 16, 32])
def test_a_memset_fills_exactly_its_items(stream, bits, queued):
    value, dtype, memory = 0xF1E2D3C4 >> (32 - bits), f"u{bits // 8}", poisoned(64)
    getattr(cu, f"cuMemsetD{bits}{'Async' * queued}")(memory + 8, value, 5, *[stream] * queued)
    expected = poison(64)
    expected[8:].view(dtype)[:5] = value
    assert (download(memory) == expected).all()


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize("bits", [8, 16, 32])
def test_a_2d_memset_fills_exactly_its_rows(stream, bits, queued):
    value, dtype, memory = 0xF1E2D3C4 >> (32 - bits), f"u{bits // 8}", poisoned(4 * 64)
    fill = getattr(cu, f"cuMemsetD2D{bits}{'Async' * queued}")
    fill(memory, 64, value, 5, 3, *[stream] * queued)
    expected = poison(4, 64)
    expected.view(dtype)[:3, :5] = value
    assert (download(memory) == expected.ravel()).all()


def test_a_kernel_follows_a_table_of_pointers(kernel):
    source = """extern "C" __global__ void gather(unsigned *out, unsigned **table) {
        out[threadIdx.x] = *table[threadIdx.x];
    }"""
    first, second, out = upload(np.uint32([5, 6])), upload(np.uint32([7])), poisoned(16)
    table = upload(np.uint64([each.address for each in (second, first + 4, first)]))
    launch(kernel(source, "gather"), out, table, threads=3)
    assert words(out) == [7, 6, 5, POISON32]


def test_stream_ordered_memory_can_be_freed_either_way(stream):
    for free in (cu.cuMemFreeAsync, cu.cuMemFree):
        memory = cu.cuMemAllocAsync(64, stream)
        cu.cuMemcpyHtoDAsync(memory, pattern(64), hStream=stream)
        assert (download(memory) == pattern(64)).all()
        free(memory)
        with pytest.raises(ReleasedError):
            download(memory)
