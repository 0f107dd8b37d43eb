"""Dropping an owner is safe anywhere, and what CUDA still uses stays."""

import gc
import os
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.compiler import load_kernel
from tests.gpu.lifetimes.tools import (
    SOURCE,
    allocated,
    capturing,
    held_back,
    isolated,
    launch,
    new_stream,
    read,
    zeros,
)


def one_of_each(stream):
    shape = {"Width": 8, "Height": 8, "Format": cu.CU_AD_FORMAT_FLOAT, "NumChannels": 1}
    return [
        zeros(8),
        cu.cuMemAllocHost(8),
        cu.cuMemAllocManaged(8, cu.CU_MEM_ATTACH_GLOBAL),
        cu.cuMemAllocAsync(8, stream),
        cu.cuMemAllocAsync(8),
        cu.cuArrayCreate(shape),
        load_kernel(SOURCE, "store"),
        cu.cuEventCreate(),
        cu.cuGraphInstantiate(cu.cuGraphCreate()),
        new_stream(),
    ]


def pool_usage():
    pool = cu.cuDeviceGetDefaultMemPool(0)
    return cu.cuMemPoolGetAttribute(pool, cu.CU_MEMPOOL_ATTR_USED_MEM_CURRENT)


@isolated
def test_a_pinned_buffer_dropped_under_a_pending_copy_is_copied_and_then_freed():
    own, foreign = new_stream(), new_stream().detach()
    for stream in (own, foreign, None, cu.CU_STREAM_PER_THREAD):
        memory, pinned = zeros(4), cu.cuMemAllocHost(4)
        pinned.view().cast("i")[0], address = 42, pinned.address
        with held_back(stream):
            cu.cuMemcpyHtoDAsync(memory, pinned, hStream=stream)
            del pinned
            assert allocated(address)
        cu.cuStreamSynchronize(stream)
        assert read(memory) == [42] and not allocated(address)


@isolated
def test_a_registered_buffer_stays_until_it_is_unregistered():
    values, memory, stream = np.full(4096, 3, np.int32), zeros(4), new_stream()
    cu.cuMemHostRegister(values)
    values = weakref.ref(values)
    with held_back(stream):
        cu.cuMemcpyHtoDAsync(memory, values(), 4, stream)
    cu.cuMemHostUnregister(values())
    assert read(memory) == [3] and values() is None


@isolated
def test_stream_ordered_memory_is_not_reused_while_another_stream_needs_it():
    home, other, result = new_stream(), new_stream(), zeros(4)
    for release in (id, cu.CUdeviceptr.close, cu.cuMemFreeAsync):
        memory = cu.cuMemAllocAsync(4, home)
        cu.cuMemsetD32Async(memory, 1, 1, home)
        cu.cuMemcpyDtoDAsync(result, memory, 4, home)  # loads what the copy below needs
        cu.cuStreamSynchronize(home)
        with held_back(other):
            cu.cuMemcpyDtoDAsync(result, memory, 4, other)
            release(memory)
            del memory
            cu.cuMemsetD32Async(cu.cuMemAllocAsync(4, home), 2, 1, home)
        cu.cuCtxSynchronize()
        assert read(result) == [1]
    cu.cuCtxSynchronize()
    assert pool_usage() == 0


@pytest.mark.parametrize("flags", [cu.CU_STREAM_DEFAULT, cu.CU_STREAM_NON_BLOCKING])
@isolated
def test_collection_on_any_thread_leaves_a_capture_intact(flags):
    stream, result, graphs = cu.cuStreamCreate(flags), zeros(4), []
    here, there = one_of_each(stream), one_of_each(stream)
    addresses = [owner.address for owner in here[:3] + there[:3]]
    for memory in (here[0], here[3], there[0]):
        cu.cuMemsetD8Async(memory, 0, 8, stream)
    del memory
    with capturing(stream, graphs), ThreadPoolExecutor(1) as pool:
        cu.cuMemsetD32Async(result, 9, 1, stream)
        here.clear()
        pool.submit(there.clear).result()
    cu.cuGraphLaunch(cu.cuGraphInstantiate(graphs[0]), stream)
    cu.cuCtxSynchronize()
    cu.cuCtxSynchronize()
    assert read(result) == [9] and not any(map(allocated, addresses)) and pool_usage() == 0


@isolated
def test_collection_inside_a_callback_happens_afterwards():
    stream = new_stream()
    owners = one_of_each(stream)
    addresses = [owner.address for owner in owners[:3]]
    cu.cuLaunchHostFunc(stream, lambda: owners[0].close() or owners.clear())
    cu.cuStreamSynchronize(stream)
    assert not owners and not any(map(allocated, addresses))


@pytest.mark.parametrize("kind", ["created", "primary"])
@isolated
def test_an_owner_from_a_destroyed_context_frees_nothing_of_the_next(kind):
    context = cu.cuCtxCreate(None, 0, 0) if kind == "created" else None
    owners = one_of_each(None)
    context.close() if context else cu.cuDevicePrimaryCtxReset(0)
    cu.cuCtxSetCurrent(cu.cuCtxCreate(None, 0, 0) if context else cu.cuDevicePrimaryCtxRetain(0))
    memory = zeros(8)
    with pytest.raises(ReleasedError):
        read(owners[0])
    owners.clear()
    gc.collect()
    assert read(memory) == [0]


@isolated
def test_what_a_green_context_made_can_be_dropped_after_it():
    resource = cu.cuDeviceGetDevResource(0, cu.CU_DEV_RESOURCE_TYPE_SM)
    description = cu.cuDevResourceGenerateDesc([resource])
    with cu.cuGreenCtxCreate(description, 0, cu.CU_GREEN_CTX_DEFAULT_STREAM) as green:
        cu.cuCtxPushCurrent(cu.cuCtxFromGreenCtx(green))
        stream, memory = cu.cuGreenCtxStreamCreate(green, cu.CU_STREAM_NON_BLOCKING, 0), zeros(4)
        launch(load_kernel(SOURCE, "add"), stream, memory, np.int32(0), np.int32(6))
        cu.cuStreamSynchronize(stream)
        cu.cuCtxPopCurrent()
    address = memory.address
    assert read(memory) == [6]
    del stream, memory
    assert not allocated(address)


@isolated
def test_a_forked_child_leaves_its_parent_s_resources_alone():
    owners = one_of_each(None)
    if not (child := os.fork()):
        try:
            owners.clear()
            gc.collect()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0 and read(owners[0]) == [0]


@isolated
def test_memory_dropped_in_a_cycle_is_found_when_there_is_no_other():
    gc.disable()
    properties = {"allocType": cu.CU_MEM_ALLOCATION_TYPE_PINNED, "maxSize": 64 << 20}
    pool = cu.cuMemPoolCreate({**properties, "location": {"id": 0}})
    for _ in range(4):
        cycle = [cu.cuMemAllocFromPoolAsync(48 << 20, pool)]
        cycle.append(cycle)
        del cycle
    assert cu.cuMemPoolGetAttribute(pool, cu.CU_MEMPOOL_ATTR_USED_MEM_HIGH) <= 64 << 20


def test_exit_runs_queued_callbacks_and_is_silent(child, tmp_path):
    script = """
        import sys, time
        import numpy as np
        from cubind import driver as cu
        from tests.gpu.lifetimes.test_collection import one_of_each

        cu.cuInit()
        cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(0))
        stream, log = cu.cuStreamCreate(), open(sys.argv[1], "w")
        owners, values = one_of_each(stream), np.ones(1 << 20)
        cu.cuMemHostRegister(values)
        cu.cuLogsRegisterCallback(lambda level, message: None)
        user = cu.cuUserObjectCreate(lambda: None, 1, cu.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
        cu.cuLaunchHostFunc(stream, lambda: time.sleep(0.3))
        cu.cuLaunchHostFunc(stream, lambda: log.write("called, and flushed at exit"))
        cu.cuMemcpyDtoHAsync(values, owners[0], 8, stream)
    """
    assert child(script, tmp_path / "log").stderr == ""
    assert (tmp_path / "log").read_text() == "called, and flushed at exit"
