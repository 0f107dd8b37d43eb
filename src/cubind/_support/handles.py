"""The base class of handles: owners, borrowers, and their conversion."""

from __future__ import annotations

from weakref import ref

from cubind._support import disposal, shutdown
from cubind._support.blocks import Block
from cubind._support.contexts import Context, context_at
from cubind._support.kinds import Kind, mismatch
from cubind._support.lanes import deferred
from cubind._support.numbers import UINT64, Integer
from cubind._support.resources import NOTHING, Resource, pinned
from cubind._support.state import cuda
from cubind._typing import Any, ClassVar, NoReturn, Self
from cubind.errors import ReleasedError

_kinds: list[type[Handle]] = []


class Handle:
    """A reference to something that CUDA made. `Class(address)` borrows one."""

    __slots__ = ("__weakref__", "_address", "_owns", "_resource")

    _address: int
    _resource: Resource
    _owns: tuple[disposal.Release, tuple[int, ...]] | None

    _record: ClassVar[type[Resource]] = Resource
    _storage: ClassVar[Integer] = UINT64
    _waits: ClassVar[bool] = True
    """Whether its release has to wait for queued work that uses it."""
    _known: ClassVar[dict[int, ref[Resource]]]
    _null: ClassVar[Any]

    def __init_subclass__(cls, shares_registry: bool = False) -> None:
        if not shares_registry:
            cls._known = {}
            cls._null = cls._wrap(0, NOTHING)
            _kinds.append(cls)

    def __init__(self, address: int) -> None:
        self._address = self._storage.accept(address, f"{type(self).__name__}(address)")
        self._resource = self._find(self._address, None)
        self._owns = None

    @property
    def address(self) -> int:
        """The C value. Unlike `int(handle)`, reading it leaves collection in charge."""
        return self._live("address")._address

    def __int__(self) -> int:
        self._live("int()")._resource.escape()
        return self._address

    def __bool__(self) -> bool:
        return self._address != 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Handle) and other._known is self._known:
            return other._address == self._address
        return NotImplemented

    def __hash__(self) -> int:
        return hash(self._address)

    def __repr__(self) -> str:
        state = "released" if not self._resource.live else "owner" if self._owns else "borrowed"
        return f"<{type(self).__name__} {self._address:#x}, {self._details()}{state}>"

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
        if self._resource.live:
            release, arguments = self._ownership("close()")
            if self._resource.references:
                release.close(self, arguments)

    def detach(self) -> int:
        """Give up ownership, and return the address. Releasing it is now up to the caller."""
        self._ownership("detach()")
        resource, self._owns = self._resource, None
        resource.references = max(resource.references - 1, 0)
        if not resource.references:
            resource.escape()
            if resource.kept:
                pinned.add(resource)
        return self._address

    def _details(self) -> str:
        return ""

    def _ownership(self, action: str) -> tuple[disposal.Release, tuple[int, ...]]:
        self._live(action)
        if self._owns is None:
            raise ValueError(f"{action} needs an owner, but {self!r} is borrowed")
        return self._owns

    def _live(self, where: str) -> Self:
        if not self._resource.live:
            raise self._released(where)
        return self

    def _released(self, where: str) -> ReleasedError:
        return ReleasedError(
            f"{where}: the {type(self).__name__} at {self._address:#x} was released, "
            "by itself or with what it belonged to"
        )

    @classmethod
    def _wrap(cls, address: int, resource: Resource) -> Self:
        handle = object.__new__(cls)
        handle._address = address
        handle._resource = resource
        handle._owns = None
        return handle

    @classmethod
    def _lookup(cls, address: int) -> Resource | None:
        held = cls._known.get(address)
        resource = held() if held else None
        return resource if resource and resource.live else None

    @classmethod
    def _containing(cls, address: int) -> Resource | None:
        """Like `_lookup`, but also search for memory that has the address inside it."""
        if exact := cls._lookup(address):
            return exact
        known = (held() for held in list(cls._known.values()))
        return next((found for found in known if found and found.contains(address)), None)

    @classmethod
    def _find(cls, address: int, owner: Resource | None) -> Resource:
        if not address:
            return NOTHING
        resource = cls._lookup(address) or cls._record(cls, address)
        if owner and not (resource.parent or resource.references) and owner.root is not resource:
            resource.settle_in(owner)
        return resource

    @classmethod
    def _context_of(cls, address: int) -> Context | None:
        return context_at()

    @classmethod
    def _borrow(cls, address: int, owner: Resource | None = None) -> Self:
        """Wrap a handle that CUDA returned. One that cubind knows shares its resource."""
        return cls._wrap(address, cls._find(address, owner))

    @classmethod
    def _own(
        cls,
        address: int,
        release: disposal.Release,
        arguments: tuple[int, ...] = (),
        parent: Resource | None = None,
    ) -> Self:
        """Wrap a handle that the caller now has to release."""
        if not address:
            handle = cls._wrap(0, NOTHING)
        elif release.plain and not (arguments or parent or address in cls._known):
            handle = cls._wrap(address, cls._record(cls, address, release))
        else:
            handle = cls._own_among_others(address, release, arguments, parent)
        handle._owns = release, arguments
        if deferred or disposal.ready:
            disposal.tidy()
        return handle

    @classmethod
    def _own_among_others(
        cls,
        address: int,
        release: disposal.Release,
        arguments: tuple[int, ...],
        parent: Resource | None,
    ) -> Self:
        """Relate it to its parent, its context, and whatever has or had the same address."""
        context = cls._context_of(address) if release.context else None
        resource = cls._lookup(address) if address in cls._known else None
        joined = cls._join(resource) if resource and release.counted else None
        if resource is None or joined is None:
            if resource and resource.escaped and not resource.reusable:
                resource.replaced_in(context)
            resource = cls._record(cls, address)
            resource.references = 1
        if resource.release is None:
            resource.release, resource.arguments = release, arguments
            if parent or context:
                resource.settle_in(parent, context)
            if parent and release.collect:
                resource.keep_anchors(Resource, [parent])
        if not release.collect and not parent:
            pinned.add(resource)
        return cls._wrap(address, resource) if joined is None else joined

    @classmethod
    def _join(cls, resource: Resource) -> Self | None:
        """Add a counted reference, unless another thread has just released the last one."""
        handle = cls._wrap(resource.address, resource)
        with cuda.lock:
            if not resource.live:
                return None
            resource.references += 1
            resource.joined = ref(handle)
        return handle

    @classmethod
    def _accept(cls, value: Any, where: str, nullable: bool = False) -> Self:
        """Check an argument. NULL comes back as a handle too."""
        if value is None and nullable:
            value = cls._null
        elif not isinstance(value, cls):
            value = cls._convert(value, where)
        handle: Self = value._live(where)
        return handle

    @classmethod
    def _convert(cls, value: Any, where: str) -> Handle:
        raise mismatch(where, f"a {cls.__name__}", value)

    @classmethod
    def _accept_for_release(cls, value: Any, where: str, nullable: bool = False) -> Self:
        """Like `_accept`, for a destroy function, which also takes an address."""
        if type(value) is int:
            return cls._borrow(cls._storage.accept(value, where))
        return cls._accept(value, where, nullable)

    @staticmethod
    def _all_resources() -> list[Resource]:
        return [found for cls in _kinds for held in list(cls._known.values()) if (found := held())]


class HandleKind(Kind):
    """A handle. With `part`, one that CUDA writes belongs to the owner that the call names."""

    checked = True

    def __init__(self, cls: type[Handle], part: bool = False, nullable: bool = True) -> None:
        self.cls, self.part, self.nullable = cls, part, nullable
        self.size = cls._storage.size

    def accept(self, value: Any, where: str) -> Handle:
        return self.cls._accept(value, where, self.nullable)

    def borrow(self, address: int, owner: Resource | None) -> Handle:
        return self.cls._borrow(address, owner if self.part else None)

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        handle = block.kept[offset] = self.accept(value, where)
        self.cls._storage.write(block.data, offset, handle._address)

    def load(self, block: Block, offset: int) -> Handle | None:
        address = self.cls._storage.read(block.data, offset)[0]
        handle: Handle | None = block.kept.get(offset)
        if handle is None or not handle._address:
            handle = block.notes.get(offset)
        if isinstance(handle, Handle) and handle._address == address and address:
            return handle
        return self.borrow(address, None) if address else None

    def check(self, block: Block, offset: int, where: str) -> None:
        handle = block.kept.get(offset)
        if handle is not None and not handle._resource.live:
            raise handle._released(where)

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        if written:
            block.kept[offset] = self.borrow(self.cls._storage.load(block, offset), owner)


def keep(holder: Handle, key: object, *things: Any, replaces: bool = False) -> None:
    """Keep `things` alive as long as `holder`, in place of what it kept under `key`.

    A part, such as a graph's node, leaves them with the whole, under its own address.
    """
    resource = holder._resource
    if resource.is_part:
        # A part that CUDA made may already use what is kept under some other key.
        replaces = replaces or not resource.references
        resource, key = resource.root, holder._address
    resource.keep(key, things, replaces)


def resource_of(handle: Handle | None) -> Resource | None:
    return None if handle is None else handle._resource


shutdown.register()
