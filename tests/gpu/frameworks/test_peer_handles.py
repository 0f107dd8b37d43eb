"""The events, streams and other handles of other libraries are accepted, and stay theirs."""

import gc
import time

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu.frameworks.support import ROUNDS, assert_all, held_back


@pytest.fixture
def bindings():
    return pytest.importorskip("cuda.bindings.driver")


def made(result):
    """Return the value of a call of cuda.bindings that has to succeed."""
    status, value = result
    assert int(status) == 0
    return value


# Each of these gives a stream, a function that records an event on it, and one that queries that.


@pytest.fixture
def of_torch(torch):
    stream = torch.cuda.Stream()
    return stream, stream.record_event, lambda event: event.query()


@pytest.fixture
def of_plain_torch(torch):
    stream = torch.Stream(device="cuda")
    return stream, stream.record_event, lambda event: event.query()


@pytest.fixture
def of_cupy(cupy):
    stream = cupy.cuda.Stream(non_blocking=True)
    return stream, stream.record, lambda event: event.done


@pytest.fixture
def of_core():
    core = pytest.importorskip("cuda.core")
    if not hasattr(core, "Device"):
        core = pytest.importorskip("cuda.core.experimental")
    device = core.Device(0)
    device.set_current()
    stream = device.create_stream()
    return stream, stream.record, lambda event: event.is_done


@pytest.fixture
def of_bindings(bindings):
    stream = made(bindings.cuStreamCreate(int(cu.CU_STREAM_NON_BLOCKING)))
    event = made(bindings.cuEventCreate(0))

    def record():
        assert int(bindings.cuEventRecord(event, stream)[0]) == 0
        return event

    yield stream, record, lambda event: int(bindings.cuEventQuery(event)[0]) == 0
    assert int(bindings.cuEventDestroy(event)[0]) == int(bindings.cuStreamDestroy(stream)[0]) == 0


@pytest.fixture(params=["torch", "plain_torch", "cupy", "core", "bindings"])
def peer(request):
    return request.getfixturevalue(f"of_{request.param}")


@pytest.mark.asynchronous
@pytest.mark.parametrize("generated", [False, True], ids=["Stream.wait", "cuStreamWaitEvent"])
def test_a_stream_waits_for_their_event(dev, k, peer, generated):
    (theirs, record, is_done), ours = peer, dev.stream()
    with held_back(theirs):
        event = record()
        assert not cu.cuEventQuery(event)
        if generated:
            cu.cuStreamWaitEvent(ours, event)
        else:
            ours.wait(event)
        k.nothing[1, 1, ours]()
        last = ours.record()
        time.sleep(0.1)  # If the stream did not wait, this lets it finish.
        assert not last.query()
    ours.synchronize()
    gc.collect()
    assert cu.cuEventQuery(event) and is_done(event)


@pytest.mark.asynchronous
def test_a_kernel_runs_on_their_stream(dev, k, peer):
    (theirs, record, is_done), x = peer, dev.zeros(32, "f4")
    with held_back(theirs):
        k.fill[1, 32, theirs](x, 3.0, 32)
        event = record()
        assert not (is_done(event) or cu.cuStreamQuery(theirs))
    assert_all(x, 3)
    cu.cuStreamSynchronize(theirs)
    assert is_done(event)


def test_tensors_are_ordered_with_a_plain_torch_stream(k, torch):
    stream, x = torch.Stream(device="cuda"), torch.zeros(32, device="cuda")
    for value in ROUNDS:
        k.slow_fill[1, 32, stream](x, value, 32)
        assert_all(x, value)


def test_memory_and_contexts_of_cuda_bindings_are_borrowed(bindings, primary):
    memory, seen = made(bindings.cuMemAlloc(16)), np.zeros(4, "u4")
    cu.cuMemsetD32(memory, 7, 4)
    cu.cuMemcpyDtoH(seen, memory)
    assert_all(seen, 7)
    assert cu.cuCtxGetId(made(bindings.cuCtxGetCurrent())) == cu.cuCtxGetId(primary)
    gc.collect()
    assert int(bindings.cuMemFree(memory)[0]) == 0


def test_enum_members_of_cuda_bindings_are_accepted(dev, bindings):
    warp_size = bindings.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE
    assert cu.cuDeviceGetAttribute(warp_size, 0) == dev.attribute(warp_size) == 32
    with cu.cuStreamCreate(bindings.CUstream_flags.CU_STREAM_NON_BLOCKING) as stream:
        assert cu.cuStreamGetFlags(stream) == cu.CU_STREAM_NON_BLOCKING


def test_a_handle_of_another_type_is_refused(of_bindings):
    with pytest.raises(TypeError, match="CUevent"):
        cu.cuEventQuery(of_bindings[0])
