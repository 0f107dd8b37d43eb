"""Graphs as a whole: built, captured and updated."""

import threading

import numpy as np
import pytest

from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.driver.support import counter, words
from tests.gpu.runtime.support import appending, captured, load, play, run


@pytest.fixture
def number():
    return counter()


@pytest.fixture
def spelling(number, stream):
    """`spelling(1, 2)` is a graph that appends those digits, and its nodes in order."""
    kernel = load()

    def spelling(*digits):
        graph = captured(
            stream, lambda: [run(kernel, number, d, stream=stream) for d in np.uint32(digits)]
        )
        return graph, rt.cudaGraphGetNodes(graph)

    return spelling


def test_the_structure_is_what_was_captured_and_added(spelling, tmp_path):
    graph, (a, b) = spelling(1, 2)
    end, plain = rt.cudaGraphAddEmptyNode(graph, [b]), rt.cudaGraphEdgeData()
    assert rt.cudaGraphGetRootNodes(graph) == [a]
    assert rt.cudaGraphGetEdges(graph) == ([a, b], [b, end], [plain, plain])
    assert rt.cudaGraphNodeGetDependencies(b) == ([a], [plain])
    assert rt.cudaGraphNodeGetDependentNodes(b) == ([end], [plain])
    assert rt.cudaGraphNodeGetType(end) is rt.cudaGraphNodeTypeEmpty
    rt.cudaGraphDebugDotPrint(graph, path := tmp_path / "graph.dot")
    assert path.read_text().count(" -> ") == 2


def test_a_clone_is_rewired_without_its_original(spelling, number):
    graph, nodes = spelling(1, 2, 3)
    clone = rt.cudaGraphClone(graph)
    a, b, c = (rt.cudaGraphNodeFindInClone(node, clone) for node in nodes)
    rt.cudaGraphDestroyNode(c)
    rt.cudaGraphRemoveDependencies(clone, [a], [b])
    rt.cudaGraphAddDependencies(clone, [b], [a])
    for each in (graph, clone):
        play(each)
        rt.cudaGraphDestroy(each)
    assert words(number) == [12321]


def test_an_executable_has_its_flags_and_skips_a_disabled_node(spelling, number, stream):
    graph, (_, last) = spelling(1, 2)
    flags = rt.cudaGraphInstantiateFlagAutoFreeOnLaunch
    executable = rt.cudaGraphInstantiateWithFlags(graph, flags)
    rt.cudaGraphNodeSetEnabled(executable, last, False)
    assert rt.cudaGraphNodeGetEnabled(executable, last) is False
    assert rt.cudaGraphExecGetFlags(executable) is flags
    rt.cudaGraphUpload(executable, stream)
    rt.cudaGraphLaunch(executable, stream)
    rt.cudaGraphExecDestroy(executable)
    assert words(number) == [1]
    with pytest.raises(ReleasedError):
        play(executable)


def test_instantiation_names_the_node_at_fault(spelling, number):
    graph, _ = spelling(1)
    parameters = rt.cudaGraphInstantiateParams()
    play(rt.cudaGraphInstantiateWithParams(graph, parameters))
    assert (parameters.result_out, words(number)) == (rt.cudaGraphInstantiateSuccess, [1])

    host = rt.cudaGraphAddHostNode(graph, [], {"fn": print})
    parameters.flags = rt.cudaGraphInstantiateFlagDeviceLaunch
    with pytest.raises(rt.RuntimeApiError):
        rt.cudaGraphInstantiateWithParams(graph, parameters)
    assert parameters.result_out is rt.cudaGraphInstantiateNodeOperationNotSupported
    assert parameters.errNode_out == host


def test_an_update_takes_new_arguments_but_no_new_shape(spelling, number):
    executable = rt.cudaGraphInstantiate(spelling(1, 2)[0])
    info = rt.cudaGraphExecUpdate(executable, spelling(3, 4)[0])
    with pytest.raises(rt.GraphExecUpdateFailureError) as caught:
        rt.cudaGraphExecUpdate(executable, spelling(5)[0])
    assert info.result is rt.cudaGraphExecUpdateSuccess
    assert caught.value.resultInfo.result is rt.cudaGraphExecUpdateErrorTopologyChanged
    play(executable)
    assert words(number) == [34]


def test_a_capture_continues_a_graph_after_a_node_added_by_hand(spelling, number, stream):
    (graph, nodes), kernel = spelling(1), load()
    rt.cudaStreamBeginCaptureToGraph(stream, graph, nodes, None, rt.cudaStreamCaptureModeRelaxed)
    assert rt.cudaStreamIsCapturing(stream) is rt.cudaStreamCaptureStatusActive
    info = rt.cudaStreamGetCaptureInfo(stream)
    assert (info.graph_out, info.dependencies_out) == (graph, nodes)
    added = rt.cudaGraphAddKernelNode(graph, nodes, appending(number, 2, kernel))
    rt.cudaStreamUpdateCaptureDependencies(
        stream, [added], flags=rt.cudaStreamSetCaptureDependencies
    )
    run(kernel, number, np.uint32(3), stream=stream)
    rt.cudaStreamEndCapture(stream)  # dropping the result must not destroy the graph
    assert rt.cudaStreamGetCaptureInfo(stream).graph_out is None
    play(graph)
    assert words(number) == [123]


def test_the_threads_capture_mode_is_the_drivers():
    before = rt.cudaThreadExchangeStreamCaptureMode(rt.cudaStreamCaptureModeThreadLocal)
    after = cu.cuThreadExchangeStreamCaptureMode(int(before))
    assert before is rt.cudaStreamCaptureModeGlobal
    assert after is cu.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL


def test_a_graph_holds_the_last_reference_to_a_user_object():
    graph, gone = rt.cudaGraphCreate(), threading.Event()
    thing = rt.cudaUserObjectCreate(gone.set, 2, rt.cudaUserObjectNoDestructorSync)
    rt.cudaUserObjectRetain(thing, 1)
    rt.cudaGraphRetainUserObject(graph, thing, 1, rt.cudaGraphUserObjectMove)
    rt.cudaUserObjectRelease(thing, 2)
    assert not gone.is_set()
    rt.cudaGraphReleaseUserObject(graph, thing, 1)
    assert gone.wait(30)
