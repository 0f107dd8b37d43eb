"""Handles of streams and events, and the timeline of each sort of stream."""

from __future__ import annotations

from typing import Any, ClassVar, Self

from cubind import _facts
from cubind._support.core import peers
from cubind._support.core.contexts import Context, Current, context_at, stream_context
from cubind._support.core.driver import calls, check, relaxed
from cubind._support.core.handles import Handle
from cubind._support.core.kinds import mismatch
from cubind._support.core.numbers import UINT64, new_cell
from cubind._support.core.resources import NOTHING, Resource, Uses
from cubind._support.core.timelines import LEGACY, PER_THREAD, Mark, Timeline

_FOREIGN_STREAMS_KEPT = 256

foreign: dict[int, Timeline] = {}
"""The timelines of other code's streams, by the stream's id. Their addresses are reused."""


class StreamResource(Resource):
    def __init__(self, kind: Any, address: int = 0) -> None:
        super().__init__(kind, address)
        self.timeline: Timeline | None = None
        """It has one if cubind owns the stream."""

    def add_to(self, uses: Uses, writes: bool) -> None:
        pass

    def before_release(self) -> None:
        if self.timeline:
            self.timeline.close()

    def revive(self) -> None:
        Resource.revive(self)
        if self.timeline:
            self.timeline.closed = False


class Stream(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = StreamResource
    _waits = _kept_by_graphs = False

    @property
    def address(self) -> int:
        """The C value. Unlike `int(stream)`, reading it leaves collection in charge."""
        if (timeline := own_timeline(self._live("address"))) and not timeline.shared:
            timeline.share()
        return self.raw

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.address

    def detach(self) -> int:
        """Give up ownership, and return the address. Destroying it is now up to the caller."""
        address = super().detach()
        if isinstance(self._resource, StreamResource):
            self._resource.before_release()
            self._resource.timeline = None
        return address

    def _created(self) -> None:
        if isinstance(self._resource, StreamResource) and (context := stream_context(self.raw)):
            self._resource.timeline = Timeline(self.raw, context)

    @classmethod
    def _borrow(cls, address: int, owner: Resource | None = None) -> Self:
        if address <= PER_THREAD:
            return cls._wrap(address, NOTHING)
        return super()._borrow(address, owner)

    @classmethod
    def _context_of(cls, address: int) -> Context | None:
        return stream_context(address)

    @classmethod
    def _foreign_address(cls, value: Any, where: str) -> int:
        address = value if type(value) is int else peers.stream_address(value, where)
        if address is None:
            address = peers.handle_address(value, cls._names)
        if address is None:
            raise mismatch(where, f"a {cls.__name__}, an int or have __cuda_stream__", value)
        return UINT64.accept(address, where)


class EventResource(Resource):
    def __init__(self, kind: Any, address: int = 0) -> None:
        super().__init__(kind, address)
        self.position: tuple[Timeline, Mark] | None = None
        """Where it was last recorded."""
        self.tracked = True
        """Whether cubind sees every time that it is recorded."""

    def lose_track(self) -> None:
        self.position, self.tracked = None, False


class Event(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = EventResource
    _waits = False

    @property
    def address(self) -> int:
        """The C value. Unlike `int(event)`, reading it leaves collection in charge."""
        self._resource.lose_track()
        return super().address

    @classmethod
    def _foreign_address(cls, value: Any, where: str) -> int:
        return peers.event_address(value, where) or super()._foreign_address(value, where)


def own_timeline(stream: Handle) -> Timeline | None:
    if not isinstance(stream._resource, StreamResource):
        return None
    resource: StreamResource = stream._resource
    return resource.timeline


def timeline_of(stream: Handle) -> Timeline | None:
    """Return the timeline of a stream that is not capturing, unless it has no context."""
    if (timeline := own_timeline(stream)) is not None:
        return timeline
    if stream.raw <= LEGACY:
        context = context_at()
        return legacy_timeline(context) if context else None
    cell = new_cell(UINT64)
    status, identity = calls.cuStreamGetId(stream.raw, cell.address), cell.get()
    if not status and identity not in foreign and (context := stream_context(stream.raw)):
        if len(foreign) >= _FOREIGN_STREAMS_KEPT:
            foreign.clear()  # A stream's next timeline then waits for its last one.
        return foreign.setdefault(identity, Timeline(stream.raw, context, foreign=True))
    return None if status else foreign.get(identity)


def legacy_timeline(context: Context) -> Timeline:
    if "legacy" not in context.timelines:
        context.timelines.setdefault("legacy", Timeline(LEGACY, context))
    timeline: Timeline = context.timelines["legacy"]
    return timeline


def release_timeline(context: Context) -> Timeline:
    """Return cubind's own stream, where waiting to free memory holds up none of the program's."""
    if "releases" not in context.timelines:
        cell = new_cell(UINT64)
        with Current(context):
            status = relaxed(calls.cuStreamCreate, cell.address, _facts.CU_STREAM_NON_BLOCKING)
        check(status, "cuStreamCreate")
        context.timelines.setdefault("releases", Timeline(cell.get(), context))
    timeline: Timeline = context.timelines["releases"]
    return timeline


def is_capturing(address: int) -> bool:
    if address == LEGACY:
        return False
    status = new_cell(UINT64)
    calls.cuStreamIsCapturing(address, status.address)
    return bool(status.get())


def stream_is_capturing(stream: Handle) -> bool:
    """Like `is_capturing`, but ask CUDA only about a stream that may be."""
    own = own_timeline(stream)
    if not stream.raw or (own is not None and not own.may_capture):
        return False
    capturing = is_capturing(stream.raw)
    if own and not (capturing or own.entering_capture):
        own.may_capture = own.shared
    return capturing
