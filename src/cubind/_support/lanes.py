"""Know how far a stream has got, so that what its work uses can be let go afterwards.

A call only notes its lane on each resource, and appends other objects to a list. An event is
recorded when somebody needs an answer: at a release, or when the list has grown.
"""

from __future__ import annotations

import time
from collections import OrderedDict, deque
from threading import RLock

from cubind._support.blocks import DEBUG, ffi
from cubind._support.contexts import Context, Event, known
from cubind._support.numbers import UINT64
from cubind._support.state import NOT_PERMITTED, NOT_READY, cuda, housekeeping, thread
from cubind._typing import Any

_CAPTURE_IMPLICIT = 906
_UNFINISHED = {NOT_READY, NOT_PERMITTED, *range(900, 909)}
"""Answers to a query that do not prove the work done. After any other error it cannot go on."""

_BATCH_OBJECTS = 64
_BATCH_BYTES = 16 << 20
_BATCHES_AHEAD = 32
_PAUSE_SECONDS = 0.002

holding: OrderedDict[Lane, None] = OrderedDict()
"""The lanes that hold objects, least recently polled first."""

deferred: set[int] = set()
"""The ids of the `Deferred` objects that exist."""


class Deferred:
    """Something dropped, which lanes hold until their work is done. It makes allocations poll."""

    def __init__(self, things: Any) -> None:
        self.things = things
        self._ids = deferred  # globals may be gone at exit
        deferred.add(id(self))

    def __del__(self) -> None:
        self._ids.discard(id(self))


def _reached(event: Event) -> bool:
    return event.context.identity not in known or (
        cuda.lib.cuEventQuery(event.address) not in _UNFINISHED
    )


class Lane:
    """The progress of a stream that cubind can query at any time."""

    foreign = False

    def __init__(self, address: int, context: Context | None) -> None:
        self.address = address
        self.context = context
        self.lock = RLock()
        """Held while cubind touches the stream on its own. A callback never takes it."""
        self.closed = False
        self.watched = DEBUG
        """Whether calls take the slow path, `_use_watched`."""
        self.dirty = False
        """Whether work was queued after the last mark."""
        self.marking = False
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
        # CUDA queues callbacks without limit, and faster than Python can run them. A pause lets
        # them catch up and, unlike waiting for the stream, cannot deadlock.
        if len(self.marks) > _BATCHES_AHEAD and not thread.occupied:
            time.sleep(_PAUSE_SECONDS)

    def defer(self, thing: Deferred) -> None:
        """Like `hold`, from any thread, for a lane that has just been found busy."""
        with self.lock:
            if self.dirty and not self.closed:
                self.held.append(thing)
            elif self.marks:
                self.marks[-1][1].append(thing)
            holding[self] = None

    def usable(self) -> bool:
        """Whether cubind may put work of its own on the stream."""
        return not (self.closed or self.foreign) and bool(self.context and self.context.alive())

    def capturing(self) -> bool:
        """Whether touching the stream now would invalidate a capture."""
        if self.context is None:
            return False
        state = ffi.new(UINT64.cell)
        status = self.context.call(cuda.lib.cuStreamIsCapturing, self.address, state)
        return state[0] != 0 or status == _CAPTURE_IMPLICIT

    def _mark(self, context: Context) -> list[Any]:
        """Tie what is held to an event. Return it instead if its work is done."""
        if self.capturing():
            return []
        held = self._take_held()
        if context.call(cuda.lib.cuStreamQuery, self.address) in _UNFINISHED:
            event = Event(context)
            if not context.call(self._record, event):
                self.marks.append((event, held))
        return held

    def _record(self, event: Event) -> int:
        """Record an event. If there is none to be had, the only safe thing left is to wait."""
        if event.address and not cuda.lib.cuEventRecord(event.address, self.address):
            return 0
        cuda.lib.cuStreamSynchronize(self.address)
        return 1

    def _take_held(self) -> list[Any]:
        self.dirty = False
        held, self.held, self.held_bytes = self.held, [], 0
        return held

    def _join_last_mark(self) -> list[Any]:
        held = self._take_held()
        if self.marks:
            self.marks[-1][1].extend(held)
        return held

    def _busy(self) -> bool:
        # Read in the order that `poll` writes them, which makes the lock unnecessary.
        return bool(self.dirty or self.marking or self.marks)

    def poll(self, mark: bool = False) -> None:
        """During housekeeping, let go of what finished work held."""
        done: list[Any] = []  # dropped last, since that can run any finalizer
        marks = self.marks
        if self.context is None or not self.context.alive():
            done += self._take_held(), marks
            self.marks = deque()
        else:
            with self.lock:
                if self.held or (mark and self.dirty):
                    self.marking = True
                    try:
                        done.append(
                            self._join_last_mark() if self.closed else self._mark(self.context)
                        )
                    finally:
                        self.marking = False
                while marks and _reached(marks[0][0]):
                    done.append(marks.popleft())
        if not (self.held or self.marks):
            holding.pop(self, None)
        if self.held or self.marks:  # asked again, since `hold` takes no lock
            holding[self] = None

    def idle(self) -> bool:
        """Return whether all the work queued so far has finished."""
        if self._busy():
            with housekeeping() as allowed:
                if allowed:
                    self.poll(mark=True)
        return not self._busy()

    def events(self) -> list[Event]:
        """Return events that follow all the unfinished work that was queued outside a capture."""
        if self.idle() or thread.in_callback:
            return []
        # A foreign stream's address may have named another stream before.
        with self.lock:
            marks = list(self.marks)[0 if self.foreign else -1 :]
        return [event for event, _ in marks if event.context.identity in known]

    def wait(self) -> None:
        if self._busy():
            with housekeeping() as allowed:
                if allowed and (events := self.events()):
                    for event in events:
                        cuda.lib.cuEventSynchronize(event.address)
                    self.poll()

    def close(self) -> None:
        """Mark the end of the stream's work, before the stream is destroyed."""
        with housekeeping() as allowed:
            if allowed:
                self.idle()
                with self.lock:
                    self.closed, self.dirty = True, bool(self.held)
