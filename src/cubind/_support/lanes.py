"""Know how far a stream has got, so that what its work uses can be let go afterwards.

A call only notes its lane on each resource, and appends other objects to a list. An event is
recorded when somebody needs an answer: at a release, or when the list has grown.
"""

from __future__ import annotations

from collections import deque
from typing import Any

from cubind._support.blocks import DEBUG
from cubind._support.contexts import Context, Event
from cubind._support.state import NOT_READY, cuda, query, relaxed_capture, thread

_CAPTURE_IMPLICIT = 906
_BATCH_OBJECTS = 64
_BATCH_BYTES = 16 << 20

holding: dict[Lane, None] = {}
"""The lanes that hold objects, least recently polled first."""


class Lane:
    """The progress of a stream that cubind can query at any time."""

    closed = False
    foreign = False

    def __init__(self, address: int, context: Context | None) -> None:
        self.address = address
        self.context = context
        self.watched = DEBUG
        """Whether calls take the slow path, `_use_watched`."""
        self.dirty = False
        """Whether work was queued after the last mark."""
        self.held: list[Any] = []
        self.held_bytes = 0
        self.marks: deque[tuple[Event, list[Any]]] = deque()

    def resolve(self) -> Lane:
        """Return the lane that this one stands for in the calling thread."""
        return self

    def use(self, *things: Any) -> None:
        """Note the handles, pointers and callbacks of the call that was just queued."""
        if self.watched and self._use_watched(things):
            return
        for thing in things:
            if thing._resource.noted is not self:
                thing._resource.note(self, thing)
        self.dirty = True

    def _use_watched(self, things: tuple[Any, ...]) -> bool:
        """Return whether the call was captured, and so needs no noting."""
        if DEBUG:
            thread.queued_on = self.address
        return False

    def hold(self, thing: Any, nbytes: int = 0) -> None:
        """Keep an object alive until the work queued so far is done."""
        if len(self.held) >= _BATCH_OBJECTS or self.held_bytes >= _BATCH_BYTES:
            self._end_batch()
        self.held.append(thing)
        self.held_bytes += nbytes
        self.dirty = True
        holding[self] = None

    def _end_batch(self) -> None:
        from cubind._support.disposal import tidy

        tidy(self)

    def capturing(self) -> bool:
        """Whether querying the stream now would invalidate a capture."""
        status, capturing = query(cuda.lib.cuStreamIsCapturing, self.address)
        return capturing != 0 or status == _CAPTURE_IMPLICIT

    def _mark(self, context: Context) -> None:
        with context:
            if self.capturing():
                return
            held = self._take_held()
            if cuda.lib.cuStreamQuery(self.address) == NOT_READY:
                event = Event(context)
                cuda.lib.cuEventRecord(event.address, self.address)
                self.marks.append((event, held))

    def _take_held(self) -> list[Any]:
        self.dirty = False
        held, self.held, self.held_bytes = self.held, [], 0
        return held

    def idle(self) -> bool:
        """Let go of what finished work held. Return whether all of it has finished.

        Call it with captures relaxed.
        """
        if not (self.dirty or self.marks):
            return True
        with cuda.lock:
            holding.pop(self, None)
            if self.context is None or not self.context.alive():
                self._take_held()
                self.marks.clear()
            elif self.dirty:
                self._mark(self.context)
            marks = self.marks
            while marks and cuda.lib.cuEventQuery(marks[0][0].address) != NOT_READY:
                marks.popleft()
            if self.held or marks:
                holding[self] = None
            return not (self.dirty or marks)

    def last_event(self) -> Event | None:
        """Return an event after all that was queued outside a capture, unless that is done."""
        with cuda.lock:
            return self.marks[-1][0] if not self.idle() and self.marks else None

    def wait(self) -> None:
        if self.dirty or self.marks:
            with relaxed_capture():
                if event := self.last_event():
                    cuda.lib.cuEventSynchronize(event.address)
                    self.idle()

    def hold_until_idle(self, thing: Any) -> None:
        """Like `hold`, for a lane that `idle` has just found busy."""
        with cuda.lock:
            if self.marks and (self.closed or self.foreign or not self.dirty):
                self.marks[-1][1].append(thing)
            elif not (self.closed or self.foreign):
                self.held.append(thing)
                self.dirty = True
            holding[self] = None

    def close(self) -> None:
        """Mark the end of the stream's work, before the stream is destroyed."""
        if self.dirty:
            with relaxed_capture():
                self.idle()
        self._take_held()
        self.closed = True
