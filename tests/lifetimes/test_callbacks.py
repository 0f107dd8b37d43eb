"""The callbacks that a GPU cannot be made to call, and what any callback may do."""

import gc
import sys
import weakref

import pytest

from cubind import driver as cu
from tests.lifetimes.harness import settle
from tests.lifetimes.simulator import ffi


@pytest.fixture
def unraisable(monkeypatch):
    errors = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: errors.append(report.exc_value))
    return errors


def register(driver, name, *arguments):
    """Call a function that registers a callback. Return its handle, the C function and its data."""
    received = []

    def remember(*values):
        received.extend(values[-3:-1])
        values[-1][0] = 8

    setattr(driver, name, remember)
    return getattr(cu, name)(*arguments), *received


@pytest.mark.parametrize("moment", ["Start", "Complete"])
def test_a_core_dump_callback_lives_until_it_is_deregistered(driver, moment):
    calls = []

    def callback(*arguments):
        calls.append(arguments)

    handle, function, data = register(driver, f"cuCoredumpRegister{moment}Callback", callback)
    address, callback = handle.address, weakref.ref(callback)
    del handle
    gc.collect()
    driver.call_back("void(*)(uint64_t, int, int)", function, data, 4321, 2)
    assert calls == [(4321, 2)]
    getattr(cu, f"cuCoredumpDeregister{moment}Callback")(address)
    assert callback() is None


def test_a_notification_is_copied_and_its_callback_may_close_itself(driver):
    seen = []

    def callback(info, own):
        seen.append((info, own))
        handle.close()

    handle, function, data = register(driver, "cuDeviceRegisterAsyncNotification", 0, callback)
    info = ffi.new("uint64_t[]", [cu.CU_ASYNC_NOTIFICATION_TYPE_OVER_BUDGET, 1 << 40])
    driver.call_back("void(*)(void *, uint64_t, uint64_t)", function, info, data, 8)
    info[1] = 0
    assert (seen[0][0].info.overBudget.bytesOverBudget, seen[0][1]) == (1 << 40, handle)
    assert "cuDeviceUnregisterAsyncNotification" not in driver.calls
    cu.cuCtxSynchronize()
    assert driver.calls.count("cuDeviceUnregisterAsyncNotification") == 1


def test_a_recapture_callback_answers_cuda_and_its_exception_ends_the_capture(driver):
    def begin(stream, mode, graph, function, data):
        driver.cuStreamBeginCapture(stream, mode)
        driver.find(stream, "stream").capture = driver.find(graph, "graph")
        signature = "int(*)(uint64_t, uint64_t, void *, void *, int)"
        empty = ffi.from_buffer(bytes(cu.CUgraphNodeParams(type=cu.CU_GRAPH_NODE_TYPE_EMPTY)))
        driver.ask = lambda node: driver.call_back(signature, function, data, node, empty, empty, 0)

    def callback(node, original, recaptured, status):
        return {cu.CUgraphNode(8): cu.CUDA_SUCCESS}[node] + original.type - recaptured.type

    driver.cuStreamBeginRecaptureToGraph = begin
    stream = cu.cuStreamCreate()
    cu.cuStreamBeginCapture(stream, 0)
    graph = cu.cuStreamEndCapture(stream)
    cu.cuStreamBeginRecaptureToGraph(stream, 0, graph, callback)
    gc.collect()
    assert (driver.ask(8), driver.ask(16)) == (0, cu.CUDA_ERROR_UNKNOWN)
    with pytest.raises(KeyError):
        cu.cuStreamEndCapture(stream)
    assert graph.address


def test_an_exception_goes_to_the_unraisable_hook(driver, unraisable):
    cu.cuLaunchHostFunc(None, lambda: 1 / 0)
    cu.cuStreamSynchronize(None)
    assert [type(error) for error in unraisable] == [ZeroDivisionError]


def test_a_callback_that_cuda_skips_is_let_go(driver):
    def callback():
        pass

    driver.cuLaunchHostFunc = lambda *_: None
    cu.cuLaunchHostFunc(None, callback)
    callback = weakref.ref(callback)
    cu.cuStreamSynchronize(None)
    assert callback() is None


def close_all(owners):
    for owner in owners:
        owner.close()


@pytest.mark.parametrize("release", [list.clear, close_all])
@pytest.mark.parametrize("whose", ["ours", "another library's"])
def test_a_release_inside_a_callback_happens_afterwards(driver, unraisable, release, whose):
    owners = [cu.cuMemAlloc(8), cu.cuMemAllocAsync(8), cu.cuStreamCreate(), cu.cuMemCreate(8, {})]
    if whose == "ours":
        cu.cuLaunchHostFunc(None, lambda: release(owners))
        driver.finish()
    else:
        driver.call_back("void(*)(void)", ffi.callback("void(void)", lambda: release(owners)))
    kinds = "device", "ordered", "stream", "physical"
    assert len(driver.live(*kinds)) == 4
    settle(driver)
    assert not driver.live(*kinds) and not unraisable


def test_a_refused_free_inside_a_callback_loses_no_pending_work(driver, unraisable):
    memory = cu.cuMemAlloc(8)
    cu.cuLaunchHostFunc(None, lambda: cu.cuMemFree(memory))
    cu.cuMemcpyHtoDAsync(memory, cu.cuMemAllocHost(8))
    driver.finish()
    assert [type(error) for error in unraisable] == [cu.NotPermittedError]
    memory.close()


def test_a_thread_that_is_far_ahead_of_its_callbacks_pauses_but_never_waits(driver, monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    for expected in (False, True):
        for _ in range(2000):
            cu.cuLaunchHostFunc(None, lambda: None)
        assert bool(pauses) == expected
    assert not {"cuStreamSynchronize", "cuEventSynchronize"} & set(driver.calls)
