"""What CUDA still uses stays alive, and is let go afterwards. The driver reports early frees."""

import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.lifetimes.harness import OWNED, settle

GLOBAL = cu.CU_STREAM_CAPTURE_MODE_GLOBAL


def foreign_stream(driver):
    driver.cuStreamCreate(cell := [0], 0)
    return cell[0]


@pytest.fixture(params=["own", "foreign", "legacy", "per thread"])
def stream(request, driver):
    if request.param in ("own", "foreign"):
        return cu.cuStreamCreate() if request.param == "own" else foreign_stream(driver)
    return None if request.param == "legacy" else cu.CU_STREAM_PER_THREAD


def array(driver):
    return driver.watch(np.zeros(8, np.uint8))


def captured(stream, function, *arguments):
    cu.cuStreamBeginCapture(stream, GLOBAL)
    function(*arguments)
    return cu.cuStreamEndCapture(stream)


def test_both_sides_of_a_pending_copy_outlive_their_owners(driver, stream):
    cu.cuMemcpyHtoDAsync(cu.cuMemAlloc(8), cu.cuMemAllocHost(8), hStream=stream)
    assert len(driver.live("device", "pinned")) == 2
    cu.cuStreamSynchronize(stream)
    assert not driver.live("device", "pinned")


def test_buffers_are_let_go_on_a_stream_that_nobody_synchronizes(driver, stream):
    buffers = []
    for index in range(1000):
        # Three a round, so that batches end in the middle of a call.
        target, source = array(driver), array(driver)
        cu.cuMemcpyAsync(target, source, 8, stream)
        cu.cuMemcpyHtoDAsync(8, array(driver), hStream=stream)
        buffers.append(weakref.ref(target))
        if index % 7 == 0:
            driver.finish()
    assert sum(buffer() is not None for buffer in buffers) < 100
    assert len(driver.live("event")) < 100


def test_a_batch_that_ends_inside_a_call_keeps_that_call_s_buffers(driver, stream):
    cu.cuMemcpyHtoDAsync(8, array(driver), hStream=stream)
    for _ in range(200):
        driver.finish()
        cu.cuMemcpyAsync(array(driver), array(driver), 8, stream)
    driver.finish()
    assert not driver.faults


def test_a_synchronous_copy_holds_no_buffer(driver):
    data, memory = bytearray(8), cu.cuMemAlloc(8)
    cu.cuMemcpy(memory, data, 8)
    cu.cuMemcpy2D({"srcHost": data, "dstDevice": memory, "WidthInBytes": 8, "Height": 1})
    data.clear()
    assert not data


@pytest.mark.parametrize("release", [id, cu.cuMemFree, cu.cuMemFreeAsync, cu.CUdeviceptr.close])
def test_stream_ordered_memory_waits_for_its_use_on_another_stream(driver, stream, release):
    home = cu.cuStreamCreate()
    memory = cu.cuMemAllocAsync(8, home)
    cu.cuMemsetD8Async(memory, 0, 8, stream)
    release(memory)
    del memory
    cu.cuStreamSynchronize(home)
    settle(driver)
    assert not driver.faults and not driver.live("ordered")


@pytest.mark.parametrize("release", [cu.cuMemFree, cu.CUdeviceptr.close])
def test_an_explicit_release_waits_for_queued_work(driver, stream, release):
    memory = cu.cuMemAlloc(8)
    cu.cuMemsetD8Async(memory, 0, 8, stream)
    release(memory)
    driver.finish()
    assert not driver.faults and not driver.live("device")


@pytest.mark.parametrize("release", [id, cu.cuMemFreeAsync, cu.CUdeviceptr.close])
def test_stream_ordered_memory_is_freed_after_its_own_stream_s_work(driver, stream, release):
    memory = cu.cuMemAllocAsync(8, stream)
    cu.cuMemsetD8Async(memory, 0, 8, stream)
    release(memory)
    del memory
    settle(driver)
    assert not driver.faults and not driver.live("ordered")


def test_work_outlives_its_stream(driver):
    cu.cuMemsetD8Async(cu.cuMemAlloc(8), 0, 8, cu.cuStreamCreate())
    assert driver.live("device") and not driver.live("stream")
    cu.cuCtxSynchronize()
    assert not driver.live("device")


def test_a_foreign_stream_may_be_destroyed_and_its_address_reused(driver):
    first = foreign_stream(driver)
    memory = cu.cuMemAlloc(8)
    cu.cuMemsetD8Async(memory, 0, 8, first)
    driver.cuStreamDestroy(first)
    assert foreign_stream(driver) == first
    cu.cuMemsetD8Async(memory, 0, 8, first)
    cu.cuStreamSynchronize(first)
    driver.cuStreamDestroy(first)
    memory.close()
    driver.finish()
    assert not driver.faults


@pytest.mark.parametrize("function", ["cuEventCreate", "cuEventRecord"])
def test_without_an_event_the_work_is_waited_for(driver, stream, function):
    driver.failures[function] = 2
    cu.cuMemsetD8Async(cu.cuMemAlloc(8), 0, 8, stream)
    driver.finish()
    assert not driver.failures and not driver.faults


def test_long_lived_memory_forgets_the_streams_that_have_ended(driver):
    memory = cu.cuMemAlloc(8)
    for _ in range(200):
        cu.cuMemsetD8Async(memory, 0, 8, cu.cuStreamCreate())
        driver.finish()
    assert len(memory._resource.uses.items()) < 20


def test_threads_that_share_a_stream_free_nothing_early(driver, stream):
    context, interval = cu.cuCtxGetCurrent(), sys.getswitchinterval()

    def work(_):
        cu.cuCtxSetCurrent(context)
        for index in range(150):
            memory = cu.cuMemAllocAsync(8, stream) if index % 2 else cu.cuMemAlloc(8)
            cu.cuMemcpyHtoDAsync(memory, array(driver), hStream=stream)
            if index % 5 == 0:
                driver.finish()

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)
    settle(driver)
    assert not driver.faults and not driver.live("device", "ordered")


def test_collection_during_a_capture_leaves_it_intact(driver):
    stream = cu.cuStreamCreate()
    dropped = [cu.cuMemAlloc(8), cu.cuMemAllocAsync(8, stream), cu.cuMemAllocHost(8)]
    cu.cuMemsetD8Async(dropped[0], 0, 8, stream)
    captured(stream, dropped.clear)
    del stream
    settle(driver)
    assert not driver.faults and not driver.live(*OWNED)


def test_captured_work_lives_as_long_as_the_graph_its_clones_and_executables(driver):
    stream = cu.cuStreamCreate()
    graph = captured(stream, cu.cuMemcpyHtoDAsync, cu.cuMemAlloc(8), array(driver), 8, stream)
    for copy in (cu.cuGraphClone, cu.cuGraphInstantiate):
        graph = copy(graph)
        settle(driver)
    cu.cuGraphLaunch(graph, stream)
    graph.close()
    assert driver.live("device")
    cu.cuStreamSynchronize(stream)
    assert not driver.live("device")


def test_closing_a_graph_s_allocation_frees_it_in_the_capture(driver):
    stream, freed = cu.cuStreamCreate(), []
    driver.cuMemFreeAsync = lambda *arguments: freed.append(arguments)
    cu.cuStreamBeginCapture(stream, GLOBAL)
    with cu.cuMemAllocAsync(8, stream) as memory:
        expected = memory.address, stream.address
    assert cu.cuStreamEndCapture(stream) and freed == [expected]


def test_a_graph_over_released_memory_is_not_launched(driver):
    stream, memory = cu.cuStreamCreate(), cu.cuMemAlloc(8)
    executable = cu.cuGraphInstantiate(captured(stream, cu.cuMemsetD8Async, memory, 0, 8, stream))
    cu.cuGraphLaunch(executable, stream)
    memory.close()
    with pytest.raises(ReleasedError, match="the graph uses the CUdeviceptr"):
        cu.cuGraphLaunch(executable, stream)


def test_a_graph_in_a_cycle_with_its_callback_runs_it_and_is_collected(driver):
    class Service:
        def __init__(self):
            self.graph = cu.cuGraphInstantiate(captured(stream, self.describe))
            cu.cuGraphLaunch(self.graph, stream)

        def describe(self):
            cu.cuLaunchHostFunc(stream, lambda: calls.append(type(self)))

    stream, calls = cu.cuStreamCreate(), []
    Service()
    gc.collect()
    settle(driver)
    assert calls == [Service] and not driver.live("graph")


def test_an_executable_whose_address_was_given_out_keeps_its_memory_even_in_a_cycle(driver):
    stream = cu.cuStreamCreate()
    graph = captured(stream, cu.cuMemsetD8Async, cu.cuMemAlloc(8), 0, 8, stream)
    cycle = [cu.cuGraphInstantiate(graph)]
    cycle.append(cycle)
    address = int(cycle[0])
    with pytest.warns(ResourceWarning):
        del graph, cycle
        gc.collect()
    assert driver.live("device")
    cu.cuGraphExecDestroy(address)
    assert not driver.live("device")
