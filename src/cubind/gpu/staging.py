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
from cubind._support import UINT32, cuda, new_cell

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cubind.gpu.array import Array
    from cubind.gpu.device import Device

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(_CORES, 8)
BUFFER_BYTES = 4 << 20
"""Each thread has two buffers, for each device."""
SMALLEST_CHUNK = 1 << 20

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
            _Slot(cu.cuMemHostAlloc(BUFFER_BYTES), cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING))
            for _ in range(2)
        ]
    slots: list[_Slot] = mine[key]
    return slots


class _Transfer:
    """One copy. Its threads take chunks until none is left. It keeps both arrays alive."""

    def __init__(self, array: Array, host: NDArray[Any], address: int, upward: bool) -> None:
        self.array, self.host, self.address, self.upward = array, host, address, upward
        share = array._nbytes // (4 * THREADS) // SMALLEST_CHUNK * SMALLEST_CHUNK
        self.step = min(max(share, SMALLEST_CHUNK), BUFFER_BYTES)
        self.offsets = deque(range(0, array._nbytes, self.step))

    def work(self) -> None:
        with self.array._device as device:
            try:
                slots = _slots(device)
            except cu.OutOfMemoryError:
                return  # the chunks are left for the other threads, or for the driver
            try:
                self._pump(slots)
            except BaseException:
                self.offsets.clear()
                raise
            finally:
                for slot in slots:
                    cu.cuStreamSynchronize(slot.stream)

    def _pump(self, slots: list[_Slot]) -> None:
        arriving: deque[tuple[_Slot, int, int]] = deque()
        for slot in cycle(slots):
            try:
                offset = self.offsets.popleft()
            except IndexError:
                break
            size = min(self.step, self.array._nbytes - offset)
            chunk = self.array._address + offset
            if self.upward:
                cu.cuStreamSynchronize(slot.stream)
                memmove(slot.buffer._address, self.address + offset, size)
                cu.cuMemcpyHtoDAsync(chunk, slot.buffer, size, slot.stream)
            else:
                cu.cuMemcpyDtoHAsync(slot.buffer, chunk, size, slot.stream)
                arriving.append((slot, offset, size))
                if len(arriving) == len(slots):
                    self._deliver(*arriving.popleft())
        for chunk_in_flight in arriving:
            self._deliver(*chunk_in_flight)

    def _deliver(self, slot: _Slot, offset: int, size: int) -> None:
        cu.cuStreamSynchronize(slot.stream)
        memmove(self.address + offset, slot.buffer._address, size)


def copy(array: Array, host: NDArray[Any], stream: cu.CUstream, upward: bool) -> bool:
    """Copy after the stream's work, and wait. Return False to leave the copy to the driver."""
    address = host.__array_interface__["data"][0]
    pinned = not cuda.lib.cuMemHostGetFlags(new_cell(UINT32.cell), address)
    if pinned or THREADS < 2:
        return False
    # An event, since an idle stream may still have to follow the legacy one.
    with cu.cuEventCreate(cu.CU_EVENT_DISABLE_TIMING) as reached:
        cu.cuEventRecord(reached, stream)
        cu.cuEventSynchronize(reached)
    transfer = _Transfer(array, host, address, upward)
    futures: list[Future[None]] = []
    try:
        try:
            for _ in range(min(THREADS, len(transfer.offsets) // 2)):
                futures.append(_workers().submit(transfer.work))
        except RuntimeError:  # no thread can be started, as at exit
            pass
        wait(futures)
    except BaseException:
        # After Ctrl-C nothing may go on writing behind the caller's back.
        transfer.offsets.clear()
        wait(futures)
        raise
    for future in futures:
        future.result()
    return not transfer.offsets
