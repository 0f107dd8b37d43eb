"""The record of one CUDA resource, which its owner and all its borrowers share."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable
from weakref import ref

from cubind._support.lanes import Deferred, Lane
from cubind._support.state import cuda, housekeeping
from cubind._typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cubind._support.contexts import Context
    from cubind._support.disposal import Release
    from cubind._support.handles import Handle

UNKNOWN = 1 << 64
"""The extent of memory whose size cubind did not see."""

_LANES_BEFORE_PRUNING = 8

pinned: set[Resource] = set()
"""Resources that outlive every handle to them."""

sheltered: dict[int, object] = {}
"""What resources keep, by their id. The cycle collector finalizes its garbage in any order, so
it must not see what is kept as garbage before the keeper has been released."""


class Resource:
    """Handles refer to it strongly, so it is collected after the last of them."""

    ends_with_last_reference = True
    prune_at = _LANES_BEFORE_PRUNING
    timeline: Lane
    """A stream's own lane."""
    mappings: dict[int, int] | None = None
    """In an address reservation, the size of each mapping by its address."""
    host_access: dict[int, bool] | None = None
    """The mappings that the host may read, by their address, and whether it may write too."""
    joined: ref[Handle] | None = None
    """The latest owner that added a counted reference."""
    graph_epoch = 0
    """On the class. It changes when what a graph refers to has to be looked at again."""
    _cuda = cuda  # globals may be gone at exit

    def __init__(self, kind: type[Handle], address: int, release: Release | None = None) -> None:
        """With `release`, cubind owes one call of it.

        Other threads can find the record from here on, so a subclass calls this last.
        """
        # Not defaults on the class: CPython reads those, and what hides them, five times slower.
        self.kind = kind
        self.address = address
        self.live = True
        self.references = 1 if release else 0
        """How many releases cubind owes; zero when it is only borrowed."""
        self.release = release
        self.arguments: tuple[int, ...] = ()
        """What the release function takes besides the handle."""
        self.escaped = False
        self.reusable = False
        """Whether the address stays meaningful after a release, as a graph allocation's does."""
        self.nbytes = UNKNOWN
        self.host_visible = False
        self.parent: Resource | None = None
        self.context: Context | None = None
        self.children: dict[int, ref[Resource]] | None = None
        self.kept: dict[Hashable, list[Any]] | None = None
        self.views: set[object] | None = None
        self.lanes: set[Lane] | None = None
        """The lanes whose work may use it."""
        self.noted: Lane | None = None
        """A lane that needs no further noting."""
        self.home: Lane | None = None
        """The lane on which stream-ordered memory was allocated."""
        self.in_graph = False
        self.ref = ref(self)
        if address:
            kind._known[address] = self.ref

    def __del__(self) -> None:
        if not self.live or self._cuda.exiting:
            return
        release = self.release
        if not (self.references and release and release.collect and not self.reusable):
            self.unregister()
            sheltered.pop(id(self), None)
        elif self.escaped:
            self.ref = ref(self)  # the cycle collector has cleared the old one
            self.register()
            pinned.add(self)
            warnings.warn(
                f"{self.kind.__name__} {self.address:#x} was dropped after its address was given "
                f"out, so it stays allocated. Release it with {release.function}, or detach() it.",
                ResourceWarning,
                stacklevel=2,
            )
        elif not self.home and self._found_again():  # stream-ordered memory is never counted
            pinned.add(self)  # Python finalizes an object only once: better kept than freed early
        else:
            self.retire()
            release.collected(self)

    def _found_again(self) -> bool:
        """Whether another thread has become an owner during collection. If not, none can."""
        with cuda.lock:
            self.live = self.joined is not None and self.joined() is not None
            return self.live

    @property
    def root(self) -> Resource:
        while self.parent:
            self = self.parent
        return self

    @property
    def is_part(self) -> bool:
        """Whether it lasts as long as its parent, even with no handle to it left."""
        return self.parent is not None and not (self.release and self.release.collect)

    def contains(self, address: int) -> bool:
        return self.nbytes != UNKNOWN and 0 <= address - self.address < self.nbytes

    def allocated_on(self, lane: Lane) -> None:
        """Record stream-ordered memory's first use, on a lane that is not watched."""
        self.home = self.noted = lane
        self.lanes = {lane}
        lane.dirty = True

    def settle_in(self, parent: Resource | None, context: Context | None = None) -> None:
        """Tie this resource's life to those that it cannot outlast."""
        if parent is not None and parent.address:
            self.parent = parent
            if parent.children is None:
                parent.children = {}
            parent.children[id(self)] = self.ref
        if context:
            self.context = context.home
            self.context.residents[id(self)] = self.ref

    def register(self) -> None:
        self.kind._known[self.address] = self.ref
        self.settle_in(self.parent, self.context)

    def unregister(self) -> None:
        known = self.kind._known
        if known.get(self.address) is self.ref:
            known.pop(self.address, None)
        if self.parent and self.parent.children:
            self.parent.children.pop(id(self), None)
        if self.context:
            self.context.residents.pop(id(self), None)

    def offspring(self) -> list[Resource]:
        return [child for held in list((self.children or {}).values()) if (child := held())]

    def retire(self) -> list[Resource]:
        """Refuse further use of this and its children, before CUDA can reuse their addresses.

        Return them all, children first.
        """
        self.live = False
        self.unregister()
        if self.in_graph:
            Resource.graph_epoch += 1
        if not self.children:
            return [self]
        return [*(each for child in self.offspring() for each in child.retire()), self]

    def revive(self) -> None:
        """Undo `retire` after a release that failed."""
        self.live = True
        self.register()

    def vanish(self) -> None:
        """Record that the resource went with its context."""
        for resource in self.retire():
            resource.finish()

    def replaced_in(self, context: Context | None) -> None:
        """CUDA gave out this address again, so the code that was given it has released it."""
        if self.context is (context and context.home):  # some handles are unique only there
            self.vanish()

    def check_release(self, where: str) -> None:
        """Raise if releasing it now would leave a view dangling."""
        if self.views:
            self.refuse_if_viewed(where)

    def before_release(self) -> None:
        """Prepare for the call of the release function."""

    def after_release(self) -> None:
        """Follow up on the call of the release function, even if that failed."""

    def finish(self) -> None:
        """Let go of all that a released resource held."""
        self.references = 0
        pinned.discard(self)
        if self.parent:
            self.root.forget(self.address)
        if self.kept is not None:
            self.let_go(self.kept)
            sheltered.pop(id(self), None)
            self.kept = None
        self.parent = self.lanes = self.noted = None

    def note(self, lane: Lane, thing: Any) -> None:
        """Remember that work on `lane` uses this resource, through `thing`."""
        lanes = self.lanes
        if lanes is None:
            fresh = {lane}  # allocating may switch threads, so look again
            lanes = self.lanes = self.lanes or fresh
        elif len(lanes) >= self.prune_at and lane not in lanes:
            self._prune(lanes)
        lanes.add(lane)
        if self.parent:
            self.parent.note(lane, thing)
        # Lanes that can be pruned while still in use must be noted anew each time.
        self.noted = None if lane.foreign else lane

    def _prune(self, lanes: set[Lane]) -> None:
        ended = [old for old in list(lanes) if old.closed or old.foreign]
        with housekeeping():
            for old in ended:
                if old.idle():
                    lanes.discard(old)
                    if not old.idle():  # another thread has used it in between
                        lanes.add(old)
        self.prune_at = max(_LANES_BEFORE_PRUNING, 2 * len(lanes))
        if self.in_graph:
            Resource.graph_epoch += 1

    def used_by(self) -> list[Lane]:
        return list(self.lanes or ())

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        """Keep `things` alive with this resource, in place of what was kept under `key`."""
        self.keep_anchors(key, anchors(things))

    def keep_anchors(self, key: Hashable, held: list[Any]) -> None:
        if self.kept is None:
            self.kept = {}
        self.shelter()
        old, self.kept[key] = self.kept.get(key), held
        if old:
            self.let_go(old)
        if not self.references:
            pinned.add(self)  # somebody else decides when it ends

    def shelter(self) -> None:
        sheltered[id(self)] = self.kept

    def forget(self, key: Hashable) -> None:
        if self.kept and (old := self.kept.pop(key, None)):
            self.let_go(old)

    def let_go(self, things: object) -> None:
        """Drop `things` once the work that uses this resource is done."""
        if self.lanes:
            waiting = Deferred(things)
            for lane in self.used_by():
                if not lane.idle():
                    lane.defer(waiting)

    def holdings(self) -> list[Any]:
        return [thing for things in list((self.kept or {}).values()) for thing in things]

    def kept_for_part(self) -> list[Any]:
        """List what is kept on behalf of this resource, which may be a part of another."""
        return (self.root.kept or {}).get(self.address, []) if self.is_part else self.holdings()

    def anchored_by(self, thing: Any) -> list[Any]:
        """List what to keep so that CUDA can go on using `thing`."""
        return [self]

    def escape(self) -> None:
        self.escaped = True
        if self.parent:
            self.parent.escape()

    def refuse_if_viewed(self, where: str) -> None:
        if self.views:
            from cubind._support.disposal import wait_for_all

            wait_for_all()  # a finished copy may be all that holds the view
        if self.views:
            raise BufferError(
                f"{where}: {len(self.views)} view(s) of the memory at {self.address:#x} still "
                "exist. Delete them, and the arrays made from them, first."
            )


class Untracked(Resource):
    """Stands in where there is no resource, so that hot paths need no test for None."""

    def __init__(self, live: bool) -> None:
        no_kind: Any = None
        super().__init__(no_kind, 0)
        self.live = live

    def __del__(self) -> None:
        pass

    def note(self, lane: Lane, thing: Any) -> None:
        if self is PYTHON_OBJECT:
            lane.hold(thing, thing._nbytes % UNKNOWN)

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        pass

    def anchored_by(self, thing: Any) -> list[Any]:
        return [thing] if self is PYTHON_OBJECT else []

    def escape(self) -> None:
        pass


NOTHING: Resource = Untracked(True)
"""Behind NULL and raw addresses."""
PYTHON_OBJECT: Resource = Untracked(True)
"""Behind a buffer, another library's array or a callback, which is itself what to keep alive."""
RELEASED: Resource = Untracked(False)
"""Behind a closed owner of a resource that has other references."""


def anchors(things: Iterable[Any]) -> list[Any]:
    """List the resources and objects to keep for these handles, pointers and callbacks."""
    return [anchor for thing in things for anchor in thing._resource.anchored_by(thing)]
