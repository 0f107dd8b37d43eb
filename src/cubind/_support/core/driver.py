"""The driver that the support code calls on its own account, and what each thread is doing."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from cubind import _facts
from cubind._support.core.blocks import ffi
from cubind._support.core.numbers import INT32, UINT64

_Result = TypeVar("_Result")
_Method = TypeVar("_Method", bound=Callable[..., Any])


class _Cuda:
    def __init__(self) -> None:
        self.library: Any = None
        self.lib: Any = None
        """The driver's symbols, once `cubind.driver` has attached them."""
        self.lock = threading.RLock()
        """Guards reference counts. Callbacks take it, so it is never held across a call of CUDA."""
        self.exiting = False

    @property
    def loaded(self) -> bool:
        """Whether the driver is in use. A program may only compile, on a machine without one."""
        return self.lib is not None and self.library.loaded is not None

    def attach(self, library: Any) -> None:
        self.library, self.lib = library, library.lib


class _Thread(threading.local):
    in_callback = False

    busy = False
    """Whether it is in the middle of bookkeeping, where a release has to wait for the end."""

    queued_on: int | None = None
    """The stream of the last call that was not captured, for CUBIND_DEBUG to wait for."""


cuda = _Cuda()
thread = _Thread()


def query(function: Any, *arguments: Any) -> tuple[int, int]:
    """Call a function whose last parameter is an unsigned output. Return status and output."""
    cell = ffi.new(UINT64.cell)
    return function(*arguments, cell), cell[0]


def check(status: int, function: str) -> None:
    """Raise for the status of a bare symbol."""
    if status:
        raise cuda.library.error(status, function)


def may_call() -> bool:
    """Return whether this thread may call CUDA, which it must not in anybody's callback."""
    if thread.in_callback:
        return False
    return not cuda.loaded or query(cuda.lib.cuCtxGetId, 0)[0] != _facts.CUDA_ERROR_NOT_PERMITTED


def relaxed(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Make calls that would otherwise invalidate a capture in progress on any thread."""
    if not cuda.loaded:
        return function(*arguments)
    mode = ffi.new(INT32.cell, _facts.CU_STREAM_CAPTURE_MODE_RELAXED)
    try:
        cuda.lib.cuThreadExchangeStreamCaptureMode(mode)
        return function(*arguments)
    finally:
        cuda.lib.cuThreadExchangeStreamCaptureMode(mode)


def exclusive(method: _Method) -> _Method:
    """Run a method under its object's lock. What is dropped meanwhile is released afterwards."""

    # This is no context manager, since Ctrl-C can strike on entering an `__exit__`.
    @wraps(method)
    def locked(self: Any, *arguments: Any) -> Any:
        was_busy = thread.busy
        try:
            thread.busy = True
            with self.lock:
                return method(self, *arguments)
        finally:
            thread.busy = was_busy

    return cast(_Method, locked)
