import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from cubind import _support
from cubind import driver as cu
from cubind._support.core.handles import own
from cubind.driver._library import _library
from cubind.errors import ReleasedError
from tests.lifetimes.harness import run_simulated, settle


def in_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


@pytest.mark.parametrize(
    "release",
    [
        lambda memory: memory.close(),
        lambda memory: memory.__exit__(),
        cu.cuMemFree,
        lambda memory: cu.cuMemFree(int(memory)),
        lambda memory: cu.cuMemFree(cu.CUdeviceptr(memory.address)),
        lambda memory: in_thread(memory.close),
    ],
)
def test_every_way_to_release_does_so_once(driver, release):
    memory = cu.cuMemAlloc(8)
    release(memory)
    successor = cu.cuMemAlloc(8)
    assert successor == memory, "the address is in use again"
    memory.close()
    with pytest.raises(ReleasedError):
        cu.cuMemFree(memory)
    del memory
    assert len(driver.live("device")) == 1


def test_a_failed_release_leaves_the_owner_in_charge(driver):
    module = cu.cuModuleLoadData("ptx")
    function = cu.cuModuleGetFunction(module, "f")
    driver.failures["cuModuleUnload"] = 1
    with pytest.raises(cu.InvalidValueError):
        module.close()
    cu.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None)
    module.close()
    with pytest.raises(ReleasedError, match=r"cuLaunchKernel\(f\)"):
        cu.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None)


def test_a_failed_collection_warns(driver):
    driver.failures["cuMemFree"] = 1
    with pytest.warns(ResourceWarning, match="cuMemFree failed with status 1"):
        cu.cuMemAlloc(8)


def test_a_destroyed_stream_is_refused(driver):
    stream = cu.cuStreamCreate()
    borrowed = cu.CUstream(stream.address)
    cu.cuStreamDestroy(stream)
    for handle in (stream, borrowed):
        with pytest.raises(ReleasedError, match="hStream"):
            cu.cuStreamSynchronize(handle)


def test_an_event_or_a_float_is_not_a_stream(driver):
    for value in (cu.cuEventCreate(), 5.7):
        with pytest.raises(TypeError, match=r"cuStreamSynchronize\(hStream\)"):
            cu.cuStreamSynchronize(value)


def test_only_an_owner_can_be_closed(driver):
    with pytest.raises(ValueError, match="borrowed"):
        (cu.cuMemAlloc(8) + 0).close()


def test_an_address_alone_stays_valid_until_it_is_freed(driver):
    with pytest.warns(ResourceWarning, match="cuMemFree"):
        address = int(cu.cuMemAlloc(8))
    cu.cuMemsetD8Async(address, 0, 8)
    with pytest.raises(ValueError, match="needs 9"):
        cu.cuMemsetD8Async(address, 0, 9)
    cu.cuMemFree(address)
    assert not driver.live("device")


def test_detach_gives_up_ownership_without_a_warning(driver, recwarn):
    address = cu.cuMemAlloc(8).detach()
    assert driver.live("device") and not recwarn
    cu.cuMemFree(address)


def test_an_owner_whose_address_other_code_freed_cannot_free_its_successor(driver):
    memory = cu.cuMemAlloc(8)
    driver.cuMemFree(int(memory))
    successor = cu.cuMemAlloc(8)
    memory.close()
    assert [thing.address for thing in driver.live("device")] == [successor.address]


def test_each_counted_reference_is_an_owner(driver):
    first = cu.cuMemCreate(8, {})
    second = cu.cuMemRetainAllocationHandle(first.address)
    first.close()
    first.close()
    assert driver.live("physical")[0].references == 1
    del second
    assert not driver.live("physical")


def test_a_reference_taken_while_its_resource_is_being_collected_stays_valid(driver):
    first = cu.cuMemCreate(8, {})
    second = cu.cuMemRetainAllocationHandle(first.address)
    first._resource.dispose()  # as if it had begun in another thread before the call above
    assert second.address == driver.live("physical")[0].address
    first.close()
    second.close()
    assert not driver.live("physical")


def test_a_reference_taken_as_the_last_one_goes_has_a_record_of_its_own(driver, monkeypatch):
    first = cu.cuMemCreate(8, {})
    address = first.address

    def look_up_and_lose(_):
        resource = first._resource
        first.close()
        return resource

    monkeypatch.setattr(type(first), "_lookup", look_up_and_lose)
    second = cu.cuMemRetainAllocationHandle(address)
    assert second.address == address
    second.close()
    assert not driver.live("physical")


def test_a_context_takes_what_lived_in_it_and_spares_its_successor(driver):
    context = cu.cuCtxCreate(None, 0, 0)
    current, memory, stream = cu.cuCtxGetCurrent(), cu.cuMemAlloc(8), cu.cuStreamCreate()
    ordered = cu.cuMemAllocAsync(8, stream)
    context.close()
    with cu.cuCtxCreate(None, 0, 0), cu.cuMemAlloc(8) as successor:
        assert successor == memory
        for handle in (current, memory, stream):
            with pytest.raises(ReleasedError):
                int(handle)
        del memory, stream, handle
        assert driver.live("device")
        cu.cuMemFreeAsync(ordered)


def test_a_context_that_other_code_reset_is_noticed_before_a_release(driver):
    memory = cu.cuMemAlloc(8)
    driver.cuDevicePrimaryCtxReset(0)
    driver.cuDevicePrimaryCtxRetain([0], 0)
    driver.cuMemAlloc([0], 8)
    del memory
    assert driver.live("device")


def test_nothing_is_released_into_a_context_while_it_is_destroyed(driver):
    dropped, reset = [cu.cuMemAlloc(8)], driver.cuDevicePrimaryCtxReset

    def reset_slowly(device):
        driver.lock.release()  # The other thread must be free to call the driver.
        in_thread(dropped.clear)
        driver.lock.acquire()
        return reset(device)

    driver.cuDevicePrimaryCtxReset = reset_slowly
    cu.cuDevicePrimaryCtxReset(0)
    assert "cuMemFree" not in driver.calls


def test_collection_never_releases_a_context(driver):
    cu.cuCtxCreate(None, 0, 0)
    gc.collect()
    assert len(driver.live("context")) == 2


def test_a_thread_with_no_context_is_told_why_and_can_still_collect(driver):
    with pytest.raises(cu.InvalidContextError, match="Each thread has its own current context"):
        in_thread(cu.cuMemAlloc, 8)
    dropped = [cu.cuMemAlloc(8), cu.cuMemAllocAsync(8), cu.cuStreamCreate()]
    assert in_thread(lambda: dropped.clear() or cu.cuCtxGetCurrent()) is None
    driver.finish()
    assert not driver.live("device", "ordered", "stream")


def test_threads_that_close_the_same_owners_release_each_once(driver):
    owners, barrier = [cu.cuMemAlloc(8) for _ in range(300)], threading.Barrier(4)

    def close_all(_):
        barrier.wait()
        for owner in owners:
            owner.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(close_all, range(4)))
    assert driver.calls.count("cuMemFree") == 300


def test_running_out_of_memory_frees_what_was_dropped_and_tries_again(driver):
    cycle = [cu.cuMemAlloc(8)]
    cycle.append(cycle)
    cu.cuMemsetD8Async(cycle[0], 0, 8)
    del cycle
    driver.failures["cuMemAlloc"] = 2
    with cu.cuMemAlloc(8):
        assert len(driver.live("device")) == 1


def test_another_library_can_make_owners_that_keep_things_and_have_parents(driver):
    class Plan(_support.Handle):
        __slots__ = ()

    released = []
    _library.lib.destroy = lambda plan: released.append((plan, len(driver.things))) or 0
    parent, things = cu.cuMemAlloc(8), [cu.cuMemAlloc(8), cu.cuStreamCreate()]
    plan = own(Plan, 7, _support.Release(_library, "destroy", "destroy"), (), parent._resource)
    for key, thing in enumerate(things):
        _support.keep(plan, key, thing)
    existing, cycle = len(driver.things), [plan]
    cycle.append(cycle)
    del parent, things, thing, plan, cycle
    settle(driver)
    assert released == [(7, existing)]
    assert not driver.live("device", "stream")


def test_what_an_owner_keeps_outlasts_its_work_even_if_its_release_does_not_wait(driver):
    class Descriptor(_support.Handle):
        __slots__ = ()
        _waits = False

    _library.lib.destroy = lambda descriptor: 0
    with own(Descriptor, 7, _support.Release(_library, "destroy", "destroy")) as descriptor:
        _support.keep(descriptor, "values", cu.cuMemAlloc(8))
        cu.cuMemsetD8Async(driver.live("device")[0].address + 1, 0, 1)
        _support.order(None, "a call", reads=(descriptor,)).queued()
    assert driver.live("device")
    cu.cuStreamSynchronize(None)
    assert not driver.live("device")


def test_a_forked_child_neither_releases_nor_uses_what_it_inherited():
    script = """
        import gc, os
        from cubind.errors import ReleasedError
        memory, busy = cu.cuMemAlloc(8), cu.cuMemAlloc(8)
        cu.cuMemsetD8Async(busy, 0, 8)
        del busy
        if not os.fork():
            driver.finish()
            try:
                cu.cuMemsetD8(memory, 0, 8)
            except ReleasedError:
                memory.close()
                del memory
                cu.cuCtxSynchronize()
                print(driver.calls.count("cuMemFree"), flush=True)
            os._exit(0)
        os.wait()
        cu.cuCtxSynchronize()
        del memory
        print(driver.calls.count("cuMemFree"))
    """
    assert run_simulated(script).stdout == "0\n2\n"


def test_a_forked_child_can_use_a_compiler_s_program():
    script = """
        import os
        from cubind import nvrtc
        program = nvrtc.nvrtcCreateProgram("")
        if not os.fork():
            print(repr(nvrtc.nvrtcGetProgramLog(program)), flush=True)
            os._exit(0)
        os.wait()
    """
    assert run_simulated(script).stdout == "''\n"


def test_exit_is_silent_and_unregisters_callbacks():
    script = """
        driver.cuLogsRegisterCallback = lambda function, data, cell: cell.__setitem__(0, 1)
        driver.cuLogsUnregisterCallback = lambda handle: print("unregistered")
        cu.cuLogsRegisterCallback(print)
        kept = cu.cuMemAlloc(8), cu.cuStreamCreate(), int(escaped := cu.cuMemAlloc(8))
    """
    finished = run_simulated(script, env={"PYTHONWARNINGS": "always"})
    assert (finished.stdout, finished.stderr) == ("unregistered\n", "")


@pytest.mark.parametrize("base", [_support.Handle, _support.Stream, _support.Descriptor])
def test_a_record_is_complete_before_another_thread_can_find_it(base):
    published = []

    class Registry(dict):
        def __setitem__(self, address, record):
            published.append(set(dir(record)))

    class Kind(base, shares_registry=True):
        _known = Registry()
        _null = SimpleNamespace()

    record = Kind._borrow(64)._resource
    assert published == [set(dir(record))]
