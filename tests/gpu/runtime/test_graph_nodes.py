"""Each kind of node does its work, gives its parameters back, and takes new ones."""

import gc

import numpy as np
import pytest

from cubind import driver as cu
from cubind import runtime as rt
from tests.gpu.driver.support import (
    MIB,
    POISON32,
    append_node,
    counter,
    held,
    poisoned,
    upload,
    words,
)
from tests.gpu.runtime.support import (
    DEVICE,
    PINNED,
    appending,
    load,
    pitched,
    play,
    three_values,
)


def holding(parameters):
    graph = rt.cudaGraphCreate()
    rt.cudaGraphAddKernelNode(graph, [], parameters)
    return graph


@pytest.mark.parametrize("kind", ["Kernel", ""], ids=["kernel", "any type"])
def test_a_kernel_node(kind):
    number, kernel = counter(), load()

    def arguments(digit):
        if kind:
            return [appending(number, digit, kernel)]
        launch = appending(number, digit, kernel, rt.cudaKernelNodeParamsV2)
        edges = [None] * (digit == 1)  # only adding a node takes them
        return [*edges, rt.cudaGraphNodeParams(kernel=launch)]

    node, seen = three_values(kind, arguments, lambda: words(number))
    replay_with_the_driver(cu.cuGraphKernelNodeGetParams(node))
    assert [*seen, words(number)] == [[1], [12], [123], [1232]]


def replay_with_the_driver(parameters):
    graph = cu.cuGraphCreate()
    cu.cuGraphAddKernelNode(graph, [], parameters)
    play(graph)


@pytest.mark.parametrize("api", ["runtime", "driver"])
def test_a_node_that_the_runtime_cannot_read_says_what_can(api):
    if rt.cudaRuntimeGetVersion() >= 13010:
        pytest.skip("only the runtime of CUDA 13.0 is known to refuse these")
    graph = cu.cuGraphCreate()
    if api == "runtime":
        node = rt.cudaGraphAddKernelNode(graph, [], appending(counter(), 7))
    else:
        node = cu.cuGraphAddKernelNode(graph, [], append_node(counter(), 7))
    with pytest.raises(rt.InvalidDeviceFunctionError, match="cuGraphKernelNodeGetParams"):
        rt.cudaGraphKernelNodeGetParams(node)


def test_a_memset_node():
    out = poisoned(12)

    def fill(value):
        return rt.cudaMemsetParams(dst=out + 4, value=value, elementSize=4, width=1, height=1)

    node, seen = three_values("Memset", lambda n: [fill(n)], lambda: words(out))
    assert seen == [[POISON32, n, POISON32] for n in (1, 2, 3)]
    assert rt.cudaGraphMemsetNodeGetParams(node) == fill(2)


@pytest.mark.parametrize("suffix", ["", "1D"])
def test_a_memcpy_node(suffix):
    source, out = upload(np.uint32([10, 11, 12, 13])), poisoned(8)

    def copy(n):
        sides = {"srcPtr": pitched(source + 4 * n, (1, 4)), "dstPtr": pitched(out, (1, 4))}
        box = {**sides, "extent": (4, 1, 1), "kind": rt.cudaMemcpyDeviceToDevice}
        return (out, source + 4 * n, 4) if suffix else [box]

    node, seen = three_values("Memcpy", copy, lambda: words(out), suffix)
    assert seen == [[n, POISON32] for n in (11, 12, 13)]
    back = rt.cudaGraphMemcpyNodeGetParams(node)
    assert (back.srcPtr.ptr, back.dstPtr.ptr, back.extent.width) == (source + 8, out, 4)


def test_a_linear_copy_keeps_both_of_its_sides():
    graph, sides = rt.cudaGraphCreate(), [counter(), counter()]
    addresses = [side.address for side in sides]
    rt.cudaGraphAddMemcpyNode1D(graph, [], *sides, 4)
    del sides
    for release, kind in ((gc.collect, "Device"), (graph.close, "Unregistered")):
        release()
        rt.cudaDeviceSynchronize()
        kinds = {rt.cudaPointerGetAttributes(address).type.name for address in addresses}
        assert kinds == {f"cudaMemoryType{kind}"}


def test_a_host_node():
    calls = []
    node, seen = three_values("Host", lambda n: [{"fn": lambda: calls.append(n)}], calls.pop)
    rt.cudaGraphHostNodeGetParams(node).fn()
    assert seen + calls == [1, 2, 3, 2]


def test_a_child_graph_is_reached_and_replaced():
    number, kernel, graph = counter(), load(), rt.cudaGraphCreate()
    node = rt.cudaGraphAddChildGraphNode(graph, [], holding(appending(number, 1, kernel)))
    play(rt.cudaGraphClone(rt.cudaGraphChildGraphNodeGetGraph(node)))
    executable = rt.cudaGraphInstantiate(graph)
    rt.cudaGraphExecChildGraphNodeSetParams(executable, node, holding(appending(number, 2, kernel)))
    play(executable)
    assert words(number) == [12]


def event_node(kind):
    """Return an executable, and the last of three events that its node had in turn."""
    graph, name = rt.cudaGraphCreate(), f"Event{kind}Node"
    first, second, third = (rt.cudaEventCreate() for _ in range(3))
    node = getattr(rt, f"cudaGraphAdd{name}")(graph, [], first)
    getattr(rt, f"cudaGraph{name}SetEvent")(node, second)
    assert getattr(rt, f"cudaGraph{name}GetEvent")(node) == second
    executable = rt.cudaGraphInstantiate(graph)
    getattr(rt, f"cudaGraphExec{name}SetEvent")(executable, node, third)
    return executable, third


def test_a_node_records_its_latest_event():
    executable, event = event_node("Record")
    with pytest.raises(rt.InvalidResourceHandleError):  # not recorded yet
        rt.cudaEventElapsedTime(event, event)
    play(executable)
    assert rt.cudaEventElapsedTime(event, event) == 0


def finishes_before_its_event():
    executable, event = event_node("Wait")
    busy, other = (rt.cudaStreamCreateWithFlags(rt.cudaStreamNonBlocking) for _ in range(2))
    with held(busy):
        rt.cudaEventRecord(event, busy)
        rt.cudaGraphLaunch(executable, other)
        return rt.cudaStreamQuery(other)


@pytest.mark.asynchronous
def test_a_node_waits_for_its_latest_event(in_child):
    assert in_child(finishes_before_its_event) is False


@pytest.mark.parametrize("kind", ["Signal", "Wait"])
def test_a_node_of_no_semaphores_has_its_type(kind):
    # Only a graphics API can make a semaphore.
    parameters = getattr(rt, f"cudaExternalSemaphore{kind}NodeParams")
    node, _ = three_values(f"ExternalSemaphores{kind}", lambda _: [parameters()], list)
    assert rt.cudaGraphNodeGetType(node).name == f"cudaGraphNodeTypeExtSemaphore{kind}"
    read = getattr(rt, f"cudaGraphExternalSemaphores{kind}NodeGetParams")
    assert read(node, out=parameters(numExtSems=9)) == parameters()


def test_an_attribute_is_copied_from_the_second_node_to_the_first():
    graph, priority = rt.cudaGraphCreate(), rt.cudaKernelNodeAttributePriority
    nodes = [rt.cudaGraphAddKernelNode(graph, [], appending(counter(), 1)) for _ in range(2)]
    rt.cudaGraphKernelNodeSetAttribute(nodes[1], priority, -2)
    rt.cudaGraphKernelNodeCopyAttributes(*nodes)
    assert [rt.cudaGraphKernelNodeGetAttribute(node, priority) for node in nodes] == [-2, -2]


def test_nodes_allocate_and_free_memory_that_the_device_accounts_for(device):
    out = poisoned(4)
    wanted = rt.cudaMemAllocNodeParams(
        poolProps={"allocType": PINNED, "location": DEVICE}, bytesize=MIB
    )
    with rt.cudaGraphCreate() as graph:
        node = rt.cudaGraphAddMemAllocNode(graph, [], wanted)
        scratch = wanted.dptr
        assert (rt.cudaGraphMemAllocNodeGetParams(node).dptr, scratch.nbytes) == (scratch, MIB)
        for target, source in ((scratch, upload(np.uint32([47]))), (out, scratch)):
            node = rt.cudaGraphAddMemcpyNode1D(graph, [node], target, source, 4)
        node = rt.cudaGraphAddMemFreeNode(graph, [node], scratch)
        assert rt.cudaGraphMemFreeNodeGetParams(node) == scratch
        play(graph)
    assert words(out) == [47]

    peak = rt.cudaGraphMemAttrReservedMemHigh
    before = rt.cudaDeviceGetGraphMemAttribute(device, peak)
    rt.cudaDeviceGraphMemTrim(device)
    rt.cudaDeviceSetGraphMemAttribute(device, peak, 0)
    assert rt.cudaDeviceGetGraphMemAttribute(device, peak) <= before - MIB


@pytest.mark.parametrize("choice", [0, 2])
def test_a_switch_runs_the_body_that_its_handle_names(choice):
    graph, number = rt.cudaGraphCreate(), counter()
    handle = rt.cudaGraphConditionalHandleCreate(graph, choice, rt.cudaGraphCondAssignDefault)
    switch = {"handle": handle, "type": rt.cudaGraphCondTypeSwitch, "size": 3}
    rt.cudaGraphAddNode(graph, [], None, node := rt.cudaGraphNodeParams(conditional=switch))
    for index, body in enumerate(node.conditional.phGraph_out):
        rt.cudaGraphAddKernelNode(body, [], appending(number, 5 + index))
    play(graph)
    assert words(number) == [5 + choice]
