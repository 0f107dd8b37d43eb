"""Each kind of node does its work, gives its parameters back, and takes new ones."""

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu.driver.support import (
    POISON32,
    append_kernel,
    append_node,
    counter,
    held,
    poisoned,
    replay,
    upload,
    words,
)


@pytest.fixture
def graph():
    return cu.cuGraphCreate()


@pytest.fixture(params=["named", "None"])
def where(request, primary):
    return primary if request.param == "named" else None


def run_three_ways(graph, kind, parameters, observe, *more):
    """Run a node as added with value 1, as set to 2, and as set to 3 in the executable.

    Return the node, and what was observed after each run.
    """
    node = getattr(cu, f"cuGraphAdd{kind}Node")(graph, [], parameters(1), *more)
    replay(graph)
    seen = [observe()]
    getattr(cu, f"cuGraph{kind}NodeSetParams")(node, parameters(2))
    executable = cu.cuGraphInstantiate(graph)
    replay(executable)
    seen.append(observe())
    getattr(cu, f"cuGraphExec{kind}NodeSetParams")(executable, node, parameters(3), *more)
    replay(executable)
    return node, [*seen, observe()]


def test_a_kernel_node(graph):
    number, function = counter(), append_kernel()
    node, seen = run_three_ways(
        graph, "Kernel", lambda n: append_node(number, n, function), lambda: words(number)
    )
    assert seen == [[1], [12], [123]]
    back = cu.cuGraphKernelNodeGetParams(node)
    assert (back.func, back.gridDimX, back.blockDimZ) == (function, 1, 1)
    cu.cuGraphAddKernelNode(graph, [node], back)  # the arguments came back too
    replay(graph)
    assert words(number) == [12322]


def test_a_memset_node(graph, where):
    out = poisoned(16)

    def fill(n):
        return cu.CUDA_MEMSET_NODE_PARAMS(dst=out + 4, value=n, elementSize=4, width=2, height=1)

    node, seen = run_three_ways(graph, "Memset", fill, lambda: words(out), where)
    assert seen == [[POISON32, n, n, POISON32] for n in (1, 2, 3)]
    back = cu.cuGraphMemsetNodeGetParams(node)
    assert (back.dst, back.value, back.elementSize, back.width) == (out + 4, 2, 4, 2)


def test_a_memcpy_node(graph, where):
    source, out = upload(np.uint32([10, 11, 12, 13])), poisoned(8)

    def copy(n):
        return cu.CUDA_MEMCPY3D(
            srcDevice=source + 4 * n, dstDevice=out, WidthInBytes=4, Height=1, Depth=1
        )

    node, seen = run_three_ways(graph, "Memcpy", copy, lambda: words(out), where)
    assert seen == [[n, POISON32] for n in (11, 12, 13)]
    back = cu.cuGraphMemcpyNodeGetParams(node)
    assert (back.srcDevice, back.dstDevice, back.WidthInBytes) == (source + 8, out, 4)


def test_a_host_node(graph):
    calls = []
    node, _ = run_three_ways(graph, "Host", lambda n: {"fn": lambda: calls.append(n)}, list)
    cu.cuGraphHostNodeGetParams(node).fn()
    assert calls == [1, 2, 3, 2]


def test_a_node_of_memory_operations(graph, primary):
    out = poisoned(12)

    def writes(n):
        each = [{"writeValue": {"address": out + 8 * i, "value": n + i}} for i in range(2)]
        return cu.CUDA_BATCH_MEM_OP_NODE_PARAMS(ctx=primary, paramArray=each)

    node, seen = run_three_ways(graph, "BatchMemOp", writes, lambda: words(out))
    assert seen == [[n, POISON32, n + 1] for n in (1, 2, 3)]
    back = cu.cuGraphBatchMemOpNodeGetParams(node)
    assert back.count == len(back.paramArray) == 2
    assert back == writes(2)


@pytest.mark.parametrize("kind", ["Signal", "Wait"])
def test_a_node_of_no_semaphores_orders_its_neighbours(graph, kind):
    # Only a graphics API can make a semaphore.
    number, name = counter(), f"ExternalSemaphores{kind}Node"
    empty = getattr(cu, f"CUDA_EXT_SEM_{kind.upper()}_NODE_PARAMS")
    last = cu.cuGraphAddKernelNode(graph, [], append_node(number, 2))
    first = cu.cuGraphAddKernelNode(graph, [], append_node(number, 1))
    node = getattr(cu, f"cuGraphAdd{name}")(graph, [first], empty())
    cu.cuGraphAddDependencies(graph, [node], [last])
    assert cu.cuGraphNodeGetType(node).name == f"CU_GRAPH_NODE_TYPE_EXT_SEMAS_{kind.upper()}"
    getattr(cu, f"cuGraph{name}SetParams")(node, empty())
    assert getattr(cu, f"cuGraph{name}GetParams")(node, out=empty(numExtSems=9)) == empty()
    executable = cu.cuGraphInstantiate(graph)
    getattr(cu, f"cuGraphExec{name}SetParams")(executable, node, empty())
    replay(executable)
    assert words(number) == [12]


def test_a_child_graph_node(graph):
    number, function = counter(), append_kernel()

    def child(digit):
        inner = cu.cuGraphCreate()
        cu.cuGraphAddKernelNode(inner, [], append_node(number, digit, function))
        return inner

    node = cu.cuGraphAddChildGraphNode(graph, [], child(1))
    replay(graph)
    (inner,) = cu.cuGraphGetNodes(cu.cuGraphChildGraphNodeGetGraph(node))
    cu.cuGraphKernelNodeSetParams(inner, append_node(number, 2, function))
    executable = cu.cuGraphInstantiate(graph)
    replay(executable)
    cu.cuGraphExecChildGraphNodeSetParams(executable, node, child(3))
    replay(executable)
    assert words(number) == [123]


def with_the_last_of(events, graph, kind):
    """Return an executable whose node had each of three events in turn."""
    node = getattr(cu, f"cuGraphAddEvent{kind}Node")(graph, [], events[0])
    get = getattr(cu, f"cuGraphEvent{kind}NodeGetEvent")
    assert get(node) == events[0]
    getattr(cu, f"cuGraphEvent{kind}NodeSetEvent")(node, events[1])
    assert get(node) == events[1]
    executable = cu.cuGraphInstantiate(graph)
    getattr(cu, f"cuGraphExecEvent{kind}NodeSetEvent")(executable, node, events[2])
    return executable


def test_an_event_record_node(graph):
    events = [cu.cuEventCreate() for _ in range(3)]
    replay(with_the_last_of(events, graph, "Record"))
    assert cu.cuEventElapsedTime(events[2], events[2]) == 0
    with pytest.raises(cu.InvalidHandleError):  # it was never recorded
        cu.cuEventElapsedTime(events[1], events[1])


def wait_in_a_graph():
    events = [cu.cuEventCreate() for _ in range(3)]
    executable = with_the_last_of(events, cu.cuGraphCreate(), "Wait")
    busy, waiting = cu.cuStreamCreate(1), cu.cuStreamCreate(1)
    with held(busy):
        cu.cuEventRecord(events[2], busy)
        cu.cuGraphLaunch(executable, waiting)
        finished_early = cu.cuStreamQuery(waiting)
    cu.cuStreamSynchronize(waiting)
    return finished_early, cu.cuEventQuery(events[2])


@pytest.mark.asynchronous
def test_an_event_wait_node(in_child):
    assert in_child(wait_in_a_graph) == (False, True)


def test_a_node_of_any_type(graph):
    number, function = counter(), append_kernel()

    def kernel(digit):
        member = append_node(number, digit, function, cu.CUDA_KERNEL_NODE_PARAMS_v3)
        return cu.CUgraphNodeParams(kernel=member)

    node = cu.cuGraphAddNode(graph, [], None, kernel(1))
    replay(graph)
    cu.cuGraphNodeSetParams(node, kernel(2))
    executable = cu.cuGraphInstantiate(graph)
    replay(executable)
    cu.cuGraphExecNodeSetParams(executable, node, kernel(3))
    replay(executable)
    assert words(number) == [123]


def test_each_member_of_the_parameters_makes_its_type_of_node(graph, primary):
    source, out, calls, last = poisoned(4), poisoned(8), [], []
    fill = {"dst": source, "value": 5, "elementSize": 4, "width": 1, "height": 1, "ctx": primary}
    copy = {"srcDevice": source, "dstDevice": out, "WidthInBytes": 4, "Height": 1, "Depth": 1}
    write = {"writeValue": {"address": out + 4, "value": 6}}
    for member in (
        {"memset": fill},
        {"memcpy": {"copyCtx": primary, "copyParams": copy}},
        {"memOp": {"ctx": primary, "paramArray": [write]}},
        {"host": {"fn": lambda: calls.append(7)}},
        {"graph": {"graph": cu.cuGraphCreate()}},
        {"eventRecord": {"event": cu.cuEventCreate()}},
        {"eventWait": {"event": cu.cuEventCreate()}},
        {"type": cu.CU_GRAPH_NODE_TYPE_EMPTY},
    ):
        parameters = cu.CUgraphNodeParams(**member)
        last = [cu.cuGraphAddNode(graph, last, None, parameters)]
        assert cu.cuGraphNodeGetType(*last) is parameters.type
    replay(graph)
    assert words(out) + calls == [5, 6, 7]


def test_attributes_are_copied_to_another_kernel_node(graph):
    number = counter()
    source, target = (cu.cuGraphAddKernelNode(graph, [], append_node(number, n)) for n in (1, 2))
    window = cu.CUaccessPolicyWindow(base_ptr=number, num_bytes=4, hitRatio=0.375, hitProp=2)
    values = {
        cu.CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW: window,
        cu.CU_LAUNCH_ATTRIBUTE_PRIORITY: -2,
    }
    for attribute, value in values.items():
        cu.cuGraphKernelNodeSetAttribute(source, attribute, value)
    cu.cuGraphKernelNodeCopyAttributes(target, source)
    assert {each: cu.cuGraphKernelNodeGetAttribute(target, each) for each in values} == values
