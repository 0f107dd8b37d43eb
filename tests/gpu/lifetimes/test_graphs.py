import gc
import time
import weakref

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.compiler import load_kernel
from tests.gpu.lifetimes.tools import (
    SOURCE,
    allocated,
    capturing,
    churn,
    held_back,
    isolated,
    launch,
    new_stream,
    read,
    zeros,
)


def fill(memory, value=5):
    return {"dst": memory, "value": value, "elementSize": 4, "width": 1, "height": 1}


def run(executable):
    cu.cuGraphLaunch(executable)
    cu.cuCtxSynchronize()


def eventually_freed(address):
    """CUDA destroys a user object on a thread of its own, some time after the graph."""
    for _ in range(1000):
        cu.cuCtxSynchronize()
        if not allocated(address):
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("how", ["nodes", "capture", "child graph", "address given out"])
@isolated
def test_memory_and_callbacks_live_as_long_as_the_graph_its_clone_and_its_executable(how):
    memory, stream, graphs, calls = zeros(4), new_stream(), [], []
    address, callback = memory.address, lambda: calls.append(1)
    if how == "capture":
        with capturing(stream, graphs):
            cu.cuMemsetD32Async(memory, 5, 1, stream)
            cu.cuLaunchHostFunc(stream, callback)
    else:
        graphs.append(cu.cuGraphCreate())
        cu.cuGraphAddMemsetNode(graphs[0], None, fill(memory), cu.cuCtxGetCurrent())
        cu.cuGraphAddHostNode(graphs[0], None, {"fn": callback})
    if how == "child graph":
        graphs.append(cu.cuGraphCreate())
        cu.cuGraphAddChildGraphNode(graphs[1], None, graphs.pop(0))
    if how == "address given out":
        graphs.append(cu.CUgraph(graphs.pop().detach()))
    callback = weakref.ref(callback)
    del memory
    clone = cu.cuGraphClone(graphs[0])
    cu.cuGraphDestroy(graphs.pop())
    executable = cu.cuGraphInstantiate(clone)
    del clone
    gc.collect()
    for _ in range(5):
        run(executable)
    assert read(address) == [5] and calls == [1] * 5
    with held_back(stream):
        cu.cuGraphLaunch(executable, stream)
        del executable
        assert allocated(address)
    assert eventually_freed(address) and calls == [1] * 6 and callback() is None


@isolated
def test_a_conditional_body_survives_what_ending_its_capture_returns():
    graph, stream, memory, context = (
        cu.cuGraphCreate(),
        new_stream(),
        zeros(4),
        cu.cuCtxGetCurrent(),
    )
    handle = cu.cuGraphConditionalHandleCreate(graph, context, 1, cu.CU_GRAPH_COND_ASSIGN_DEFAULT)
    condition = {"handle": handle, "type": cu.CU_GRAPH_COND_TYPE_IF, "size": 1, "ctx": context}
    parameters = cu.CUgraphNodeParams(conditional=condition)
    cu.cuGraphAddNode(graph, None, None, parameters)
    body = parameters.conditional.phGraph_out[0]
    cu.cuStreamBeginCaptureToGraph(stream, body, None, None, cu.CU_STREAM_CAPTURE_MODE_RELAXED)
    launch(load_kernel(SOURCE, "add"), stream, memory, np.int32(0), np.int32(4))
    cu.cuStreamEndCapture(stream)
    del body, parameters
    gc.collect()
    run(cu.cuGraphInstantiate(graph))
    assert read(memory) == [4]


@isolated
def test_returned_edges_are_unchanged_by_heap_churn():
    graph = cu.cuGraphCreate()
    nodes = [cu.cuGraphAddEmptyNode(graph, None)]
    for _ in range(20):
        nodes.append(cu.cuGraphAddEmptyNode(graph, nodes[-1:]))
    addresses = [node.address for node in nodes]
    sources, targets, data = cu.cuGraphGetEdges(graph)
    del graph, nodes
    gc.collect()
    churn()
    assert [node.address for node in [*sources, targets[-1]]] == addresses
    assert data == [cu.CUgraphEdgeData()] * 20
    assert cu.cuGraphNodeGetType(sources[0]) == cu.CU_GRAPH_NODE_TYPE_EMPTY


@isolated
def test_freed_memory_stops_a_launch_only_while_a_node_still_uses_it():
    stream, old, new, graphs = new_stream(), zeros(4), zeros(4), []
    with capturing(stream, graphs):
        cu.cuMemsetD32Async(old, 1, 1, stream)
    stale = cu.cuGraphInstantiate(graphs[0])
    cu.cuGraphMemsetNodeSetParams(cu.cuGraphGetNodes(graphs[0])[0], fill(new))
    cu.cuMemFree(old)
    with pytest.raises(ReleasedError, match="the graph uses"):
        run(stale)
    run(cu.cuGraphInstantiate(graphs[0]))
    assert read(new) == [5]


@isolated
def test_a_forked_capture_keeps_what_its_other_stream_used_and_allocated():
    stream, other, event = new_stream(), new_stream(), cu.cuEventCreate()
    result, source, graphs = zeros(4), zeros(4), []
    cu.cuMemsetD32Async(source, 8, 1, other)
    with capturing(stream, graphs):
        cu.cuEventRecord(event, stream)
        cu.cuStreamWaitEvent(other, event)
        with cu.cuMemAllocAsync(4, other) as scratch:
            cu.cuMemcpyDtoDAsync(scratch, source, 4, other)
            cu.cuMemcpyDtoDAsync(result, scratch, 4, other)
        cu.cuEventRecord(event, other)
        cu.cuStreamWaitEvent(stream, event)
        del other, source, scratch
    cu.cuCtxSynchronize()
    run(cu.cuGraphInstantiate(graphs.pop()))
    assert read(result) == [8]


@isolated
def test_a_pytorch_graph_keeps_what_cubind_launched_into_it():
    import torch

    add, ours = load_kernel(SOURCE, "add"), new_stream()
    for stream in (torch.cuda.Stream(), torch.cuda.ExternalStream(ours.address)):
        total = torch.zeros(1, dtype=torch.int32, device="cuda")
        memory, bystanders = zeros(4), [zeros(4), cu.cuMemAllocHost(4)]
        address, calls, graph = memory.address, [], torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            launch(add, stream.cuda_stream, memory, np.int32(0), np.int32(2))
            cu.cuMemcpyDtoDAsync(total, memory, 4, stream.cuda_stream)
            cu.cuLaunchHostFunc(stream.cuda_stream, lambda calls=calls: calls.append(1))
            del memory, bystanders
        cu.cuCtxSynchronize()
        for _ in range(5):
            graph.replay()
        assert total.item() == 10 and calls == [1] * 5
        del graph
        assert eventually_freed(address)

    # PyTorch would hand a dropped tensor's memory to the next one.
    source = torch.full((1,), 7, dtype=torch.int32, device="cuda")
    torch.cuda.synchronize()
    with held_back(ours):
        cu.cuMemcpyDtoDAsync(total, source, 4, ours)
        address = source.data_ptr()
        del source
        assert address not in [torch.empty_like(total).data_ptr() for _ in range(4)]
    cu.cuStreamSynchronize(ours)
    assert total.item() == 7
