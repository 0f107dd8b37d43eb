"""What the lifetime bookkeeping shares: the driver that it calls, its lock and its flags."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

from cubind._support.blocks import ffi
from cubind._support.numbers import INT32, UINT64

if TYPE_CHECKING:
    from cubind._support.library import Library

INVALID_VALUE = 1
OUT_OF_MEMORY = 2
NOT_READY = 600
CONTEXT_IS_DESTROYED = 709
NOT_PERMITTED = 800
_CAPTURE_MODE_RELAXED = 2


class _Cuda:
    library: Library
    lib: Any = None
    """The driver's symbols, once `cubind.driver` has attached them."""

    lock = threading.RLock()
    """Guards lanes and reference counts. Never held while waiting for the GPU."""

    exiting = False

    @property
    def loaded(self) -> bool:
        """Whether the driver is in use. A program may only compile, on a machine without one."""
        return self.lib is not None and self.library.loaded is not None

    def attach(self, library: Library) -> None:
        self.library = library
        self.lib = library.lib


class _Thread(threading.local):
    occupied = False
    """In a callback or in housekeeping, where a release has to wait for a better moment."""

    queued_on: int | None = None
    """The stream of the last call, if it was not captured. Set only when debugging."""


cuda = _Cuda()
thread = _Thread()


def query(function: Any, *arguments: Any) -> tuple[int, int]:
    """Call a function whose last parameter is an unsigned output. Return status and output."""
    cell = ffi.new(UINT64.cell)
    return function(*arguments, cell), cell[0]


class relaxed_capture:
    """Allow calls that would otherwise invalidate a capture in progress on any thread."""

    def __enter__(self) -> None:
        self._mode = ffi.new(INT32.cell, _CAPTURE_MODE_RELAXED)
        self._failed = not cuda.loaded or cuda.lib.cuThreadExchangeStreamCaptureMode(self._mode)

    def __exit__(self, *exception: object) -> None:
        if not self._failed:
            cuda.lib.cuThreadExchangeStreamCaptureMode(self._mode)
