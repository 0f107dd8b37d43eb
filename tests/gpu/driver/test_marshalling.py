"""Faults that other bindings shipped, each with the right result from the real driver."""

import ctypes
import pickle
import shutil
import subprocess

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu.compiler import architecture
from tests.gpu.driver.support import (
    APPEND,
    DEVICE,
    PAGE,
    allocation_properties,
    append_kernel,
    appended,
    download,
    mapped,
    pattern,
    poison,
    poisoned,
    upload,
    words,
)

WINDOW = cu.CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
ACCESSES = [
    cu.CU_MEM_ACCESS_FLAGS_PROT_NONE,
    cu.CU_MEM_ACCESS_FLAGS_PROT_READ,
    cu.CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
]


def access(flags, type=cu.CU_MEM_LOCATION_TYPE_DEVICE, id=0):
    return cu.CUmemAccessDesc(location=cu.CUmemLocation(type=type, id=id), flags=flags)


@pytest.fixture
def mapping():
    with cu.cuMemCreate(PAGE, allocation_properties()) as memory, mapped(memory) as pointer:
        yield pointer


def test_setting_access_to_an_unmapped_address_raises():
    with cu.cuMemAddressReserve(PAGE, 0) as unmapped, pytest.raises(cu.InvalidValueError):
        cu.cuMemSetAccess(unmapped, PAGE, [access(flags) for flags in ACCESSES])


def test_the_access_that_was_set_on_a_2_mib_mapping_is_returned(mapping):
    for flags in (*ACCESSES, *reversed(ACCESSES)):
        cu.cuMemSetAccess(mapping, PAGE, [access(flags)])
        assert cu.cuMemGetAccess(DEVICE, mapping) is flags


@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize("wrong", [{"id": 4096}, {"type": cu.CU_MEM_LOCATION_TYPE_HOST_NUMA}])
def test_cuda_reads_the_location_of_each_descriptor(mapping, position, wrong):
    descriptors = [access(flags) for flags in ACCESSES]
    cu.cuMemSetAccess(mapping, PAGE, descriptors)
    descriptors[position] = access(cu.CU_MEM_ACCESS_FLAGS_PROT_READWRITE, **wrong)
    with pytest.raises((cu.InvalidValueError, cu.InvalidDeviceError, cu.NotSupportedError)):
        cu.cuMemSetAccess(mapping, PAGE, descriptors)


def window_on(pointer, nbytes=256):
    return cu.CUaccessPolicyWindow(
        base_ptr=pointer, num_bytes=nbytes, hitRatio=0.375, hitProp=2, missProp=1
    )


def fields(window):
    return (
        window.base_ptr.address,
        window.num_bytes,
        window.hitRatio,
        window.hitProp,
        window.missProp,
    )


def test_an_access_policy_window_comes_back_fresh_and_into_the_callers_own(stream):
    memory = cu.cuMemAlloc(4096)
    cu.cuStreamSetAttribute(stream, WINDOW, window_on(memory + 512))
    expected = memory.address + 512, 256, 0.375, 2, 1

    fresh = cu.cuStreamGetAttribute(stream, WINDOW)
    assert type(fresh) is cu.CUaccessPolicyWindow
    assert fields(fresh) == expected

    own = cu.CUaccessPolicyWindow(
        base_ptr=2**64 - 1, num_bytes=2**64 - 1, hitRatio=-1, hitProp=1, missProp=2
    )
    assert cu.cuStreamGetAttribute(stream, WINDOW, out=own) is own
    assert fields(own) == expected


def test_a_window_above_4_gib_reaches_cuda_whole(stream):
    memory = cu.cuMemAlloc(4096)
    window = window_on(memory.address + 1024, 2**32 + 256)
    assert window.num_bytes == 2**32 + 256
    # No GPU has so large a window. Cut to 32 bits, it would be accepted as the second is.
    with pytest.raises(cu.InvalidValueError):
        cu.cuStreamSetAttribute(stream, WINDOW, window)
    window.num_bytes = 256
    cu.cuStreamSetAttribute(stream, WINDOW, window)


def test_a_byte_count_above_4_gib_comes_back_in_a_struct():
    graph, nbytes = cu.cuGraphCreate(), 2**32 + PAGE
    parameters = cu.CUDA_MEM_ALLOC_NODE_PARAMS(bytesize=nbytes)
    parameters.poolProps.allocType = cu.CU_MEM_ALLOCATION_TYPE_PINNED
    parameters.poolProps.location = DEVICE
    node = cu.cuGraphAddMemAllocNode(graph, [], parameters)
    assert parameters.dptr.nbytes == nbytes
    back = cu.cuGraphMemAllocNodeGetParams(node)
    assert (back.bytesize, back.dptr) == (nbytes, parameters.dptr)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="only nvcc makes a fat binary")
def test_a_fat_binary_gives_a_module(tmp_path):
    (tmp_path / "k.cu").write_text(APPEND)
    subprocess.run(
        ["nvcc", "-fatbin", f"-arch=sm_{architecture()}", "k.cu"], cwd=tmp_path, check=True
    )
    module = cu.cuModuleLoadFatBinary((tmp_path / "k.fatbin").read_bytes())
    assert appended(cu.cuModuleGetFunction(module, "append")) == 47


def test_a_mipmap_has_the_levels_that_were_asked_for():
    descriptor = cu.CUDA_ARRAY3D_DESCRIPTOR(
        Width=64, Height=32, Format=cu.CU_AD_FORMAT_FLOAT, NumChannels=1
    )
    mipmap = cu.cuMipmappedArrayCreate(descriptor, 3)
    levels = [cu.cuArrayGetDescriptor(cu.cuMipmappedArrayGetLevel(mipmap, n)) for n in range(3)]
    assert [(level.Width, level.Height) for level in levels] == [(64, 32), (32, 16), (16, 8)]
    with pytest.raises(cu.InvalidValueError):
        cu.cuMipmappedArrayGetLevel(mipmap, 3)
    cu.cuMipmappedArrayDestroy(mipmap)


def test_the_device_of_unknown_memory_is_minus_two():
    attributes = [cu.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, cu.CU_POINTER_ATTRIBUTE_IS_MANAGED]
    ordinal, managed = cu.cuPointerGetAttributes(attributes, pattern(16))
    assert ordinal == -2
    assert managed is False


def test_unsigned_values_at_their_maximum_are_exact(stream):
    memory = poisoned(16)
    cu.cuMemsetD32(memory, 2**32 - 1, 1)
    cu.cuStreamWriteValue64(stream, memory + 8, 2**64 - 1)
    assert words(memory) == [2**32 - 1, 0xCDCDCDCD, 2**32 - 1, 2**32 - 1]


@pytest.mark.parametrize("value", [-1, 256])
def test_a_value_that_does_not_fit_raises_and_writes_nothing(value):
    memory = poisoned(4)
    with pytest.raises(OverflowError, match=r"cuMemsetD8.*uc"):
        cu.cuMemsetD8(memory, value, 4)
    assert (download(memory) == poison(4)).all()


def test_cuda_reads_every_attribute_of_an_assigned_list(stream):
    config = cu.CUlaunchConfig(hStream=stream)
    config.gridDimX = config.gridDimY = config.gridDimZ = 1
    config.blockDimX = config.blockDimY = config.blockDimZ = 1
    config.attrs = [
        cu.CUlaunchAttribute(value={"priority": -1}),
        cu.CUlaunchAttribute(value={"memSyncDomain": cu.CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE}),
    ]
    assert config.numAttrs == 2
    function, number = append_kernel(), poisoned(4)
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    cu.cuLaunchKernelEx(config, function, (number, np.uint32(1)))
    (node,) = cu.cuGraphGetNodes(cu.cuStreamEndCapture(stream))
    assert [cu.cuGraphKernelNodeGetAttribute(node, each.id) for each in config.attrs] == [-1, 1]


@pytest.mark.parametrize(
    ("error", "function", "arguments"),
    [
        (cu.InvalidValueError, "cuGetErrorString", (123456,)),
        (cu.InvalidDeviceError, "cuDeviceGetName", (4096,)),
        (cu.InvalidDeviceError, "cuDeviceGetUuid", (4096,)),
        (cu.OutOfMemoryError, "cuMemAlloc", (2**46,)),
        (cu.FileNotFoundError, "cuModuleLoad", ("no such file",)),
    ],
)
def test_a_failure_raises_its_own_status_and_pickles(error, function, arguments):
    with pytest.raises(error) as caught:
        getattr(cu, function)(*arguments)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.function, copy.status) == (error, function, caught.value.status)
    assert cu.cuGetErrorName(copy.status) in str(copy)


def test_a_device_name_is_the_trimmed_text_that_c_receives(device):
    name = ctypes.create_string_buffer(b"?" * 255)
    assert ctypes.CDLL("libcuda.so.1").cuDeviceGetName(name, 256, device) == 0
    assert cu.cuDeviceGetName(device) == name.value.decode()
    assert "?" not in cu.cuDeviceGetName(device)


def test_flags_print_every_name_and_no_mask(device):
    flags = cu.CU_EVENT_BLOCKING_SYNC | cu.CU_EVENT_DISABLE_TIMING
    assert "CU_EVENT_BLOCKING_SYNC" in repr(flags)
    assert "CU_EVENT_DISABLE_TIMING" in repr(flags)
    with cu.cuCtxCreate(None, cu.CU_CTX_SCHED_YIELD | cu.CU_CTX_MAP_HOST, device):
        printed = repr(cu.cuCtxGetFlags())
    assert "CU_CTX_SCHED_YIELD" in printed
    assert "CU_CTX_MAP_HOST" in printed
    assert "MASK" not in printed


def test_null_is_accepted_where_c_takes_it(stream):
    cu.cuMemFree(None)
    cu.cuMemFreeHost(None)
    cu.cuMemFreeAsync(None, stream)
    cu.cuCtxSetCurrent(None)
    assert cu.cuCtxGetCurrent() is None


def test_memory_of_the_wrong_space_is_refused():
    on_device, on_host = upload(pattern(16)), pattern(16)
    with pytest.raises(TypeError, match="dstDevice"):
        cu.cuMemcpyDtoD(on_host, on_device, 16)
    with pytest.raises(TypeError, match="dstHost"):
        cu.cuMemcpyDtoH(on_device, on_device, 16)
    with pytest.raises(TypeError, match="srcDevice"):
        cu.CUDA_MEMCPY2D(srcDevice=on_host)
