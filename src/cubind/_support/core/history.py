"""Which work last wrote and read each part of an allocation."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import attrgetter
from threading import RLock
from typing import Any

from cubind._support.core.driver import exclusive
from cubind._support.core.timelines import Counter, LastUses

_START = attrgetter("start")
_MOST_SEGMENTS_READ = 16


class _Segment:
    """The bytes from `start` to the next segment's, and the reads since their last write."""

    __slots__ = ("reads", "start", "write")

    def __init__(self, start: int, write: tuple[Counter, int] | None, reads: LastUses) -> None:
        self.start, self.write, self.reads = start, write, reads


class History:
    __slots__ = ("_segments", "loans")

    lock = RLock()

    def __init__(self) -> None:
        self._segments = [_Segment(0, None, LastUses())]
        self.loans: list[Any] = []
        """The parts that other libraries have, and may use unseen."""

    @exclusive
    def conflicts(self, start: int, end: int, writes: bool) -> list[tuple[Any, int]]:
        """List the work that has to come before an access to these bytes."""
        segments, found = self._segments, []
        first = bisect_right(segments, start, key=_START) - 1
        for segment in segments[first : bisect_left(segments, end, key=_START)]:
            if segment.write:
                found.append(segment.write)
            if writes:
                found += segment.reads.items()
        return found

    @exclusive
    def record(self, start: int, end: int, writes: bool, counter: Counter, count: int) -> None:
        first, last = self._split(start), self._split(end)
        if writes:
            self._segments[first:last] = [_Segment(start, (counter, count), LastUses())]
            return
        for segment in self._segments[first:last]:
            segment.reads[counter] = count
            segment.reads.prune()
        if last - first > _MOST_SEGMENTS_READ:
            self._merge(first, last)

    def _split(self, offset: int) -> int:
        """Return the index of a segment that starts at `offset`."""
        index = bisect_right(self._segments, offset, key=_START)
        old = self._segments[index - 1]
        if old.start == offset:
            return index - 1
        self._segments.insert(index, _Segment(offset, old.write, LastUses(old.reads)))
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
            if not merged or (merged[-1].write, merged[-1].reads) != (segment.write, segment.reads):
                merged.append(segment)
        self._segments[first:last] = merged
