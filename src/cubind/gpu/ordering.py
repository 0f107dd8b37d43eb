"""Make work on one stream wait for the work on others that uses the same memory.

Each allocation has a history of which stream read or wrote which bytes. While one stream has the
memory to itself, its entry stays valid, and a launch only has to compare one attribute.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from threading import RLock
from typing import TYPE_CHECKING, Any

from cubind import driver as cu
from cubind._support import Handle, cuda
from cubind._support.contexts import Event
from cubind._support.foreign import DLPACK_CUDA, capsule_of
from cubind._support.graphs import capture_of
from cubind.gpu.handles import check

if TYPE_CHECKING:
    from cubind._support.lanes import Lane
    from cubind._support.resources import Resource
    from cubind.gpu.array import Array
    from cubind.gpu.device import Device

Use = tuple[Any, bool]
"""An array, ours or another library's, and whether it is written."""

LEGACY, _PER_THREAD = 1, 2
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


class History:
    """The accesses to one allocation. All of a `module`'s kernels may use its variables."""

    __slots__ = ("accesses", "module")

    def __init__(self, *accesses: Access, module: Resource | None = None) -> None:
        self.accesses, self.module = list(accesses), module

    def add(self, lane: Lane, start: int, end: int, writes: bool) -> tuple[Access, set[Lane]]:
        """Record an access, and return it with the lanes that it has to wait for."""
        if self.module:
            return Access(lane, start, end, writes).expire(), {*self.module.used_by()} - {lane}
        for old in self.accesses:
            if (old.writing if writes else old.reading) is lane:
                if old.start <= start and end <= old.end:
                    return old, set()
        new, earlier, kept = Access(lane, start, end, writes), set(), []
        for old in self.accesses:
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
        self.accesses = [*(_merged(kept) if len(kept) >= _ACCESSES_KEPT else kept), new]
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
    if lane.watched or lane.foreign or stream._address == _PER_THREAD:
        if capture := capture_of(stream._address):
            return capture[0]
    return None


def before(device: Device, stream: Handle, uses: Iterable[Use]) -> Sequence[int]:
    """Order the next work on `stream`. Return the other libraries' streams, for `after`.

    The device's context must be current.
    """
    if (capture := capturing(stream)) is not None:
        captured.get(capture, []).extend(uses)  # each launch of the graph orders these
        return ()
    lane, producers = stream._resource.timeline.resolve(), []
    for array, writes in uses:
        if isinstance(array, Handle):
            _order(array, lane, writes)  # type: ignore[arg-type]
        elif (producer := _producer(device, array, lane)) and producer not in producers:
            producers.append(producer)
            _join(device, lane.address, producer)
    return producers


def after(device: Device, stream: Handle, producers: Sequence[int]) -> None:
    """Make the streams that produced the arrays wait for the work that was just queued."""
    for producer in producers:
        _join(device, producer, stream._address)


def _order(array: Array, lane: Lane, writes: bool) -> None:
    array._live("an array that the work uses")
    if array._nbytes and (array._access.writing if writes else array._access.reading) is not lane:
        with _lock:
            start = array._address
            access, earlier = array._history.add(lane, start, start + array._nbytes, writes)
            for other in earlier:
                _wait(array.device, lane, other)
            lane.use(array)
            array._access = access
    for row in array._rows:
        _order(row, lane, writes)


def _wait(device: Device, lane: Lane, earlier: Lane) -> None:
    if earlier in (device.default_stream._resource.timeline, device._bookkeeping.legacy):
        # These two follow each other, and other libraries, so they are never known to be idle.
        _join(device, lane.address, earlier.address)
    else:
        for event in earlier.events():
            check(cuda.lib.cuStreamWaitEvent(lane.address, event.address, 0), "cuStreamWaitEvent")


def _join(device: Device, waiting: int, earlier: int) -> None:
    event = Event(device._bookkeeping)
    check(cuda.lib.cuEventRecord(event.address, earlier), "cuEventRecord")
    check(cuda.lib.cuStreamWaitEvent(waiting, event.address, 0), "cuStreamWaitEvent")


def _producer(device: Device, array: Any, lane: Lane) -> int | None:
    """Return the stream of another library's array, unless it is already in order with `lane`."""
    torch = sys.modules.get("torch")
    stream: int | None
    if torch and isinstance(array, torch.Tensor):
        # Its protocols can make a stream wait, but do not say for which one.
        stream = torch.cuda.current_stream(device.ordinal).cuda_stream or LEGACY
    else:
        try:
            stream = array.__cuda_array_interface__.get("stream")
        except (AttributeError, RuntimeError, TypeError):
            stream = None
        if stream == 0:
            raise ValueError("__cuda_array_interface__ must not name stream 0, which is ambiguous")
        if stream is None and hasattr(array, "__dlpack__"):
            capsule_of(array, lane.address)
    implicit = stream == LEGACY and lane is device.default_stream._resource.timeline
    return None if implicit or stream == lane.address else stream


def ordinal_of(array: Any) -> int | None:
    """Return the device that holds another library's array, or None if all can reach it."""
    if hasattr(array, "__dlpack_device__"):
        kind, ordinal = array.__dlpack_device__()
        return int(ordinal) if kind == DLPACK_CUDA else None
    asked = (
        cu.CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        cu.CU_POINTER_ATTRIBUTE_IS_MANAGED,
        cu.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    )
    kind, managed, ordinal = cu.cuPointerGetAttributes(asked, array)
    return int(ordinal) if kind == cu.CU_MEMORYTYPE_DEVICE and not managed else None
