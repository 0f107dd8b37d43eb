"""Pointers that know their extent and keep their memory alive."""

from __future__ import annotations

from cubind._support import spaces
from cubind._support.blocks import ffi, pointer_to
from cubind._support.buffers import export
from cubind._support.disposal import Release
from cubind._support.foreign import Layout
from cubind._support.graphs import capture_of
from cubind._support.handles import Handle
from cubind._support.lanes import Lane
from cubind._support.numbers import UINT64
from cubind._support.resources import NOTHING, PYTHON_OBJECT, UNKNOWN, Resource
from cubind._typing import Any, ClassVar, Self

_new = object.__new__


class Pointer(Handle):
    __slots__ = ("_nbytes", "_readonly", "_source")

    _nbytes: int
    _readonly: bool
    _source: Any
    """The Python object that owns the memory, if CUDA did not allocate it."""

    @property
    def nbytes(self) -> int | None:
        """The number of bytes from here to the end of the memory, if that is known."""
        return None if self._nbytes == UNKNOWN else self._nbytes

    def __add__(self, offset: int) -> Self:
        where = f"{type(self).__name__} + offset"
        self._live(where)
        offset = _size(offset, where)
        room = self._nbytes if offset <= self._nbytes else self._room()
        if offset > room:
            raise ValueError(f"{where}: {offset} is past the end of {room} bytes")
        if self._address + offset >= UNKNOWN:
            raise OverflowError(f"{where}: {offset} is past the end of the address space")
        return self._part(offset, room if room == UNKNOWN else room - offset)

    __radd__ = __add__

    def view(self, offset: int = 0, size: int | None = None) -> memoryview:
        """Return `size` bytes from `offset`, by default to the end. They keep the memory alive."""
        where = f"{type(self).__name__}.view"
        resource = self._live(where)._resource
        offset = _size(offset, f"{where}(offset)")
        room, readonly = self._nbytes, self._readonly
        if resource.mappings is not None:
            end, writable = _host_mapping(resource, self._address + offset, where)
            room, readonly = min(room, end - self._address), not writable
        elif not (resource.host_visible or isinstance(self, HostPointer)):
            if not spaces.is_host_memory(self._address):
                raise TypeError(f"{where}: the host cannot read device memory; copy it instead")
        if size is None and room == UNKNOWN:
            raise ValueError(f"{where} needs a size, since the extent of this memory is not known")
        size = max(room - offset, 0) if size is None else _size(size, f"{where}(size)")
        if offset + size > min(room, UNKNOWN - self._address):
            raise ValueError(f"{where}: {size} bytes at {offset} do not fit in {room}")
        viewed, token = resource.root, object()
        if viewed.views is None and viewed.address:
            viewed.views = set()
        views = set() if viewed.views is None else viewed.views
        views.add(token)
        anchor = resource, self._source

        def dropped(_: Any, anchor: object = anchor) -> None:
            views.discard(token)

        start = ffi.gc(pointer_to(self._address + offset), dropped)
        view = memoryview(ffi.buffer(start, size))
        return view.toreadonly() if readonly else view

    def _details(self) -> str:
        return "" if self._nbytes == UNKNOWN else f"{self._nbytes} bytes, "

    def _plain(self) -> Self:
        """Return a pointer whose truth and equality are its address's, as an array's are not."""
        return self

    def _part(self, offset: int, nbytes: int) -> Self:
        part = _new(type(self))
        part._address = self._address + offset
        part._resource = self._resource
        part._owns = None
        part._nbytes = nbytes
        part._readonly = self._readonly
        part._source = self._source
        return part

    def _room(self) -> int:
        """Return the extent, counting the address reservations that follow without a gap."""
        room, resource = self._nbytes, self._resource
        while resource.mappings is not None:
            following = self._lookup(self._address + room)
            if following is None or following.mappings is None:
                break
            room, resource = room + following.nbytes, following
        return room

    def _require(self, nbytes: int, where: str) -> None:
        if nbytes > self._nbytes and nbytes > self._room():
            raise ValueError(f"{where} has {self._nbytes} bytes, but the call needs {nbytes}")

    def _whole(self, where: str) -> int:
        if self._nbytes == UNKNOWN:
            raise ValueError(f"{where} is needed, since the extent of the memory is not known")
        return self._nbytes

    @classmethod
    def _wrap(cls, address: int, resource: Resource) -> Self:
        pointer = _new(cls)
        pointer._address = address
        pointer._resource = resource
        pointer._owns = pointer._source = None
        pointer._readonly = False
        size = resource.nbytes
        pointer._nbytes = size if size == UNKNOWN else resource.address + size - address
        return pointer

    @classmethod
    def _find(cls, address: int, owner: Resource | None) -> Resource:
        if resource := cls._lookup(address):
            return resource
        if owner is None or not owner.address or not address:
            return NOTHING
        if owner.contains(address):
            return owner
        return super()._find(address, owner)

    @classmethod
    def _lend(
        cls, address: int, owner: Resource | None, nbytes: int, visible: bool = False
    ) -> Self:
        """Wrap memory of a known size that belongs to something else."""
        pointer = cls._borrow(address, owner)
        resource = pointer._resource
        if resource.address == address and address and not resource.references:
            resource.nbytes, resource.host_visible = nbytes, resource.host_visible or visible
        pointer._nbytes = nbytes
        return pointer

    @classmethod
    def _allocated(
        cls,
        address: int,
        release: Release,
        nbytes: int = UNKNOWN,
        arguments: tuple[int, ...] = (),
        visible: bool = False,
        lane: Lane | None = None,
    ) -> Self:
        """Wrap a new allocation. `lane` is the stream of a stream-ordered one."""
        pointer = cls._own(address, release, arguments)
        pointer._nbytes = nbytes
        if address:
            resource = pointer._resource
            resource.nbytes, resource.host_visible = nbytes, visible
            if lane and lane.watched:
                lane = lane.resolve()
            if lane and not lane.watched:
                resource.allocated_on(lane)
            elif lane:
                resource.home = lane
                if capture_of(lane.address):
                    resource.reusable = True  # it belongs to the graph's allocation node
                else:
                    lane.use(pointer)
        return pointer


def _host_mapping(reservation: Resource, address: int, where: str) -> tuple[int, bool]:
    """Return how far from `address` the host has the same access, and whether it may write."""
    sizes, access = reservation.mappings or {}, reservation.host_access or {}
    end = next((start for start in access if 0 <= address - start < sizes[start]), None)
    if end is None:
        raise TypeError(
            f"{where}: the host has no access to this address. Map memory that was created on "
            "the host, and give the host access with cuMemSetAccess"
        )
    writable = access[end]
    while access.get(end) is writable:
        end += sizes[end]
    return end, writable


def _size(value: Any, where: str) -> int:
    if isinstance(value, int) and value < 0:
        raise ValueError(f"{where} must not be negative, but is {value}")
    return UINT64.accept(value, where)


class CUdeviceptr(Pointer):
    """An address in device memory. `CUdeviceptr(address, nbytes)` borrows one.

    `p + n` is the address `n` bytes on, and keeps the allocation alive.
    """

    __slots__ = ()

    def __init__(self, address: int, nbytes: int | None = None) -> None:
        found = self._borrow(UINT64.accept(address, "CUdeviceptr(address)"))
        if nbytes is not None:
            found._require(_size(nbytes, "CUdeviceptr(nbytes)"), "CUdeviceptr(address)")
        self._address, self._resource = found._address, found._resource
        self._nbytes = found._nbytes if nbytes is None else int(nbytes)
        self._owns = self._source = None
        self._readonly = False


class ArrayPointer(CUdeviceptr, shares_registry=True):
    """The memory of another library's array. `_typestr` is its element type, as NumPy spells it."""

    __slots__ = ("_described", "_typestr")

    _described: Layout
    """What the array said of itself when this was made from it."""
    _typestr: str | None
    _gaps: tuple[int, ...] | None = None
    """The strides in bytes, if it is not C-contiguous."""


class HostPointer(Pointer):
    """An address in host memory. `HostPointer(buffer)` points to the start of a buffer.

    `p + n` is the address `n` bytes on, and `p.view()` the bytes from there.
    """

    __slots__ = ()

    _null: ClassVar[HostPointer]

    def __init__(self, buffer: Any, _where: str = "HostPointer(buffer)") -> None:
        self._source, self._address, self._nbytes, self._readonly = export(buffer, _where)
        self._resource = PYTHON_OBJECT
        self._owns = None

    @classmethod
    def from_address(cls, address: int, nbytes: int) -> Self:
        """Point to memory that other code owns, and must keep valid."""
        address = UINT64.accept(address, "HostPointer.from_address(address)")
        nbytes = _size(nbytes, "HostPointer.from_address(nbytes)")
        if nbytes and not address:
            raise ValueError("HostPointer.from_address(address) must not be NULL")
        pointer = cls._borrow(address)
        pointer._require(nbytes, "HostPointer.from_address(address)")
        return pointer._part(0, nbytes)


class Registration(Handle):
    """Host memory that was registered with CUDA."""

    __slots__ = ()
