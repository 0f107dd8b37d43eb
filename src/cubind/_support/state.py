"""What the lifetime bookkeeping shares: the driver that it calls, its lock and its flags."""

from __future__ import annotations

import threading

from cubind._support.blocks import ffi
from cubind._support.numbers import INT32, UINT64
from cubind._typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cubind._support.library import Library

INVALID_VALUE = 1
OUT_OF_MEMORY = 2
NOT_READY = 600
NOT_PERMITTED = 800
_CAPTURE_MODE_RELAXED = 2


class _Cuda:
    library: Library

    def __init__(self) -> None:
        self.lib: Any = None
        """The driver's symbols, once `cubind.driver` has attached them."""
        self.lock = threading.RLock()
        """Guards reference counts. Callbacks take it, so it is never held across a call of CUDA."""
        self.exiting = False

    @property
    def loaded(self) -> bool:
        """Whether the driver is in use. A program may only compile, on a machine without one."""
        return self.lib is not None and self.library.loaded is not None

    def attach(self, library: Library) -> None:
        self.library = library
        self.lib = library.lib


class _Thread(threading.local):
    in_callback = False

    occupied = False
    """In the middle of bookkeeping, where a release has to wait for a better moment."""

    context: int | None = None
    """During housekeeping, the id of the current context, or zero for none."""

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


class housekeeping(relaxed_capture):
    """Surrounds the calls that cubind makes on its own. Entering says whether CUDA allows any.

    Whatever is collected meanwhile is only queued, so finalizers cannot reenter the bookkeeping.
    """

    _outermost = False

    def __enter__(self) -> bool:  # type: ignore[override]
        if thread.in_callback:
            return False
        if thread.context is not None:
            return True
        status, identity = query(cuda.lib.cuCtxGetId, 0) if cuda.loaded else (0, 0)
        if status == NOT_PERMITTED:  # in another library's callback
            return False
        self._outermost, self._was = True, thread.occupied
        thread.occupied, thread.context = True, 0 if status else identity
        super().__enter__()
        return True

    def __exit__(self, *exception: object) -> None:
        if self._outermost:
            thread.occupied, thread.context = self._was, None
            super().__exit__()
