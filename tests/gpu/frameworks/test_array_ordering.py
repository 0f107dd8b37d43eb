"""An array is ordered wherever it is used, and streams wait for no more than they have to."""

import statistics
import sys

import numpy as np
import pytest

from cubind import cublas, gpu
from cubind import driver as cu
from tests.gpu.frameworks.support import ROUNDS, assert_all, delay, isolated, kernels

pytestmark = pytest.mark.asynchronous


def two_streams(dev):
    return dev.stream(), dev.stream()


def run_late(stream, work, in_graph):
    """Return the graph, if any, so that its release cannot be what waits for the work."""
    graph = None
    if in_graph:
        with stream.capture() as graph:
            work()
        work = graph.launch
    delay(stream)
    work()
    return graph


@pytest.mark.parametrize("in_graph", [False, True])
def test_a_copy_waits_for_a_memset(dev, in_graph):
    x, stream = dev.zeros(32, "u4"), dev.stream()
    _graph = run_late(stream, lambda: cu.cuMemsetD32Async(x, 7, 32, stream), in_graph)
    assert_all(x, 7)


@pytest.mark.parametrize("in_graph", [False, True])
def test_a_copy_waits_for_cublas(dev, in_graph):
    x, stream = dev.to_device(np.ones(32, "f4")), dev.stream()
    with cublas.cublasCreate() as handle:
        cublas.cublasSetStream(handle, stream)
        cublas.cublasSscal(handle, 32, 2.0, x, 1)
        _graph = run_late(stream, lambda: cublas.cublasSscal(handle, 32, 3.0, x, 1), in_graph)
        assert_all(x, 6)


_LOOP = """
extern "C" __device__ void cudaGraphSetConditional(unsigned long long, unsigned);
extern "C" __global__ void step(unsigned *p, unsigned long long handle) {
    cudaGraphSetConditional(handle, ++*p < 5);
}
"""


@isolated()
def test_a_copy_waits_for_the_body_of_a_loop():
    dev, context, graph = gpu.Device(0), cu.cuCtxGetCurrent(), cu.cuGraphCreate()
    step, x, stream = dev.compile(_LOOP).kernel("step"), dev.zeros(1, "u4"), dev.stream()
    handle = cu.cuGraphConditionalHandleCreate(graph, context, 1, cu.CU_GRAPH_COND_ASSIGN_DEFAULT)
    loop = {"handle": handle, "type": cu.CU_GRAPH_COND_TYPE_WHILE, "size": 1, "ctx": context}
    node = cu.CUgraphNodeParams(conditional=loop)
    cu.cuGraphAddNode(graph, [], None, node)
    (body,) = node.conditional.phGraph_out
    cu.cuStreamBeginCaptureToGraph(stream, body, [], None, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    step[1, 1, stream](x, handle)
    cu.cuStreamEndCapture(stream)
    executable = cu.cuGraphInstantiate(graph)
    for expected in (5, 6):
        delay(stream)
        cu.cuGraphLaunch(executable, stream)
        assert_all(x, expected)


def test_a_copy_waits_for_a_write_through_an_offset_pointer(dev, k):
    x, stream = dev.zeros(8, "f4"), dev.stream()
    k.slow_fill[1, 32, stream](x.pointer + 16, 3.0, 4)
    assert x.to_host().tolist() == [0] * 4 + [3] * 4


@pytest.mark.parametrize("space", ["__device__", "__constant__"])
def test_a_launch_waits_for_a_copy_to_a_variable(dev, space):
    module = dev.compile(f"{space} float level; __global__ void get(float *x) {{ *x = level; }}")
    get, level = module.kernel("get"), module.variable("level", "f4")
    source, x, copying, launching = dev.pinned(1, "f4"), dev.zeros(1, "f4"), *two_streams(dev)
    for value in ROUNDS:
        source[:] = value
        delay(copying)
        level.copy_from(source, copying)
        get[1, 1, launching](x)
        assert_all(x, value)


@isolated()
def test_a_free_does_not_wait_for_what_follows_the_last_use():
    freeing, using = two_streams(gpu.Device(0))
    flag, event = cu.cuMemAlloc(4), cu.cuEventCreate()
    cu.cuMemsetD32(flag, 0, 1)
    memory = cu.cuMemAllocAsync(1024, freeing)
    cu.cuCtxSynchronize()

    cu.cuMemsetD32Async(memory, 1, 256, using)
    cu.cuEventRecord(event, using)
    cu.cuStreamWaitValue32(using, flag, 1)
    cu.cuStreamWaitEvent(freeing, event)
    cu.cuMemFreeAsync(memory, freeing)
    cu.cuStreamWriteValue32(freeing, flag, 1)
    using.synchronize()
    seen = np.zeros(1, "u4")
    cu.cuMemcpyDtoH(seen, flag)
    assert_all(seen, 1)


@pytest.mark.parametrize("halves", [False, True], ids=["two arrays", "halves of one"])
@isolated()
def test_two_buffers_are_filled_and_read_at_once(halves):
    dev, k = gpu.Device(0), kernels()
    first, second = dev.zeros((2, 32), "f4") if halves else [dev.zeros(32, "f4") for _ in "ab"]
    results, (filling, reading) = dev.zeros((4, 32), "f4"), two_streams(dev)
    fill_gate, read_gate = dev.pinned(2, "i4"), dev.pinned(2, "i4")
    fill_gate[:] = read_gate[:] = 0
    dev.synchronize()

    k.fill[1, 32, filling](first, 10.0, 32)
    k.gate[1, 1, filling](fill_gate)
    k.fill[1, 32, filling](second, 20.0, 32)
    k.add_one[1, 32, reading](first, results[0], 32)
    reading.synchronize()
    assert not filling.query(), "reading one buffer waited for the other to be filled"
    fill_gate[0] = 1

    k.gate[1, 1, reading](read_gate)
    k.add_one[1, 32, reading](second, results[1], 32)
    k.fill[1, 32, filling](first, 30.0, 32)
    filling.synchronize()
    assert not reading.query(), "filling one buffer waited for the other to be read"

    k.fill[1, 32, filling](second, 40.0, 32)  # This one does have to wait.
    k.add_one[1, 32, reading](first, results[2], 32)
    k.add_one[1, 32, reading](second, results[3], 32)
    read_gate[0] = 1
    for row, expected in zip(results, [11, 21, 31, 41], strict=True):
        assert_all(row, expected)
    assert not (fill_gate[1] or read_gate[1]), "a gate gave up"


def calls_made(function, *arguments):
    """Count the calls of Python and C functions that one call leads to."""
    events, previous = [], sys.getprofile()
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        function(*arguments)
    finally:
        sys.setprofile(previous)
    return events.count("call") + events.count("c_call")


@pytest.mark.parametrize("step", [1, 2], ids=["every row", "every other row"])
def test_launching_a_graph_costs_the_same_for_any_number_of_rows(dev, k, step):
    def cost(rows):
        x = dev.zeros((rows * step, 4), "f4")[::step]
        with dev.stream().capture() as graph:
            for row in x:
                k.increment[1, 4](row, 4)
        counts = [calls_made(graph.launch) for _ in range(5)]
        assert_all(x, 5)
        return statistics.median(counts)

    assert cost(1000) <= 1.5 * cost(60)


@pytest.mark.parametrize("written", [False, True], ids=["read", "written"])
def test_a_launch_costs_the_same_however_many_streams_share_its_array(dev, k, written):
    def cost(count):
        x, streams = dev.zeros(4, "f4"), [dev.stream() for _ in range(count)]
        kernel, arguments = (k.increment, (x, 4)) if written else (k.look, (x,))
        for stream in streams:
            kernel[1, 4, stream](*arguments)
        counts = [calls_made(kernel[1, 4, stream], *arguments) for stream in streams[:60]]
        assert_all(x, count + 60 if written else 0)
        return statistics.median(counts)

    assert cost(1000) <= 2 * cost(60)
