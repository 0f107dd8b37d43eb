import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import (
    DEVICE,
    MIB,
    READ_WRITE,
    download,
    pattern,
    pool_properties,
    require,
)

PINNED = cu.CU_MEM_ALLOCATION_TYPE_PINNED


def pool_of(pointer):
    return cu.cuPointerGetAttribute(cu.CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, pointer)


@pytest.mark.parametrize(
    ("attribute", "value"),
    [
        (cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 2**64 - 1),
        (cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 2**32 + 5),
        (cu.CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC, False),
        (cu.CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES, True),
    ],
)
def test_an_attribute_comes_back_with_its_width_and_type(attribute, value):
    with cu.cuMemPoolCreate(pool_properties()) as pool:
        cu.cuMemPoolSetAttribute(pool, attribute, value)
        back = cu.cuMemPoolGetAttribute(pool, attribute)
    assert (back, type(back)) == (value, type(value))


def test_a_pool_keeps_freed_memory_until_it_is_trimmed(stream):
    pool = cu.cuMemPoolCreate(pool_properties())
    cu.cuMemPoolSetAttribute(pool, cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 2**64 - 1)
    memory = cu.cuMemAllocFromPoolAsync(MIB, pool, stream)
    cu.cuMemcpyHtoDAsync(memory, pattern(MIB), hStream=stream)
    assert (download(memory) == pattern(MIB)).all()
    assert pool_of(memory) == pool
    assert cu.cuMemPoolGetAttribute(pool, cu.CU_MEMPOOL_ATTR_USED_MEM_CURRENT) == MIB

    cu.cuMemFreeAsync(memory)
    cu.cuStreamSynchronize(stream)
    assert cu.cuMemPoolGetAttribute(pool, cu.CU_MEMPOOL_ATTR_USED_MEM_CURRENT) == 0
    assert cu.cuMemPoolGetAttribute(pool, cu.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) >= MIB
    cu.cuMemPoolTrimTo(pool, 0)
    assert cu.cuMemPoolGetAttribute(pool, cu.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) == 0
    cu.cuMemPoolDestroy(pool)
    with pytest.raises(ReleasedError):
        cu.cuMemPoolTrimTo(pool, 0)


@pytest.mark.parametrize("by_location", [False, True])
def test_allocations_come_from_the_current_pool(device, stream, by_location):
    default = cu.cuDeviceGetDefaultMemPool(device)
    assert cu.cuMemGetDefaultMemPool(DEVICE, PINNED) == cu.cuDeviceGetMemPool(device) == default
    with cu.cuMemPoolCreate(pool_properties()) as pool:
        if by_location:
            cu.cuMemSetMemPool(DEVICE, PINNED, pool)
        else:
            cu.cuDeviceSetMemPool(device, pool)
        assert cu.cuDeviceGetMemPool(device) == cu.cuMemGetMemPool(DEVICE, PINNED) == pool
        with cu.cuMemAllocAsync(64, stream) as memory:
            assert pool_of(memory) == pool
    assert cu.cuDeviceGetMemPool(device) == default


def test_a_device_is_given_access_to_a_pool_of_host_memory():
    require("HOST_NUMA_MEMORY_POOLS_SUPPORTED")
    properties = pool_properties()
    properties.location = cu.CUmemLocation(type=cu.CU_MEM_LOCATION_TYPE_HOST_NUMA, id=0)
    with cu.cuMemPoolCreate(properties) as pool:
        assert cu.cuMemPoolGetAccess(pool, DEVICE) is cu.CU_MEM_ACCESS_FLAGS_PROT_NONE
        cu.cuMemPoolSetAccess(pool, [READ_WRITE])
        assert cu.cuMemPoolGetAccess(pool, DEVICE) is cu.CU_MEM_ACCESS_FLAGS_PROT_READWRITE
