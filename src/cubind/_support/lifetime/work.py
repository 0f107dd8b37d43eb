"""The one path by which every call queues work: order it, and note what it uses."""

from __future__ import annotations

from collections.abc import Iterable

from cubind._support.core import finalizers
from cubind._support.core.driver import thread
from cubind._support.core.handles import Claim, Handle
from cubind._support.core.resources import NOTHING, Thing, Uses
from cubind._support.core.timelines import LEGACY, Timeline
from cubind._support.lifetime.captures import Branch, capture_on
from cubind._support.lifetime.producers import Partners
from cubind._support.lifetime.streams import stream_is_capturing, timeline_of
from cubind._support.memory import frameworks
from cubind._support.memory.buffers import HostPointer

_LEGACY_STREAM = Handle._wrap(0, NOTHING)
NO_STREAM = Handle._wrap(0, NOTHING)
"""For a call that has finished when it returns, and must work without a driver."""


class Work:
    """One call's work, from just before the call.

    Its uses are noted then, so that they are safe even if Ctrl-C comes right after the call.
    """

    __slots__ = ("branch", "captured", "count", "partners", "stream", "timeline", "uses")

    def __init__(self, stream: Handle, uses: Uses) -> None:
        self.stream, self.uses = stream, uses
        self.timeline: Timeline | None = None
        self.branch: Branch | None = None
        self.partners: Partners | None = None
        self.count, self.captured = 0, False
        if stream is NO_STREAM or thread.in_callback:
            self.stream = NO_STREAM
        elif stream_is_capturing(stream):
            self.captured, capture = True, capture_on(stream.raw)
            self.branch = capture.add(stream.raw, uses) if capture else None
        elif timeline := timeline_of(stream):
            self._begin(timeline)
        else:  # The runtime makes a context current only inside its first call on a thread.
            uses.wait_on_host()

    def _begin(self, timeline: Timeline) -> None:
        uses, self.timeline = self.uses, timeline
        timeline.keep_up()
        if uses.objects or uses.ranges:
            self.partners = Partners(timeline, uses)
        earlier = uses.conflicts()
        self._count(timeline)
        for other, count in earlier:
            timeline.wait_for(other, count)
        if self.partners:
            self.partners.before()
        self._record(timeline)
        thread.queued_on = timeline.address

    def _count(self, timeline: Timeline) -> None:
        uses, held = self.uses, self.partners.to_hold if self.partners else []
        self.count = timeline.start(uses.ranges, [each.uses for each in uses.resources], held)

    def _record(self, timeline: Timeline) -> None:
        for resource, start, end, writes in self.uses.ranges:
            if resource.history:
                resource.history.record(start, end, writes, timeline, self.count)
        for resource in self.uses.resources:
            resource.uses.prune()

    def queued(self) -> None:
        """Follow the call, whatever its status."""
        timeline = self.timeline
        if self.branch:
            self.branch.queued()
        elif timeline and timeline.entering_capture and stream_is_capturing(self.stream):
            pass  # This was a wait for an event, by which the stream has joined a capture.
        elif timeline:
            if max(timeline.marked, timeline.promised) >= self.count:
                # An event that claims to follow this work was recorded before the call.
                self._count(timeline)
                self._record(timeline)
            self._end(timeline)
        elif not (self.captured or self.stream is NO_STREAM):
            if timeline := timeline_of(self.stream):
                self._begin(timeline)
                self._end(timeline)
        if finalizers.dropped:
            finalizers.collect()

    def _end(self, timeline: Timeline) -> None:
        # Later, other code may have added to the stream, destroyed it, or begun a capture on it.
        keeps = self.uses.resources or (self.partners and self.partners.to_hold)
        crowded = self.uses.ranges and timeline.address == LEGACY and frameworks.any_imported()
        if (timeline.shared and keeps) or crowded:
            timeline.mark(True)
        if self.partners:
            self.partners.after(self.count)


def order(
    stream: Handle | None,
    where: str,
    reads: Iterable[Thing] = (),
    writes: Iterable[Thing] = (),
    synchronous: bool = False,
) -> Work:
    """Prepare for a call that queues work. A `synchronous` one is then done with host memory."""
    uses = Uses(where).add(reads, False).add(writes, True)
    if synchronous:
        uses.objects = [thing for thing in uses.objects if type(thing) is not HostPointer]
    return Work(_LEGACY_STREAM if stream is None else stream, uses)


def claim(handle: Handle, where: str, stream: Handle | None = None) -> Claim:
    """Begin a release, which waits for the resource's work, or has `stream` wait for it."""
    if stream is None or thread.in_callback or stream_is_capturing(stream):
        return Claim(handle, where)
    return Claim(handle, where, timeline_of(stream))
