import copy
import pickle
from functools import reduce

import pytest

from cubind import driver as cu
from cubind import runtime as rt
from tests.api.processes import python
from tests.generator.running import generate_from, write_library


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


# A struct, the path to a field inside one of its unions, and a value for that field.
WRITES = [
    (cu.CUlaunchAttribute, "value.clusterDim.x", 2),
    (cu.CUmemLocation, "localized.deviceId", 1),
    (cu.CUgraphNodeParams, "memset.value", 7),
    (cu.CUgraphNodeParams, "memset.value", 0),
    (cu.CUgraphNodeParams, "kernel.gridDimX", 7),
    (cu.CUgraphNodeParams, "memcpy.copyParams.srcDevice", 0x1000),
    (cu.CUgraphNodeParams, "alloc.poolProps.location.localized.deviceId", 1),
    (cu.CUDA_RESOURCE_DESC, "res.linear.sizeInBytes", 64),
    (cu.CUstreamBatchMemOpParams, "writeValue.value64", 2**40),
    (cu.CUstreamBatchMemOpParams, "waitValue.operation", cu.CU_STREAM_MEM_OP_WAIT_VALUE_64),
    (rt.cudaLaunchAttribute, "val.clusterDim.y", 2),
    (rt.cudaResourceDesc, "res.pitch2D.desc.x", 8),
]


def write(struct, path, value):
    *steps, last = path.split(".")
    setattr(reduce(getattr, steps, struct), last, value)


@pytest.mark.parametrize(("cls", "path", "value"), WRITES)
def test_writing_into_a_member_of_a_fresh_union_selects_it(cls, path, value):
    struct = cls()
    write(struct, path, value)
    whole = cls(**reduce(lambda inner, name: {name: inner}, reversed(path.split(".")), value))
    assert (struct, bytes(struct)) == (whole, bytes(whole))


@pytest.mark.parametrize(("cls", "path", "value"), WRITES)
def test_reading_and_refused_values_select_nothing(cls, path, value):
    struct = cls()
    view = reduce(getattr, path.split(".")[:-1], struct)
    assert type(view).__name__ in repr(view)
    with pytest.raises(TypeError):
        write(struct, path, object())
    assert pickle.dumps(struct) == pickle.dumps(cls())


def test_a_fresh_union_has_no_values_to_read():
    cluster = cu.CUlaunchAttribute().value.clusterDim
    with pytest.raises(ValueError, match="'clusterDim' is not in use"):
        _ = cluster.x


def test_of_two_views_of_a_fresh_union_the_first_that_is_written_wins():
    params = cu.CUgraphNodeParams()
    kernel, memset = params.kernel, params.memset
    memset.value = 7
    with pytest.raises(ValueError, match="'kernel' is not in use"):
        kernel.gridDimX = 1
    assert params == cu.CUgraphNodeParams(memset={"value": 7})


def after_writing(path, value):
    params = cu.CUgraphNodeParams()
    write(params, path, value)
    return params


@pytest.mark.parametrize(
    "hold", [copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
@pytest.mark.parametrize(
    "build",
    [
        lambda: cu.CUgraphNodeParams(type=cu.CU_GRAPH_NODE_TYPE_KERNEL),
        lambda: cu.CUgraphNodeParams(type=cu.CU_GRAPH_NODE_TYPE_EMPTY),
        lambda: cu.CUgraphNodeParams(kernel=cu.CUDA_KERNEL_NODE_PARAMS_v3()),
        lambda: after_writing("kernel.gridDimX", 0),
        lambda: after_writing("type", cu.CU_GRAPH_NODE_TYPE_KERNEL),
    ],
)
def test_a_member_or_tag_that_was_given_counts_even_if_it_is_all_zeros(build, hold):
    for _ in range(3):  # A constructor is compiled once it has been used twice.
        with pytest.raises(ValueError, match="'memset' is not in use"):
            hold(build()).memset.value = 7


def test_writing_into_a_member_that_several_tags_fit_asks_for_the_tag():
    operation = cu.CUstreamBatchMemOpParams()
    with pytest.raises(ValueError, match=r"operation to be set first, to .*WAIT_VALUE_32 or "):
        operation.waitValue.address = 0x1000
    assert not any(bytes(operation))


def test_an_item_of_an_array_of_structs_selects_its_own_member():
    config = cu.CUlaunchConfig(attrs=[{}, {}])
    config.attrs[1].value.clusterDim.x = 2
    assert config.attrs == [
        cu.CUlaunchAttribute(),
        cu.CUlaunchAttribute(value={"clusterDim": (2, 0, 0)}),
    ]


def test_writing_into_an_array_selects_the_member_that_it_is_in(tmp_path):
    c = """
    typedef enum { COUNT, SIDES, CORNERS } Form;
    typedef struct { Form form; union { int count; int sides[2]; Point corners[2]; }; } Shape;
    typedef struct { union { int first[2]; int second[2]; }; } Either;
    """
    topic = """structs:
  Shape: {unions: [{selector: form, cases: {COUNT: count, SIDES: sides, CORNERS: corners}}]}
  Either: {unions: [{members: [first, second]}]}
"""
    assert generate_from(write_library(tmp_path, c, topic), tmp_path / "out").exit_code == 0
    code = f"""
    import sys; sys.path.append("{tmp_path}/out")
    from tiny import Either, Shape
    a, b, c, d = Shape(), Shape(), Either(), Shape(count=0)
    a.sides[1] = b.corners[1].y = c.second[1] = 5
    print(a == Shape(sides=[0, 5]), b == Shape(corners=[(0, 0), (0, 5)]))
    print(c == Either(second=[0, 5]))
    print(failure(getattr, d, "sides"))
    """
    assert python(code).splitlines() == [
        "True True",
        "True",
        "Shape.sides: the member 'sides' is not in use, since Shape.form is COUNT",
    ]
