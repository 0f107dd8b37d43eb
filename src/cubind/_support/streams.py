"""Stream handles, and the lane that suits each sort of stream."""

from __future__ import annotations

import threading
from collections import deque
from typing import Any, ClassVar, Protocol, Self, TypeVar

from cubind._support import graphs
from cubind._support.blocks import DEBUG
from cubind._support.contexts import Context, Event, context_at
from cubind._support.contexts import known as _contexts
from cubind._support.handles import Handle
from cubind._support.kinds import mismatch
from cubind._support.lanes import Lane
from cubind._support.numbers import UINT64
from cubind._support.resources import Resource, Untracked
from cubind._support.state import cuda, query

_LEGACY, _PER_THREAD = 1, 2

_S = TypeVar("_S", bound="Stream")


class SupportsStream(Protocol):
    """Another library's stream."""

    def __cuda_stream__(self) -> tuple[int, int]: ...


def _stream_context(address: int) -> Context | None:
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


class _ForeignLane(Lane):
    """A stream that other code may destroy, so it is touched only during a call that names it."""

    foreign = True

    def __init__(self, address: int) -> None:
        super().__init__(address, None)
        self._latest: Event | None = None

    def use(self, *things: Any) -> None:
        if graphs.hold_if_captured(self.address, things):
            return
        super().use(*things)
        with cuda.lock:
            if not (self.context and self.context.identity in _contexts and self._record()):
                # The first call, or the address now names a stream of another context.
                self.context, self._latest = _stream_context(self.address), None
                self._record()

    def _record(self) -> bool:
        if self.context is None:
            return False
        self._latest = self._latest or Event(self.context)
        self.dirty = True
        return not cuda.lib.cuEventRecord(self._latest.address, self.address)

    def capturing(self) -> bool:
        return False

    def _mark(self, context: Context) -> None:
        # What a call in progress has added stays for the event that it is about to record.
        if self._latest:
            self.marks.append((self._latest, self._take_held()))
            self._latest = None


class _DefaultLane(Lane):
    """A default stream's handle, which means another stream in each context."""

    def __init__(self, address: int) -> None:
        super().__init__(address, None)
        self._threads = threading.local()

    def resolve(self) -> Lane:
        context = context_at()
        if context is None:
            return Lane(self.address, None)
        if self.address == _PER_THREAD:
            lanes: dict[str, Lane] = self._threads.__dict__
            key = str(context.identity)
            return lanes.get(key) or lanes.setdefault(key, _ForeignLane(self.address))
        if context.legacy is None:
            context.legacy = Lane(_LEGACY, context)
        return context.legacy

    def use(self, *things: Any) -> None:
        self.resolve().use(*things)


legacy_lane = _DefaultLane(_LEGACY)


class _StreamResource(Resource):
    def __init__(self, kind: type[Handle], address: int) -> None:
        super().__init__(kind, address)
        self.timeline = _ForeignLane(address)

    def note(self, lane: Lane, thing: Any) -> None:
        self.noted = lane

    def anchored_by(self, thing: Any) -> list[Any]:
        return []  # a graph does not refer to the stream that it was captured from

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


_DEFAULTS = dict.fromkeys((0, _LEGACY), _default(legacy_lane))
_DEFAULTS[_PER_THREAD] = _default(_DefaultLane(_PER_THREAD))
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
        return _stream_context(address)

    @classmethod
    def _own(cls, address: int, *ownership: Any, **more: Any) -> Self:
        stream = super()._own(address, *ownership, **more)
        if address:
            stream._resource.timeline = _OwnLane(address, _stream_context(address))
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


class _Home:
    def __repr__(self) -> str:
        return "<the allocating stream>"


HOME: Any = _Home()
"""The default stream of a stream-ordered release."""


def home_stream(cls: type[_S], pointer: Handle) -> _S:
    """Return the stream that allocated `pointer`, or the legacy one if that may be gone."""
    lane = pointer._resource.home
    if lane is None or lane.closed or (lane.foreign and not pointer._resource.reusable):
        lane = legacy_lane
    return cls._borrow(lane.address)


def lane_of(stream: Handle | None) -> Lane:
    return legacy_lane if stream is None else stream._resource.timeline
