"""Each kind of linear memory, pools, and filling."""

import mmap

import numpy as np
import pytest

from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.driver.support import MIB, PAGE, download, poison, poisoned, require
from tests.gpu.runtime.support import DEVICE, HOST, PINNED, append, pitched

LAST_PREFETCH = rt.cudaMemRangeAttributeLastPrefetchLocation


def is_shared(on_device, view):
    number = np.frombuffer(view, np.uint32, 1)
    number[0] = 4
    append(on_device, 7)
    rt.cudaDeviceSynchronize()
    return number[0] == 47


@pytest.mark.parametrize("suffix", ["", "Async", "Host", "Array", "MipmappedArray"])
def test_freeing_null_is_accepted(suffix):
    for null in (None, 0):
        assert getattr(rt, f"cudaFree{suffix}")(null) is None


@pytest.mark.parametrize(
    ("allocate", "free", "kind", "on_host"),
    [
        ("cudaMalloc", "cudaFree", rt.cudaMemoryTypeDevice, False),
        ("cudaMallocAsync", "cudaFreeAsync", rt.cudaMemoryTypeDevice, False),
        ("cudaMallocManaged", "cudaFree", rt.cudaMemoryTypeManaged, True),
        ("cudaMallocHost", "cudaFreeHost", rt.cudaMemoryTypeHost, True),
        ("cudaHostAlloc", "cudaFreeHost", rt.cudaMemoryTypeHost, True),
    ],
)
def test_an_inner_pointer_describes_its_allocation(allocate, free, kind, on_host):
    memory = getattr(rt, allocate)(64)
    about = rt.cudaPointerGetAttributes(memory + 8)
    assert (about.type, about.device, memory.nbytes) == (kind, 0, 64)
    assert (about.devicePointer.address, about.devicePointer.nbytes) == (memory.address + 8, 56)
    if on_host:
        assert is_shared(about.devicePointer, about.hostPointer.view())
    else:
        assert about.hostPointer is None
    getattr(rt, free)(memory)
    with pytest.raises(ReleasedError):
        download(about.devicePointer)


@pytest.mark.parametrize("memory", [bytearray(8), None])
def test_ordinary_memory_and_null_belong_to_no_device(memory):
    about = rt.cudaPointerGetAttributes(memory)
    assert (about.type, about.device) == (rt.cudaMemoryTypeUnregistered, rt.cudaInvalidDeviceId)


def test_pinned_memory_has_its_flags():
    flags = rt.cudaHostAllocMapped | rt.cudaHostAllocWriteCombined
    assert rt.cudaHostGetFlags(rt.cudaHostAlloc(64, flags)) == flags


def test_a_buffer_is_mapped_while_it_is_registered():
    buffer = mmap.mmap(-1, 4096)
    rt.cudaHostRegister(buffer, flags=rt.cudaHostRegisterMapped)
    assert is_shared(rt.cudaHostGetDevicePointer(buffer), buffer)
    rt.cudaHostUnregister(buffer)
    assert rt.cudaPointerGetAttributes(buffer).type is rt.cudaMemoryTypeUnregistered


def test_managed_memory_is_attached_as_a_whole(stream):
    memory = rt.cudaMallocManaged(64, rt.cudaMemAttachHost)
    with pytest.raises(rt.InvalidValueError):
        rt.cudaStreamAttachMemAsync(stream, memory, 32)
    rt.cudaStreamAttachMemAsync(stream, memory, flags=rt.cudaMemAttachGlobal)
    rt.cudaStreamSynchronize(stream)
    assert is_shared(memory, memory.view())


def test_advice_comes_back():
    require("CONCURRENT_MANAGED_ACCESS")
    memory = rt.cudaMallocManaged(PAGE)
    rt.cudaMemAdvise(memory, PAGE, rt.cudaMemAdviseSetPreferredLocation, HOST)
    rt.cudaMemAdvise(memory, PAGE, rt.cudaMemAdviseSetAccessedBy, DEVICE)
    expected = {
        rt.cudaMemRangeAttributeReadMostly: False,
        rt.cudaMemRangeAttributePreferredLocation: rt.cudaCpuDeviceId,
        rt.cudaMemRangeAttributePreferredLocationType: rt.cudaMemLocationTypeHost,
        rt.cudaMemRangeAttributeAccessedBy: [0],
    }
    *single, accessors = rt.cudaMemRangeGetAttributes(list(expected), memory, PAGE)
    assert [*single, list(accessors)] == list(expected.values())


@pytest.mark.parametrize("batch", [None, "Prefetch", "DiscardAndPrefetch"])
def test_each_range_is_prefetched_to_its_own_location(stream, batch):
    require("CONCURRENT_MANAGED_ACCESS")
    ranges, locations = [rt.cudaMallocManaged(PAGE) for _ in range(2)], [DEVICE, HOST]
    if batch:
        getattr(rt, f"cudaMem{batch}BatchAsync")(ranges, [PAGE] * 2, locations, [0, 1], 0, stream)
    else:
        for memory, location in zip(ranges, locations, strict=True):
            rt.cudaMemPrefetchAsync(memory, PAGE, location, stream=stream)
    rt.cudaStreamSynchronize(stream)
    found = [rt.cudaMemRangeGetAttribute(LAST_PREFETCH, memory, PAGE) for memory in ranges]
    assert found == [0, rt.cudaCpuDeviceId]


def test_a_discard_spares_the_next_page(stream):
    require("CONCURRENT_MANAGED_ACCESS")
    memory = rt.cudaMallocManaged(2 * PAGE)
    rt.cudaMemsetAsync(memory, 7, 2 * PAGE, stream)
    rt.cudaMemDiscardBatchAsync([memory], [PAGE], 0, stream)
    assert (download(memory + PAGE) == 7).all()


@pytest.mark.parametrize("suffix", ["", "Async"])
@pytest.mark.parametrize("form", ["", "2D", "3D"])
def test_a_fill_covers_exactly_its_box(stream, form, suffix):
    expected, memory = poison(3, 4, 64), poisoned(3 * 4 * 64)
    box, arguments = {
        "": (expected[0, 0, :5], lambda value: (memory, value, 5)),
        "2D": (expected[0, :3, :5], lambda value: (memory, 64, value, 5, 3)),
        "3D": (expected[:2, :3, :5], lambda value: (pitched(memory, (4, 64)), value, (5, 3, 2))),
    }[form]
    fill, queue = getattr(rt, f"cudaMemset{form}{suffix}"), [stream] * bool(suffix)
    fill(*arguments(-2), *queue)
    with pytest.raises(OverflowError, match="value"):
        fill(*arguments(256), *queue)
    box[:] = 0xFE
    assert download(memory).tobytes() == expected.tobytes()


def test_pitched_memory_has_room_for_each_padded_row():
    memory, pitch = rt.cudaMallocPitch(100, 7)
    assert memory.nbytes == 7 * pitch == cu.cuMemGetAddressRange(memory).psize > 700


def test_a_pool_counts_what_is_used_and_what_is_kept(stream):
    pool = rt.cudaMemPoolCreate({"allocType": PINNED, "location": DEVICE})

    def usage():
        rt.cudaStreamSynchronize(stream)
        used, kept = rt.cudaMemPoolAttrUsedMemCurrent, rt.cudaMemPoolAttrReservedMemCurrent
        return rt.cudaMemPoolGetAttribute(pool, used), rt.cudaMemPoolGetAttribute(pool, kept) > 0

    rt.cudaMemPoolSetAttribute(pool, rt.cudaMemPoolAttrReleaseThreshold, 2**64 - 1)
    assert rt.cudaMemPoolGetAttribute(pool, rt.cudaMemPoolAttrReleaseThreshold) == 2**64 - 1
    assert rt.cudaMemPoolGetAttribute(pool, rt.cudaMemPoolReuseAllowOpportunistic) is True
    with rt.cudaMallocFromPoolAsync(MIB, pool, stream):
        assert usage() == (MIB, True)
    assert usage() == (0, True)
    rt.cudaMemPoolTrimTo(pool, 0)
    assert usage() == (0, False)
    rt.cudaMemPoolDestroy(pool)
    with pytest.raises(ReleasedError):
        usage()


def test_the_current_pool_is_set_by_device_or_by_location(device):
    default = rt.cudaDeviceGetDefaultMemPool(device)
    assert default == rt.cudaMemGetDefaultMemPool(DEVICE, PINNED)
    with rt.cudaMemPoolCreate({"allocType": PINNED, "location": DEVICE}) as pool:
        rt.cudaDeviceSetMemPool(device, pool)
        assert rt.cudaMemGetMemPool(DEVICE, PINNED) == cu.cuDeviceGetMemPool(device) == pool
        rt.cudaMemSetMemPool(DEVICE, PINNED, default)
        assert rt.cudaDeviceGetMemPool(device) == default


def test_access_to_a_pool_of_host_memory_is_granted():
    require("HOST_NUMA_MEMORY_POOLS_SUPPORTED")
    node = {"type": rt.cudaMemLocationTypeHostNuma, "id": 0}
    with rt.cudaMemPoolCreate({"allocType": PINNED, "location": node}) as pool:
        for flags in (rt.cudaMemAccessFlagsProtReadWrite, rt.cudaMemAccessFlagsProtNone):
            rt.cudaMemPoolSetAccess(pool, [{"location": DEVICE, "flags": flags}])
            assert rt.cudaMemPoolGetAccess(pool, DEVICE) is flags
