"""Order work with the streams of other libraries: those that made its arrays, or borrowed them."""

from __future__ import annotations

from typing import Any

from cubind._support.core import spaces
from cubind._support.core.contexts import Context, Current, primary_context, stream_context
from cubind._support.core.driver import calls, check
from cubind._support.core.handles import Handle
from cubind._support.core.history import History
from cubind._support.core.resources import Uses
from cubind._support.core.timelines import LEGACY, PER_THREAD, Timeline
from cubind._support.lifetime.loans import Loan, may_fence, wait_for_context
from cubind._support.lifetime.streams import is_capturing, legacy_timeline
from cubind._support.memory import dlpack
from cubind._support.memory.arrays import ArrayPointer, is_foreign
from cubind._support.memory.frameworks import current_streams, stream_for
from cubind._support.memory.layouts import is_jax

Queue = tuple[Context | None, int]
"""A stream's address. A default stream also needs its context, since each has its own."""


def has_partners(uses: Uses) -> bool:
    """Return whether work uses another library's array, or memory that is lent to one."""
    for thing in uses.objects:
        if is_foreign(thing):
            return True
    for used in uses.ranges:
        history: History | None = used.history
        if history is not None and history.loans:
            return True
    return False


class Partners:
    """The other streams that one piece of work waits for, and that then wait for it."""

    __slots__ = ("all_wait", "queues", "timeline", "to_hold", "waits_for_all")

    def __init__(self, timeline: Timeline, uses: Uses) -> None:
        self.timeline, self.waits_for_all, self.all_wait = timeline, False, False
        self.queues: list[Queue] = []
        self._gather(uses)

    def _gather(self, uses: Uses) -> None:
        self.to_hold = [
            thing
            for thing in uses.objects
            if not (is_foreign(thing) and self._is_safe_unheld(thing))
        ]
        for used in uses.ranges:
            for loan in list(used.history.loans) if used.history else ():
                if loan.start < used.end and used.start < loan.end:
                    self._add_borrower(loan)

    def _is_ours(self, context: Context | None, address: int) -> bool:
        ours = self.timeline
        return address == ours.address and (address > PER_THREAD or context is ours.context)

    def _meet(self, context: Context | None, address: int) -> bool:
        """Order the work with a stream, unless that is capturing. Return whether it now is."""
        if self._is_ours(context, address):
            return True
        queue = context if address <= PER_THREAD else None, address
        if queue not in self.queues:
            if is_capturing(address):
                return False
            self.queues.append(queue)
        return True

    def _add_borrower(self, loan: Loan) -> None:
        if loan.streams is None:
            self.waits_for_all = self.all_wait = True
            return
        for address, owner in (*loan.streams, *current_streams(loan.context.device)):
            if not isinstance(owner, Handle) or owner._resource.live:
                self._meet(loan.context, address)

    def _is_safe_unheld(self, thing: ArrayPointer) -> bool:
        """Note an array's producer. Return whether its allocator orders the memory's reuse."""
        array, layout = thing._array, thing._layout
        context: Context | None = self.timeline.context
        ours, device = self.timeline.context.device, layout.device
        address = stream_for(array, ours if device is None else device)
        if address is None:
            # JAX names no stream, and may overwrite an array that is donated to it even if held.
            self.all_wait |= is_jax(array)
            if thing._meets_producer and layout.stream:
                self._meet(spaces.context_of(thing.raw) or context, layout.stream)
            elif thing._meets_producer and hasattr(array, "__dlpack__"):
                dlpack.capsule_of(array, self.timeline.address)  # It makes our stream wait.
            return False
        if device is not None and device != ours:
            context = primary_context(device)
        if thing._meets_producer:
            return self._meet(context, address) and device is not None
        return self._is_ours(context, address) and device is not None

    def before(self) -> None:
        if self.waits_for_all and may_fence(self.timeline.context):
            wait_for_context(self.timeline)
        for context, address in self.queues:
            if theirs := context or stream_context(address):
                event = theirs.event()  # It has to be from the context of the stream.
                with Current(context):
                    check(calls.cuEventRecord(int(event), address), "cuEventRecord")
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
            check(calls.cuCtxWaitEvent(ours.address, int(mark.event)), "cuCtxWaitEvent")


def _wait(stream: int, event: Any) -> None:
    check(calls.cuStreamWaitEvent(stream, int(event), 0), "cuStreamWaitEvent")
