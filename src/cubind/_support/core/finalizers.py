"""Dispose of what has been dropped, at a safe moment and without swallowing Ctrl-C.

Python discards whatever is raised in a finalizer, and it can raise KeyboardInterrupt on entering
any function, before a `try` could begin. A generator that is closed resumes inside its `try`, so
the finalizers here are generators, and no handle or resource has a `__del__` method.
"""

from __future__ import annotations

import _thread
import time
from collections.abc import Callable, Generator
from threading import get_ident
from typing import Any, Protocol

from cubind._support.core.driver import cuda, may_call, relaxed, this_thread


class Disposable(Protocol):
    def dispose(self) -> None:
        """Clean up. After an interruption it is called again, perhaps on another thread."""


dropped: dict[Disposable, None] = {}
"""What waits for a thread that may call CUDA, oldest first."""

sweeps: list[Callable[[], None]] = []
"""Further clean-up, which runs when the whole device has been waited for or memory runs out."""

pauses: set[object] = set()
"""While a context is being destroyed, nothing is released: it might be inside that context."""

collecting: set[int] = set()
"""The threads that are in `collect`."""


class _Interrupt:
    """Dropping one raises KeyboardInterrupt in the main thread, at its next opportunity."""

    __del__ = _thread.interrupt_main


def when_dropped(thing: Disposable) -> object:
    """Return an object whose end disposes of `thing`."""
    guard = _guard(thing)
    next(guard)
    return guard


def disarm(guard: Any) -> None:
    """Have what `when_dropped` returned do nothing, since there is nothing left to dispose of."""
    if guard is not None:
        next(guard, None)


def _guard(thing: Disposable) -> Generator[None, None, None]:
    state = cuda  # At exit, this module's globals may be gone.
    try:
        yield
    except GeneratorExit:
        try:
            if not state.exiting:
                dropped[thing] = None
                collect()
        except KeyboardInterrupt:
            _raised_again = _Interrupt()  # It is dropped once this frame has ended.


def collect() -> None:
    """Dispose of all that has been dropped, if this thread is free to."""
    if not dropped:
        return
    thread = this_thread()
    if thread.busy or cuda.exiting or not may_call():
        return
    me = get_ident()
    try:
        thread.busy = True
        collecting.add(me)
        relaxed(_dispose_all)
    finally:
        thread.busy = False
        collecting.discard(me)


def _dispose_all() -> None:
    while dropped and not pauses:
        _dispose_each()  # What it lets go of as it returns may be dropped in its turn.


def _dispose_each() -> None:
    for thing in list(dropped):
        try:
            if dropped.pop(thing, False) is None:  # Otherwise another thread has taken it.
                thing.dispose()
        except KeyboardInterrupt:
            dropped[thing] = None
            raise


def pause(token: object) -> None:
    """Stop other threads from releasing what is dropped, until `token` leaves `pauses`."""
    pauses.add(token)
    while collecting - {get_ident()}:
        time.sleep(0.0001)
