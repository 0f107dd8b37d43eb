import copy

import pytest

from cubind import driver as cu


def test_giving_a_member_sets_the_tag():
    attribute = cu.CUlaunchAttribute()
    attribute.value.priority = 3
    assert attribute.id is cu.CU_LAUNCH_ATTRIBUTE_PRIORITY
    attribute.value.clusterDim = (2, 1, 1)
    assert attribute.id is cu.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION


def test_reading_an_inactive_member_raises_and_names_the_tag():
    attribute = cu.CUlaunchAttribute(value={"priority": 3})
    with pytest.raises(ValueError, match="id is CU_LAUNCH_ATTRIBUTE_PRIORITY"):
        _ = attribute.value.cooperative


def test_a_view_of_a_member_stops_working_when_another_takes_over():
    attribute = cu.CUlaunchAttribute(value={"clusterDim": (2, 1, 1)})
    cluster = attribute.value.clusterDim
    attribute.value.priority = 3
    with pytest.raises(ValueError, match="'clusterDim' is not in use"):
        cluster.x = 9
    assert attribute.value.priority == 3
    assert "inactive" in repr(cluster)


def test_a_view_of_an_array_in_a_member_stops_working_too():
    params = cu.CUgraphNodeParams(alloc={"accessDescs": [{"flags": 1}]})
    array = params.alloc.accessDescs
    item = array[0]
    params.free = {}
    with pytest.raises(ValueError, match="'alloc' is not in use"):
        array[0] = {}
    with pytest.raises(ValueError, match="'alloc' is not in use"):
        item.flags = 3


def test_a_member_leaves_no_bytes_behind():
    attribute = cu.CUlaunchAttribute(value={"clusterDim": (2, 3, 4)})
    attribute.value.priority = 1
    assert bytes(attribute) == bytes(cu.CUlaunchAttribute(value={"priority": 1}))


def test_setting_the_tag_starts_its_member_at_zero():
    attribute = cu.CUlaunchAttribute(value={"priority": 3})
    attribute.id = cu.CU_LAUNCH_ATTRIBUTE_COOPERATIVE
    assert attribute.value.cooperative == 0


def test_another_tag_for_the_same_member_keeps_its_value():
    location = cu.CUmemLocation(id=3)
    location.type = cu.CU_MEM_LOCATION_TYPE_HOST_NUMA
    assert location.id == 3
    location.id = 4
    assert location.type is cu.CU_MEM_LOCATION_TYPE_HOST_NUMA


def test_where_several_tags_fit_the_spec_names_the_default():
    assert cu.CUmemLocation(id=1).type is cu.CU_MEM_LOCATION_TYPE_DEVICE


def test_where_several_tags_fit_and_none_is_the_default_one_must_be_given():
    with pytest.raises(ValueError, match=r"OPAQUE_FD or .*DMABUF_FD"):
        cu.CUDA_EXTERNAL_MEMORY_HANDLE_DESC(handle={"fd": 3})


@pytest.mark.parametrize(
    "build",
    [
        lambda: cu.CUlaunchAttribute(id=cu.CU_LAUNCH_ATTRIBUTE_COOPERATIVE, value={"priority": 1}),
        lambda: cu.CUDA_MEMCPY2D(srcHost=b"x", srcDevice=0x1000),
        lambda: cu.CUDA_MEMCPY2D(srcHost=b"x", srcMemoryType=cu.CU_MEMORYTYPE_DEVICE),
        lambda: cu.CUlaunchAttributeValue(priority=1, cooperative=1),
    ],
)
def test_a_constructor_refuses_values_that_contradict_each_other(build):
    with pytest.raises(ValueError, match="contradicts"):
        build()


def test_a_refused_member_leaves_the_union_as_it_was():
    attribute = cu.CUlaunchAttribute(value={"priority": 3})
    with pytest.raises(OverflowError):
        attribute.value.clusterDim = (1, -1, 1)
    assert attribute == cu.CUlaunchAttribute(value={"priority": 3})


def test_clearing_an_unused_pointer_as_c_programs_do_changes_nothing():
    params = cu.CUDA_MEMCPY2D(srcDevice=0x1000)
    params.srcHost = params.srcArray = None
    assert (params.srcMemoryType, params.srcDevice.address) == (cu.CU_MEMORYTYPE_DEVICE, 0x1000)


def test_a_member_that_repeats_the_tag_sets_it():
    operation = cu.CUstreamBatchMemOpParams(writeValue={"value64": 2**40})
    assert operation.operation is cu.CU_STREAM_MEM_OP_WRITE_VALUE_64
    assert operation.writeValue.value64 == 2**40


def test_a_member_cannot_bring_the_tag_of_another():
    with pytest.raises(ValueError, match="cannot have operation"):
        cu.CUstreamBatchMemOpParams(memoryBarrier={"operation": cu.CU_STREAM_MEM_OP_WAIT_VALUE_32})


def test_an_untagged_union_remembers_its_member_also_through_copies():
    params = copy.copy(cu.CUDA_HOST_NODE_PARAMS_v2(gCtx=cu.CUgreenCtx(0x1000)))
    assert params.gCtx.address == 0x1000
    with pytest.raises(ValueError, match="'gCtx' was set"):
        _ = params.ctx


def test_a_union_taken_from_one_struct_brings_its_tag_to_another():
    source, target = cu.CUlaunchAttribute(value={"priority": 0}), cu.CUlaunchAttribute()
    target.value = source.value
    assert target.id is cu.CU_LAUNCH_ATTRIBUTE_PRIORITY


def test_a_tag_newer_than_the_bindings_selects_no_member():
    attribute = cu.CUlaunchAttribute(id=9999)
    assert "9999" in repr(attribute)
    with pytest.raises(ValueError, match="not in use"):
        _ = attribute.value.priority
