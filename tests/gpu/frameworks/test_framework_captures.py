"""Launches inside the captures of PyTorch, CuPy and cubind. A failed capture spoils a process."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind import driver as cu
from cubind import gpu
from tests.gpu.frameworks.support import MIB, assert_all, isolated, kernels, operator

CHAINS = (65, 256), (2, 4 * MIB), (65, MIB)
"""The number of steps, and of elements."""


def captured_chain(torch, step, steps, count):
    """Check the replays of a chain of steps, and return the size of the graph's pool."""
    x, graph = torch.zeros(count, device="cuda"), torch.cuda.CUDAGraph()
    step(x)
    with torch.cuda.graph(graph):
        before, y = torch.cuda.memory_reserved(), x
        for _ in range(steps):
            y = step(y)
        pool = torch.cuda.memory_reserved() - before
    for start in (10, 20):
        x.fill_(start)
        graph.replay()
        assert_all(y, start + steps)
    return pool


@isolated("torch")
def test_torch_captures_kernels_with_the_pool_of_its_own_operations():
    import torch

    for chain in CHAINS:
        native = captured_chain(torch, lambda x: x + 1, *chain)
        ours = captured_chain(torch, operator(torch), *chain)
        assert ours <= native, f"{chain}: the pool has {ours} bytes, against {native}"


@isolated("cupy")
def test_cupy_captures_kernels_with_the_pool_of_its_own_operations():
    import cupy

    def pool_of(step, steps, count):
        pool, stream = cupy.cuda.MemoryPool(), cupy.cuda.Stream(non_blocking=True)
        with stream, cupy.cuda.using_allocator(pool.malloc):
            y = x = cupy.zeros(count, "f4")
            step(x)
            stream.begin_capture()
            for _ in range(steps):
                y = step(y)
            graph = stream.end_capture()
            for start in (10, 20):
                x.fill(start)
                graph.launch(stream)
                assert_all(y.get(), start + steps)
        return pool.total_bytes()

    for chain in CHAINS:
        native, ours = pool_of(lambda x: x + 1, *chain), pool_of(operator(cupy), *chain)
        assert ours <= native, f"{chain}: the pool has {ours} bytes, against {native}"


def assert_only_replays_count(x, replay):
    for replays in range(3):
        gpu.Device(0).synchronize()
        assert_all(x, replays)
        replay()


@isolated()
def test_cubind_captures_a_launch_that_names_no_stream():
    dev, k = gpu.Device(0), kernels()
    x = dev.zeros(32, "f4")
    with dev.stream().capture() as graph:
        k.increment[1, 32](x, 32)
    assert_only_replays_count(x, graph.launch)


@isolated("torch")
def test_torch_captures_a_launch_that_names_no_stream():
    import torch

    k, x, graph = kernels(), gpu.Device(0).zeros(32, "f4"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        k.increment[1, 32](x, 32)
    assert_only_replays_count(x, graph.replay)


@isolated("cupy")
def test_cupy_captures_a_launch_that_names_no_stream():
    import cupy

    k, x = kernels(), gpu.Device(0).zeros(32, "f4")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        k.increment[1, 32](x, 32)
        graph = stream.end_capture()
    assert_only_replays_count(x, graph.launch)


@pytest.mark.parametrize("inside", [False, True], ids=["dropped after", "dropped inside"])
@isolated("torch")
def test_a_torch_graph_keeps_an_array(inside):
    import torch

    dev, k, graph = gpu.Device(0), kernels(), torch.cuda.CUDAGraph()
    x, y = dev.to_device(np.full(256, 5, "f4")), torch.zeros(256, device="cuda")
    address = x.address
    with torch.cuda.graph(graph):
        k.add_one[1, 256](x, y, 256)
        if inside:
            x = None
    del x
    gc.collect()
    dev.synchronize()
    others = [dev.zeros(256, "f4") for _ in range(16)]
    dev.synchronize()
    graph.replay()
    assert_all(y, 6)
    assert address not in [other.address for other in others]


@isolated("torch")
def test_another_thread_may_drop_an_export_while_torch_captures():
    import torch

    dev, graph, x = gpu.Device(0), torch.cuda.CUDAGraph(), torch.zeros(32, device="cuda")
    exports = [torch.from_dlpack(dev.zeros(32, "f4"))]
    with ThreadPoolExecutor(1) as pool, torch.cuda.graph(graph):
        x += 1
        pool.submit(exports.clear).result()
    graph.replay()
    assert_all(x, 1)


@isolated()
def test_a_number_of_any_type_is_filled_in_by_each_launch():
    dev = gpu.Device(0)
    x = dev.zeros(33, "f8")
    with dev.stream().capture() as graph:
        x[:] = 0.1
    assert_all(x, 0)
    graph.launch()
    assert_all(x, 0.1)


@isolated()
def test_an_array_is_made_beside_the_capture_of_a_blocking_stream():
    with gpu.Device(0) as dev:
        stream, k = cu.cuStreamCreate(), kernels()
        cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_RELAXED)
        x = dev.zeros(32, "f4")
        k.increment[1, 32, stream](x, 32)
        graph = cu.cuGraphInstantiate(cu.cuStreamEndCapture(stream))
        assert_only_replays_count(x, lambda: cu.cuGraphLaunch(graph, stream))


def test_torch_can_wrap_the_default_stream(dev, k, torch):
    x = torch.zeros(32, device="cuda")
    with torch.cuda.stream(torch.cuda.ExternalStream(dev.default_stream.address)):
        k.slow_fill[1, 32, dev.default_stream](x, 1.0, 32)
        assert_all(x + 1, 2)
