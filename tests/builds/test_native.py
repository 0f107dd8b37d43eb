"""The primitives that each build has its own version of. Run these on both."""

import ctypes
import gc
import struct
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind._support.core import native


def scratch(size, alignment=1):
    made = native.Scratch()
    made.allocate(size, alignment)
    return made


@pytest.mark.parametrize("alignment", [1, 16, 64, 128])
def test_scratch_is_zero_aligned_and_its_own_at_every_size(alignment):
    made = [scratch(size, alignment) for size in range(200)]
    for size, each in enumerate(made):
        assert native.bytes_at(each.address, size) == bytes(each.data) == bytes(size)
        assert each.address % alignment == 0
        each.data[:] = bytes([size]) * size
    assert [bytes(each.data) for each in made] == [bytes([size]) * size for size in range(200)]


@pytest.mark.parametrize("code", "bBhHiIqQefd")
def test_a_number_is_written_as_struct_does_at_any_offset(code):
    size = struct.calcsize(code)
    extremes = (
        (-(1 << 8 * size - 1), (1 << 8 * size - 1) - 1) if code.islower() else (256**size - 1,)
    )
    for number in (-1.5, float("inf")) if code in "efd" else extremes:
        made = scratch(size + 3)
        made.write(1, code, number)
        assert bytes(made.data) == b"\0" + struct.pack(code, number) + b"\0\0"
        assert made.read(1, code) == number


def test_nothing_is_written_past_the_end():
    made = scratch(8)
    with pytest.raises((IndexError, struct.error)):
        made.write(5, "i", 1)
    with pytest.raises((IndexError, ValueError)):
        made.copy(4, scratch(8), 0, 8)


def test_an_export_holds_its_buffer_in_place_until_it_is_dropped():
    data = bytearray(b"abc")
    held, address, size = native.export(data)
    assert ctypes.string_at(address, size) == b"abc"
    with pytest.raises(BufferError):
        data.append(0)
    del held
    data.append(0)


def test_an_array_that_holds_its_own_export_is_collected():
    array = np.zeros(4).view(type("Array", (np.ndarray,), {}))
    array.held, gone = native.export(array), weakref.ref(array)
    del array
    gc.collect()
    assert gone() is None


def test_a_recycled_address_comes_back_when_it_is_dropped():
    spare = []
    lent = native.recycled(1 << 63, spare)
    assert (int(lent), spare) == (1 << 63, [])
    del lent
    assert list(map(int, spare)) == [1 << 63]


@pytest.fixture
def eager_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def test_a_lock_is_reentrant_and_keeps_other_threads_out(eager_threads):
    lock, inside, seen = native.Lock(), [], set()

    def work(me):
        for _ in range(200):
            with lock:
                with lock:
                    inside.append(me)
                time.sleep(0)
                seen.add(len(inside))
                inside.pop()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert seen == {1}


def test_only_its_holder_can_release_a_lock():
    lock = native.Lock()
    with lock, ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError):
        pool.submit(lock.release).result()


def test_each_thread_has_its_own_object_even_in_another_s_place(eager_threads):
    mine, found = native.PerThread(list), []

    def work():
        mine.get().append(None)
        time.sleep(0)
        found.append(len(mine.get()))

    for _ in range(20):
        threads = [threading.Thread(target=work) for _ in range(4)]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, threads))
    assert found == [1] * 80 and mine.get() == []
