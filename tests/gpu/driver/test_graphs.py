"""Graphs as a whole: built, captured, updated and conditional."""

import threading

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import (
    MIB,
    append_kernel,
    append_node,
    counter,
    launch,
    poisoned,
    pool_properties,
    replay,
    words,
)

GLOBAL = cu.CU_STREAM_CAPTURE_MODE_GLOBAL


@pytest.fixture
def number():
    return counter()


def chain(number, *digits, function=None):
    graph, nodes = cu.cuGraphCreate(), []
    for digit in digits:
        nodes.append(
            cu.cuGraphAddKernelNode(graph, nodes[-1:], append_node(number, digit, function))
        )
    return graph, nodes


def edges(graph):
    sources, targets, _ = cu.cuGraphGetEdges(graph)
    return set(zip(sources, targets, strict=True))


def test_a_graph_describes_its_structure(number, tmp_path):
    graph, (a, b, c) = chain(number, 1, 2, 3)
    join = cu.cuGraphAddEmptyNode(graph, [a, c])
    assert set(cu.cuGraphGetNodes(graph)) == {a, b, c, join}
    assert cu.cuGraphGetRootNodes(graph) == [a]
    assert edges(graph) == {(a, b), (b, c), (a, join), (c, join)}
    assert set(cu.cuGraphNodeGetDependencies(join).dependencies) == {a, c}
    assert set(cu.cuGraphNodeGetDependentNodes(a).dependentNodes) == {b, join}
    assert cu.cuGraphNodeGetDependencies(a) == ([], [])
    assert cu.cuGraphNodeGetType(join) is cu.CU_GRAPH_NODE_TYPE_EMPTY
    cu.cuGraphDebugDotPrint(graph, tmp_path / "g.dot", cu.CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE)
    assert (tmp_path / "g.dot").read_text().count(" -> ") == 4


def test_edges_decide_the_order(number):
    graph, (a, b, c) = chain(number, 1, 2, 3)
    cu.cuGraphRemoveDependencies(graph, [a, b], [b, c])
    assert edges(graph) == set()
    cu.cuGraphAddDependencies(graph, [c, a], [a, b])
    replay(graph)
    assert words(number) == [312]
    cu.cuGraphDestroyNode(c)
    replay(graph)
    assert words(number) == [31212]


def test_the_data_of_an_edge_comes_back(number):
    graph, (a, b) = chain(number, 1, 2)
    cu.cuGraphRemoveDependencies(graph, [a], [b])
    data = cu.CUgraphEdgeData(
        from_port=cu.CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER,
        type=cu.CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC,
    )
    cu.cuGraphAddDependencies(graph, [a], [b], [data])
    assert cu.cuGraphGetEdges(graph) == ([a], [b], [data])
    assert cu.cuGraphNodeGetDependencies(b) == ([a], [data])


def test_a_clone_is_changed_and_run_without_its_original(number):
    graph, (_, last) = chain(number, 1, 2)
    clone = cu.cuGraphClone(graph)
    cu.cuGraphKernelNodeSetParams(cu.cuGraphNodeFindInClone(last, clone), append_node(number, 9))
    replay(graph)
    cu.cuGraphDestroy(graph)
    replay(clone)
    assert words(number) == [1219]


def test_an_executable_is_uploaded_and_a_node_of_it_disabled(number, stream):
    graph, (first, _) = chain(number, 1, 2)
    flags = cu.CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH
    executable = cu.cuGraphInstantiate(graph, flags)
    assert cu.cuGraphExecGetFlags(executable) is flags
    cu.cuGraphUpload(executable, stream)
    assert words(number) == [0]
    for enabled in (False, True):
        cu.cuGraphNodeSetEnabled(executable, first, enabled)
        assert cu.cuGraphNodeGetEnabled(executable, first) is enabled
        cu.cuGraphLaunch(executable, stream)
    assert words(number) == [212]
    cu.cuGraphExecDestroy(executable)
    with pytest.raises(ReleasedError):
        replay(executable)


def test_instantiation_reports_into_its_parameters(number):
    graph, _ = chain(number, 1)
    host = cu.cuGraphAddHostNode(graph, [], {"fn": lambda: None})
    parameters = cu.CUDA_GRAPH_INSTANTIATE_PARAMS(
        flags=cu.CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH
    )
    with pytest.raises(cu.DriverError) as caught:
        cu.cuGraphInstantiateWithParams(graph, parameters)
    assert parameters.result_out is cu.CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED
    assert parameters.hErrNode_out == caught.value.instantiateParams.hErrNode_out == host

    parameters.flags = 0
    replay(cu.cuGraphInstantiateWithParams(graph, parameters))
    assert parameters.result_out is cu.CUDA_GRAPH_INSTANTIATE_SUCCESS
    assert parameters.hErrNode_out is None
    assert words(number) == [1]


def test_an_update_takes_new_arguments_or_names_the_node_at_fault(number):
    function = append_kernel()
    executable = cu.cuGraphInstantiate(chain(number, 1, 2, function=function)[0])
    info = cu.cuGraphExecUpdate(executable, chain(number, 3, 4, function=function)[0])
    assert info.result is cu.CU_GRAPH_EXEC_UPDATE_SUCCESS
    replay(executable)
    assert words(number) == [34]

    other, nodes = chain(number, 5, function=function)
    odd = cu.cuGraphAddHostNode(other, nodes, {"fn": lambda: None})
    with pytest.raises(cu.GraphExecUpdateFailureError) as caught:
        cu.cuGraphExecUpdate(executable, other)
    assert caught.value.resultInfo.result is cu.CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED
    assert caught.value.resultInfo.errorNode == odd


def test_captured_work_runs_only_when_replayed(number, stream):
    function, side, event = append_kernel(), cu.cuStreamCreate(1), cu.cuEventCreate()
    assert cu.cuStreamIsCapturing(stream) is cu.CU_STREAM_CAPTURE_STATUS_NONE
    cu.cuStreamBeginCapture(stream, GLOBAL)
    for digit, (here, there) in enumerate([(stream, side), (side, stream)], 1):
        launch(function, number, np.uint32(digit), stream=here)
        cu.cuEventRecord(event, here)
        cu.cuStreamWaitEvent(there, event)
    assert cu.cuStreamIsCapturing(side) is cu.CU_STREAM_CAPTURE_STATUS_ACTIVE
    graph = cu.cuStreamEndCapture(stream)
    assert words(number) == [0]
    replay(graph)
    replay(graph)
    assert words(number) == [1212]


def test_a_capture_goes_into_a_graph_and_around_a_node_added_by_hand(number, stream):
    function = append_kernel()
    graph, nodes = chain(number, 1)
    assert cu.cuStreamGetCaptureInfo(stream)[2:] == (None, [], [])
    cu.cuStreamBeginCaptureToGraph(stream, graph, nodes, None, GLOBAL)
    launch(function, number, np.uint32(2), stream=stream)
    info = cu.cuStreamGetCaptureInfo(stream)
    added = cu.cuGraphAddKernelNode(graph, info.dependencies_out, append_node(number, 3, function))
    cu.cuStreamUpdateCaptureDependencies(
        stream, [added], None, cu.CU_STREAM_SET_CAPTURE_DEPENDENCIES
    )
    assert cu.cuStreamGetCaptureInfo(stream) == (*info[:3], [added], [cu.CUgraphEdgeData()])
    launch(function, number, np.uint32(4), stream=stream)
    assert cu.cuStreamEndCapture(stream) == info.graph_out == graph
    replay(graph)
    assert words(number) == [1234]


def test_the_capture_mode_is_exchanged():
    assert cu.cuThreadExchangeStreamCaptureMode(cu.CU_STREAM_CAPTURE_MODE_RELAXED) is GLOBAL
    assert cu.cuThreadExchangeStreamCaptureMode(GLOBAL) is cu.CU_STREAM_CAPTURE_MODE_RELAXED


def conditional(primary, kind, size, value):
    graph = cu.cuGraphCreate()
    handle = cu.cuGraphConditionalHandleCreate(
        graph, primary, value, cu.CU_GRAPH_COND_ASSIGN_DEFAULT
    )
    node = cu.CUgraphNodeParams(
        conditional={"handle": handle, "type": kind, "size": size, "ctx": primary}
    )
    cu.cuGraphAddNode(graph, [], None, node)
    return graph, handle, node.conditional.phGraph_out


@pytest.mark.parametrize(
    ("kind", "size", "value", "digit"),
    [
        (cu.CU_GRAPH_COND_TYPE_IF, 2, 1, 1),
        (cu.CU_GRAPH_COND_TYPE_IF, 2, 0, 2),
        (cu.CU_GRAPH_COND_TYPE_SWITCH, 4, 2, 3),
    ],
)
def test_a_condition_picks_one_of_the_bodies_that_cuda_made(
    primary, number, kind, size, value, digit
):
    graph, _, bodies = conditional(primary, kind, size, value)
    assert len(bodies) == len(set(bodies)) == size
    for index, body in enumerate(bodies, 1):
        cu.cuGraphAddKernelNode(body, [], append_node(number, index))
    replay(graph)
    assert words(number) == [digit]


def test_a_kernel_ends_a_loop(primary, number, stream, kernel):
    source = """extern "C" __device__ void cudaGraphSetConditional(unsigned long long, unsigned);
    extern "C" __global__ void step(unsigned *p, unsigned long long handle) {
        cudaGraphSetConditional(handle, ++*p < 5);
    }"""
    step = kernel(source, "step")
    graph, handle, (body,) = conditional(primary, cu.CU_GRAPH_COND_TYPE_WHILE, 1, 1)
    cu.cuStreamBeginCaptureToGraph(stream, body, [], None, GLOBAL)
    launch(step, number, handle, stream=stream)
    cu.cuStreamEndCapture(stream)
    replay(graph)
    assert words(number) == [5]


def test_a_graph_allocates_and_frees_memory(device, primary):
    graph, out = cu.cuGraphCreate(), poisoned(4)
    wanted = cu.CUDA_MEM_ALLOC_NODE_PARAMS(poolProps=pool_properties(), bytesize=MIB)
    assert wanted.dptr is None
    node = cu.cuGraphAddMemAllocNode(graph, [], wanted)
    fill = {"dst": wanted.dptr, "value": 47, "elementSize": 4, "width": 1, "height": 1}
    node = cu.cuGraphAddMemsetNode(graph, [node], fill, primary)
    copy = {"srcDevice": wanted.dptr, "dstDevice": out, "WidthInBytes": 4, "Height": 1, "Depth": 1}
    node = cu.cuGraphAddMemcpyNode(graph, [node], copy, primary)
    node = cu.cuGraphAddMemFreeNode(graph, [node], wanted.dptr)
    assert cu.cuGraphMemFreeNodeGetParams(node) == wanted.dptr
    with cu.cuGraphInstantiate(graph) as executable:
        replay(executable)
    assert words(out) == [47]
    graph.close()

    now, peak = cu.CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT, cu.CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH
    reserved = cu.cuDeviceGetGraphMemAttribute(device, now)
    assert cu.cuDeviceGetGraphMemAttribute(device, peak) >= reserved >= MIB
    cu.cuDeviceGraphMemTrim(device)
    cu.cuDeviceSetGraphMemAttribute(device, peak, 0)
    assert cu.cuDeviceGetGraphMemAttribute(device, now) < reserved
    assert cu.cuDeviceGetGraphMemAttribute(device, peak) < reserved


def test_a_user_object_is_destroyed_with_its_last_reference():
    destroyed, graph = threading.Event(), cu.cuGraphCreate()
    thing = cu.cuUserObjectCreate(destroyed.set, 1, cu.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
    cu.cuUserObjectRetain(thing, 2)
    cu.cuGraphRetainUserObject(graph, thing, 1, cu.CU_GRAPH_USER_OBJECT_MOVE)
    cu.cuGraphRetainUserObject(graph, thing, 2)
    cu.cuUserObjectRelease(thing, 2)
    cu.cuGraphReleaseUserObject(graph, thing, 2)
    assert not destroyed.is_set()
    cu.cuGraphReleaseUserObject(graph, thing, 1)
    assert destroyed.wait(30)
