import ctypes
import gc

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.lifetimes.harness import run_simulated


@pytest.fixture
def data():
    return bytearray(range(6))


@pytest.fixture
def p(data):
    return cu.HostPointer(data)


def test_a_view_is_relative_to_its_pointer(p):
    assert list((p + 2).view()) == [2, 3, 4, 5]
    assert list((p + 2).view(1, 2)) == [3, 4]
    assert list((p + 1 + 2).view(1, 1)) == [4]
    assert list((p + 6).view()) == []


def test_a_write_through_a_view_shows_in_native_order(p, data):
    (p + 2).view().cast("I")[0] = 0x0A0B0C0D
    assert data == b"\0\1" + np.uint32(0x0A0B0C0D).tobytes()


@pytest.mark.parametrize(
    ("start", "arguments"),
    [(4, (1, 2)), (7, ()), (0, (7,)), (-1, ()), (2, (-1,)), (2, (0, -1)), (2**63, (1, 1))],
)
def test_a_view_out_of_bounds_is_refused(p, start, arguments):
    with pytest.raises(ValueError, match=r"past the end|negative|do not fit"):
        (p + start).view(*arguments)


def test_an_address_does_not_wrap_around():
    with pytest.raises(OverflowError):
        cu.CUdeviceptr(2**63) + 2**63


def test_a_pointer_to_a_slice_is_relative_to_it_and_leaves_it_alone(data):
    part = memoryview(data)[2:5]
    assert list((cu.HostPointer(part) + 1).view()) == [3, 4]
    assert list(part) == [2, 3, 4]


def test_a_view_keeps_its_buffer_alive_and_in_place(data):
    view = cu.HostPointer(data).view()
    gc.collect()
    with pytest.raises(BufferError):
        data.extend(bytes(1 << 20))
    del view
    data.clear()


def test_a_view_of_a_read_only_buffer_is_read_only():
    assert cu.HostPointer(b"abc").view().readonly


def test_a_pointer_to_a_memoryview_survives_being_in_a_cycle():
    script = """
        import gc
        def make():
            cycle = [cu.HostPointer(memoryview(bytearray(100))[2:])]
            cycle.append(cycle)
        make()
        print(gc.collect() > 0)
    """
    assert run_simulated(script).stdout == "True\n"


@pytest.mark.parametrize(
    ("value", "error"),
    [
        (5, TypeError),
        (np.float32(1), TypeError),
        (ctypes.c_void_p(8), TypeError),
        (ctypes.pointer(ctypes.c_int()), TypeError),
        (np.array([None]), TypeError),
        (np.zeros(4)[::2], ValueError),
        (memoryview(bytes(4))[::2], ValueError),
    ],
)
def test_what_only_looks_like_a_buffer_is_refused(value, error):
    with pytest.raises(error, match="HostPointer"):
        cu.HostPointer(value)


def test_device_memory_has_no_view(driver):
    with pytest.raises(TypeError, match="device memory"):
        cu.cuMemAlloc(8).view()


def test_functions_and_fields_receive_the_offset_address(driver, p):
    memory = cu.cuMemAlloc(8)
    cu.cuMemcpyHtoDAsync(memory + 3, p + 2)
    assert driver.last_copy == (memory.address + 3, p.address + 2, 4)
    words = memoryview(bytes(cu.CUDA_MEMCPY2D(srcHost=p + 2, dstDevice=memory + 3))).cast("Q")
    assert {p.address + 2, memory.address + 3} <= set(words)


def test_an_offset_keeps_its_allocation_and_shrinks_the_extent(driver):
    part = cu.cuMemAlloc(8) + 3
    assert (part.nbytes, len(driver.live("device"))) == (5, 1)
    del part
    assert not driver.live("device")


def test_an_offset_cannot_be_freed_or_used_after_the_free(driver):
    with cu.cuMemAlloc(8) as memory:
        part = memory + 2
        with pytest.raises(ValueError, match="2 bytes into"):
            cu.cuMemFree(part)
    with pytest.raises(ReleasedError, match="dstDevice"):
        cu.cuMemsetD8(part, 0, 1)


@pytest.mark.parametrize(
    "free",
    [
        lambda pinned, view: pinned.close(),
        lambda pinned, view: cu.cuMemFreeHost(pinned),
        lambda pinned, view: cu.cuMemFreeHost(pinned.address),
        lambda pinned, view: cu.cuMemFreeHost(cu.HostPointer(view)),
        lambda pinned, view: cu.cuDevicePrimaryCtxReset(0),
    ],
)
def test_pinned_memory_cannot_be_freed_under_a_view(driver, free):
    pinned = cu.cuMemAllocHost(8)
    view = np.frombuffer(pinned.view(), np.uint8)
    with pytest.raises(BufferError, match="view"):
        free(pinned, view)
    del pinned
    assert driver.live("pinned")
    del view
    gc.collect()
    assert not driver.live("pinned")


def test_registered_memory_is_kept_and_its_device_pointer_ends_with_it(driver, data):
    cu.cuMemHostRegister(data)
    mapped = cu.cuMemHostGetDevicePointer(cu.HostPointer(data) + 2)
    assert list(mapped.view()) == [2, 3, 4, 5]
    with pytest.raises(BufferError):
        data.clear()
    cu.cuMemHostUnregister(data)
    data.clear()
    with pytest.raises(ReleasedError):
        cu.cuMemsetD8(mapped, 0, 1)


def test_fields_keep_temporaries_through_being_set_full_empty_and_full(driver):
    copy = cu.CUDA_MEMCPY2D(srcHost=np.full(64, 7, np.uint8), dstDevice=cu.cuMemAlloc(64))
    config = cu.CUlaunchConfig()
    for priorities in ([1, 2], [], [3, 4, 5]):
        config.attrs = [cu.CUlaunchAttribute(value={"priority": n}) for n in priorities]
    gc.collect()
    churn = [np.zeros(64, np.uint8) for _ in range(1000)]
    assert bytes(copy.srcHost.view()) == b"\7" * 64 != churn[0].tobytes()
    assert driver.live("device")
    assert [attribute.value.priority for attribute in config.attrs] == [3, 4, 5]
