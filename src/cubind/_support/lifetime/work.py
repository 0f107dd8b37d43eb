"""The one path by which every call queues work: order it, and note what it uses."""

from __future__ import annotations

from typing import Any

from cubind._support.core import finalizers
from cubind._support.core.blocks import DEBUG
from cubind._support.core.driver import this_thread
from cubind._support.core.handles import Claim, Handle
from cubind._support.core.history import visit
from cubind._support.core.resources import NOTHING, Thing, Uses
from cubind._support.core.timelines import LEGACY, Timeline
from cubind._support.lifetime.captures import Branch, capture_on
from cubind._support.lifetime.producers import Partners, has_partners
from cubind._support.lifetime.streams import stream_is_capturing, timeline_of
from cubind._support.memory.buffers import HostPointer
from cubind._support.memory.frameworks import imported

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

    def prepare(self) -> None:
        if self.captured:
            capture = capture_on(self.stream.raw)
            self.branch = capture.add(self.stream.raw, self.uses) if capture else None
        elif (timeline := timeline_of(self.stream)) is not None:
            self._begin(timeline)
        else:  # The runtime makes a context current only inside its first call on a thread.
            self.uses.wait_on_host()

    def _begin(self, timeline: Timeline) -> None:
        uses, self.timeline = self.uses, timeline
        timeline.keep_up()
        if has_partners(uses):
            self.partners = Partners(timeline, uses)
        self._count(timeline)
        if self.partners is not None:
            self.partners.before()
        if uses.ranges and (earlier := visit(uses.ranges, timeline, self.count)):
            for other, count in earlier:
                timeline.wait_for(other, count)
            visit(uses.ranges, timeline, self.count, True)
        if DEBUG:
            this_thread().queued_on = timeline.address

    def _held(self) -> list[Any]:
        return self.uses.objects if self.partners is None else self.partners.to_hold

    def _count(self, timeline: Timeline) -> None:
        self.count = timeline.start(self.uses.ranges, self._held())
        for resource in self.uses.resources:
            resource.uses.note(timeline, self.count)

    def queued(self) -> None:
        """Follow the call, whatever its status."""
        timeline = self.timeline
        if self.branch is not None:
            self.branch.queued()
        elif timeline is None:
            if not (self.captured or self.stream is NO_STREAM):
                if (timeline := timeline_of(self.stream)) is not None:
                    self._begin(timeline)
                    self._end(timeline)
        elif timeline.entering_capture and stream_is_capturing(self.stream):
            pass  # This was a wait for an event, by which the stream has joined a capture.
        else:
            if max(timeline.marked, timeline.promised) >= self.count:
                # An event that claims to follow this work was recorded before the call.
                self._count(timeline)
                visit(self.uses.ranges, timeline, self.count, True)
            self._end(timeline)
        finalizers.collect()

    def _end(self, timeline: Timeline) -> None:
        # Later, other code may have added to the stream, destroyed it, or begun a capture on it.
        exposed = timeline.shared and bool(self.uses.resources or self._held())
        crowded = bool(self.uses.ranges) and timeline.address == LEGACY and bool(imported())
        if exposed or crowded:
            timeline.mark(True)
        if self.partners is not None:
            self.partners.after(self.count)


def order(
    stream: Handle | None,
    where: str,
    reads: tuple[Thing, ...] = (),
    writes: tuple[Thing, ...] = (),
    synchronous: bool = False,
) -> Work:
    """Prepare for a call that queues work. A `synchronous` one is then done with host memory."""
    if this_thread().in_callback:
        stream = NO_STREAM
    work = Work(_LEGACY_STREAM if stream is None else stream, uses := Uses(where))
    if stream is not NO_STREAM and stream_is_capturing(work.stream):
        work.captured = True
        uses.listing()
    for thing in reads:
        uses.add_one(thing, False)
    for thing in writes:
        uses.add_one(thing, True)
    if synchronous:
        uses.objects = [thing for thing in uses.objects if type(thing) is not HostPointer]
    if stream is not NO_STREAM:
        work.prepare()
    return work


def claim(handle: Handle, where: str, stream: Handle | None = None) -> Claim:
    """Begin a release, which waits for the resource's work, or has `stream` wait for it."""
    if stream is None or this_thread().in_callback or stream_is_capturing(stream):
        return Claim(handle, where)
    return Claim(handle, where, timeline_of(stream))
