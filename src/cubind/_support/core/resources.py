"""The record of one CUDA resource, and the lease on it that all its handles share.

A registry holds each record until the resource is released. Handles hold the lease, and the end
of the lease is what releases it, so no finalizer ever has to bring an object back to life.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Hashable, Iterable
from typing import Any, ClassVar, Protocol
from weakref import ref

from cubind._support.core import finalizers
from cubind._support.core.contexts import Context
from cubind._support.core.driver import cuda
from cubind._support.core.history import History, visit
from cubind._support.core.last_uses import LastUses
from cubind._support.core.numbers import Cell
from cubind._support.core.ranges import Range
from cubind._support.core.timelines import Timeline, holding
from cubind.errors import ReleasedError

UNKNOWN = 1 << 64
"""The extent of memory whose size cubind did not see."""


class Thing:
    """What CUDA may go on using after a call. Unless it is a handle, it is a Python object."""

    __slots__ = ()

    _kept_by_graphs: ClassVar[bool] = True
    """CUDA copies a child graph, and a graph does not refer to the stream it was captured from."""

    def _add_to(self, uses: Uses, writes: bool) -> None:
        uses.objects.append(self)

    def _is_inert(self) -> bool:
        """Return whether queued work is safe without it, as memory is without its pool."""
        return False

    def _held_bytes(self) -> int:
        return 0


class Uses:
    """All that one piece of work uses. With `deep`, that includes what its resources keep."""

    __slots__ = ("_expanded", "deep", "objects", "ranges", "resources", "things", "where")

    def __init__(self, where: str, deep: bool = True) -> None:
        self.where, self.deep = where, deep
        self.things: list[tuple[Thing, bool]] | None = None
        """After `listing`, each with whether it is written. A graph keeps these."""
        self.resources: list[Resource] = []
        self.objects: list[Any] = []
        self.ranges: list[Range] = []
        self._expanded: set[tuple[Resource, bool]] | None = None

    def listing(self) -> list[tuple[Thing, bool]]:
        """Return the list of the things that are added from the first call of this on."""
        if self.things is None:
            self.things = []
        return self.things

    def add(self, things: Iterable[Thing], writes: bool) -> Uses:
        for thing in things:
            self.add_one(thing, writes)
        return self

    def add_one(self, thing: Thing, writes: bool) -> None:
        if self.things is not None:
            self.things.append((thing, writes))
        thing._add_to(self, writes)

    def expands(self, resource: Resource, writes: bool) -> bool:
        """Return whether what a resource keeps has yet to be added. It may lead back to itself."""
        if self._expanded is None:
            self._expanded = set()
        known = (resource, writes) in self._expanded
        self._expanded.add((resource, writes))
        return not known

    def wait_on_host(self) -> None:
        for timeline, count in visit(self.ranges, None, 0):
            timeline.synchronize(count)


class Releaser(Protocol):
    library: Any
    function: str
    collect: bool

    def dispose(self, resource: Resource) -> None: ...


class Lease:
    __slots__ = ("__weakref__", "guard", "kept", "parent", "summary")

    def __init__(self, resource: Resource) -> None:
        self.kept: Any = None
        self.summary: Any = None
        """A graph has these two here: what it keeps, and what each launch uses."""
        self.parent = resource.parent.acquire() if resource.parent else None
        self.guard: object = finalizers.when_dropped(resource)


class View:
    """While one exists, the memory stays, and an explicit release of it is refused."""

    __slots__ = ("__weakref__", "_lease", "_source")

    def __init__(self, resource: Resource, source: object = None) -> None:
        self._lease, self._source = resource.acquire(), source
        if resource.address:
            views = resource.root.views
            views.add(ref(self, views.discard))


class Resource:
    ends_with_last_reference = True

    def __init__(self, kind: Any, address: int = 0) -> None:
        """`kind` is the class of its handles. Other threads find it only after `register`."""
        self.kind = kind
        self.address = address
        self.live = True
        self.references = 0
        """How many releases cubind owes; zero when it is only borrowed."""
        self.release: Releaser | None = None
        self.arguments: tuple[int, ...] = ()
        """What the release function takes besides the handle."""
        self.cell: Cell | None = None
        """While it is being created, where CUDA writes its address."""
        self.escaped = False
        """Whether other code has its address, and may go on using it."""
        self.reusable = False
        """Whether the address stays meaningful after a release, as a graph allocation's does."""
        self.parent: Resource | None = None
        self.children: dict[Resource, None] = {}
        self.context: Context | None = None
        self.kept: dict[Hashable, list[Any]] = {}
        self.kept_for_work = False
        """Whether it has kept anything that work on it may use too."""
        self.views: set[ref[View]] = set()
        self.uses = LastUses()
        self.history: History | None = None
        """If it has one, work on different streams is ordered by what it reads and writes."""
        self.on_release: list[Callable[[], None]] = []
        self.nbytes = UNKNOWN
        self.host_visible = False
        self.ordered = False
        """Whether it is stream-ordered memory."""
        self.allocated_on: tuple[int, Timeline | None] | None = None
        """The stream of stream-ordered memory, with its timeline if cubind owns it."""
        self.mappings: dict[int, int] | None = None
        """In an address reservation, the size of each mapping by its address."""
        self.host_access: dict[int, bool] = {}
        """The mappings that the host may read, by their address, and whether it may write too."""
        self.own_lease: Lease | None = None
        """It holds its own lease if it has to outlive every handle to it."""
        self._lease: ref[Lease] | None = None

    def lease(self) -> Lease | None:
        return self._lease() if self._lease else None

    def acquire(self) -> Lease | None:
        lease = self.lease()
        if lease is not None:
            return lease
        with cuda.lock:
            lease = self.lease()
            if lease is None:
                lease = Lease(self)
                self._lease = ref(lease)
            return lease

    def outlive_handles(self) -> None:
        self.own_lease = self.acquire()

    def dispose(self) -> None:
        """Its lease has ended, or the work that held up its release is done."""
        if self.cell is not None:  # An interrupt came between its creation and `created`.
            self.address, self.cell = self.cell.get(), None
            self.references = int(self.address != 0)
        release = self.release
        with cuda.lock:
            if self.live and self.lease():
                return  # Another thread has found it again.
            wanted = release and (release.collect or not self.live)  # It may have been closed.
            owed = self.references and wanted and not self.reusable
            if owed and not self.escaped:
                self.live = False
        if not (owed and release):
            self.unregister()
        elif self.live:
            warnings.warn(
                f"{self.kind.__name__} {self.address:#x} was dropped after its address was given "
                f"out, so it stays allocated. Release it with {release.function}, or detach() it.",
                ResourceWarning,
                stacklevel=1,
            )
        else:
            self.retire()
            release.dispose(self)

    @property
    def root(self) -> Resource:
        return self.parent.root if self.parent else self

    @property
    def is_part(self) -> bool:
        """Whether it lasts as long as its parent, even with no handle to it left."""
        return self.parent is not None and not (self.release and self.release.collect)

    def contains(self, address: int) -> bool:
        return self.nbytes != UNKNOWN and 0 <= address - self.address < self.nbytes

    def belong_to(self, parent: Resource | None, context: Context | None = None) -> None:
        """Tie this resource's life to those that it cannot outlast."""
        if parent is not None and parent.address:
            self.parent, parent.children[self] = parent, None
            if lease := self.lease():
                lease.parent = parent.acquire()
        if context:
            self.context, context.owner.residents[self] = context.owner, None

    def register(self) -> None:
        self.kind._known[self.address] = self
        self.belong_to(self.parent, self.context)

    def unregister(self) -> None:
        with cuda.lock:
            if self.kind._known.get(self.address) is self:
                del self.kind._known[self.address]
        if self.parent:
            self.parent.children.pop(self, None)
        if self.context:
            self.context.residents.pop(self, None)

    def retire(self) -> list[Resource]:
        """Refuse further use of this and its children, before CUDA can reuse their addresses.

        Return them all, children first.
        """
        self.live = False
        self.unregister()
        retired = [each for child in list(self.children) for each in child.retire()]
        retired.append(self)
        return retired

    def revive(self) -> None:
        """Undo `retire` after a release that failed."""
        self.live = True
        self.register()

    def vanish(self) -> None:
        """Record that the resource has gone without cubind releasing it."""
        for resource in self.retire():
            resource.finish()

    def check_release(self, where: str) -> None:
        """Raise if releasing it now would leave a view dangling."""
        self.refuse_if_viewed(where)

    def before_release(self) -> None:
        for action in self.on_release:
            action()

    def after_release(self) -> None:
        """Follow up on the call of the release function, even if that failed."""

    def finish(self) -> None:
        """Let go of all that a released resource held."""
        self.references = 0
        if self.parent:
            self.root.forget(self.address)
        for key in list(self.table()):
            self.forget(key)
        if lease := self.lease():
            guard, lease.guard, lease.parent = lease.guard, None, None
            finalizers.disarm(guard)
        self.parent = self.own_lease = self.history = None

    def add_to(self, uses: Uses, writes: bool) -> None:
        """Work that uses a resource also uses its parent, and all that it keeps."""
        resource: Resource | None = self
        while resource is not None:
            uses.resources.append(resource)
            resource = resource.parent
        if not (self.kept_for_work and uses.deep and uses.expands(self, writes)):
            return
        for thing in self.holdings():
            if isinstance(thing, Thing):
                require_live(getattr(thing, "_resource", NOTHING), uses.where, self.kind.__name__)
                uses.add_one(thing, writes)

    def table(self) -> dict[Hashable, list[Any]]:
        """Return what it keeps alive, by key."""
        return self.kept

    def holdings(self) -> list[Any]:
        return [thing for things in list(self.table().values()) for thing in things]

    def kept_for_part(self) -> list[Any]:
        """List what is kept on behalf of this resource, which may be a part of another."""
        return self.root.table().get(self.address, []) if self.is_part else self.holdings()

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        """Keep `things` alive with this resource, in place of what was kept under `key`."""
        if not self.references:
            self.outlive_handles()  # Somebody else decides when it ends.
        table, listed = self.table(), list(things)
        self.kept_for_work |= not _are_inert(listed)
        old, table[key] = table.get(key), listed
        self.let_go(old)

    def forget(self, key: Hashable) -> None:
        self.let_go(self.table().pop(key, None))

    def let_go(self, things: list[Any] | None) -> None:
        """Drop `things` once the work that uses this resource is done."""
        if things is None or _are_inert(things):
            return
        for timeline, count in self.uses.items():
            if count > timeline.finished:
                hold_dropped(timeline, count, things)

    def escape(self) -> None:
        self.escaped = True
        if self.parent:
            self.parent.escape()

    def takes_owner(self) -> bool:
        """CUDA has returned it again as a counted reference. Return whether that is one."""
        return True

    def lose_track(self) -> None:
        """CUDA may now use it where cubind cannot see, as in a graph or through a struct."""

    def wait_for_uses(self) -> None:
        for timeline, count in self.uses.unfinished():
            timeline.synchronize(count)

    def refuse_if_viewed(self, where: str) -> None:
        if self.views:
            wait_for_all()  # A finished copy may be all that holds the view.
        if self.views:
            raise BufferError(
                f"{where}: {len(self.views)} view(s) of the memory at {self.address:#x} still "
                "exist. Delete them, and the arrays made from them, first."
            )


def _are_inert(things: list[Any]) -> bool:
    for thing in things:
        if not (isinstance(thing, Thing) and thing._is_inert()):
            return False
    return True


class Untracked(Resource):
    """Stands in where there is no resource, so that a handle always has one."""

    def __init__(self, live: bool) -> None:
        super().__init__(None)
        self.live = live

    def acquire(self) -> None:
        return None

    def add_to(self, uses: Uses, writes: bool) -> None:
        pass

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        pass

    def escape(self) -> None:
        pass


NOTHING: Resource = Untracked(True)
"""Behind NULL, raw addresses, buffers and other libraries' arrays."""
RELEASED: Resource = Untracked(False)
"""Behind a closed owner of a resource that has other references."""

awaited: dict[Timeline, None] = {}
"""The timelines that hold something that was dropped. Creating a resource polls a few of them."""


def hold_dropped(timeline: Timeline, count: int, thing: object) -> None:
    timeline.hold(count, thing)
    awaited[timeline] = None


def require_live(resource: Resource, where: str, holder: str) -> None:
    """Refuse work that would use a released resource through another, such as a descriptor."""
    if not resource.live and resource.kind and resource.kind._waits:
        raise ReleasedError(
            f"{where}: the {holder} uses the {resource.kind.__name__} at {resource.address:#x}, "
            "which was released"
        )


def poll_some() -> None:
    """Release what has become free on a few streams, without waiting for any."""
    for timeline in list(awaited)[:4] if awaited else ():
        awaited.pop(timeline, None)
        timeline.poll()
        if timeline.held:
            awaited[timeline] = None
    finalizers.collect()


def poll_all() -> None:
    for sweep in finalizers.sweeps:
        sweep()
    for timeline in list(holding):
        timeline.poll()
    poll_some()


def wait_for_all() -> None:
    """Wait for every stream that holds something, and release what that frees."""
    for timeline in list(holding):
        timeline.synchronize(timeline.last_held())
    poll_all()
