"""Copy small pageable arrays on the legacy stream, through a pair of pinned buffers.

The driver also copies through a pinned buffer, but only once the stream is idle. With two, one is
filled while the other is on its way.
"""

from __future__ import annotations

from contextlib import suppress
from threading import Lock
from typing import TYPE_CHECKING, Any

from cubind import driver as cu
from cubind._support import cuda
from cubind._support.blocks import address_of, ffi, from_buffer, pointer_to
from cubind._support.streams import LEGACY

if TYPE_CHECKING:
    from numpy.typing import NDArray

BUFFER_BYTES = 512 << 10
"""Above this, the driver's own way is as quick."""
COPIES_BEFORE_PINNING = 32
"""Pinning takes a millisecond, which a few copies would not win back."""


class Bounce:
    """One context's buffers. That context must be current, and the methods return a status."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.copies = 0
        self.memory: cu.HostPointer | None = None
        self.buffers: list[tuple[int, Any]] = []
        """Each as an address and a pointer. No copy is using the first."""

    def copy(self, address: int, host: NDArray[Any], nbytes: int, upward: bool) -> int:
        """Return when `host` is complete or can be changed, like the driver's own calls."""
        lib = cuda.lib
        if nbytes <= BUFFER_BYTES and not self.lock.locked():
            with self.lock:
                if self.buffers or self._pin():
                    return self._through(address, host, nbytes, upward)
        pageable = address_of(from_buffer(host))
        if upward:
            return int(lib.cuMemcpyHtoD_v2(address, pageable, nbytes))
        return int(lib.cuMemcpyDtoH_v2(pageable, address, nbytes))

    def _through(self, address: int, host: NDArray[Any], nbytes: int, upward: bool) -> int:
        lib, (pinned, pointer) = cuda.lib, self.buffers[0]
        status: int
        if upward:
            ffi.memmove(pointer, host, nbytes)
            if not (status := lib.cuStreamSynchronize(LEGACY)):
                self.buffers.reverse()
                status = lib.cuMemcpyHtoDAsync_v2(address, pinned, nbytes, LEGACY)
        elif not (status := lib.cuMemcpyDtoH_v2(pinned, address, nbytes)):
            ffi.memmove(host, pointer, nbytes)
        return status

    def _pin(self) -> bool:
        self.copies += 1
        if self.copies == COPIES_BEFORE_PINNING:
            with suppress(cu.OutOfMemoryError):
                self.memory = cu.cuMemHostAlloc(2 * BUFFER_BYTES)
                starts = self.memory._address, self.memory._address + BUFFER_BYTES
                self.buffers = [(start, pointer_to(start)) for start in starts]
        return bool(self.buffers)
