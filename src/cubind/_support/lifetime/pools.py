"""Stream-ordered memory, which is freed on a stream without the host waiting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from cubind._support.core import finalizers
from cubind._support.core.contexts import Current, context_at
from cubind._support.core.driver import calls
from cubind._support.core.handles import Handle, expect
from cubind._support.core.history import History
from cubind._support.core.pointers import CUdeviceptr, Pointer
from cubind._support.core.ranges import Range
from cubind._support.core.release import Release
from cubind._support.core.resources import Resource, hold_dropped
from cubind._support.core.timelines import LEGACY, Timeline
from cubind._support.lifetime.streams import own_timeline, release_timeline
from cubind._support.lifetime.work import Work

_S = TypeVar("_S", bound=Handle)


class OrderedRelease(Release):
    def closes_later(self, resource: Resource) -> bool:
        return True

    def call(self, resource: Resource, arguments: Sequence[int]) -> int:
        """Only a graph's allocation is closed at once, which in its capture adds a node."""
        return super().call(resource, [_allocating_stream(resource)])

    def dispose(self, resource: Resource) -> None:
        """Free it on a stream that is already behind all its work, or else on cubind's own."""
        uses: list[tuple[Timeline, int]] = resource.uses.items()
        for timeline, _ in uses[::-1][:2]:
            if _follows_all(timeline, uses) and self._free_on(timeline, resource):
                return
        self.free_aside(resource)

    def free_aside(self, resource: Resource) -> Timeline | None:
        """Free it on cubind's own stream, behind all its work. Return that, if it got so far."""
        uses: list[tuple[Timeline, int]] = resource.uses.items()
        context = next((each.context for each, _ in uses if each.context.alive()), context_at())
        if context is None:  # It has outlived its context, and so all its work.
            self.release_all(resource, calls.cuMemFree_v2, [resource.address])
            return None
        timeline = release_timeline(context)
        for other, count in uses:
            if other.mark_after(count):
                timeline.wait_for(other, count)
            elif not other.is_done(count):  # Its stream is capturing.
                hold_dropped(other, count, finalizers.when_dropped(resource))
                return None
        self._free_on(timeline, resource)
        # The stream holds something until then, so that running out of memory waits for it.
        timeline.hold(timeline.start([]), None)
        return timeline

    def _free_on(self, timeline: Timeline, resource: Resource) -> bool:
        with timeline.lock:  # No capture can begin meanwhile.
            if not timeline.is_usable():
                return False
            with Current(timeline.context):
                values = self.values(resource, [timeline.address])
                self.release_all(resource, getattr(self.library.lib, self.symbol), values)
        return True


def _follows_all(timeline: Timeline, uses: list[tuple[Timeline, int]]) -> bool:
    for other, count in uses:
        if not timeline.is_after(other, count):
            return False
    return True


def expect_ordered(release: OrderedRelease, nbytes: int) -> CUdeviceptr:
    """Like `expect`. The size is known, so that the allocation can count as its first use."""
    pointer = expect(CUdeviceptr, release)
    pointer._nbytes = pointer._resource.nbytes = nbytes
    pointer._resource.ordered = True
    return pointer


def allocated_by(pointer: Pointer, work: Work) -> None:
    if pointer:
        pointer._resource.allocated_on = work.stream.raw, own_timeline(work.stream)
        pointer._resource.reusable = work.captured  # It belongs to the graph's allocation node.


def keep_in_order(resource: Resource) -> None:
    """From now on, order the work that uses this memory, on whichever streams it is."""
    history = History(resource.nbytes)
    for timeline, count in resource.uses.items():
        history.record(Range(resource, history, 0, resource.nbytes, True), timeline, count)
    resource.history = history


class _Allocating:
    def __repr__(self) -> str:
        return "<the allocating stream>"


ALLOCATING: Any = _Allocating()
"""The default stream of a stream-ordered release."""


def or_allocating(stream: Any, pointer: Handle) -> Any:
    return _allocating_stream(pointer._resource) if stream is ALLOCATING else stream


def _allocating_stream(resource: Resource) -> int:
    """Return the legacy stream if that one may be gone."""
    address, timeline = resource.allocated_on or (LEGACY, None)
    usable = not timeline.closed and timeline.context.alive() if timeline else resource.reusable
    return address if usable else LEGACY
