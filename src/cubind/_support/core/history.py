"""Which work last wrote and read each part of an allocation."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import attrgetter
from threading import RLock
from typing import Any

from cubind._support.core.driver import this_thread
from cubind._support.core.ranges import Range
from cubind._support.core.timelines import Counter, LastUses

_lock = RLock()
_START = attrgetter("start")
_MOST_SEGMENTS_READ = 16


class _Segment:
    """The bytes from `start` to the next segment's, and the reads since their last write."""

    __slots__ = ("reads", "start", "write")

    def __init__(self, start: int, write: tuple[Counter, int] | None) -> None:
        self.start, self.write, self.reads = start, write, LastUses()

    def add_conflicts(self, found: list[tuple[Any, int]], writes: bool, own: object) -> None:
        write, reads = self.write, self.reads.counts
        if write is not None and write[0] is not own:
            found.append(write)
        if writes and len(reads) > (own in reads):
            found += self.reads.items()

    def state(self) -> object:
        return self.write, self.reads.counts

    def record(self, writes: bool, work: tuple[Counter, int]) -> None:
        if writes:
            self.write = work
            self.reads.counts.clear()
        else:
            self.reads.counts[work[0]] = work[1]
            self.reads.prune()


class History:
    __slots__ = ("_segments", "loans", "size")

    def __init__(self, size: int) -> None:
        self.size = size
        self._segments = [_Segment(0, None)]
        self.loans: list[Any] = []
        """The parts that other libraries have, and may use unseen."""

    def add_conflicts(self, found: list[tuple[Any, int]], used: Range, own: object) -> None:
        """List the work that has to come before a use. Work on `own` does so anyway."""
        segments, first, last = self._segments, 0, 1
        if len(segments) > 1:
            first = bisect_right(segments, used.start, key=_START) - 1
            last = bisect_left(segments, used.end, key=_START)
        for index in range(first, last):
            segment: _Segment = segments[index]
            segment.add_conflicts(found, used.writes, own)

    def record(self, used: Range, work: tuple[Counter, int]) -> None:
        segments = self._segments
        first = self._split(used.start) if used.start else 0
        last = self._split(used.end) if used.end < self.size else len(segments)
        if used.writes and last - first > 1:
            segments[first:last] = [_Segment(used.start, work)]
            return
        for index in range(first, last):
            segment: _Segment = segments[index]
            segment.record(used.writes, work)
        if last - first > _MOST_SEGMENTS_READ:
            self._merge(first, last)

    def _split(self, offset: int) -> int:
        """Return the index of a segment that starts at `offset`."""
        index = bisect_right(self._segments, offset, key=_START)
        old = self._segments[index - 1]
        if old.start == offset:
            return index - 1
        new = _Segment(offset, old.write)
        new.reads.counts.update(old.reads.counts)
        self._segments.insert(index, new)
        return index

    def _merge(self, first: int, last: int) -> None:
        """Join neighbours that differ only in work that has finished."""
        segments = self._segments[first:last]
        for counter, count in dict(filter(None, (each.write for each in segments))).items():
            counter.is_done(count)  # One question to each stream is enough.
        merged: list[_Segment] = []
        for segment in segments:
            if segment.write and segment.write[1] <= segment.write[0].finished:
                segment.write = None
            before = merged[-1] if merged else None
            if not before or before.state() != segment.state():
                merged.append(segment)
        self._segments[first:last] = merged


def visit(
    ranges: list[Range], counter: Counter | None, count: int, ordered: bool = False
) -> list[tuple[Any, int]]:
    """List the work that has to come before some ranges are used on a stream.

    If there is none, or the stream has been `ordered` behind it, record the use with its count.
    """
    found: list[tuple[Any, int]] = []
    thread = this_thread()
    was_busy = thread.busy
    try:
        thread.busy = True
        with _lock:
            if not ordered:
                _find_conflicts(ranges, counter, found)
            if counter is not None and not found:
                _record(ranges, (counter, count))
    finally:
        thread.busy = was_busy
    return found


def _find_conflicts(ranges: list[Range], own: object, found: list[tuple[Any, int]]) -> None:
    for used in ranges:
        history: History | None = used.resource.history
        if history is not None:
            history.add_conflicts(found, used, own)


def _record(ranges: list[Range], work: tuple[Counter, int]) -> None:
    for used in ranges:
        history: History | None = used.resource.history
        if history is not None:
            history.record(used, work)
