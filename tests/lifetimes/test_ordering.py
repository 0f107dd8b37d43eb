"""Work on a gpu.Array is ordered between streams. The simulated streams run as late as they can."""

import gc
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import driver as cu
from cubind import gpu
from tests.lifetimes.computer import TOTAL_BYTES, load_mix


@pytest.fixture
def device(computer):
    return gpu.Device(0)


def test_a_reader_waits_for_a_writer_on_another_stream(device):
    mix, writer, reader = load_mix(device), device.stream(), device.stream()
    x, y = device.zeros(4, "u4", writer), device.zeros(4, "u4", reader)
    mix[1, 1, writer](x, x, 4, 5)
    mix[1, 1, reader](y, x, 4, 1)
    assert_array_equal(y.to_host(stream=reader), 6)


def test_a_writer_waits_for_a_reader_on_another_stream(device):
    mix, writer, reader = load_mix(device), device.stream(), device.stream()
    x, y = device.zeros(4, "u4", writer), device.zeros(4, "u4", reader)
    mix[1, 1, reader](y, x, 4, 1)
    mix[1, 1, writer](x, x, 4, 5)
    writer.synchronize()
    assert_array_equal(y.to_host(stream=reader), 1)


def test_a_dropped_array_is_not_reused_under_another_stream_s_work(device):
    mix, other = load_mix(device), device.stream()
    x, y = device.to_device(np.full(4, 3, "u4")), device.zeros(4, "u4", other)
    mix[1, 1, other](y, x, 4, 1)
    del x
    assert_array_equal(device.zeros(4, "u4").to_host(), 0)
    assert_array_equal(y.to_host(stream=other), 4)


def test_a_graph_keeps_its_arrays(device):
    mix, stream = load_mix(device), device.stream()
    x, y = device.to_device(np.full(4, 3, "u4")), device.zeros(4, "u4")
    with stream.capture() as graph:
        mix[1, 1, stream](y, x, 4, 1)
    del x
    gc.collect()
    device.trim()
    graph.launch()
    assert_array_equal(y.to_host(), 4)


@pytest.mark.parametrize("busy", [False, True])
def test_more_than_the_pool_keeps_is_given_back_with_nobody_waiting(computer, device, busy):
    trimmed, left = threading.Event(), []
    computer.cuMemPoolTrimTo = lambda *_: left.append(computer.live("ordered")) or trimmed.set()
    x = device.empty(TOTAL_BYTES // 2, "u1")
    if not busy:
        computer.finish()
    del x
    assert trimmed.wait(10 * busy)
    assert left == [[]]


def test_what_the_pool_can_keep_is_not_given_back(computer, device):
    with device.empty(TOTAL_BYTES // 2, "u1"):
        device.empty(TOTAL_BYTES // 8, "u1")
        device.synchronize()
        assert len(computer.live("ordered")) == 1 and "cuMemPoolTrimTo" not in computer.calls
        computer.finish()


def test_a_loan_whose_end_is_refused_ends_later(computer, device):
    capsule = device.zeros(4, "u4").__dlpack__()
    computer.failures["cuCtxRecordEvent"] = cu.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
    del capsule
    computer.finish()
    assert computer.live("ordered") and not computer.failures
    device.trim()
    assert not computer.live("ordered")


def test_lent_memory_is_freed_with_no_further_call(computer, device):
    capsule = device.zeros(4, "u4").__dlpack__()
    del capsule
    computer.finish()
    assert not computer.live("ordered")
