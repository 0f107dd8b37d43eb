"""Convert memory arguments, and check them against the bytes that a call will touch.

In each converter, `nbytes` is how many those are, and `strided` allows gaps, where the call is told
the pitch. With `empty`, None is accepted if the call turns out to touch nothing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from cubind._support.core import peers, spaces
from cubind._support.core.handle_kinds import HandleKind
from cubind._support.core.handles import Handle, handle_to_release, live
from cubind._support.core.kinds import mismatch
from cubind._support.core.layout import Layout
from cubind._support.core.numbers import UINT64, Integer
from cubind._support.core.pointers import CUdeviceptr, Pointer, Registration
from cubind._support.core.resources import NOTHING, Resource
from cubind._support.memory.arrays import ArrayPointer, DeviceArray, pointer_of, pointer_over
from cubind._support.memory.buffers import HostPointer, join_allocation, skips_fields
from cubind._support.memory.layouts import (
    SupportsCudaArray,
    SupportsDLPack,
    host_layout_of,
    layout_of,
)

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from numpy import ndarray

    HostMemory: TypeAlias = Pointer | ReadableBuffer | ndarray[Any, Any] | SupportsDLPack
else:
    HostMemory = Any

DeviceMemory: TypeAlias = Pointer | int | SupportsCudaArray | SupportsDLPack

_P = TypeVar("_P", bound=Pointer)

_DEVICE = "device memory (a CUdeviceptr, an address, a device array or pinned memory)"


class _Missing(CUdeviceptr, shares_registry=True):
    """NULL, in any memory space, for a call that may turn out to touch no memory."""

    __slots__ = ()

    def _require(self, nbytes: int, where: str) -> None:
        if nbytes:
            raise TypeError(
                f"{where} must be memory, not None, since the call needs {nbytes} bytes"
            )

    def _whole(self, where: str) -> int:
        raise TypeError(f"{where} is needed, since the memory is None")


_MISSING = _Missing._wrap(0, NOTHING)


def device(
    value: Any,
    where: str,
    nbytes: int = 0,
    writable: bool = False,
    nullable: bool = False,
    strided: bool = False,
    empty: bool = False,
) -> CUdeviceptr:
    """Accept memory that a device can reach."""
    if value is None and (nullable or empty):
        return usable(CUdeviceptr._null if nullable else _MISSING, where, nbytes)
    pointer = device_or_none(value, where)
    if pointer is None:
        pointer = _pinned_or_none(value, where, writable)
    if pointer is None:
        raise mismatch(where, _DEVICE, value)
    if pointer._layout is not None:
        require_strides(pointer._layout, where, strided)
    return usable(pointer, where, nbytes, writable)


def host(
    value: Any,
    where: str,
    nbytes: int = 0,
    writable: bool = False,
    nullable: bool = False,
    strided: bool = False,
    empty: bool = False,
) -> Pointer:
    """Accept memory that the host can read."""
    pointer: Pointer
    if value is None and (nullable or empty):
        pointer = HostPointer._null if nullable else _MISSING
    elif type(value) is int:
        pointer = _host_address(UINT64.accept(value, where), where)
    elif isinstance(value, (Pointer, DeviceArray)):
        pointer = value if isinstance(value, Pointer) else value._pointer
        if not live(pointer, where)._on_host():
            raise TypeError(f"{where} must be host memory, not device memory")
    else:
        if writable:
            _require_all_fields(value, where)
        pointer = HostPointer(value, where)
    return usable(pointer, where, nbytes, writable)


def either(
    value: Any,
    where: str,
    nbytes: int = 0,
    writable: bool = False,
    nullable: bool = False,
    strided: bool = False,
    empty: bool = False,
) -> Pointer:
    """Accept any memory, where CUDA tells the spaces apart by address."""
    pointer = None if value is None else device_or_none(value, where)
    if pointer is None and (value is not None or not nullable):
        return host(value, where, nbytes, writable, empty=empty)
    return device(pointer, where, nbytes, writable, nullable, strided)


def memory_to_release(cls: type[_P], value: Any, where: str) -> _P:
    """Accept what a function frees: the pointer that was allocated, its address or NULL."""
    ours = value is None or isinstance(value, (cls, int))
    if isinstance(value, ArrayPointer) or not (ours or peers.is_from_bindings(value, cls._names)):
        raise mismatch(where, f"the {cls.__name__} that was allocated, or its address", value)
    return handle_to_release(cls, value, where, nullable=True)


def byte_count(kind: Integer, value: Any, buffer: Pointer, where: str) -> int:
    """Accept the number of bytes to use of a buffer, by default all."""
    return kind.accept(buffer._whole(where) if value is None else value, where)


def require_bytes(pointer: Pointer, nbytes: int, where: str) -> None:
    if nbytes > pointer._nbytes or pointer is _MISSING:
        pointer._require(nbytes, where)


def usable(pointer: _P, where: str, nbytes: int = 0, writable: bool = False) -> _P:
    live(pointer, where)
    if writable and pointer._readonly:
        raise TypeError(f"{where} is written to, so it must not be read-only")
    require_bytes(pointer, nbytes, where)
    return pointer


def device_or_none(value: Any, where: str) -> CUdeviceptr | None:
    """Convert what is in a device's own memory, whatever its strides."""
    if isinstance(value, DeviceArray):
        return pointer_of(value)
    if isinstance(value, Pointer):
        return value if isinstance(value, CUdeviceptr) else None
    if type(value) is int:
        return CUdeviceptr._borrow(UINT64.accept(value, where))
    if (layout := layout_of(value, where)) is not None:
        return pointer_over(layout, value)
    address = peers.handle_address(value, CUdeviceptr._names)
    return None if address is None else CUdeviceptr._borrow(address)


def _pinned_or_none(value: Any, where: str, writable: bool) -> CUdeviceptr | None:
    """Convert host memory that a device can reach, because it is pinned or managed."""
    if isinstance(value, bytes | bytearray | memoryview):
        value = HostPointer(value, where)
    if isinstance(value, HostPointer):
        address = spaces.device_address(value._live(where).raw, value.nbytes or 0)
        if address is None:
            return None
        plain = CUdeviceptr._wrap(0, NOTHING)._become(value)
        plain.raw, plain._owns = address, None
        return plain
    layout = host_layout_of(value, where)
    address = None if layout is None else spaces.device_address(layout.address, layout.span())
    if layout is None or address is None:
        return None
    if writable:
        _require_all_fields(value, where)
    layout.address = address
    pointer = pointer_over(layout, value)
    join_allocation(pointer, value)
    return pointer


def require_strides(layout: Layout, where: str, strided: bool = False) -> None:
    if layout.contiguous():
        return
    if not strided:
        raise ValueError(f"{where} must be C-contiguous, but has strides {layout.strides}")
    for length, stride in zip(layout.shape, layout.strides or (), strict=False):
        if stride < 0 and length > 1:
            raise ValueError(f"{where} must not have a negative stride: {layout.strides}")


def _host_address(address: int, where: str) -> Pointer:
    """A bare number is taken for host memory only where CUDA knows it as such."""
    if known := Registration._containing(address) or HostPointer._containing(address):
        return HostPointer._wrap(address, known)
    if not spaces.is_host_memory(address):
        raise TypeError(
            f"{where} must be host memory, and CUDA has pinned none at {address:#x}. "
            "For other memory, pass the buffer, or HostPointer.from_address(address, nbytes)"
        )
    return HostPointer._borrow(address)


def _require_all_fields(array: Any, where: str) -> None:
    if skips_fields(array):
        raise ValueError(f"{where} is written to, which would overwrite the fields that it skips")


def span(
    width: int,
    item: int = 1,
    height: int = 1,
    pitch: int = 0,
    depth: int = 1,
    rows: int = 0,
    x: int = 0,
    y: int = 0,
    z: int = 0,
) -> int:
    """Return how far a box of `width` items, `height` rows and `depth` slices reaches.

    It starts `x` bytes, `y` rows and `z` slices in. A slice has `rows` rows of `pitch` bytes;
    zero for either means tightly packed.
    """
    if not (width and height and depth):
        return 0
    last_row = (z + depth - 1) * (rows or y + height) + y + height - 1
    return last_row * (pitch or x + width * item) + x + width * item


def origin(pointer: Pointer) -> Resource | None:
    """Return the allocation or the registration that a pointer is in."""
    if pointer._resource is NOTHING:
        return Registration._containing(pointer.raw) or HostPointer._containing(pointer.raw)
    return pointer._resource


class MemoryKind(HandleKind):
    """A pointer to memory in one space, as a field, an item or an attribute."""

    def __init__(self, space: str, writable: bool = False, strided: bool = False) -> None:
        super().__init__(HostPointer if space == "host" else CUdeviceptr)
        self.convert = {"host": host, "device": device, "either": either}[space]
        self.writable = writable
        self.strided = strided

    def accept(self, value: Any, where: str) -> Pointer:
        return self.convert(value, where, 0, self.writable, True, self.strided)

    def borrow(self, address: int, owner: Resource | None) -> Handle:
        """Wrap an address that CUDA gave back, which may be in `owner` or in what that keeps."""
        if owner and owner.contains(address):
            return self.cls._wrap(address, owner)
        for held in owner.kept_for_part() if owner and address else ():
            if isinstance(held, Pointer) and held._resource.contains(address):
                return self.cls._wrap(address, held._resource)
            if isinstance(held, Pointer) and 0 <= address - held.raw < (held.nbytes or 0):
                return held + (address - held.raw)
        return self.cls._borrow(address)
