"""Memory that another library has been lent, and may use on streams that cubind never sees."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from cubind._support.core import finalizers
from cubind._support.core.contexts import Context, Current
from cubind._support.core.driver import calls, check, query
from cubind._support.core.history import visit
from cubind._support.core.pointers import Pointer
from cubind._support.core.ranges import Range
from cubind._support.core.resources import Uses
from cubind._support.core.timelines import LEGACY, Timeline
from cubind._support.lifetime.streams import is_capturing, release_timeline
from cubind._support.memory.frameworks import CurrentStream, streams_in_sight
from cubind.errors import CudaError

captures_begun: set[int] = set()
"""The ids of the captures that cubind began, and that have not ended."""

postponed: dict[Loan, None] = {}


def may_fence(context: Context) -> bool:
    """Return whether no capture is in sight, which an event for the whole context would break."""
    if captures_begun or any(map(is_capturing, streams_in_sight(context.device))):
        return False
    with Current(context):
        return query(calls.cuStreamIsCapturing, LEGACY) == (0, 0)


def wait_for_context(timeline: Timeline) -> None:
    """Make a stream wait for all the work that its context has now."""
    event = timeline.context.event()
    check(calls.cuCtxRecordEvent(timeline.context.address, int(event)), "cuCtxRecordEvent")
    check(calls.cuStreamWaitEvent(timeline.address, int(event), 0), "cuStreamWaitEvent")


def _behind_all_work(context: Context) -> Timeline | None:
    """Return cubind's own stream, made to wait for the context, unless a capture prevents that."""
    if may_fence(context):
        with suppress(CudaError):
            wait_for_context(timeline := release_timeline(context))
            return timeline
    return None


class Loan:
    """While it lasts, work on these bytes is ordered with the borrower's `streams`.

    If those are None, because they could be destroyed unseen, it is ordered with all streams.
    """

    def __init__(
        self, lent: Range, context: Context, streams: Iterable[CurrentStream] | None
    ) -> None:
        self.resource, self.start, self.end = lent.resource, lent.start, lent.end
        self.lease, self.history = self.resource.acquire(), self.resource.history
        self.context, self.streams = context, streams

    def dispose(self) -> None:
        """The borrower has let go, but its work may still be queued, on any stream at all."""
        history, resource, context = self.history, self.resource, self.context
        if history is None or self not in history.loans:
            return
        if context.alive():
            if (timeline := _behind_all_work(context)) is None:
                postponed[self] = None
                return
            count = timeline.start([])
            resource.uses.note(timeline, count)
            timeline.mark(True)
            visit([Range(resource, history, self.start, self.end, True)], timeline, count, True)
        history.loans.remove(self)
        if not (resource.live or history.loans):  # It was closed in the meantime.
            finalizers.dropped[resource] = None


def lend(pointer: Pointer, context: Context, streams: Iterable[CurrentStream] | None) -> object:
    """Return an object that keeps the memory. The loan ends when that is dropped."""
    guards: list[object] = [pointer._lease]
    for lent in Uses("a loan").add([pointer], True).ranges:  # A table lends its rows too.
        if history := lent.history:
            guards.append(finalizers.when_dropped(loan := Loan(lent, context, streams)))
            history.loans.append(loan)
    return guards


def _retry() -> None:
    while postponed:
        finalizers.dropped[postponed.popitem()[0]] = None


finalizers.sweeps.append(_retry)
