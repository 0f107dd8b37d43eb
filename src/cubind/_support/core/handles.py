"""The base class of handles: how they are created, borrowed, converted and released."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, NoReturn, Self, TypeVar

from cubind._support.core import finalizers, peers, resources
from cubind._support.core.contexts import Context, context_at
from cubind._support.core.driver import cuda, relaxed, this_thread
from cubind._support.core.kinds import mismatch
from cubind._support.core.numbers import UINT64, Cell, Integer, new_cell
from cubind._support.core.ranges import Range
from cubind._support.core.release import Release, wait_before_release
from cubind._support.core.resources import NOTHING, RELEASED, Lease, Resource, Thing, Uses
from cubind._support.core.timelines import Timeline
from cubind.errors import ReleasedError

_H = TypeVar("_H", bound="Handle")

kinds: list[type[Handle]] = []


class Handle(Thing):
    """A reference to something that CUDA made. `Class(address)` borrows one."""

    __slots__ = ("__weakref__", "_lease", "_owns", "_resource", "_source", "raw")

    raw: int
    """The C value, for generated code. Unlike `address`, it is not checked."""
    _resource: Resource
    _lease: Lease | None
    _owns: tuple[Release, tuple[int, ...]] | None
    _source: Any
    """The Python object that owns it, if cubind does not."""

    _record: ClassVar[type[Resource]] = Resource
    _storage: ClassVar[Integer] = UINT64
    _waits: ClassVar[bool] = True
    """Whether its release has to wait for queued work that uses it."""
    _names: ClassVar[set[str]] = set()
    """What the C headers call it."""
    _known: ClassVar[dict[int, Resource]] = {}
    _null: ClassVar[Any] = None

    def __init_subclass__(cls, shares_registry: bool = False) -> None:
        if cls.__init__ is Handle.__init__:  # Compiled, that one has no signature to show.
            cls.__init__ = _borrow_address  # type: ignore[method-assign]
        if not shares_registry:
            cls._names, cls._known = {cls.__name__}, {}
            cls._null = cls._wrap(0, NOTHING)
            kinds.append(cls)

    def __init__(self, address: int) -> None:
        _borrow_address(self, address)

    @property
    def address(self) -> int:
        """The C value. Unlike `int(handle)`, reading it leaves collection in charge."""
        return self._live("address").raw

    def __int__(self) -> int:
        self._live("int()")._resource.escape()
        return self.address

    def __bool__(self) -> bool:
        return self.raw != 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Handle) and other._known is self._known:
            return other.raw == self.raw
        return NotImplemented

    def __hash__(self) -> int:
        return hash(self.raw)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.raw:#x}, {self._details()}{self._state()}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied")

    def __enter__(self) -> Self:
        self._ownership("with")
        return self

    def __exit__(self, *exception: object) -> None:
        if self._owns:
            self.close()

    def close(self) -> None:
        """Release the resource. A second call does nothing."""
        resource, where = self._resource, f"{type(self).__name__}.close()"
        if not resource.live:
            return
        release, arguments = self._ownership("close()")
        last = resource.references == 1 and resource.ends_with_last_reference
        if last and not resource.reusable and release.closes_later(resource):
            resource.refuse_if_viewed(where)
            resource.retire()
            if not (resource.history and resource.history.loans):  # A loan's end releases it.
                finalizers.dropped[resource] = None
        elif resource.references and (not resource.context or resource.context.alive()):
            relaxed(self._close_now, release, arguments, where)
        finalizers.collect()

    def _close_now(self, release: Release, arguments: tuple[int, ...], where: str) -> None:
        claimed = Claim(self, where, closing=True)
        if claimed.resource:
            claimed.settle(status := release.call(claimed.resource, arguments))
            if status:
                raise release.library.error(status, release.function)

    def detach(self) -> int:
        """Give up ownership, and return the address. Releasing it is now up to the caller."""
        self._ownership("detach()")
        resource, self._owns = self._resource, None
        resource.references = max(resource.references - 1, 0)
        if not resource.references:
            resource.escape()
            if resource.table():
                resource.outlive_handles()
        return self.raw

    def _state(self) -> str:
        return "released" if not self._resource.live else "owner" if self._owns else "borrowed"

    def _details(self) -> str:
        return ""

    def _ownership(self, action: str) -> tuple[Release, tuple[int, ...]]:
        self._live(action)
        if self._owns is None:
            raise ValueError(f"{action} needs an owner, but {self!r} is borrowed")
        return self._owns

    def _live(self, where: str) -> Self:
        return live(self, where)

    def _released(self, where: str) -> ReleasedError:
        return ReleasedError(
            f"{where}: the {type(self).__name__} at {self.raw:#x} was released, "
            "by itself or with what it belonged to"
        )

    def _add_to(self, uses: Uses, writes: bool) -> None:
        self._resource.add_to(uses, writes)
        parent = self._resource.parent
        # Any of a module's kernels may read its variables.
        if parent is not None and parent.history is not None:
            uses.ranges.append(Range(parent, parent.history, 0, 1, False))

    def _is_inert(self) -> bool:
        resource = self._resource
        return not (self._waits or resource.parent or resource.kept) and type(resource) is Resource

    def _become(self, other: Handle) -> Self:
        self.raw, self._resource, self._lease = other.raw, other._resource, other._lease
        self._owns, self._source = other._owns, other._source
        return self

    def _refer_to(self, resource: Resource) -> None:
        self._resource, self._lease = resource, resource.acquire()

    def _measure(self) -> None:
        """Finish a new handle, from what its resource knows."""

    def _created(self) -> None:
        """Finish a new owner."""

    @classmethod
    def _wrap(cls, address: int, resource: Resource) -> Self:
        return wrap(cls, address, resource)

    @classmethod
    def _lookup(cls, address: int) -> Resource | None:
        resource = cls._known.get(address)
        return resource if resource is not None and resource.live else None

    @classmethod
    def _containing(cls, address: int) -> Resource | None:
        """Like `_lookup`, but also search for memory that has the address inside it."""
        inside = (each for each in list(cls._known.values()) if each.contains(address))
        return cls._lookup(address) or next(inside, None)

    @classmethod
    def _borrow(cls, address: int, owner: Resource | None = None) -> Self:
        """Wrap a handle that CUDA returned. One that cubind knows shares its resource."""
        if not address:
            return cls._wrap(0, NOTHING)
        known = cls._lookup(address)
        resource = known or cls._record(cls, address)
        handle = cls._wrap(address, resource)
        if owner and not (resource.parent or resource.references) and owner.root is not resource:
            resource.belong_to(owner)
        if known is None:
            resource.register()
        return handle

    @classmethod
    def _context_of(cls, address: int) -> Context | None:
        return context_at()

    @classmethod
    def _foreign_address(cls, value: Any, where: str) -> int:
        """Return the address in another library's handle, or raise."""
        address = peers.handle_address(value, cls._names)
        if address is None:
            raise mismatch(where, f"a {cls.__name__}", value)
        return address


def _borrow_address(self: Handle, address: int) -> None:
    address = self._storage.accept(address, f"{type(self).__name__}(address)")
    self._become(self._borrow(address))


def wrap(cls: type[_H], address: int, resource: Resource) -> _H:
    made = cls.__new__(cls)
    made.raw, made._owns, made._source = address, None, None
    made._resource, made._lease = resource, resource.acquire()
    made._measure()
    return made


def live(given: _H, where: str) -> _H:
    if not given._resource.live:
        raise given._released(where)
    return given


def handle(cls: type[_H], value: Any, where: str, nullable: bool = False) -> _H:
    """Check an argument. NULL comes back as a handle too."""
    if isinstance(value, cls):
        return live(value, where)
    if value is None and nullable:
        return cls._null  # type: ignore[no-any-return]
    borrowed = cls._borrow(cls._foreign_address(value, where))
    borrowed._source = value
    return borrowed


def handle_to_release(cls: type[_H], value: Any, where: str, nullable: bool = False) -> _H:
    """Like `handle`, for a destroy function, which also takes an address."""
    if type(value) is int:
        return cls._borrow(cls._storage.accept(value, where))
    return handle(cls, value, where, nullable)


def borrow(cls: type[_H], address: int, owner: Resource | None = None) -> _H:
    return cls._borrow(address, owner)


def also_named(cls: type[Handle], name: str) -> None:
    cls._names.add(name)


def expect(cls: type[_H], release: Release, arguments: tuple[int, ...] = ()) -> _H:
    """Return the owner of a resource that is about to be created in `cell_of(owner)`.

    It exists before the call, so that the resource is released even if Ctrl-C follows that.
    """
    resource = cls._record(cls)
    resource.release, resource.arguments = release, arguments
    resource.cell = new_cell(cls._storage)
    owner = wrap(cls, 0, resource)
    owner._owns = release, arguments
    return owner


def cell_of(owner: Handle) -> Cell:
    assert owner._resource.cell is not None
    return owner._resource.cell


def created(owner: _H, status: int = 0, parent: Resource | None = None) -> _H:
    """Take up the address that CUDA wrote. After a failure, the owner is NULL."""
    resource, cls = owner._resource, type(owner)
    address = 0 if status else cell_of(owner).get()
    if not address or not owner._owns:
        resource.cell = None
        owner._refer_to(NOTHING)
        return owner
    release = owner._owns[0]
    context = cls._context_of(address) if release.context else None
    known = cls._lookup(address)
    if known and release.counted and not known.takes_owner():
        resource.cell = None
        return owner._become(cls._wrap(address, known))
    with cuda.lock:
        if known and known.live and release.counted:
            known.references += 1
            resource.cell, resource = None, known
            owner._refer_to(known)
        else:
            resource.address, resource.references, resource.cell = address, 1, None
    owner.raw = address
    if resource is not known and known and known.escaped and not known.reusable:
        # The code that was given this address has released it. Some are unique only in a context.
        if known.context is (context and context.owner):
            known.vanish()
    if resource is not known or resource.release is None:
        resource.release, resource.arguments = owner._owns
        resource.belong_to(parent, context)
        resource.register()
        if parent and release.collect:  # Its parent has to outlast its release.
            resource.keep(Lease, [parent.acquire()])
    if not release.collect and not parent:
        resource.outlive_handles()
    owner._created()
    if (resources.awaited or finalizers.dropped) and not this_thread().busy:
        resources.poll_some()
    return owner


def own(
    cls: type[_H],
    address: int,
    release: Release,
    arguments: tuple[int, ...] = (),
    parent: Resource | None = None,
) -> _H:
    """Become the owner of a resource whose address CUDA wrote into an array or a struct."""
    owner = expect(cls, release, arguments)
    cell_of(owner).set(address)
    return created(owner, 0, parent)


class Claim:
    """An explicit release in progress. `resource` is None if cubind has nothing to do for it."""

    def __init__(
        self, given: Handle, where: str, after: Timeline | None = None, closing: bool = False
    ) -> None:
        """Wait for the resource's work, or have the stream `after` wait for it."""
        self.handle, self.counted = given, False
        self.resource: Resource | None = None
        self.retired: Sequence[Resource] = ()
        resource = given._resource
        if not resource.address:
            # It may be an allocation all the same, seen through one of its views.
            found = given._lookup(given.raw) if resource.live else None
            if found is None:
                if not closing:
                    given._live(where)
                return
            self.handle, resource = given._wrap(found.address, found), found
        if self.handle.raw != resource.address:
            offset = self.handle.raw - resource.address
            raise ValueError(f"{where} is {offset} bytes into an allocation, not at its start")
        if resource.references <= 1:
            _prepare_release(resource, after, where, closing)
        try:
            self._take(resource, where, closing)
        except KeyboardInterrupt:
            self.settle(1)
            raise

    def _take(self, resource: Resource, where: str, closing: bool) -> None:
        handle = self.handle
        with cuda.lock:
            if not handle._resource.live:
                if closing:
                    return
                raise handle._released(where)
            self.resource, self.counted = resource, resource.references > 0
            resource.references -= self.counted
            if not (resource.reusable or resource.references) and resource.ends_with_last_reference:
                resource.live, self.retired = False, [resource]
            elif handle._owns and (closing or not resource.reusable):
                handle._resource = RELEASED
        if self.retired:
            self.retired = resource.retire()
        resource.before_release()

    def settle(self, status: int) -> None:
        """Complete the release with the status of its C call, or undo it."""
        resource = self.resource
        if resource is None:
            return
        if status:
            with cuda.lock:
                resource.references += self.counted
            self.handle._resource = resource
            for each in self.retired:
                each.revive()
        else:
            for each in self.retired:
                each.finish()
            if self.handle._resource is RELEASED:
                self.handle._lease = None
        resource.after_release()
        finalizers.collect()


def _prepare_release(resource: Resource, after: Timeline | None, where: str, closing: bool) -> None:
    resource.check_release(where)
    if resource.history and resource.history.loans:
        raise BufferError(f"{where}: another library may still have this memory; close() it")
    if after is None:
        wait_before_release(resource, where)
    elif not resource.reusable:
        for timeline, count in resource.uses.items():
            if not after.is_after(timeline, count):
                after.mark(True)  # Its earlier work does not depend on this wait.
                after.wait_for(timeline, count)


def keep(holder: Handle, key: object, *things: Any, replaces: bool = False) -> None:
    """Keep `things` alive as long as `holder`, in place of what it kept under `key`.

    A part, such as a graph's node, leaves them with the whole, under its own address.
    """
    resource = holder._resource
    if resource.is_part:
        # A part that CUDA made may already use what is kept under some other key.
        replaces = replaces or not resource.references
        resource, key = resource.root, holder.raw
    resource.keep(key, things, replaces)


def resource_of(given: Handle | None) -> Resource | None:
    return None if given is None else given._resource


def parent_of(given: Handle) -> Resource | None:
    return given._resource.parent


def all_resources() -> list[Resource]:
    return [resource for cls in kinds for resource in list(cls._known.values())]
