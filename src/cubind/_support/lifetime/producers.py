"""Order work with the streams of other libraries: those that made its arrays, or borrowed them."""

from __future__ import annotations

from typing import Any

from cubind._support.core import spaces
from cubind._support.core.contexts import Context, Current, primary_context, stream_context
from cubind._support.core.driver import check, cuda
from cubind._support.core.handles import Handle
from cubind._support.core.resources import Uses
from cubind._support.core.timelines import LEGACY, PER_THREAD, Timeline
from cubind._support.lifetime.loans import Loan, may_fence, wait_for_context
from cubind._support.lifetime.streams import is_capturing, legacy_timeline
from cubind._support.memory import dlpack, frameworks
from cubind._support.memory.arrays import ArrayPointer
from cubind._support.memory.layouts import is_jax

Queue = tuple[Context | None, int]
"""A stream's address. A default stream also needs its context, since each has its own."""


def _queue(context: Context | None, address: int) -> Queue:
    return context if address <= PER_THREAD else None, address


class Partners:
    """The other streams that one piece of work waits for, and that then wait for it."""

    __slots__ = ("all_wait", "queues", "timeline", "to_hold", "waits_for_all")

    def __init__(self, timeline: Timeline, uses: Uses) -> None:
        self.timeline, self.waits_for_all, self.all_wait = timeline, False, False
        self.queues: set[Queue] = set()
        self.to_hold = [thing for thing in uses.objects if not self._is_safe_unheld(thing)]
        for resource, start, end, _ in uses.ranges:
            for loan in list(resource.history.loans) if resource.history else ():
                if loan.start < end and start < loan.end:
                    self._add_borrower(loan)
        self.queues.discard(_queue(timeline.context, timeline.address))
        self.queues = {queue for queue in self.queues if not is_capturing(queue[1])}

    def _add_borrower(self, loan: Loan) -> None:
        if loan.streams is None:
            self.waits_for_all = self.all_wait = True
            return
        for address, owner in (*loan.streams, *frameworks.current_streams(loan.context.device)):
            if not isinstance(owner, Handle) or owner._resource.live:
                self.queues.add(_queue(loan.context, address))

    def _is_safe_unheld(self, thing: Any) -> bool:
        """Note an array's producer. Return whether its allocator orders the memory's reuse."""
        if not isinstance(thing, ArrayPointer) or thing._array is None:
            return False
        array, context = thing._array, self.timeline.context
        # JAX names no stream, and may overwrite an array that is donated to it even if it is held.
        self.all_wait |= is_jax(array)
        device = frameworks.device_of(array)
        if current := frameworks.stream_of(array, context.device if device is None else device):
            theirs = context if device in (None, context.device) else primary_context(device or 0)
            producer = _queue(theirs, current.address)
        elif thing._meets_producer and thing._layout.stream:
            producer = _queue(spaces.context_of(thing.raw) or context, thing._layout.stream)
        else:
            if thing._meets_producer and hasattr(array, "__dlpack__"):
                dlpack.capsule_of(array, self.timeline.address)  # It makes our stream wait.
            return False
        if thing._meets_producer and not is_capturing(producer[1]):
            self.queues.add(producer)
            return device is not None
        return device is not None and producer == _queue(context, self.timeline.address)

    def before(self) -> None:
        if self.waits_for_all and may_fence(self.timeline.context):
            wait_for_context(self.timeline)
        for context, address in self.queues:
            if theirs := context or stream_context(address):
                event = theirs.event()  # It has to be from the context of the stream.
                with Current(context):
                    check(cuda.lib.cuEventRecord(int(event), address), "cuEventRecord")
                _wait(self.timeline.address, event)

    def after(self, count: int) -> None:
        if not (self.queues or self.all_wait):
            return
        self.timeline.mark(True)
        if (mark := self.timeline.mark_after(count)) is None:
            return
        for context, address in self.queues:
            if context and address == LEGACY:
                legacy_timeline(context).mark()  # Its earlier work does not depend on ours.
            with Current(context):
                _wait(address, mark.event)
        if self.all_wait and may_fence(ours := self.timeline.context):
            check(cuda.lib.cuCtxWaitEvent(ours.address, int(mark.event)), "cuCtxWaitEvent")


def _wait(stream: int, event: Any) -> None:
    check(cuda.lib.cuStreamWaitEvent(stream, int(event), 0), "cuStreamWaitEvent")
