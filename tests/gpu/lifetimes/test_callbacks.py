"""The callbacks that a GPU can be made to call. The rest are tested on a simulated driver."""

import gc
import sys
import threading
import time

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu.compiler import load_kernel
from tests.gpu.lifetimes.tools import SOURCE, allocated, isolated, new_stream, zeros


@isolated
def test_stream_callbacks_run_in_order_on_cuda_s_thread_and_report_exceptions():
    stream, seen, errors = new_stream(), [], []
    sys.unraisablehook = lambda report: errors.append(report.exc_type)
    cu.cuLaunchHostFunc(stream, lambda: seen.append(threading.get_ident()))
    cu.cuLaunchHostFunc(stream, lambda: 1 / 0)
    cu.cuLaunchHostFunc(stream, lambda: cu.cuMemAlloc(8))
    cu.cuStreamAddCallback(stream, lambda *arguments: seen.append(arguments))
    gc.collect()
    cu.cuStreamSynchronize(stream)
    assert seen[0] != threading.get_ident() and seen[1:] == [(stream, cu.CUDA_SUCCESS)]
    assert errors == [ZeroDivisionError, cu.NotPermittedError]


@isolated
def test_callbacks_that_release_do_not_deadlock_with_a_full_queue():
    stream, target, values = new_stream(), zeros(8), cu.cuMemAllocHost(8)
    owners = [zeros(8) for _ in range(20)]
    addresses = [owner.address for owner in owners]
    for owner in owners:
        cu.cuLaunchHostFunc(stream, lambda owner=owner: time.sleep(0.02) or owner.close())
        for _ in range(1500):
            cu.cuMemcpyHtoDAsync(target, np.frombuffer(values.view()), hStream=stream)
    cu.cuStreamSynchronize(stream)
    assert not any(map(allocated, addresses))


@isolated
def test_a_user_object_s_destructor_runs_once_its_graph_has_gone():
    destroyed, graph = threading.Event(), cu.cuGraphCreate()
    owner = cu.cuUserObjectCreate(destroyed.set, 2, cu.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
    cu.cuGraphRetainUserObject(graph, owner, 1, cu.CU_GRAPH_USER_OBJECT_MOVE)
    del owner
    assert not destroyed.wait(0.05)
    del graph
    assert destroyed.wait(20)


@isolated
def test_an_occupancy_callback_s_result_is_used_and_its_exception_is_raised():
    store, choose = load_kernel(SOURCE, "store"), cu.cuOccupancyMaxPotentialBlockSize
    assert choose(store, lambda threads: 0 if threads == 96 else 1 << 30, 0, 0).blockSize == 96
    with pytest.raises(ZeroDivisionError):
        choose(store, lambda threads: 1 // 0, 0, 0)
    with pytest.raises(TypeError, match="CUoccupancyB2DSize"):
        choose(store, lambda threads: None, 0, 0)


@isolated
def test_a_log_callback_hears_of_errors_until_it_is_unregistered():
    messages = []

    def fail():
        with pytest.raises(cu.InvalidDeviceError):
            cu.cuDeviceGet(1 << 20)
        return len(messages)

    with cu.cuLogsRegisterCallback(lambda level, message: messages.append(message)):
        gc.collect()
        heard = fail()
    assert heard and isinstance(messages[0], str) and fail() == heard
