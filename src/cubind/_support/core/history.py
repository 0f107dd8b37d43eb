"""Which work last wrote and read each part of an allocation."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import Any

from cubind._support.core.driver import this_thread
from cubind._support.core.last_uses import Counter, LastUses
from cubind._support.core.native import Lock
from cubind._support.core.ranges import Range

_lock = Lock()
_START = attrgetter("start")
_MOST_SEGMENTS_READ = 16


class _Segment:
    """The bytes from `start` to the next segment's, their last write, and the reads since."""

    __slots__ = ("reads", "start", "writer", "written")

    def __init__(self, start: int, writer: Counter | None, written: int) -> None:
        self.start, self.writer, self.written = start, writer, written
        self.reads: LastUses | None = None

    def add_conflicts(self, found: list[tuple[Any, int]], writes: bool, own: object) -> None:
        if self.writer is not None and self.writer is not own:
            found.append((self.writer, self.written))
        if writes and self.reads is not None and not self.reads.are_all_on(own):
            found += self.reads.items()

    def record(self, writes: bool, counter: Counter, count: int) -> None:
        if writes:
            self.writer, self.written, self.reads = counter, count, None
            return
        if self.reads is None:
            self.reads = LastUses()
        self.reads.note(counter, count)

    def state(self) -> object:
        return self.writer, self.written, self.reads and dict(self.reads.items())


class History:
    __slots__ = ("_segments", "loans", "size")

    def __init__(self, size: int) -> None:
        self.size = size
        self._segments = [_Segment(0, None, 0)]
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

    def record(self, used: Range, counter: Counter, count: int) -> None:
        segments = self._segments
        first = self._split(used.start) if used.start else 0
        last = self._split(used.end) if used.end < self.size else len(segments)
        if used.writes and last - first > 1:
            segments[first:last] = [_Segment(used.start, counter, count)]
            return
        for index in range(first, last):
            segment: _Segment = segments[index]
            segment.record(used.writes, counter, count)
        if last - first > _MOST_SEGMENTS_READ:
            self._merge(first, last)

    def _split(self, offset: int) -> int:
        """Return the index of a segment that starts at `offset`."""
        index = bisect_right(self._segments, offset, key=_START)
        old = self._segments[index - 1]
        if old.start == offset:
            return index - 1
        new = _Segment(offset, old.writer, old.written)
        for counter, count in old.reads.items() if old.reads else ():
            new.record(False, counter, count)
        self._segments.insert(index, new)
        return index

    def _merge(self, first: int, last: int) -> None:
        """Join neighbours that differ only in work that has finished."""
        segments = self._segments[first:last]
        for writer, count in {each.writer: each.written for each in segments}.items():
            if writer:
                writer.is_done(count)  # One question to each stream is enough.
        merged: list[_Segment] = []
        for segment in segments:
            if segment.writer and segment.written <= segment.writer.finished:
                segment.writer, segment.written = None, 0
            if not merged or merged[-1].state() != segment.state():
                merged.append(segment)
        self._segments[first:last] = merged


def visit(
    ranges: list[Range], counter: Counter | None, count: int, ordered: bool = False
) -> list[tuple[Any, int]]:
    """List the work that has to come before some ranges are used on a stream.

    If there is none, or the stream has been `ordered` behind it, record the use with its count.
    """
    thread = this_thread()
    was_busy = thread.busy
    try:  # This is `exclusive`, spelled out since every launch comes here.
        thread.busy = True
        _lock.acquire()
        return _visit(ranges, counter, count, ordered)
    finally:
        thread.busy = was_busy
        try:
            _lock.release()
        except RuntimeError:  # Ctrl-C came while it waited for the lock.
            pass


def _visit(
    ranges: list[Range], counter: Counter | None, count: int, ordered: bool
) -> list[tuple[Any, int]]:
    found: list[tuple[Any, int]] = []
    history: History | None
    if not ordered:
        for used in ranges:
            if (history := used.history) is not None:
                history.add_conflicts(found, used, counter)
    if counter is not None and not found:
        for used in ranges:
            if (history := used.history) is not None:
                history.record(used, counter, count)
    return found
