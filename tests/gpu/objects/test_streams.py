import asyncio
import gc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import driver as cu
from cubind import gpu
from cubind.errors import ReleasedError


def test_work_on_an_array_is_ordered_across_streams(dev, saxpy, slow_fill):
    one, two, x, y = dev.stream(), dev.stream(), dev.zeros(8, "f4"), dev.zeros(8, "f4")
    for turn in (1, 2, 3):
        slow_fill[1, 32, one](x, turn, 8)
        saxpy[1, 8, two](1.0, x, y, 8)  # reads after a write
        slow_fill[1, 32, two](dev.empty(1, "f4", two), 0.0, 1)
        saxpy[1, 8, two](1.0, x, y, 8)
        x.copy_from(np.full(8, 100, "f4"), one)  # writes after a read
    assert_array_equal(y.to_host(), 12)


def test_the_work_of_a_closed_stream_is_still_waited_for(dev, slow_fill):
    x = dev.zeros(8, "f4")
    with dev.stream() as stream:
        slow_fill[1, 32, stream](x, 1.0, 8)
    assert_array_equal(x.to_host(), 1)


def test_a_dropped_array_is_not_reused_while_a_kernel_has_it(dev, slow_fill):
    stream = dev.stream()
    slow_fill[1, 32, stream](dev.empty(256, "f4"), 9.0, 256)
    fresh = [dev.zeros(256, "f4") for _ in range(8)]
    stream.synchronize()
    assert not any(array.to_host().any() for array in fresh)


@pytest.mark.asynchronous
def test_separate_parts_of_an_array_do_not_wait_for_each_other(dev, module, saxpy):
    held, free, gate = dev.stream(), dev.stream(), module.kernel("gate")
    opened, out = dev.pinned(1, "i4"), dev.pinned((2, 4), "f4")
    x, y = dev.to_device(np.ones(4, "f4")), dev.zeros((2, 4), "f4")
    saxpy[1, 4](1.0, x, y, 0)
    opened[0], out[...] = 0, -1
    gate[1, 1, held](opened)
    for row, stream in enumerate([held, free]):
        saxpy[1, 4, stream](row + 1, x, y[row], 4)
        y[row].to_host(out[row], stream)
    free.synchronize()
    assert not held.query()
    assert_array_equal(out, [[-1] * 4, [2] * 4])
    opened[0] = 1
    assert_array_equal(y.to_host(), [[1] * 4, [2] * 4])


def test_events_time_and_order_work(dev, slow_fill):
    one, two, x, seen = dev.stream(), dev.stream(-1), dev.pinned(1, "f4"), []
    for wait in (lambda: one, one.record, lambda: cu.CUstream(one.address)):
        x[0] = 0
        start = one.record()
        slow_fill[1, 1, one](x, 4.0, 1)
        two.wait(wait())
        two.callback(lambda: seen.append(float(x[0])))
        end = two.record()
        assert end.milliseconds_since(start) > 0 and end.query()
    assert seen == [4, 4, 4]


@pytest.mark.asynchronous
def test_awaiting_a_stream_leaves_the_loop_free(dev, module):
    stream, opened = dev.stream(), dev.pinned(1, "i4")
    opened[0] = 0
    module.kernel("gate")[1, 1, stream](opened)

    async def main():
        cancelled, waiting = (asyncio.ensure_future(stream.done()) for _ in range(2))
        await asyncio.sleep(0)
        cancelled.cancel()
        assert not waiting.done()
        opened[0] = 1
        await waiting

    asyncio.run(main())


def await_a_fault():
    dev = gpu.Device(0)
    stream = dev.stream()
    source = (
        "__global__ void k(int *x) { for (auto t = clock64(); clock64() < t + 4e8;) {} *x = 1; }"
    )
    dev.compile(source).kernel("k")[1, 1, stream](None)
    with pytest.raises(cu.IllegalAddressError):
        asyncio.run(stream.done())


@pytest.mark.asynchronous
def test_awaiting_a_failed_stream_raises(in_child):
    in_child(await_a_fault, context=False)


def test_a_graph_replays_its_work_and_keeps_its_arrays(dev, saxpy, slow_fill):
    stream, calls, out = dev.stream(), [], dev.pinned(4, "f4")
    x, y = dev.to_device(np.ones(4, "f4")), dev.zeros(4, "f4")
    saxpy[1, 4, stream](0.0, x, y, 4)
    with stream.capture() as graph:
        spare = dev.zeros(4, "f4", stream)
        saxpy[1, 4, stream](2.0, x, spare, 4)
        saxpy[1, 4, stream](1.0, spare, y, 4)
        saxpy[1, 4, stream](1.0, x, y, 4)
        y.to_host(out, stream)
        stream.callback(lambda: calls.append(float(out[0])))
    del spare
    gc.collect()
    assert_array_equal(y.to_host(), 0)
    graph.launch()
    slow_fill[1, 32](x, 10.0, 4)
    graph.launch(dev.stream())
    assert_array_equal(y.to_host(), 33)
    with dev:
        cu.cuGraphLaunch(graph, stream)
        assert len(cu.cuGraphGetNodes(graph.definition)) == 6
    dev.synchronize()
    assert calls == [3, 33, 63]


def test_a_capture_can_fork_and_join(dev, saxpy):
    main, side = dev.stream(), dev.stream()
    x, y = dev.to_device(np.ones(4, "f4")), dev.zeros((2, 4), "f4")
    with main.capture() as graph:
        side.wait(main)
        saxpy[1, 4, main](1.0, x, y[0], 4)
        saxpy[1, 4, side](2.0, x, y[1], 4)
        main.wait(side)
    graph.launch(), graph.launch()
    assert_array_equal(y.to_host(), [[2] * 4, [4] * 4])


def test_a_failed_capture_leaves_the_stream_usable(dev, saxpy):
    stream, x = dev.stream(), dev.to_device(np.ones(4, "f4"))
    with pytest.raises(ValueError, match="pinned"), stream.capture() as graph:
        saxpy[1, 4, stream](5.0, x, x, 4)
        x.to_host(stream=stream)
    with pytest.raises(ReleasedError, match="capture"):
        graph.launch()
    saxpy[1, 4, stream](1.0, x, x, 4)
    assert_array_equal(x.to_host(), 2)
