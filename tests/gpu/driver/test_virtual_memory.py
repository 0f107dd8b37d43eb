import os

import pytest

from cubind import driver as cu
from tests.gpu.driver.support import (
    FILE_DESCRIPTOR,
    PAGE,
    READ_WRITE,
    allocation_properties,
    download,
    mapped,
    pattern,
    require,
    words,
)


def test_two_mappings_of_one_allocation_show_the_same_bytes():
    properties = allocation_properties()
    assert cu.cuMemGetAllocationGranularity(properties, cu.CU_MEM_ALLOC_GRANULARITY_MINIMUM) == PAGE
    memory, both = cu.cuMemCreate(PAGE, properties), cu.cuMemAddressReserve(2 * PAGE, 16 * PAGE)
    assert both.address % (16 * PAGE) == 0
    for offset in (0, PAGE):
        cu.cuMemMap(both + offset, PAGE, 0, memory)
    cu.cuMemRelease(memory)
    cu.cuMemSetAccess(both, 2 * PAGE, [READ_WRITE])
    cu.cuMemcpyHtoD(both, pattern(PAGE))
    assert (download(both + PAGE) == pattern(PAGE)).all()

    cu.cuMemUnmap(both, 2 * PAGE)
    assert cu.cuPointerGetAttributes([cu.CU_POINTER_ATTRIBUTE_MAPPED], both) == [False]
    address, extent = both.address, [cu.CU_POINTER_ATTRIBUTE_RANGE_SIZE]
    assert cu.cuPointerGetAttributes(extent, address) == [2 * PAGE]
    cu.cuMemAddressFree(both, 2 * PAGE)
    assert cu.cuPointerGetAttributes(extent, address) == [0]


def test_an_address_leads_back_to_its_allocation_and_properties():
    properties = allocation_properties(FILE_DESCRIPTOR)
    with cu.cuMemCreate(PAGE, properties) as memory, mapped(memory) as pointer:
        with cu.cuMemRetainAllocationHandle(pointer + 100) as retained:
            assert retained == memory
        back = cu.cuMemGetAllocationPropertiesFromHandle(memory)
    assert (back.type, back.location) == (properties.type, properties.location)
    assert back.requestedHandleTypes is FILE_DESCRIPTOR


def test_a_range_is_exported_as_a_dma_buffer():
    require("DMA_BUF_SUPPORTED")
    memory = cu.cuMemAlloc(PAGE)
    descriptor = cu.cuMemGetHandleForAddressRange(
        memory, PAGE, cu.CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD
    )
    assert os.lseek(descriptor, 0, os.SEEK_END) == PAGE
    os.close(descriptor)


@pytest.fixture
def exported():
    """A mapping, and a description of its memory as another API would export it."""
    with cu.cuMemCreate(PAGE, allocation_properties(FILE_DESCRIPTOR)) as memory:
        descriptor = cu.cuMemExportToShareableHandle(memory, FILE_DESCRIPTOR)
        with mapped(memory) as pointer:
            yield (
                pointer,
                cu.CUDA_EXTERNAL_MEMORY_HANDLE_DESC(
                    type=cu.CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                    handle={"fd": descriptor},
                    size=PAGE,
                ),
            )


def test_external_memory_is_mapped_as_a_buffer(exported):
    pointer, description = exported
    cu.cuMemcpyHtoD(pointer, pattern(PAGE))
    external = cu.cuImportExternalMemory(description)
    with cu.cuExternalMemoryGetMappedBuffer(external, {"offset": 4096, "size": 8192}) as buffer:
        assert (download(buffer) == pattern(PAGE)[4096:12288]).all()
    cu.cuDestroyExternalMemory(external)


def test_external_memory_is_mapped_as_a_mipmap(exported):
    pointer, description = exported
    cu.cuMemsetD8(pointer, 7, PAGE)
    shape = {"Width": 64, "Height": 32, "Format": cu.CU_AD_FORMAT_UNSIGNED_INT8, "NumChannels": 1}
    with (
        cu.cuImportExternalMemory(description) as external,
        cu.cuExternalMemoryGetMappedMipmappedArray(
            external, {"arrayDesc": shape, "numLevels": 2}
        ) as mipmap,
    ):
        level, row = cu.cuMipmappedArrayGetLevel(mipmap, 1), bytearray(32)
        cu.cuMemcpy2D({"srcArray": level, "dstHost": row, "WidthInBytes": 32, "Height": 1})
        assert cu.cuArrayGetDescriptor(level).Width == 32
    assert row == b"\7" * 32


@pytest.mark.parametrize("by_address", [False, True])
def test_a_multicast_write_reaches_the_bound_memory(device, by_address):
    require("MULTICAST_SUPPORTED")
    team = cu.CUmulticastObjectProp(numDevices=1, size=PAGE)
    assert cu.cuMulticastGetGranularity(team, cu.CU_MULTICAST_GRANULARITY_MINIMUM) == PAGE
    with (
        cu.cuMulticastCreate(team) as multicast,
        cu.cuMemCreate(PAGE, allocation_properties()) as memory,
        mapped(memory) as pointer,
    ):
        cu.cuMulticastAddDevice(multicast, device)
        if by_address:
            cu.cuMulticastBindAddr(multicast, 0, pointer, PAGE)
        else:
            cu.cuMulticastBindMem(multicast, 0, memory, 0, PAGE)
        with mapped(multicast) as everyone:
            cu.cuMemsetD32(everyone, 47, 1)
            assert words(pointer, 4) == [47]
        cu.cuMulticastUnbind(multicast, device, 0, PAGE)


@pytest.mark.parametrize("place", [cu.CU_MEM_LOCATION_TYPE_HOST_NUMA, cu.CU_MEM_LOCATION_TYPE_HOST])
def test_memory_created_on_the_host_is_host_memory_once_mapped(place):
    on_numa = place == cu.CU_MEM_LOCATION_TYPE_HOST_NUMA
    require(f"HOST_{'NUMA_' * on_numa}VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED")
    host = cu.CUmemLocation(type=place, id=0)
    properties = cu.CUmemAllocationProp(type=cu.CU_MEM_ALLOCATION_TYPE_PINNED, location=host)
    both = cu.cuMemAddressReserve(2 * PAGE)
    cu.cuMemMap(both, PAGE, 0, cu.cuMemCreate(PAGE, properties))
    cu.cuMemMap(both + PAGE, PAGE, 0, cu.cuMemCreate(PAGE, allocation_properties()))
    cu.cuMemSetAccess(both, 2 * PAGE, [READ_WRITE])
    with pytest.raises(TypeError, match="cuMemSetAccess"):
        both.view()
    cu.cuMemSetAccess(both, PAGE, [cu.CUmemAccessDesc(location=host, flags=READ_WRITE.flags)])

    view = both.view()
    assert len(view) == PAGE
    view[:] = pattern(PAGE).tobytes()
    cu.cuMemcpyHtoD(both + PAGE, both, PAGE)
    cu.cuMemcpyDtoH(both + 8, both + PAGE, 8)
    assert list(view[:17]) == [*range(8), *range(8), 16]
    with pytest.raises(TypeError, match="must be host memory"):
        cu.cuMemcpyHtoD(both, both + PAGE, 8)
    with pytest.raises(BufferError):
        cu.cuMemUnmap(both, 2 * PAGE)
    del view
    cu.cuMemUnmap(both, 2 * PAGE)
    with pytest.raises(TypeError, match="no access"):
        both.view()
