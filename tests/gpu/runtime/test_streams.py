"""Streams, events and callbacks."""

import pytest

from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.driver.support import held

WINDOW = rt.cudaStreamAttributeAccessPolicyWindow


def test_a_stream_has_the_flags_and_priority_that_it_was_made_with(device):
    _, greatest = rt.cudaDeviceGetStreamPriorityRange()
    streams = [
        rt.cudaStreamCreate(),
        rt.cudaStreamCreateWithFlags(rt.cudaStreamNonBlocking),
        rt.cudaStreamCreateWithPriority(rt.cudaStreamDefault, greatest),
    ]
    described = [(rt.cudaStreamGetFlags(s), rt.cudaStreamGetPriority(s)) for s in streams]
    assert described == [(0, 0), (rt.cudaStreamNonBlocking, 0), (0, greatest)]
    assert greatest < 0
    for each in (*streams, None, rt.cudaStreamLegacy, rt.cudaStreamPerThread):
        assert rt.cudaStreamGetId(each) == cu.cuStreamGetId(each)
        assert rt.cudaStreamGetDevice(each) == device


@pytest.mark.parametrize("own", [False, True], ids=["fresh", "out"])
def test_the_access_policy_window_comes_back_exactly(stream, own):
    memory = rt.cudaMalloc(256)
    window = rt.cudaAccessPolicyWindow(
        base_ptr=memory,
        num_bytes=256,
        hitRatio=0.375,
        hitProp=rt.cudaAccessPropertyPersisting,
        missProp=rt.cudaAccessPropertyStreaming,
    )
    rt.cudaStreamSetAttribute(stream, WINDOW, window)
    out = rt.cudaAccessPolicyWindow(num_bytes=2**63, hitRatio=-1) if own else None
    back = rt.cudaStreamGetAttribute(stream, WINDOW, out=out)
    assert type(back) is rt.cudaAccessPolicyWindow
    assert (back is out) == own
    for seen in (back, cu.cuStreamGetAttribute(stream, int(WINDOW))):
        fields = seen.base_ptr.address, seen.num_bytes, seen.hitRatio, seen.hitProp, seen.missProp
        assert fields == (memory.address, 256, 0.375, 2, 1)


def test_a_windows_size_above_32_bits_is_not_cut_to_a_valid_one(stream):
    memory = rt.cudaMalloc(256)
    window = rt.cudaAccessPolicyWindow(base_ptr=memory.address + 128, num_bytes=2**32 + 128)
    assert window.num_bytes == 2**32 + 128
    with pytest.raises(rt.InvalidValueError):
        rt.cudaStreamSetAttribute(stream, WINDOW, window)
    window.num_bytes = 128
    rt.cudaStreamSetAttribute(stream, WINDOW, window)


def test_an_attribute_is_copied_from_the_second_stream_to_the_first(stream):
    policy, target = rt.cudaStreamAttributeSynchronizationPolicy, rt.cudaStreamCreate()
    rt.cudaStreamSetAttribute(stream, policy, rt.cudaSyncPolicyYield)
    rt.cudaStreamCopyAttributes(target, stream)
    assert rt.cudaStreamGetAttribute(target, policy) is rt.cudaSyncPolicyYield


def test_an_event_holds_back_another_stream_and_is_timed(stream):
    start, end = rt.cudaEventCreate(), rt.cudaEventCreateWithFlags(rt.cudaEventBlockingSync)
    follower = rt.cudaStreamCreateWithFlags(rt.cudaStreamNonBlocking)
    rt.cudaEventRecord(start, stream)
    with held(stream):
        rt.cudaEventRecordWithFlags(end, stream)
        rt.cudaStreamWaitEvent(follower, end)
        assert (rt.cudaEventQuery(end), rt.cudaStreamQuery(follower)) == (False, False)
    rt.cudaEventSynchronize(end)
    assert rt.cudaEventQuery(end) is True
    rt.cudaStreamSynchronize(follower)
    assert rt.cudaStreamQuery(follower) is True
    assert rt.cudaEventElapsedTime(start, end) > 0
    rt.cudaEventDestroy(end)
    with pytest.raises(ReleasedError):
        rt.cudaEventElapsedTime(start, end)


def test_a_callback_is_told_its_stream_and_the_runtimes_status(stream):
    heard = []
    rt.cudaStreamAddCallback(stream, lambda *arguments: heard.extend(arguments))
    rt.cudaLaunchHostFunc(stream, lambda: heard.append("last"))
    rt.cudaDeviceSynchronize()
    assert heard == [stream, rt.cudaSuccess, "last"]
    assert heard[1] is rt.cudaSuccess
