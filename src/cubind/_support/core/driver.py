"""The driver that the support code calls on its own account, and what each thread is doing."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from cubind import _compiled, _facts
from cubind._support.core.calls import Calls
from cubind._support.core.native import Lock, PerThread
from cubind._support.core.numbers import INT32, UINT64, new_cell

_Result = TypeVar("_Result")
_Method = TypeVar("_Method", bound=Callable[..., Any])


class Cuda:
    def __init__(self) -> None:
        self.library: Any = None
        """The driver, once `cubind.driver` has attached it."""
        self.lock = Lock()
        """Guards reference counts. Callbacks take it, so it is never held across a call of CUDA."""
        self.exiting = False

    def is_loaded(self) -> bool:
        """Whether the driver is in use. A program may only compile, on a machine without one."""
        return self.library is not None and self.library.loaded is not None

    def attach(self, library: Any) -> None:
        self.library = library


class Thread:
    def __init__(self) -> None:
        self.in_callback = False
        self.busy = False
        """Whether it is in the middle of bookkeeping, where a release has to wait for the end."""
        self.queued_on: int | None = None
        """The stream of the last call that was not captured, for CUBIND_DEBUG to wait for."""


cuda = Cuda()
calls = Calls(_compiled.CORE, lambda symbol: getattr(cuda.library.lib, symbol))
_threads = PerThread(Thread)


def this_thread() -> Thread:
    return _threads.get()


def query(function: Any, *arguments: Any) -> tuple[int, int]:
    """Call a function whose last parameter is an unsigned output. Return status and output."""
    cell = new_cell(UINT64)
    return function(*arguments, cell.address), cell.get()


def check(status: int, function: str) -> None:
    """Raise for the status of a bare symbol."""
    if status:
        raise cuda.library.error(status, function)


def may_call() -> bool:
    """Return whether this thread may call CUDA, which it must not in anybody's callback."""
    if this_thread().in_callback:
        return False
    if not cuda.is_loaded():
        return True
    cell = new_cell(UINT64)
    return bool(calls.cuCtxGetId(0, cell.address) != _facts.CUDA_ERROR_NOT_PERMITTED)


def relaxed(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Make calls that would otherwise invalidate a capture in progress on any thread."""
    if not cuda.is_loaded():
        return function(*arguments)
    mode = new_cell(INT32, _facts.CU_STREAM_CAPTURE_MODE_RELAXED)
    try:
        calls.cuThreadExchangeStreamCaptureMode(mode.address)
        return function(*arguments)
    finally:
        calls.cuThreadExchangeStreamCaptureMode(mode.address)


def exclusive(method: _Method) -> _Method:
    """Run a method under its object's lock. What is dropped meanwhile is released afterwards."""

    # This is no context manager, since Ctrl-C can strike on entering an `__exit__`.
    @wraps(method)
    def locked(self: Any, *arguments: Any) -> Any:
        thread = this_thread()
        was_busy = thread.busy
        try:
            thread.busy = True
            with self.lock:
                return method(self, *arguments)
        finally:
            thread.busy = was_busy

    return cast(_Method, locked)
