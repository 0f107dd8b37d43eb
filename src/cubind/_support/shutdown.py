"""Leave cleanly: CUDA must not call into an interpreter that is being torn down."""

from __future__ import annotations

import atexit
import time

from cubind._support.lanes import Lane, holding
from cubind._support.resources import pinned
from cubind._support.state import cuda, relaxed_capture

_PATIENCE_SECONDS = 10


def register() -> None:
    atexit.register(_leave)


def _leave() -> None:
    from cubind._support import callbacks
    from cubind._support.handles import Handle

    if callbacks.alive and cuda.loaded:
        lanes = set(holding)
        for resource in Handle._all_resources():
            if resource.kept:
                lanes.update(resource.used_by())
        _wait(lanes)
        for resource in list(pinned):
            registered = any(isinstance(held, callbacks.Callback) for held in resource.holdings())
            if registered and resource.live and resource.release and not resource.release.collect:
                resource.release.call(resource, resource.arguments)
                resource.vanish()
    # The process is about to give everything back at once.
    cuda.exiting = True


def _wait(lanes: set[Lane]) -> None:
    """Let queued callbacks run, but not for ever: a stream may be waiting for this process."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with relaxed_capture():
        while time.monotonic() < deadline and any(lane.last_event() for lane in lanes):
            time.sleep(0.001)
