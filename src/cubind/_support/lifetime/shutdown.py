"""Exit and fork cleanly: CUDA must not call into an interpreter that is being torn down."""

from __future__ import annotations

import atexit
import ctypes
import os
import time

from cubind._support.core import contexts, finalizers, resources
from cubind._support.core.driver import cuda
from cubind._support.core.handles import all_resources
from cubind._support.core.native import Lock
from cubind._support.core.release import Release
from cubind._support.core.timelines import holding
from cubind._support.lifetime import graphs, streams
from cubind._support.values import callbacks

_PATIENCE_SECONDS = 10


def _leave() -> None:
    if callbacks.alive and cuda.is_loaded():
        _let_callbacks_run()
        for resource in all_resources():
            release = resource.release
            if isinstance(release, Release) and resource.live and not release.collect:
                if any(isinstance(held, callbacks.Callback) for held in resource.holdings()):
                    release.call(resource, resource.arguments)
                    resource.vanish()
    cuda.exiting = True  # The process is about to give everything back at once.
    remaining = [callback for held in list(callbacks.alive.values()) if (callback := held())]
    for callback in remaining:
        callback.function = None  # What it refers to, such as open files, must still be finalized.
    if cuda.is_loaded():
        # Never free what CUDA may write to, or call, until the process ends.
        kept = [remaining, holding, all_resources(), graphs.given]
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))


def _let_callbacks_run() -> None:
    """Wait, but not for ever: a stream may be waiting for this process."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if all(timeline.is_done(timeline.last_held()) for timeline in list(holding)):
            return
        time.sleep(0.001)


_inherited: list[object] = []


def _needs_no_driver(resource: resources.Resource) -> bool:
    """Whether it is another library's, and in no context, as a compiler's program is."""
    release = resource.release
    if not isinstance(release, Release) or resource.context or resource.ordered:
        return False
    return release.library is not cuda.library


def _disown_after_fork() -> None:
    """In a child process nothing inherited is released, and what needs a GPU cannot be used."""
    cuda.lock = Lock()
    _inherited.append((all_resources(), list(holding), list(finalizers.dropped)))
    for resource in all_resources():
        resource.live &= _needs_no_driver(resource.root)
        resource.references = 0
    for table in (finalizers.dropped, finalizers.pauses, finalizers.collecting, contexts.known):
        table.clear()
    for timelines in (holding, resources.awaited, streams.foreign):
        timelines.clear()


def register() -> None:
    atexit.register(_leave)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_disown_after_fork)
