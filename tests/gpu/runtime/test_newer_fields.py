"""A field that the installed driver or runtime is too old for is refused, and otherwise works."""

import copy

import pytest

from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import UnavailableError


def assert_dated(struct, field, version, major, minor):
    """`version` is the library's, and the field came with the release `major`.`minor`."""
    if version >= 1000 * major + 10 * minor:
        assert f"{field}={getattr(struct, field)!r}" in repr(struct)
    else:
        with pytest.raises(UnavailableError, match=rf"\.{field} needs CUDA {major}\.{minor} "):
            getattr(struct, field)
        assert f"{field}=" not in repr(struct)
    assert copy.copy(struct) == struct


def test_the_attributes_of_a_pointer():
    with rt.cudaMalloc(64) as memory:
        found = rt.cudaPointerGetAttributes(memory)
        assert found.type is rt.cudaMemoryTypeDevice
        assert_dated(found, "localityDomainOrdinal", rt.cudaRuntimeGetVersion(), 13, 4)


def test_a_resource_goes_back_to_the_driver_with_its_reserved_space(device):
    whole = cu.cuDeviceGetDevResource(device, cu.CU_DEV_RESOURCE_TYPE_SM)
    (part,), _ = cu.cuDevSmResourceSplitByCount(1, whole, 0, 8)
    for resource in whole, part:
        assert_dated(resource, "nextResource", cu.cuDriverGetVersion(), 13, 1)
        assert_dated(resource.sm, "minSmPartitionSize", cu.cuDriverGetVersion(), 13, 0)
        assert_dated(resource.sm, "localityDomainId", cu.cuDriverGetVersion(), 13, 4)
    description = cu.cuDevResourceGenerateDesc([copy.copy(part)])
    with cu.cuGreenCtxCreate(description, device, cu.CU_GREEN_CTX_DEFAULT_STREAM) as green:
        found = cu.cuGreenCtxGetDevResource(green, cu.CU_DEV_RESOURCE_TYPE_SM)
        assert found.sm.smCount == part.sm.smCount


def test_the_context_of_a_node_is_refused_where_the_driver_would_ignore_it(context):
    with cu.cuGraphCreate() as graph, cu.cuEventCreate() as event:
        params = cu.CUgraphNodeParams(eventRecord={"event": event, "ctx": context})
        if cu.cuDriverGetVersion() < 13040:
            with pytest.raises(UnavailableError, match=r"eventRecord\.ctx needs CUDA 13\.4 "):
                cu.cuGraphAddNode(graph, [], None, params)
            params.eventRecord.ctx = None
        node = cu.cuGraphAddNode(graph, [], None, params)
        assert cu.cuGraphGetNodes(graph) == [node]
