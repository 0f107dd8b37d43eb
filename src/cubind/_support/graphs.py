"""Keep alive what a graph's nodes refer to, for as long as any copy of the graph can run."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable
from functools import cache

from cubind._support.blocks import NULL, address_of, ffi
from cubind._support.disposal import Release, chores
from cubind._support.handles import Handle
from cubind._support.lanes import Lane
from cubind._support.numbers import UINT64
from cubind._support.resources import Resource, anchors, pinned
from cubind._support.state import cuda, query
from cubind._typing import TYPE_CHECKING, Any, ClassVar, Self
from cubind.errors import ReleasedError

if TYPE_CHECKING:
    from cubind._support.callbacks import Callback

_NO_DESTRUCTOR_SYNC = 1
_MOVE_REFERENCE = 1


def _anchors(things: Iterable[Any]) -> list[Any]:
    # A graph does not refer to the stream that it was captured from.
    return anchors(thing for thing in things if not hasattr(thing._resource, "timeline"))


class _Runnable(Resource):
    """A graph or an executable graph."""

    exact = True
    """Whether its nodes use all that it keeps. It may keep more, but never less."""
    verified: tuple[int, Lane] | None = None
    keeps_objects = False
    """Whether it keeps more than resources: buffers, other libraries' arrays or callbacks."""

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        if replaces and key not in (self.kept or ()):
            self.exact = False
        things = list(things)
        for thing in things:
            source = thing._resource
            if isinstance(source, _Runnable) and (source.parent or not source.exact):
                self.exact = False
        held = _anchors(things)
        self.keep_anchors(key, held)
        self._changed(held)

    def _changed(self, added: list[Any]) -> None:
        self.verified = None
        for anchor in added:
            if not isinstance(anchor, Resource):
                self.keeps_objects, self.noted = True, None
            while isinstance(anchor, Resource):
                anchor.in_graph, anchor = True, anchor.parent

    def shelter(self) -> None:
        # A callback often leads back to its graph, and that cycle has to stay collectable.
        # Launches do the sheltering instead: see `note` and `verify`.
        if self.escaped:
            super().shelter()

    def note(self, lane: Lane, thing: Any) -> None:
        super().note(lane, thing)
        if self.keeps_objects:
            self.noted = None
            lane.hold(self.kept)

    def escape(self) -> None:
        super().escape()
        if self.kept is not None:
            self.shelter()

    def forget(self, key: Hashable) -> None:
        self.exact = False
        super().forget(key)


class _GraphResource(_Runnable):
    awaits_owner = False
    """Whether it is being captured, and will belong to whoever ends the capture."""

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        things = list(things)
        if self.escaped or not (self.references or self.awaits_owner):
            _give_to_cuda(self.address, _anchors(things))
            if not self.references:
                return
        super().keep(key, things, replaces)

    def _changed(self, added: list[Any]) -> None:
        super()._changed(added)
        if self.awaits_owner:
            pinned.discard(self)

    def anchored_by(self, thing: Any) -> list[Any]:
        return self.root.holdings()  # CUDA copies a child graph

    def escape(self) -> None:
        if not self.escaped:
            _give_to_cuda(self.address, self.holdings())
        super().escape()


class Graph(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = _GraphResource
    _waits = False

    def __init_subclass__(cls, shares_registry: bool = False) -> None:
        super().__init_subclass__(shares_registry)
        _classes.append(cls)

    @classmethod
    def _own(cls, address: int, release: Release, *more: Any, **keywords: Any) -> Self:
        known = cls._lookup(address) if release.counted else None
        if isinstance(known, _GraphResource):
            if not known.awaits_owner:
                return cls._wrap(address, known)  # the capture went into an existing graph
            known.awaits_owner = False
        return super()._own(address, release, *more, **keywords)


class Executable(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = _Runnable
    _waits = False


_classes: list[type[Graph]] = []


def inherit(copy: Handle, graph: Handle) -> None:
    """Have a clone or an executable keep what `graph` keeps now, and nothing else."""
    target, source = copy._resource, graph._resource.root
    if not isinstance(target, _Runnable):
        return
    if target.kept:
        target.let_go(target.kept)
    # An executable is updated through the original's nodes. A clone has nodes of its own.
    same_nodes = isinstance(copy, Executable)
    target.kept = {
        key if same_nodes else object(): held for key, held in list((source.kept or {}).items())
    }
    target.exact = source is graph._resource and getattr(source, "exact", False)
    target.keeps_objects = getattr(source, "keeps_objects", False)
    target.verified = target.noted = None
    target.shelter()
    if not target.references:
        pinned.add(target)


def verify(executable: Handle, stream: Handle, where: str) -> None:
    """Refuse to launch a graph over released memory, and note the lane on all that it uses."""
    resource = executable._resource
    if not isinstance(resource, _Runnable) or not resource.kept:
        return
    lane = stream._resource.timeline.resolve()
    state = Resource.graph_epoch, lane
    if resource.verified == state:
        return
    for anchor in resource.holdings():
        if isinstance(anchor, Resource) and anchor.kind._waits:
            if anchor.live:
                anchor.note(lane, None)
            elif resource.exact:
                raise ReleasedError(
                    f"{where}: the graph uses the {anchor.kind.__name__} at "
                    f"{anchor.address:#x}, which was released"
                )
    resource.verified = state


def loosen(graph: Handle) -> None:
    """Record that some of what a graph keeps may no longer be in use."""
    if isinstance(root := graph._resource.root, _Runnable):
        root.exact = False


class _Capture:
    """A capture that cubind began. It keeps its graph and its stream until it ends."""

    def __init__(self, graph: Resource, stream: Resource) -> None:
        self.graph, self.stream = graph, stream
        self.callback: Callback | None = None


captures: dict[int, _Capture] = {}


def capture_of(stream: int) -> tuple[int, int] | None:
    """Return the id and the graph of the capture that a stream is in."""
    if not query(cuda.lib.cuStreamIsCapturing, stream)[1]:
        return None
    status, identity, graph = (ffi.new(UINT64.cell) for _ in range(3))
    cuda.lib.cuStreamGetCaptureInfo_v3(stream, status, identity, graph, NULL, NULL, NULL)
    return identity[0], graph[0]


def began(stream: Handle, graph: Handle | None) -> None:
    if capture := capture_of(stream._address):
        identity, address = capture
        for key, known in list(captures.items()):
            if not known.stream.live:  # destroyed in mid-capture
                captures.pop(key, None)
        if graph is None:
            resource = _GraphResource(_classes[0], address)
            resource.awaits_owner = True
        captures[identity] = _Capture(graph._resource if graph else resource, stream._resource)


def note_callback(stream: Handle, callback: Callback) -> None:
    if capture := capture_of(stream._address):
        captures[capture[0]].callback = callback


def ended(stream: Handle, capture: tuple[int, int] | None) -> None:
    # CUDA gives no id for a capture that was invalidated.
    ours = [key for key, known in list(captures.items()) if known.stream is stream._resource]
    for identity in [capture[0]] if capture and capture[0] else ours:
        if known := captures.pop(identity, None):
            if getattr(known.graph, "awaits_owner", False):
                known.graph.vanish()
            if known.callback:
                known.callback.reraise()


def hold_if_captured(stream: int, things: Iterable[Any]) -> bool:
    capture = capture_of(stream)
    if capture is None:
        return False
    identity, address = capture
    if identity in captures:
        captures[identity].graph.root.keep(object(), things)
    elif address:
        _give_to_cuda(address, _anchors(things), identity)
    return True


given: dict[Hashable, tuple[Any, list[Any]]] = {}
"""A flag that CUDA sets when a graph and its copies are gone, and what to keep until then."""
_given_after_sweep = 0


@cache
def _destructor() -> int:
    # C's time() writes through its one argument, which is all that a destructor has to do here.
    # Unlike a Python callback it needs no GIL, and is safe after the interpreter has gone.
    import ctypes

    function = ctypes.cdll.ucrtbase._time64 if sys.platform == "win32" else ctypes.CDLL(None).time
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def _give_to_cuda(graph: int, held: list[Any], capture: int | None = None) -> None:
    """Keep objects until CUDA has destroyed a graph that other code manages, and all its copies."""
    if not held:
        return
    if entry := given.get(capture):
        entry[1].extend(held)
        return
    if len(given) > 2 * _given_after_sweep:
        sweep_given()
    destroyed, holder = ffi.new(UINT64.cell), ffi.new(UINT64.cell)
    given[capture if capture and capture not in given else object()] = destroyed, held
    # If either call fails, the flag is never set: better a leak than a dangling graph.
    create = cuda.lib.cuUserObjectCreate
    if not create(holder, address_of(destroyed), _destructor(), 1, _NO_DESTRUCTOR_SYNC):
        cuda.lib.cuGraphRetainUserObject(graph, holder[0], 1, _MOVE_REFERENCE)
    if sweep_given not in chores:
        chores.append(sweep_given)


def sweep_given() -> None:
    global _given_after_sweep
    for key, (destroyed, _) in given.copy().items():
        if destroyed[0]:
            given.pop(key, None)
    _given_after_sweep = len(given)
