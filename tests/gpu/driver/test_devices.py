import subprocess
import uuid

import pytest

from cubind import driver as cu
from tests.gpu.driver.support import attribute, download, pattern, require, upload


def test_a_device_is_the_one_that_nvidia_smi_describes(device):
    identity = f"GPU-{uuid.UUID(bytes=bytes(cu.cuDeviceGetUuid(device)))}"
    query = ["nvidia-smi", "--format=csv,noheader", "--query-gpu=uuid,name,compute_cap"]
    listed = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    major, minor = cu.cuDeviceComputeCapability(device)
    assert f"{identity}, {cu.cuDeviceGetName(device)}, {major}.{minor}" in listed


def test_ordinals_end_at_the_count():
    count = cu.cuDeviceGetCount()
    assert [cu.cuDeviceGet(ordinal) for ordinal in range(count)] == list(range(count))
    with pytest.raises(cu.InvalidDeviceError):
        cu.cuDeviceGet(count)


def test_the_bus_id_agrees_with_the_attributes_and_finds_the_device(device):
    bus = cu.cuDeviceGetPCIBusId(device)
    parts = [attribute(f"PCI_{part}_ID") for part in ("DOMAIN", "BUS", "DEVICE")]
    assert bus.lower() == "{:04x}:{:02x}:{:02x}.0".format(*parts)
    assert cu.cuDeviceGetByPCIBusId(bus) == device


def test_the_old_properties_agree_with_the_attributes(device):
    properties = cu.cuDeviceGetProperties(device, out=cu.CUdevprop(maxGridSize=[-1] * 3))
    assert list(properties.maxThreadsDim) == [attribute(f"MAX_BLOCK_DIM_{a}") for a in "XYZ"]
    assert list(properties.maxGridSize) == [attribute(f"MAX_GRID_DIM_{a}") for a in "XYZ"]
    assert properties.SIMDWidth == 32
    assert properties.textureAlign == attribute("TEXTURE_ALIGNMENT")


def test_total_memory_is_the_same_from_both_functions(device):
    free, total = cu.cuMemGetInfo()
    assert 0 < free < total == cu.cuDeviceTotalMem(device)


def test_errors_have_a_name_and_a_description():
    assert cu.cuGetErrorName(cu.CUDA_ERROR_OUT_OF_MEMORY) == "CUDA_ERROR_OUT_OF_MEMORY"
    assert cu.cuGetErrorString(cu.CUDA_ERROR_OUT_OF_MEMORY) == "out of memory"


def test_the_linear_texture_limit_depends_on_the_texel(device):
    widest = cu.cuDeviceGetTexture1DLinearMaxWidth(cu.CU_AD_FORMAT_UNSIGNED_INT8, 1, device)
    assert widest > cu.cuDeviceGetTexture1DLinearMaxWidth(cu.CU_AD_FORMAT_FLOAT, 4, device) > 2**20


def test_host_atomics_are_described_one_by_one(device):
    operations = [cu.CU_ATOMIC_OPERATION_INTEGER_ADD, cu.CU_ATOMIC_OPERATION_CAS]
    together = cu.cuDeviceGetHostAtomicCapabilities(operations, device)
    assert together == [cu.cuDeviceGetHostAtomicCapabilities([op], device)[0] for op in operations]
    assert {type(each) for each in together} == {cu.CUatomicOperationCapability}
    with pytest.raises(cu.InvalidValueError):
        cu.cuDeviceGetHostAtomicCapabilities([*operations, 999], device)


def test_a_device_is_not_its_own_peer(device):
    assert cu.cuDeviceCanAccessPeer(device, device) is False
    with pytest.raises(cu.InvalidDeviceError):
        cu.cuDeviceGetP2PAttribute(cu.CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, device, device)


def test_flushing_remote_writes_takes_only_known_scopes():
    require("GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS")
    target, memory = cu.CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX, upload(pattern(64))
    cu.cuFlushGPUDirectRDMAWrites(target, cu.CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER)
    assert (download(memory) == pattern(64)).all()
    with pytest.raises(cu.InvalidValueError):
        cu.cuFlushGPUDirectRDMAWrites(target, 7)


def test_a_notification_is_registered_until_it_is_unregistered(device):
    first, second = (cu.cuDeviceRegisterAsyncNotification(device, print) for _ in range(2))
    assert first != second
    cu.cuDeviceUnregisterAsyncNotification(device, first)
    assert "released" in repr(first)
    second.close()
