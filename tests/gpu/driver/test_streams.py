"""Streams, events, callbacks, and operations on memory that are ordered by a stream."""

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import POISON32, held, poisoned, words

POLICY = cu.CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY
DOMAINS = cu.CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP


def test_a_stream_describes_itself(device, primary):
    least, greatest = cu.cuCtxGetStreamPriorityRange()
    assert greatest < least == 0
    urgent, plain = cu.cuStreamCreateWithPriority(1, greatest), cu.cuStreamCreate()
    assert [cu.cuStreamGetPriority(each) for each in (urgent, plain)] == [greatest, 0]
    assert cu.cuStreamGetFlags(urgent) is cu.CU_STREAM_NON_BLOCKING
    assert cu.cuStreamGetFlags(plain) is cu.CU_STREAM_DEFAULT
    assert cu.cuStreamGetDevice(urgent) == device
    assert cu.cuStreamGetCtx(urgent) == primary
    assert cu.cuStreamGetCtx_v2(urgent) == (primary, None)
    streams = urgent, plain, cu.CU_STREAM_LEGACY, cu.CU_STREAM_PER_THREAD
    assert len({cu.cuStreamGetId(each) for each in streams}) == 4
    assert cu.cuStreamGetId(None) == cu.cuStreamGetId(cu.CU_STREAM_LEGACY)
    cu.cuStreamDestroy(urgent)
    with pytest.raises(ReleasedError):
        cu.cuStreamQuery(urgent)


def test_attributes_are_copied_to_another_stream(stream):
    swapped, other = cu.CUlaunchMemSyncDomainMap(default_=1, remote=0), cu.cuStreamCreate()
    cu.cuStreamSetAttribute(stream, POLICY, cu.CU_SYNC_POLICY_YIELD)
    cu.cuStreamSetAttribute(stream, DOMAINS, swapped)
    assert cu.cuStreamGetAttribute(other, POLICY) is not cu.CU_SYNC_POLICY_YIELD
    cu.cuStreamCopyAttributes(other, stream)
    assert cu.cuStreamGetAttribute(other, POLICY) is cu.CU_SYNC_POLICY_YIELD
    assert cu.cuStreamGetAttribute(stream, DOMAINS) == swapped


def test_a_stream_waits_for_another_through_an_event(stream):
    waiting, event = cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING), cu.cuEventCreate()
    with held(stream):
        cu.cuEventRecord(event, stream)
        assert cu.cuStreamQuery(waiting) is True
        cu.cuStreamWaitEvent(waiting, event)
        assert cu.cuStreamQuery(waiting) is False
        assert cu.cuEventQuery(event) is False
    cu.cuStreamSynchronize(waiting)
    assert cu.cuEventQuery(event) is True
    cu.cuEventDestroy(event)
    with pytest.raises(ReleasedError):
        cu.cuEventQuery(event)


def test_elapsed_time_runs_from_the_first_event_to_the_second(stream):
    start, end = cu.cuEventCreate(), cu.cuEventCreate(cu.CU_EVENT_BLOCKING_SYNC)
    cu.cuEventRecord(start, stream)
    with held(stream):
        cu.cuEventRecordWithFlags(end, stream)
        with pytest.raises(cu.NotReadyError):
            cu.cuEventElapsedTime(start, end)
    cu.cuEventSynchronize(end)
    assert cu.cuEventElapsedTime(start, end) == -cu.cuEventElapsedTime(end, start) > 0


def test_callbacks_run_in_order_with_their_arguments(stream):
    calls = []
    cu.cuLaunchHostFunc(stream, lambda: calls.append("first"))
    cu.cuStreamAddCallback(stream, lambda *arguments: calls.append(arguments))
    cu.cuStreamSynchronize(stream)
    assert calls == ["first", (stream, cu.CUDA_SUCCESS)]


@pytest.mark.parametrize(("bits", "value"), [(32, 0xF0000001), (64, 0xF000000000000001)])
def test_a_stream_waits_for_a_value_and_then_writes_one(stream, bits, value):
    pinned = cu.cuMemAllocHost(16)
    cells, on_device = np.frombuffer(pinned.view(), np.uint64), cu.cuMemHostGetDevicePointer(pinned)
    cells[:] = 1, 0
    getattr(cu, f"cuStreamWaitValue{bits}")(stream, on_device, value, cu.CU_STREAM_WAIT_VALUE_EQ)
    getattr(cu, f"cuStreamWriteValue{bits}")(stream, on_device + 8, value - 1)
    finished_early = cu.cuStreamQuery(stream)
    cells[0] = value
    cu.cuStreamSynchronize(stream)
    assert (finished_early, cells[1]) == (False, value - 1)


def test_a_batch_of_memory_operations_uses_each_member(stream):
    memory = poisoned(24)
    operations = [
        {"writeValue": {"operation": cu.CU_STREAM_MEM_OP_WRITE_VALUE_32, "address": memory}},
        {"operation": cu.CU_STREAM_MEM_OP_WAIT_VALUE_32, "waitValue": {"address": memory}},
        {"memoryBarrier": {"flags": cu.CU_STREAM_MEMORY_BARRIER_TYPE_GPU}},
        {"writeValue": {"address": memory + 8, "value64": 7 << 32 | 6}},
    ]
    cu.cuStreamBatchMemOp(stream, operations)
    assert words(memory) == [0, POISON32, 6, 7, POISON32, POISON32]
