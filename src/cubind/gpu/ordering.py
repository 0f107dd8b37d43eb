"""Make work on one stream wait for the work on others that uses the same memory.

Each allocation has a history of which stream read or wrote which bytes. While one stream has the
memory to itself, its entry stays valid, and a launch only has to compare one attribute.
"""

from __future__ import annotations

from collections.abc import Iterable
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeAlias

from cubind._support import Handle, cuda
from cubind._support.contexts import Context, Event
from cubind._support.graphs import capture_of
from cubind._support.lanes import Lane
from cubind._support.streams import LEGACY, PER_THREAD, stream_context
from cubind.gpu.handles import check
from cubind.gpu.producers import streams_of

if TYPE_CHECKING:
    from cubind.gpu.array import Array
    from cubind.gpu.device import Device

Use = tuple[Any, bool]
"""An array, ours or another library's, and whether it is written."""

Queue = tuple[Context, int]
"""A stream's address with its context, without which a default stream is ambiguous."""

_ACCESSES_KEPT = 64

captured: dict[int, list[Use]] = {}
"""What each capture in progress has used so far, by its id."""

_lock = RLock()


class Access:
    """Work on one lane that touches a range of addresses."""

    __slots__ = ("end", "lane", "reading", "start", "waiters", "writes", "writing")

    reading: Lane | None
    writing: Lane | None
    """The lane, for as long as it can read or write the range again without waiting."""

    def __init__(self, lane: Lane, start: int, end: int, writes: bool) -> None:
        self.lane, self.start, self.end, self.writes = lane, start, end, writes
        self.reading, self.writing = lane, lane if writes else None
        self.waiters: tuple[Lane, ...] = ()

    def expire(self) -> Access:
        self.reading = self.writing = None
        return self


UNUSED = Access(Lane(0, None), 0, 0, False).expire()

History: TypeAlias = list[Access]
"""The accesses to one allocation."""


def record(
    history: History, lane: Lane, start: int, end: int, writes: bool
) -> tuple[Access, set[Lane]]:
    """Add an access, and return it with the lanes that it has to wait for."""
    for old in history:
        if (old.writing if writes else old.reading) is lane:
            if old.start <= start and end <= old.end:
                return old, set()
    new, earlier, kept = Access(lane, start, end, writes), set(), []
    for old in history:
        overlaps = old.start < end and start < old.end
        if overlaps and old.lane is not lane and (writes or old.writes):
            if lane not in old.expire().waiters:
                old.waiters += (lane,)
                earlier.add(old.lane)
        implied = writes or (old.lane is lane and not old.writes)
        if implied and start <= old.start and old.end <= end:
            old.expire()
        else:
            kept.append(old)
    history[:] = *(_merged(kept) if len(kept) >= _ACCESSES_KEPT else kept), new
    return new, earlier


def _merged(accesses: list[Access]) -> list[Access]:
    """Forget finished streams, and where exactly the others were. That only adds waiting."""
    hulls: dict[tuple[Lane, bool], Access] = {}
    for old in accesses:
        hull = hulls.setdefault((old.lane, old.writes), old.expire())
        hull.start, hull.end, hull.waiters = min(hull.start, old.start), max(hull.end, old.end), ()
    return [hull for hull in hulls.values() if not (hull.lane.closed and hull.lane.idle())]


def capturing(stream: Handle) -> int | None:
    """Return the id of the capture that a stream is in."""
    lane = stream._resource.timeline
    if lane.watched or lane.foreign or stream._address == PER_THREAD:
        if capture := capture_of(stream._address):
            return capture[0]
    return None


def before(
    device: Device, stream: Handle, uses: Iterable[Use], home: Context | None = None
) -> list[Queue]:
    """Order the next work on `stream`. Return the other libraries' streams, for `after`.

    The device's context must be current. `home` is the context of the other libraries' arrays,
    if that is another.
    """
    if (capture := capturing(stream)) is not None:
        captured.get(capture, []).extend(uses)  # each launch of the graph orders these
        return []
    lane, foreign = stream._resource.timeline.resolve(), []
    for array, writes in uses:
        if isinstance(array, Handle):
            _order(array, lane, writes)  # type: ignore[arg-type]
        else:
            foreign.append(array)
    return follow(device, lane, foreign, home) if foreign else []


def follow(
    device: Device, lane: Lane, arrays: list[Any], home: Context | None = None
) -> list[Queue]:
    """The part of `before` that concerns other libraries' arrays, outside a capture."""
    here = device._bookkeeping
    ours = _queue(lane.address, here)
    streams = streams_of(arrays, device.ordinal, lane.address)
    producers = {_queue(address, home or here) for address in streams} - {ours}
    if lane is device._default._resource.timeline:
        producers.discard((here, LEGACY))  # the two are in order anyway
    for producer in producers:
        _join(here, ours, producer)
    return list(producers)


def after(device: Device, stream: Handle, producers: Iterable[Queue]) -> None:
    """Make the streams that produced the arrays wait for the work that was just queued."""
    for producer in producers:
        _join(device._bookkeeping, producer, _queue(stream._address, device._bookkeeping))


def _queue(address: int, context: Context) -> Queue:
    """`context` is the one that a default stream's handle refers to."""
    if address <= PER_THREAD:
        return context, address
    return stream_context(address) or context, address


def _order(array: Array, lane: Lane, writes: bool) -> None:
    array._live("an array that the work uses")
    if array._nbytes and (array._access.writing if writes else array._access.reading) is not lane:
        with _lock:
            start = array._address
            if module := array._module:  # all of its kernels may use the variable
                access, earlier = UNUSED, {*module.used_by()} - {lane}
            else:
                access, earlier = record(array._history, lane, start, start + array._nbytes, writes)
            for other in earlier:
                _wait(array.device, lane, other)
            lane.use(array)
            array._access = access
    for row in array._rows:
        _order(row, lane, writes)


def _wait(device: Device, lane: Lane, earlier: Lane) -> None:
    if earlier in (device.default_stream._resource.timeline, device._bookkeeping.legacy):
        # These two follow each other, and other libraries, so they are never known to be idle.
        _join(None, (lane.context, lane.address), (device._bookkeeping, earlier.address))
    else:
        for event in earlier.events():
            check(cuda.lib.cuStreamWaitEvent(lane.address, event.address, 0), "cuStreamWaitEvent")


def _join(current: Context | None, waiting: tuple[Context | None, int], earlier: Queue) -> None:
    """An event has to be from the context of the stream that records it."""
    (context, address), event = earlier, Event(earlier[0])
    check(_call(current, context, cuda.lib.cuEventRecord, event.address, address), "cuEventRecord")
    context_of_waiting, address = waiting
    wait = cuda.lib.cuStreamWaitEvent
    check(_call(current, context_of_waiting, wait, address, event.address, 0), "cuStreamWaitEvent")


def _call(current: Context | None, context: Context | None, function: Any, *arguments: int) -> int:
    if context is None or context is current:
        return int(function(*arguments))
    return context.call(function, *arguments)
