"""Count the work on a stream, so that others can wait for one piece of it and not for all.

Each piece of work gets the next count. A mark is an event that follows all the work up to its
count. Marks are recorded as late as possible: when somebody needs one, or just before other work
would come between it and the last use of some memory.
"""

from __future__ import annotations

import time
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Mapping
from operator import attrgetter, itemgetter
from typing import Any

from cubind import _facts
from cubind._support.core import contexts
from cubind._support.core.contexts import Context, Current
from cubind._support.core.driver import calls, check, exclusive, relaxed, this_thread
from cubind._support.core.native import Lock
from cubind._support.core.numbers import UINT64, new_cell
from cubind._support.core.ranges import Range, includes

LEGACY, PER_THREAD = _facts.CU_STREAM_LEGACY, _facts.CU_STREAM_PER_THREAD

_UNFINISHED = {
    _facts.CUDA_ERROR_NOT_READY,
    _facts.CUDA_ERROR_NOT_PERMITTED,
    *range(
        _facts.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        _facts.CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD + 1,
    ),
}
"""Answers to a query that do not prove the work done. After any other error it cannot go on."""

_POLL_OBJECTS, _POLL_BYTES = 64, 16 << 20
_OBJECTS_AHEAD, _PAUSE_SECONDS = 2048, 0.002
_STREAMS_REMEMBERED = 32

holding: dict[Timeline, None] = {}
"""The timelines that hold objects, least recently polled first."""


class Mark:
    __slots__ = ("after", "event", "follows")

    def __init__(self, after: int, event: Any, follows: Mapping[Timeline, int]) -> None:
        self.after = after
        """The count of the last work before it."""
        self.event, self.follows = event, follows


class Timeline:
    """The progress of one stream. A `foreign` one may be destroyed unseen at any time."""

    def __init__(self, address: int, context: Context, foreign: bool = False) -> None:
        self.address, self.context, self.foreign = address, context, foreign
        self.lock = Lock()
        self.count = self.marked = self.finished = 0
        """How much work has been counted, has a mark behind it, and is known to be done."""
        self.promised = 0
        """The count that the program's latest event stands for."""
        self.marks: deque[Mark] = deque()
        self.follows: Mapping[Timeline, int] = {}
        """The work on other streams that this one has waited for. It is replaced, not changed."""
        self.ranges: list[Range] = []
        """What the latest work uses that another stream may need to wait for."""
        self.held: deque[tuple[int, object]] = deque()
        self.unpolled_objects = self.unpolled_bytes = 0
        self.closed = False
        self.shared = foreign
        """Whether other code has the stream, and so can begin a capture on it unseen."""
        self.may_capture = foreign or address == LEGACY
        self.entering_capture = False

    def is_usable(self) -> bool:
        """Return whether cubind may touch the stream by itself. The caller holds the lock."""
        if self.closed or self.foreign or self.entering_capture or not self.context.alive():
            return False
        if not self.may_capture:
            return True
        # The legacy stream gives an error here while a blocking stream is capturing.
        with Current(self.context):
            status = new_cell(UINT64)
            return not (calls.cuStreamIsCapturing(self.address, status.address) or status.get())

    def start(self, ranges: list[Range], held: list[Any] | None = None) -> int:
        """Count a piece of work that is about to be queued. Return its count."""
        thread = this_thread()
        was_busy = thread.busy
        try:  # This is `exclusive`, spelled out since every launch comes here.
            thread.busy = True
            self.lock.acquire()
            return self._start(ranges, held)
        finally:
            thread.busy = was_busy
            try:
                self.lock.release()
            except RuntimeError:  # Ctrl-C came while it waited for the lock.
                pass

    def _start(self, ranges: list[Range], held: list[Any] | None) -> int:
        if not includes(ranges, self.ranges):
            self._mark(True)
        self.count += 1
        self.ranges = ranges
        if held:
            self._hold(self.count, held)
            for thing in held:
                self.unpolled_bytes += min(thing._held_bytes(), _POLL_BYTES)
        return self.count

    @exclusive
    def hold(self, count: int, thing: object) -> None:
        """Keep an object alive until the work with this count is done."""
        self._hold(count, thing)

    def _hold(self, count: int, thing: object) -> None:
        holding[self] = None
        if count >= self.count:
            self.held.append((count, thing))
        else:
            insort(self.held, (count, thing), key=itemgetter(0))
        self.unpolled_objects += 1

    @exclusive
    def last_held(self) -> int:
        return self.held[-1][0] if self.held else 0

    @exclusive
    def mark(self, named: bool = False) -> None:
        """Record a mark if any work lacks one. `named` is for a call that was given the stream."""
        self._mark(named)

    def _mark(self, named: bool) -> None:
        count = self.count
        if self.marked == count or not (named or self.is_usable()):
            return
        event = self.context.event()
        if self.address == LEGACY:
            with Current(self.context):
                self._record(event, count)
        else:
            self._record(event, count)
        self.marked, self.ranges = count, []

    def _record(self, event: Any, count: int) -> None:
        if event is None or calls.cuEventRecord(int(event), self.address):
            relaxed(calls.cuStreamSynchronize, self.address)  # Nothing else is safe.
            self.finished = count
        else:
            self.marks.append(Mark(count, event, self.follows))
            self.unpolled_objects += 1

    def position(self) -> Mark:
        """Describe the event that the program is about to record."""
        with self.lock:
            self.promised = count = self.count
            follows = self.follows
        return Mark(count, None, follows)

    @exclusive
    def mark_after(self, count: int) -> Mark | None:
        """Return the first mark behind some work, or None if it is done or cannot have one yet."""
        if count <= self.finished or self.context.identity not in contexts.known:
            return None
        if not (self.marks and self.marks[-1].after >= count):
            self.mark()
        index = bisect_left(self.marks, count, key=attrgetter("after"))
        return self.marks[index] if index < len(self.marks) else None

    def is_after(self, other: Timeline, count: int) -> bool:
        """Return whether new work here comes after that work of another stream."""
        return other is self or count <= max(other.finished, self.follows.get(other, 0))

    def wait_for(self, other: Timeline, count: int) -> None:
        if self.is_after(other, count):
            return
        mark = other.mark_after(count)
        if mark is None:
            other.synchronize(count)
            return
        check(calls.cuStreamWaitEvent(self.address, int(mark.event), 0), "cuStreamWaitEvent")
        self.learn(other, mark)

    @exclusive
    def learn(self, other: Timeline, mark: Mark) -> None:
        """Note that this stream has waited for a mark, and so for all that the mark follows."""
        follows = dict(self.follows)
        for timeline, count in (*mark.follows.items(), (other, mark.after)):
            follows[timeline] = max(follows.pop(timeline, 0), count)
        # Forgetting the oldest only repeats a wait for work that is really depended on.
        self.follows = dict(list(follows.items())[-_STREAMS_REMEMBERED:])

    def synchronize(self, count: int) -> None:
        """Block until some work is done."""
        if mark := self.mark_after(count):
            relaxed(calls.cuEventSynchronize, int(mark.event))
        elif count > self.finished and self.context.alive():
            with Current(self.context):  # The stream is out of reach.
                check(relaxed(calls.cuCtxSynchronize), "cuCtxSynchronize")
            self.finish()
        self.poll()

    @exclusive
    def finish(self) -> None:
        """Record that all the work is done."""
        self.finished = self.marked = self.count
        self.ranges = []

    def is_done(self, count: int) -> bool:
        if count > self.finished:
            self.poll(count)
        return count <= self.finished

    def poll(self, wanted: int = 0) -> None:
        """Find out what has finished, and let go of what that held. `wanted` is a count."""
        self._poll(wanted)  # Its result is dropped outside the lock, since that runs finalizers.

    @exclusive
    def _poll(self, wanted: int) -> list[object]:
        self.unpolled_objects = self.unpolled_bytes = 0
        marks, held = self.marks, self.held
        if not self.context.alive():
            self.finish()
        elif self.finished < self.count:
            relaxed(self._ask, max(wanted, self.last_held()))
        while marks and marks[0].after <= self.finished:
            marks.popleft()
        done: list[object] = []
        while held and held[0][0] <= self.finished:
            done.append(held.popleft())
        if held:
            holding[self] = holding.pop(self, None)
        else:
            holding.pop(self, None)
        return done

    def _ask(self, wanted: int) -> None:
        if wanted > self.marked and self.is_usable():
            with Current(self.context):
                if calls.cuStreamQuery(self.address) not in _UNFINISHED:
                    self.finish()
                    return
            self.mark(True)
        if index := bisect_left(self.marks, True, key=_is_ahead):
            self.finished = max(self.finished, self.marks[index - 1].after)

    def keep_up(self) -> None:
        """Poll now and then, so that a stream that nobody waits for holds a bounded amount."""
        if self.unpolled_objects < _POLL_OBJECTS and self.unpolled_bytes < _POLL_BYTES:
            return
        self.poll()
        # CUDA queues callbacks without limit, and faster than Python can run them. A pause lets
        # them catch up and, unlike waiting for the stream, cannot deadlock.
        if len(self.held) > _OBJECTS_AHEAD and not this_thread().busy:
            time.sleep(_PAUSE_SECONDS)

    @exclusive
    def close(self) -> None:
        """Mark the end of the stream's work, before the stream is destroyed or given away."""
        self.mark()
        self.closed = True

    @exclusive
    def share(self) -> None:
        self.mark()
        self.shared = self.may_capture = True

    @exclusive
    def expect_capture(self) -> None:
        """Keep cubind away from the stream, during a call that may put it into a capture."""
        self.mark()
        self.entering_capture = self.may_capture = True


def _is_ahead(mark: Mark) -> bool:
    return calls.cuEventQuery(int(mark.event)) in _UNFINISHED
