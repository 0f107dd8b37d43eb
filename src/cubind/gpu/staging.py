"""Copy large pageable arrays through a few pinned buffers, on several threads.

The driver does the same on one thread, whose memcpy is several times slower than the bus.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from ctypes import memmove  # unlike cffi's, it releases the GIL
from functools import cache
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

from cubind import driver as cu
from cubind._support import Pointer, order
from cubind._support.core import spaces
from cubind._support.core.driver import calls, check

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cubind.gpu.device import Device

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(_CORES, 8)
CHUNK_BYTES = 4 << 20
"""Each thread has two buffers of this size, for each device."""

_own = threading.local()


class _Slot(NamedTuple):
    buffer: cu.HostPointer
    stream: cu.CUstream


@cache
def _workers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, "cubind-copy")


def _slots(device: Device) -> list[_Slot]:
    mine, key = vars(_own), str(device.ordinal)
    if key not in mine or not mine[key][0].stream._resource.live:
        mine[key] = [
            _Slot(cu.cuMemHostAlloc(CHUNK_BYTES), cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING))
            for _ in range(2)
        ]
    slots: list[_Slot] = mine[key]
    return slots


class _Transfer:
    """One copy. Its threads take chunks until none is left. It keeps both arrays alive."""

    def __init__(self, device: Device, array: Pointer, host: NDArray[Any], upward: bool) -> None:
        self.device, self.array, self.host, self.upward = device, array, host, upward
        self.address = host.__array_interface__["data"][0]
        self.offsets = deque(range(0, array._nbytes, CHUNK_BYTES))
        self.busy: list[threading.Lock] = []

    def call_off(self) -> None:
        """Return when no thread touches either array any more."""
        self.offsets.clear()
        for lock in self.busy:
            with lock:
                pass

    def work(self) -> None:
        lock = threading.Lock()
        with lock, self.device as device:
            self.busy.append(lock)
            try:
                slots = _slots(device)
            except cu.OutOfMemoryError:
                return  # the chunks are left for the other threads, or for the driver
            try:
                self._pump(slots)
            except BaseException:
                self.offsets.clear()
                for slot in slots:
                    calls.cuStreamSynchronize(slot.stream.raw)
                raise

    def _pump(self, slots: list[_Slot]) -> None:
        # Bare symbols, since every microsecond with the GIL holds up the other threads.
        lib, host, device = calls, self.address, self.array.raw
        flying: deque[tuple[int, int, int, int]] = deque()
        for buffer, stream in cycle([(s.buffer.raw, s.stream.raw) for s in slots]):
            if len(flying) == len(slots):
                self._land(*flying.popleft())
            try:
                offset = self.offsets.popleft()
            except IndexError:
                break
            size = min(CHUNK_BYTES, self.array._nbytes - offset)
            if self.upward:
                memmove(buffer, host + offset, size)
                status = lib.cuMemcpyHtoDAsync_v2(device + offset, buffer, size, stream)
            else:
                status = lib.cuMemcpyDtoHAsync_v2(buffer, device + offset, size, stream)
            check(status, "cuMemcpyHtoDAsync" if self.upward else "cuMemcpyDtoHAsync")
            flying.append((buffer, stream, offset, size))
        for chunk in flying:
            self._land(*chunk)

    def _land(self, buffer: int, stream: int, offset: int, size: int) -> None:
        check(calls.cuStreamSynchronize(stream), "cuStreamSynchronize")
        if not self.upward:
            memmove(self.address + offset, buffer, size)


def copy(
    device: Device, array: Pointer, host: NDArray[Any], stream: cu.CUstream, upward: bool
) -> bool:
    """Copy after the stream's work, and wait. Return False to leave the copy to the driver."""
    transfer = _Transfer(device, array, host, upward)
    if THREADS < 2 or spaces.is_host_memory(transfer.address):
        return False
    reads, writes = ((), (array,)) if upward else ((array,), ())
    order(stream, "a copy", reads, writes).queued()
    # An event, since an idle stream may still have to follow the legacy one.
    with cu.cuEventCreate(cu.CU_EVENT_DISABLE_TIMING) as reached:
        cu.cuEventRecord(reached, stream)
        cu.cuEventSynchronize(reached)
    futures: list[Future[None]] = []
    try:
        try:
            for _ in range(THREADS):
                futures.append(_workers().submit(transfer.work))
        except RuntimeError:  # no thread can be started, as at exit
            pass
        wait(futures)
    except BaseException:
        transfer.call_off()
        raise
    for future in futures:
        future.result()
    return not transfer.offsets
