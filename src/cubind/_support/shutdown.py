"""Leave cleanly: CUDA must not call into an interpreter that is being torn down."""

from __future__ import annotations

import atexit
import time

from cubind._support.lanes import Lane, holding
from cubind._support.resources import pinned, sheltered
from cubind._support.state import cuda

_PATIENCE_SECONDS = 10


def register() -> None:
    atexit.register(_leave)


def _leave() -> None:
    from cubind._support import callbacks, graphs

    if callbacks.alive and cuda.loaded:
        _wait(list(holding))
        for resource in list(pinned):
            registered = any(isinstance(held, callbacks.Callback) for held in resource.holdings())
            if registered and resource.live and resource.release and not resource.release.collect:
                resource.release.call(resource, resource.arguments)
                resource.vanish()
    # The process is about to give everything back at once.
    cuda.exiting = True
    remaining = list(callbacks.alive.values())
    for callback in remaining:
        callback.function = None  # what it refers to, such as open files, must still be finalized
    if cuda.loaded:
        _abandon([remaining, holding, pinned, sheltered, graphs.given])


def _wait(lanes: list[Lane]) -> None:
    """Let queued callbacks run, but not for ever: a stream may be waiting for this process."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline and any(lane.events() for lane in lanes):
        time.sleep(0.001)


def _abandon(things: object) -> None:
    """Never free what CUDA may write to, or call, until the process ends."""
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(things))
