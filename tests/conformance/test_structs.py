import copy
import ctypes
import gc
import os
import pickle
import struct
import subprocess
import sys
import weakref

import numpy as np
import pytest

from cubind import driver as cu

DEVICE = cu.CU_MEM_LOCATION_TYPE_DEVICE


def priority(number):
    return cu.CUlaunchAttribute(value={"priority": number})


def churn():
    gc.collect()
    return [cu.CUlaunchConfig(attrs=[priority(-1)] * count) for count in range(1, 40)]


def test_a_new_struct_is_all_zeros():
    config = cu.CUlaunchConfig()
    assert not any(bytes(config))
    assert (config.gridDimX, config.hStream, config.attrs) == (0, None, [])


def test_a_misspelt_field_raises():
    with pytest.raises(TypeError, match="Did you mean 'gridDimX'"):
        cu.CUlaunchConfig(gridDimx=1)
    with pytest.raises(AttributeError, match="gridDimx"):
        cu.CUlaunchConfig().gridDimx = 1


def test_fields_are_given_only_by_keyword():
    with pytest.raises(TypeError):
        cu.CUextent3D(1, 2, 3)


@pytest.mark.parametrize(
    ("value", "error"),
    [(-1, OverflowError), (2**32, OverflowError), (np.float32(2), TypeError), (None, TypeError)],
)
def test_a_refused_value_names_its_field_and_changes_nothing(value, error):
    config = cu.CUlaunchConfig(gridDimX=7)
    with pytest.raises(error, match=r"CUlaunchConfig\.gridDimX"):
        config.gridDimX = value
    assert config.gridDimX == 7


def test_structs_are_equal_by_value():
    assert cu.CUlaunchConfig(attrs=[priority(1)]) == cu.CUlaunchConfig(attrs=[priority(1)])
    assert cu.CUlaunchConfig(attrs=[priority(1)]) != cu.CUlaunchConfig(attrs=[priority(2)])
    assert cu.CUextent3D() != cu.CUoffset3D()


def test_a_repr_shows_nested_fields_and_only_the_active_member():
    desc = cu.CUmemAccessDesc(location={"id": 3}, flags=cu.CU_MEM_ACCESS_FLAGS_PROT_READ)
    assert repr(desc) == (
        "CUmemAccessDesc(location=CUmemLocation(type=<CUmemLocationType."
        "CU_MEM_LOCATION_TYPE_DEVICE: 1>, id=3), "
        "flags=<CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READ: 1>)"
    )


def test_a_nested_struct_is_a_view_into_its_parent():
    desc = cu.CUmemAccessDesc()
    location = desc.location
    location.type, location.id = DEVICE, 5
    assert struct.unpack("3i", bytes(desc)) == (1, 5, 0)
    desc.location = cu.CUmemLocation(id=6)
    assert location.id == 6


def test_a_view_keeps_its_parent_alive():
    location = cu.CUmemAccessDesc(location={"id": 5}).location
    color = cu.CUDA_TEXTURE_DESC(borderColor=[1, 2, 3, 4]).borderColor
    attribute = cu.CUlaunchConfig(attrs=[priority(9)]).attrs[0]
    churn()
    assert (location.id, color, attribute.value.priority) == (5, [1, 2, 3, 4], 9)


def test_assigning_a_nested_struct_copies_it():
    location = cu.CUmemLocation(id=1)
    desc = cu.CUmemAccessDesc(location=location)
    location.id = 2
    assert desc.location.id == 1


def test_a_struct_of_another_type_is_refused():
    with pytest.raises(TypeError, match=r"CUmemAccessDesc\.location must be a CUmemLocation"):
        cu.CUmemAccessDesc(location=cu.CUextent3D())


def test_an_inline_array_is_a_view():
    desc = cu.CUDA_TEXTURE_DESC()
    desc.borderColor[1], desc.borderColor[-1] = 0.5, 2
    assert desc.borderColor == [0, 0.5, 0, 2]
    assert desc.borderColor[1:3] == [0.5, 0]
    assert struct.pack("4f", 0, 0.5, 0, 2) in bytes(desc)


@pytest.mark.parametrize("index", [4, -5])
def test_an_index_outside_an_array_raises(index):
    with pytest.raises(IndexError, match=f"no item {index} in an array of 4"):
        cu.CUDA_TEXTURE_DESC().borderColor[index] = 1


@pytest.mark.parametrize("items", [[1, 2, 3], [1] * 5, [5, 6, 7, "8"], "abcd", {1, 2, 3, 4}])
def test_an_inline_array_is_assigned_whole_or_not_at_all(items):
    desc = cu.CUDA_TEXTURE_DESC(borderColor=[1, 2, 3, 4])
    with pytest.raises((TypeError, ValueError), match="borderColor"):
        desc.borderColor = items
    assert desc.borderColor == [1, 2, 3, 4]


def test_assigning_a_sequence_sets_its_count():
    config = cu.CUlaunchConfig()
    for count in (2, 0, 3):
        config.attrs = [priority(number) for number in range(count)]
        churn()
        assert config.numAttrs == count
        assert [attribute.value.priority for attribute in config.attrs] == list(range(count))
    config.attrs = None
    assert not any(bytes(config))


def test_the_length_of_an_array_follows_its_count():
    config = cu.CUlaunchConfig(attrs=[priority(1), priority(2)], numAttrs=1)
    assert config.attrs == [priority(1)]


def test_a_count_beyond_its_array_is_refused_before_the_call():
    config = cu.CUlaunchConfig(attrs=[priority(1)], numAttrs=2)
    with pytest.raises(ValueError, match=r"attrs has 1 item\(s\), but needs 2"):
        cu.cuOccupancyMaxActiveClusters(cu.CUfunction(0x1000), config)


def test_arrays_that_share_a_count_must_agree():
    semaphores = [cu.CUexternalSemaphore(0x1000)] * 2
    params = cu.CUDA_EXT_SEM_WAIT_NODE_PARAMS(extSemArray=semaphores, paramsArray=[{}])
    with pytest.raises(ValueError, match=r"paramsArray has 1 item\(s\), but needs 2"):
        cu.cuGraphExternalSemaphoresWaitNodeSetParams(cu.CUgraphNode(0x1000), params)


def test_changing_an_item_changes_what_c_reads():
    config = cu.CUlaunchConfig(attrs=[priority(1)])
    config.attrs[0].value.priority = 77
    (address,) = struct.unpack_from("Q", bytes(config), cu.CUlaunchConfig.attrs.offset)
    assert ctypes.string_at(address, len(bytes(priority(0)))) == bytes(priority(77))


@pytest.mark.parametrize(
    "hold",
    [
        lambda copy2d: copy2d,
        copy.copy,
        copy.deepcopy,
        lambda copy3d: cu.CUgraphNodeParams(memcpy={"copyParams": copy3d}),
    ],
)
def test_a_pointer_field_keeps_its_target_alive_also_through_copies(hold):
    array = np.arange(4)
    watched, holder = weakref.ref(array), hold(cu.CUDA_MEMCPY3D(srcHost=array))
    del array
    gc.collect()
    assert watched() is not None
    del holder
    gc.collect()
    assert watched() is None


def test_a_pointer_field_lets_go_of_what_it_held_before():
    array = np.arange(4)
    watched, params = weakref.ref(array), cu.CUDA_MEMCPY2D(srcHost=array)
    del array
    params.srcDevice = 0x1000
    assert watched() is None


def test_a_deep_copy_has_its_own_arrays():
    batch = cu.CUDA_BATCH_MEM_OP_NODE_PARAMS_v2(paramArray=[{"memoryBarrier": {"flags": 1}}])
    original = cu.CUgraphNodeParams(memOp=batch)
    twin = copy.deepcopy(original)
    assert twin == original
    twin.memOp.paramArray[0].memoryBarrier.flags = 0
    assert original.memOp.paramArray[0].memoryBarrier.flags == 1


def test_a_field_that_cuda_fills_in_is_read_only():
    with pytest.raises(AttributeError, match="dptr is read-only"):
        cu.CUDA_MEM_ALLOC_NODE_PARAMS().dptr = 0x1000
    with pytest.raises(AttributeError, match="dptr is read-only"):
        cu.CUDA_MEM_ALLOC_NODE_PARAMS(dptr=0x1000)


@pytest.mark.parametrize(
    "value",
    [
        cu.CUmemAccessDesc(location={"id": 2}, flags=3),
        priority(4),
        priority(4).value,
        cu.CUgraphExecUpdateResultInfo._blank()._adopt(),
        cu.CUipcMemHandle(bytes(range(64))),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_struct_without_addresses_survives_pickling(value):
    assert pickle.loads(pickle.dumps(value)) == value


@pytest.mark.parametrize("fields", [{"hStream": 0x1000}, {"attrs": [{}]}])
def test_a_struct_with_addresses_refuses_pickling(fields):
    with pytest.raises(TypeError, match="holds addresses"):
        pickle.dumps(cu.CUlaunchConfig(**fields))


def test_an_opaque_struct_keeps_every_byte():
    data = bytes(range(16))
    assert bytes(cu.CUuuid(data)) == data
    assert cu.CUuuid(data) != cu.CUuuid()
    assert eval(repr(cu.CUuuid(data)), {"CUuuid": cu.CUuuid}) == cu.CUuuid(data)


@pytest.mark.parametrize(("data", "error"), [(b"short", ValueError), ("x" * 16, TypeError)])
def test_an_opaque_struct_takes_only_bytes_of_its_size(data, error):
    with pytest.raises(error, match="CUuuid"):
        cu.CUuuid(data)


@pytest.mark.parametrize("addresses", [[0x1000], [0x1000] * 3])
def test_options_that_share_a_count_must_agree(addresses):
    options = {
        cu.CU_JIT_GLOBAL_SYMBOL_NAMES: ["a", "b"],
        cu.CU_JIT_GLOBAL_SYMBOL_ADDRESSES: addresses,
    }
    with pytest.raises(ValueError, match="but needs 2"):
        cu.cuLinkCreate(options)


def test_guard_bytes_show_an_overrun_but_not_in_an_empty_array():
    program = """
import ctypes
from cubind._support.core import numbers
from cubind._support.values import arrays
empty, full = (arrays.output_array(numbers.UINT8, count) for count in (0, 4))
print(empty.overrun(), full.overrun())
ctypes.memset(full.address + 4, 0, 1)
print(full.overrun())
"""
    environment = os.environ | {"CUBIND_DEBUG": "1"}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.split() == ["False", "False", "True"]
