"""Stream handles, and the lane that suits each sort of stream."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from cubind._support import graphs
from cubind._support.blocks import DEBUG
from cubind._support.contexts import Context, Event, context_at
from cubind._support.contexts import known as _contexts
from cubind._support.disposal import Release
from cubind._support.handles import Handle
from cubind._support.kinds import mismatch
from cubind._support.lanes import Lane
from cubind._support.numbers import UINT64
from cubind._support.pointers import HostPointer
from cubind._support.resources import Resource, Untracked
from cubind._support.state import cuda, housekeeping, query, thread
from cubind._typing import Any, ClassVar, Protocol, Self, TypeVar

LEGACY, PER_THREAD = 1, 2

_S = TypeVar("_S", bound="Stream")


class SupportsStream(Protocol):
    """Another library's stream."""

    def __cuda_stream__(self) -> tuple[int, int]: ...


def stream_context(address: int) -> Context | None:
    status, context = query(cuda.lib.cuStreamGetCtx, address)
    return None if status else context_at(context)


class _OwnLane(Lane):
    """A stream that cubind created. It is watched while it might be capturing."""

    shared = DEBUG
    """Whether other code has its address, and so could start a capture unseen."""

    def _use_watched(self, things: tuple[Any, ...]) -> bool:
        if graphs.hold_if_captured(self.address, things):
            return True
        self.watched = self.shared
        return super()._use_watched(things)

    def capturing(self) -> bool:
        return self.watched and super().capturing()


class _ForeignLane(Lane):
    """A stream that other code may destroy, so it is touched only during a call that names it."""

    foreign = True

    def __init__(self, address: int) -> None:
        super().__init__(address, None)
        self.watched = True
        self._identity: int | None = None
        self._latest: Event | None = None

    def use(self, *things: Any) -> None:
        if graphs.hold_if_captured(self.address, things):
            return
        was, thread.occupied = thread.occupied, True
        try:
            with self.lock:
                self._follow()
        finally:
            thread.occupied = was
        super().use(*things)

    def _follow(self) -> None:
        """Record an event after the call, since there may be no later chance."""
        identity = query(cuda.lib.cuStreamGetId, self.address)[1]
        if identity != self._identity or not (self.context and self.context.identity in _contexts):
            # The first call, or the address now names another stream.
            if self._latest:
                self.marks.append((self._latest, self._take_held()))
            self._identity, self._latest = identity, None
            self.context = stream_context(self.address)
        if self.context:
            event = self._latest or Event(self.context)
            self._latest = None if self._record(event) else event
            self.dirty = True

    def capturing(self) -> bool:
        return False

    def _mark(self, context: Context) -> list[Any]:
        if self._latest:
            self.marks.append((self._latest, []))
            self._latest = None
        return self._join_last_mark()


class _DefaultLane(Lane):
    """A default stream's handle, which means another stream in each context."""

    def __init__(self, address: int) -> None:
        super().__init__(address, None)
        self.watched = True

    def resolve(self) -> Lane:
        context = context_at()
        if context is None:
            return Lane(self.address, None)
        if self.address == PER_THREAD:
            lanes: dict[str, Lane] = context.threads.__dict__
            return lanes.get("lane") or lanes.setdefault("lane", _ForeignLane(self.address))
        if context.legacy is None:
            context.legacy = Lane(LEGACY, context)
        return context.legacy

    def use(self, *things: Any) -> None:
        self.resolve().use(*things)


class _SynchronousLane(_DefaultLane):
    """For calls that take no stream. They are done with host memory when they return."""

    def use(self, *things: Any) -> None:
        self.resolve().use(*[thing for thing in things if type(thing) is not HostPointer])


legacy_lane = _SynchronousLane(LEGACY)
_legacy_stream = _DefaultLane(LEGACY)


class _StreamResource(Resource):
    def __init__(self, kind: type[Handle], address: int, release: Release | None = None) -> None:
        self.timeline = _ForeignLane(address)
        super().__init__(kind, address, release)

    def note(self, lane: Lane, thing: Any) -> None:
        self.noted = lane

    def anchored_by(self, thing: Any) -> list[Any]:
        return [self, thing]  # a borrowed handle may keep another library's stream alive

    def before_release(self) -> None:
        self.timeline.close()

    def revive(self) -> None:
        super().revive()
        self.timeline.closed = False

    def vanish(self) -> None:
        super().vanish()
        self.timeline.closed = True

    def escape(self) -> None:
        super().escape()
        self.share()

    def share(self) -> None:
        if isinstance(self.timeline, _OwnLane):
            self.timeline.shared = self.timeline.watched = True


def _default(lane: Lane) -> Resource:
    resource = Untracked(True)
    resource.timeline = lane
    return resource


_DEFAULTS = dict.fromkeys((0, LEGACY), _default(_legacy_stream))
_DEFAULTS[PER_THREAD] = _default(_DefaultLane(PER_THREAD))
_recent: deque[Resource] = deque(maxlen=64)
"""Foreign streams that were seen lately, so that each call does not start a new lane."""


class Stream(Handle):
    __slots__ = ("_source",)

    _source: object
    _record: ClassVar[type[Resource]] = _StreamResource
    _waits = False

    def __init_subclass__(cls, shares_registry: bool = False) -> None:
        super().__init_subclass__(shares_registry)
        cls._null._resource = _DEFAULTS[0]

    @property
    def address(self) -> int:
        """The C value. Unlike `int(stream)`, reading it leaves collection in charge."""
        if isinstance(self._resource, _StreamResource):
            self._resource.share()
        return super().address

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.address

    def detach(self) -> int:
        resource = self._resource
        address = super().detach()
        if isinstance(resource, _StreamResource):
            resource.timeline.close()
            resource.timeline = _ForeignLane(address)
        return address

    @classmethod
    def _find(cls, address: int, owner: Resource | None) -> Resource:
        resource = _DEFAULTS.get(address) or cls._lookup(address)
        if resource is None:
            resource = super()._find(address, owner)
            _recent.append(resource)
        return resource

    @classmethod
    def _context_of(cls, address: int) -> Context | None:
        return stream_context(address)

    @classmethod
    def _own(cls, address: int, *ownership: Any, **more: Any) -> Self:
        stream = super()._own(address, *ownership, **more)
        if address:
            stream._resource.timeline = _OwnLane(address, stream_context(address))
        return stream

    @classmethod
    def _convert(cls, value: Any, where: str) -> Handle:
        if type(value) is int:
            return cls._borrow(UINT64.accept(value, where))
        protocol = getattr(value, "__cuda_stream__", None)
        if protocol is None:
            raise mismatch(where, f"a {cls.__name__}, an int or have __cuda_stream__", value)
        version, address = protocol() if callable(protocol) else protocol
        if version != 0:
            raise TypeError(f"{where} speaks version {version} of __cuda_stream__, not 0")
        stream = cls._borrow(UINT64.accept(address, where))
        stream._source = value
        return stream


def expect_capture(stream: Handle) -> None:
    """Before a call that may put the stream into a capture."""
    lane = stream._resource.timeline
    if isinstance(lane, _OwnLane):
        lane.watched = True


@contextmanager
def about_to_capture(stream: Handle) -> Iterator[None]:
    """Mark the work queued so far, which is impossible later, and keep other threads away."""
    with housekeeping() as allowed, ExitStack() as locks:
        if allowed:
            # A capture on a blocking stream puts the legacy stream out of reach too.
            lane = stream._resource.timeline.resolve()
            for affected in (
                lane,
                (lane.context and lane.context.legacy) or _legacy_stream.resolve(),
            ):
                affected.idle()
                locks.enter_context(affected.lock)
        expect_capture(stream)
        yield


class _Home:
    def __repr__(self) -> str:
        return "<the allocating stream>"


HOME: Any = _Home()
"""The default stream of a stream-ordered release."""


def home_stream(cls: type[_S], pointer: Handle) -> _S:
    """Return the stream that allocated `pointer`, or the legacy one if that may be gone."""
    lane = pointer._resource.home
    if lane is None or lane.closed or (lane.foreign and not pointer._resource.reusable):
        lane = _legacy_stream
    return cls._borrow(lane.address)


def lane_of(stream: Handle | None) -> Lane:
    return _legacy_stream if stream is None else stream._resource.timeline
