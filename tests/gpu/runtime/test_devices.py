"""Devices, their settings, and resetting them."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError, UnavailableError
from tests.gpu.driver.support import attribute, download, pattern, require, upload
from tests.gpu.runtime.support import BYTE, FLOAT, computes, load


def test_the_properties_are_readable_and_agree_with_the_driver(device):
    properties = rt.cudaGetDeviceProperties(device)
    assert properties.name == cu.cuDeviceGetName(device)
    assert bytes(properties.uuid) == bytes(cu.cuDeviceGetUuid(device))
    assert properties.totalGlobalMem == cu.cuDeviceTotalMem(device) == rt.cudaMemGetInfo().total
    assert (properties.major, properties.minor) == cu.cuDeviceComputeCapability(device)
    assert list(properties.maxGridSize) == [attribute(f"MAX_GRID_DIM_{axis}") for axis in "XYZ"]
    assert properties.gpuPciSubsystemID == attribute("GPU_PCI_SUBSYSTEM_ID")  # near the end
    assert f"name={properties.name!r}" in repr(properties)
    assert rt.cudaChooseDevice(properties) == device


def test_the_device_is_the_drivers(device):
    assert (rt.cudaGetDevice(), rt.cudaGetDeviceCount()) == (device, cu.cuDeviceGetCount())
    assert rt.cudaDeviceGetPCIBusId(device) == cu.cuDeviceGetPCIBusId(device)
    assert rt.cudaDeviceGetByPCIBusId(cu.cuDeviceGetPCIBusId(device)) == device
    assert rt.cudaDeviceGetAttribute(rt.cudaDevAttrL2CacheSize, 0) == attribute("L2_CACHE_SIZE")
    assert rt.cudaDeviceCanAccessPeer(device, device) is False
    assert rt.cudaDriverGetVersion() == cu.cuDriverGetVersion()
    assert rt.cudaRuntimeGetVersion() // 1000 == rt.CUDART_VERSION // 1000


def test_limits_of_textures_and_atomics_are_the_drivers(device):
    widest = cu.cuDeviceGetTexture1DLinearMaxWidth(cu.CU_AD_FORMAT_FLOAT, 1, device)
    assert rt.cudaDeviceGetTexture1DLinearMaxWidth(FLOAT, device) == widest
    theirs = cu.cuDeviceGetHostAtomicCapabilities([0, 9], device)
    operations = rt.cudaAtomicOperationIntegerAdd, rt.cudaAtomicOperationCAS
    assert rt.cudaDeviceGetHostAtomicCapabilities(operations, device) == theirs


def choose_flags():
    rt.cudaSetValidDevices([0])
    rt.cudaInitDevice(0, rt.cudaDeviceScheduleYield, rt.cudaInitDeviceFlagsAreValid)
    assert cu.cuDevicePrimaryCtxGetState(0) == (cu.CU_CTX_SCHED_YIELD, True)
    rt.cudaSetDevice(0)
    assert cu.cuCtxGetCurrent() == cu.cuDevicePrimaryCtxRetain(0)
    rt.cudaSetDeviceFlags(rt.cudaDeviceScheduleSpin)
    with pytest.raises(rt.InvalidDeviceError):
        rt.cudaSetValidDevices([4096])
    return repr(rt.cudaGetDeviceFlags())


def test_a_device_is_initialized_with_flags_that_come_back(in_child):
    assert "cudaDeviceScheduleSpin" in in_child(choose_flags, context=False)


@pytest.mark.parametrize(
    ("setting", "key", "value"),
    [("Limit", [rt.cudaLimitStackSize], 2048), ("CacheConfig", [], rt.cudaFuncCachePreferL1)],
)
def test_a_setting_comes_back_through_both_apis(setting, key, value):
    get, put = (getattr(rt, f"cudaDevice{verb}{setting}") for verb in ("Get", "Set"))
    before = get(*key)
    put(*key, value)
    seen = get(*key), getattr(cu, f"cuCtxGet{setting}")(*map(int, key))
    put(*key, before)
    assert seen == (value, value) != (before, before)


def test_the_bank_size_is_four_bytes():
    rt.cudaDeviceSetSharedMemConfig(rt.cudaSharedMemBankSizeFourByte)
    assert rt.cudaDeviceGetSharedMemConfig() is rt.cudaSharedMemBankSizeFourByte


def test_profiler_control_and_resetting_the_cache_leave_work_alone():
    rt.cudaProfilerStart()
    rt.cudaCtxResetPersistingL2Cache()
    assert computes()
    rt.cudaProfilerStop()


def test_remote_writes_are_flushed_only_to_a_known_scope():
    require("GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS")
    here = rt.cudaFlushGPUDirectRDMAWritesTargetCurrentDevice
    rt.cudaDeviceFlushGPUDirectRDMAWrites(here, rt.cudaFlushGPUDirectRDMAWritesToOwner)
    with pytest.raises(rt.InvalidValueError):
        rt.cudaDeviceFlushGPUDirectRDMAWrites(here, 7)


def test_a_notification_is_unregistered_once(device):
    registration = rt.cudaDeviceRegisterAsyncNotification(device, print)
    rt.cudaDeviceUnregisterAsyncNotification(device, registration)
    with pytest.raises(ReleasedError):
        rt.cudaDeviceUnregisterAsyncNotification(device, registration)


def test_entry_points_are_the_drivers():
    found = cu.cuGetProcAddress("cuMemAlloc", 13000)[0], rt.cudaDriverEntryPointSuccess
    assert rt.cudaGetDriverEntryPoint("cuMemAlloc") == found
    assert rt.cudaGetDriverEntryPointByVersion("cuMemAlloc", 13000) == found
    missing = rt.cudaGetDriverEntryPointByVersion("cuNothing", 13000)
    assert missing == (0, rt.cudaDriverEntryPointSymbolNotFound)


def test_an_export_table_is_the_drivers():
    identity = cu.CUuuid(uuid.UUID("6bd5fb6c-5bf4-e74a-8987-d93912fd9df9").bytes)
    assert rt.cudaGetExportTable(identity) == cu.cuGetExportTable(identity) != 0


def test_a_function_that_the_runtime_lacks_fails_alone():
    graph = rt.cudaGraphCreate()
    if rt.cudaRuntimeGetVersion() >= 13010:
        pytest.skip("this runtime has cudaGraphGetId")
    with pytest.raises(UnavailableError, match="cudaGraphGetId needs"):
        rt.cudaGraphGetId(graph)
    assert rt.cudaGraphGetNodes(graph) == []


def reset():
    rt.cudaFree(None)
    memory, pinned, ordered = rt.cudaMalloc(64), rt.cudaMallocHost(64), rt.cudaMallocAsync(64)
    kernel, theirs = load(), cu.cuMemAlloc(64)
    uses = [
        (download, memory + 8),
        (download, theirs),
        (rt.cudaHostGetFlags, pinned),
        (rt.cudaStreamQuery, rt.cudaStreamCreate()),
        (rt.cudaEventQuery, rt.cudaEventCreate()),
        (rt.cudaGetChannelDesc, rt.cudaMallocArray(BYTE, 64)),
    ]
    view = pinned.view()
    with ThreadPoolExecutor() as fresh:
        for attempt in (rt.cudaDeviceReset, fresh.submit(rt.cudaDeviceReset).result):
            with pytest.raises(BufferError):
                attempt()
    del view
    rt.cudaDeviceReset()
    rt.cudaSetDevice(0)
    for function, stale in uses:
        with pytest.raises(ReleasedError):
            function(stale)

    successor = upload(pattern(64))  # it may have a stale owner's address
    memory.close()
    del memory, theirs, uses
    assert computes(kernel)
    rt.cudaMemcpy(ordered, successor, 64)
    return download(ordered)


def test_a_reset_ends_what_lived_in_the_context_but_not_libraries_or_pools(in_child):
    np.testing.assert_array_equal(in_child(reset, context=False), pattern(64))
