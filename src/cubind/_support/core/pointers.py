"""Pointers that know their extent and keep their memory alive."""

from __future__ import annotations

from typing import Any, Self, TypeVar

from cubind._support.core import spaces
from cubind._support.core.blocks import ffi, pointer_to
from cubind._support.core.handles import Handle
from cubind._support.core.layout import Layout
from cubind._support.core.numbers import UINT64
from cubind._support.core.ranges import Range
from cubind._support.core.resources import NOTHING, UNKNOWN, Resource, Uses, View

_P = TypeVar("_P", bound="Pointer")


class Pointer(Handle):
    __slots__ = ("_array", "_layout", "_meets_producer", "_nbytes", "_range", "_readonly")

    _nbytes: int
    _readonly: bool
    _layout: Layout | None
    """That of the array that it came from, if any."""
    _array: Any
    """That array, if it is another library's."""
    _meets_producer: bool
    """Whether work that uses it is ordered with that library's stream, in both directions."""
    _range: Range | None
    """An array's bytes as they were last used. Unlike another pointer's, they never change."""

    @property
    def nbytes(self) -> int | None:
        """The number of bytes from here to the end of the memory, if that is known."""
        return None if self._nbytes == UNKNOWN else self._nbytes

    def __radd__(self, offset: int) -> Self:
        return self + offset

    def __add__(self, offset: int) -> Self:
        where = f"{type(self).__name__} + offset"
        self._live(where)
        offset = size_in(offset, where)
        room = self._nbytes if offset <= self._nbytes else self._room()
        if offset > room:
            raise ValueError(f"{where}: {offset} is past the end of {room} bytes")
        if self.raw + offset >= UNKNOWN:
            raise OverflowError(f"{where}: {offset} is past the end of the address space")
        return self._part(offset, room if room == UNKNOWN else room - offset)

    def view(self, offset: int = 0, size: int | None = None) -> memoryview:
        """Return `size` bytes from `offset`, by default to the end. They keep the memory alive."""
        where = f"{type(self).__name__}.view"
        resource = self._live(where)._resource
        offset = size_in(offset, f"{where}(offset)")
        room, readonly = self._nbytes, self._readonly
        if resource.mappings is not None:
            end, writable = _host_mapping(resource, self.raw + offset, where)
            room, readonly = min(room, end - self.raw), not writable
        elif not self._on_host():
            raise TypeError(f"{where}: the host cannot read device memory; copy it instead")
        if size is None and room == UNKNOWN:
            raise ValueError(f"{where} needs a size, since the extent of this memory is not known")
        size = max(room - offset, 0) if size is None else size_in(size, f"{where}(size)")
        if offset + size > min(room, UNKNOWN - self.raw):
            raise ValueError(f"{where}: {size} bytes at {offset} do not fit in {room}")
        # The destructor does nothing of note. It is there to hold the View.
        start = ffi.gc(pointer_to(self.raw + offset), [View(resource, self._source)].append)
        view = memoryview(ffi.buffer(start, size))
        return view.toreadonly() if readonly else view

    def _on_host(self) -> bool:
        return self._resource.host_visible or spaces.is_host_memory(self.raw)

    def _details(self) -> str:
        return "" if self._nbytes == UNKNOWN else f"{self._nbytes} bytes, "

    def _become(self, other: Any) -> Self:
        pointer: Pointer = other
        self._extend(pointer._nbytes, pointer._readonly)
        return Handle._become(self, other)

    def _part(self, offset: int, nbytes: int) -> Self:
        part = self.__new__(type(self))._become(self)
        part.raw, part._nbytes, part._owns = self.raw + offset, nbytes, None
        return part

    def _add_to(self, uses: Uses, writes: bool) -> None:
        resource = self._resource
        if resource is NOTHING:
            if self._source is not None:
                uses.objects.append(self)
            return
        resource.add_to(uses, writes)
        parent = resource.parent
        if parent is not None and parent.history is not None:  # It is a variable of a module.
            uses.ranges.append(Range(parent, parent.history, 0, 1, True))
        elif self._nbytes and (resource.history is not None or resource.ordered):
            uses.ranges.append(self._range_for(writes))

    def _range_for(self, writes: bool) -> Range:
        resource, used = self._resource, self._range
        if used is None or used.writes != writes:
            start = self.raw - resource.address
            used = Range(resource, resource.history, start, start + self._nbytes, writes)
            if self._layout is not None:
                self._range = used
        return used

    def _held_bytes(self) -> int:
        return 0 if self._nbytes == UNKNOWN else self._nbytes

    def _room(self) -> int:
        """Return the extent, counting the address reservations that follow without a gap."""
        room, resource = self._nbytes, self._resource
        while resource.mappings is not None:
            following = self._lookup(self.raw + room)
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

    def _measure(self) -> None:
        resource = self._resource
        size = resource.nbytes
        self._extend(size if size == UNKNOWN else resource.address + size - self.raw, False)

    def _extend(self, nbytes: int, readonly: bool) -> None:
        """Finish a new pointer, which is of no array yet."""
        self._nbytes, self._readonly = nbytes, readonly
        self._layout, self._array, self._meets_producer = None, None, False
        self._range = None

    @classmethod
    def _borrow(cls, address: int, owner: Resource | None = None) -> Self:
        if resource := cls._lookup(address):
            return cls._wrap(address, resource)
        if owner is None or not owner.address:
            return cls._wrap(address, NOTHING)
        if owner.contains(address):
            return cls._wrap(address, owner)
        return super()._borrow(address, owner)


def sized(pointer: _P, nbytes: int = UNKNOWN, visible: bool = False) -> _P:
    """Give a result its extent. That is also its resource's, unless it is a part of that."""
    resource = pointer._resource
    if pointer.raw and resource.address == pointer.raw:
        if pointer._owns or not resource.references:
            resource.nbytes, resource.host_visible = nbytes, resource.host_visible or visible
    pointer._nbytes = nbytes
    return pointer


def _host_mapping(reservation: Resource, address: int, where: str) -> tuple[int, bool]:
    """Return how far from `address` the host has the same access, and whether it may write."""
    sizes, access = reservation.mappings or {}, reservation.host_access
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


def size_in(value: Any, where: str) -> int:
    if isinstance(value, int) and value < 0:
        raise ValueError(f"{where} must not be negative, but is {value}")
    return UINT64.accept(value, where)


class CUdeviceptr(Pointer):
    """An address in device memory. `CUdeviceptr(address, nbytes)` borrows one.

    `p + n` is the address `n` bytes on, and keeps the allocation alive.
    """

    __slots__ = ()

    def __init__(self, address: int, nbytes: int | None = None) -> None:
        self._become(self._borrow(UINT64.accept(address, "CUdeviceptr(address)")))
        if nbytes is not None:
            self._require(size_in(nbytes, "CUdeviceptr(nbytes)"), "CUdeviceptr(address)")
            self._nbytes = int(nbytes)


class Registration(Handle):
    """Host memory that was registered with CUDA."""

    __slots__ = ()
