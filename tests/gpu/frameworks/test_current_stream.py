"""Where work goes when it names no stream. Capturing shows that, without any race."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.frameworks.support import assert_all, held_back, kernels


@contextmanager
def counting(*streams):
    """Give a list that afterwards has the number of pieces of work that each stream got."""
    counts = []
    kernels()
    for stream in streams:
        cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_RELAXED)
    try:
        yield counts
    finally:
        graphs = [cu.cuStreamEndCapture(stream) for stream in streams]
    counts += [len(cu.cuGraphGetNodes(graph)) for graph in graphs]


def launch(times=1):
    for _ in range(times):
        kernels().nothing[1, 1]()


@pytest.fixture
def streams(dev):
    return dev.stream(), dev.stream()


def test_the_innermost_block_wins_and_the_outer_one_returns(streams):
    outer, inner = streams
    with counting(outer, inner) as counts:
        launch(16)
        with outer.current() as entered:
            launch(1)
            with inner.current():
                launch(2)
                with outer.current():
                    launch(4)
            launch(8)
        launch(16)
    assert entered is outer
    assert counts == [13, 2]


def test_an_exception_ends_the_block(streams):
    outer, inner = streams
    with counting(outer, inner) as counts, outer.current():
        with pytest.raises(KeyError), inner.current():
            raise KeyError
        launch()
    assert counts == [1, 0]


def test_a_named_stream_wins(k, streams):
    current, named = streams
    with counting(current, named) as counts, current.current():
        k.nothing[1, 1, named]()
    assert counts == [0, 1]


def test_the_default_stream_can_be_made_current_again(dev, k, streams):
    x = dev.zeros(32, "f4")
    with counting(streams[0]) as counts, streams[0].current(), dev.default_stream.current():
        k.fill[1, 32](x, 3.0, 32)
    assert counts == [0]
    assert_all(x, 3)


def test_the_stream_is_chosen_at_the_launch_and_not_with_the_grid(k, streams):
    first, second = streams
    with counting(first, second) as counts:
        with first.current():
            configured = k.nothing[1, 1]
        with second.current():
            configured()
    assert counts == [0, 1]


def test_copies_and_fills_go_to_the_current_stream(dev, streams):
    x, y = dev.zeros(32, "f4"), dev.zeros(32, "f4")
    with counting(*streams) as counts, streams[0].current():
        y.copy_from(x)
        dev.zeros(32, "f4")
    assert counts == [2, 0]


def test_a_graph_is_launched_on_the_current_stream(dev, k, streams):
    (captured, current), x = streams, dev.zeros(32, "f4")
    with captured.capture() as graph:
        k.increment[1, 32](x, 32)
    with counting(captured) as counts, current.current():
        graph.launch()
    assert counts == [0]
    assert_all(x, 1)


def test_a_closed_stream_cannot_be_current(dev):
    stream = dev.stream()
    stream.close()
    with pytest.raises(ReleasedError), stream.current():
        launch()


def test_each_thread_has_its_own(streams):
    inside = threading.Barrier(2, timeout=20)

    def work(stream, times):
        with stream.current():
            inside.wait()
            launch(times)
            inside.wait()

    with counting(*streams) as counts, ThreadPoolExecutor(2) as pool:
        list(pool.map(work, streams, [1, 2]))
    assert counts == [1, 2]


def test_a_block_does_not_reach_a_thread_that_is_running(streams):
    with counting(streams[0]) as counts, ThreadPoolExecutor(1) as pool:
        pool.submit(launch).result()
        with streams[0].current():
            pool.submit(launch, 2).result()
            launch()
    assert counts == [1]


def test_each_task_has_its_own(streams):
    async def work(stream, times):
        with stream.current():
            for _ in range(3):
                await asyncio.sleep(0)
                launch(times)

    async def outside():
        for _ in range(3):
            await asyncio.sleep(0)
            launch(16)

    async def main():
        await asyncio.gather(work(streams[0], 1), work(streams[1], 2), outside())

    with counting(*streams) as counts:
        asyncio.run(main())
    assert counts == [3, 6]


def test_a_task_keeps_the_stream_that_was_current_when_it_was_made(streams):
    async def work():
        launch(2)

    async def main():
        with streams[0].current():
            task = asyncio.create_task(work())
        with streams[1].current():
            await task
            launch()

    with counting(*streams) as counts:
        asyncio.run(main())
    assert counts == [2, 1]


@pytest.mark.asynchronous
def test_a_tensor_goes_to_torchs_stream_unless_a_block_names_another(dev, k, torch):
    theirs, ours = torch.cuda.Stream(), dev.stream()
    with torch.cuda.stream(theirs):
        x = torch.zeros(32, device="cuda")
        with held_back(theirs):
            k.increment[1, 32](x, 32)
            assert ours.query() and dev.default_stream.query()
            with ours.current():
                k.increment[1, 32](x, 32)
            assert not ours.query()
        assert_all(x, 2)
