"""Convert memory arguments, and check them against the bytes that a call will touch."""

from __future__ import annotations

import os
import struct

from cubind._support import spaces
from cubind._support.buffers import skips_fields
from cubind._support.foreign import (
    Layout,
    SupportsCudaArray,
    SupportsDLPack,
    host_layout_of,
    layout_of,
)
from cubind._support.handles import Handle, HandleKind
from cubind._support.kinds import mismatch
from cubind._support.numbers import UINT64
from cubind._support.pointers import ArrayPointer, CUdeviceptr, HostPointer, Pointer, Registration
from cubind._support.resources import NOTHING, PYTHON_OBJECT, UNKNOWN, Resource, Untracked
from cubind._support.text import bytes_at, encode
from cubind._typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from numpy import ndarray

    HostMemory: TypeAlias = Pointer | ReadableBuffer | ndarray[Any, Any] | SupportsDLPack
else:
    HostMemory = Any

DeviceMemory: TypeAlias = Pointer | int | SupportsCudaArray | SupportsDLPack

_P = TypeVar("_P", bound=Pointer)

_new = object.__new__
_DEVICE = "device memory (a CUdeviceptr, an address, a device array or pinned memory)"


def device(
    value: Any, where: str, writable: bool = False, nullable: bool = False, strided: bool = False
) -> CUdeviceptr:
    """Accept device memory. `strided` allows gaps, where the call is told the pitch."""
    pointer = _device_or_none(value, where, nullable, strided)
    if pointer is None:
        pointer = _pinned_or_none(value, where, writable, strided)
    if pointer is None:
        raise mismatch(where, _DEVICE, value)
    return _usable(pointer, where, writable)


def host(
    value: Any, where: str, writable: bool = False, nullable: bool = False, strided: bool = False
) -> Pointer:
    """Accept memory that the host can read."""
    if value is None and nullable:
        return HostPointer._null
    if type(value) is int:
        return _host_address(UINT64.accept(value, where), where)
    if not isinstance(value, Pointer):
        if writable:
            _require_all_fields(value, where)
        return _usable(HostPointer(value, where), where, writable)
    if not (isinstance(value, HostPointer) or value._live(where)._resource.host_visible):
        if not spaces.is_host_memory(value._address):
            raise TypeError(f"{where} must be host memory, not device memory")
    return _usable(value, where, writable)


def host_span(layout: Layout, where: str, writable: bool) -> HostPointer:
    """Point to all the bytes that an array in host memory spans, with its gaps."""
    _require_forward(layout, where)
    pointer = HostPointer._wrap(layout.address, PYTHON_OBJECT)
    pointer._nbytes, pointer._readonly = layout.span(), layout.readonly
    pointer._source = layout.source
    return _usable(pointer, where, writable)


def _require_forward(layout: Layout, where: str) -> None:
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


_MISSING = _Missing._wrap(0, Untracked(True))
_MISSING._nbytes, _MISSING._resource.host_visible = 0, True


def unless_empty(value: Any) -> Any:
    """Let None through a conversion, for the check of the extent to refuse unless that is zero."""
    return _MISSING if value is None else value


def for_release(cls: type[_P], value: Any, where: str) -> _P:
    """Accept what a function frees: the pointer that was allocated, its address or NULL."""
    if isinstance(value, ArrayPointer) or not (value is None or isinstance(value, cls | int)):
        raise mismatch(where, f"the {cls.__name__} that was allocated, or its address", value)
    return cls._accept_for_release(value, where, nullable=True)


def either(
    value: Any, where: str, writable: bool = False, nullable: bool = False, strided: bool = False
) -> Pointer:
    """Accept any memory, where CUDA tells the spaces apart by address."""
    pointer = _device_or_none(value, where, nullable, strided)
    return host(value, where, writable) if pointer is None else _usable(pointer, where, writable)


def _device_or_none(value: Any, where: str, nullable: bool, strided: bool) -> CUdeviceptr | None:
    if isinstance(value, Pointer):
        if not strided and isinstance(value, ArrayPointer) and value._gaps:
            raise ValueError(f"{where} must be C-contiguous, but has strides {value._gaps}")
        return value._plain() if isinstance(value, CUdeviceptr) else None
    if value is None:
        return CUdeviceptr._null if nullable else None
    if type(value) is int:
        return CUdeviceptr._borrow(UINT64.accept(value, where))
    layout = layout_of(value, where)
    return None if layout is None else _array_pointer(layout, where, strided)


def _pinned_or_none(value: Any, where: str, writable: bool, strided: bool) -> CUdeviceptr | None:
    """Convert host memory that a device can reach, because it is pinned or managed."""
    if isinstance(value, HostPointer):
        address = spaces.device_address(value._live(where)._address, value.nbytes or 0)
        if address is None:
            return None
        pointer = CUdeviceptr._wrap(address, value._resource)
        pointer._nbytes, pointer._source = value._nbytes, value._source
        pointer._readonly = value._readonly
        return pointer
    if isinstance(value, bytes | bytearray | memoryview):
        return _pinned_or_none(HostPointer(value, where), where, writable, strided)
    layout = host_layout_of(value, where)
    if layout is None:
        return None
    address = spaces.device_address(layout.address, layout.span())
    if address is None:
        return None
    if writable:
        _require_all_fields(value, where)
    return _array_pointer(layout._replace(address=address), where, strided)


def _array_pointer(layout: Layout, where: str, strided: bool) -> ArrayPointer:
    address, _, strides, _, typestr, readonly, source, _ = layout
    if strides and not layout.contiguous():
        if not strided:
            raise ValueError(f"{where} must be C-contiguous, but has strides {strides}")
        _require_forward(layout, where)
    pointer = _new(ArrayPointer)
    pointer._address = address
    pointer._nbytes = layout.span()
    pointer._resource = PYTHON_OBJECT
    pointer._owns = None
    pointer._readonly = readonly
    pointer._source = source
    pointer._typestr = typestr
    pointer._described = layout
    return pointer


def _usable(pointer: _P, where: str, writable: bool) -> _P:
    if not pointer._resource.live:
        raise pointer._released(where)
    if writable and pointer._readonly:
        raise TypeError(f"{where} is written to, so it must not be read-only")
    return pointer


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
    if pointer._resource is PYTHON_OBJECT or pointer._resource is NOTHING:
        address = pointer._address
        return Registration._containing(address) or HostPointer._containing(address)
    return pointer._resource


_ELF, _FATBIN = b"\x7fELF", b"\x50\xed\x55\xba"
_ELF_HEADER_SIZE = 64


def image(value: Any, where: str) -> Pointer:
    """Accept code whose size CUDA takes from the code itself: PTX, a cubin or a fatbin."""
    if isinstance(value, str):
        return HostPointer(encode(value.rstrip("\0"), where) + b"\0")
    if isinstance(value, os.PathLike):
        raise TypeError(f"{where} must be the code itself, not a path: pass path.read_bytes()")
    pointer = host(value, where)
    if pointer._nbytes == UNKNOWN:
        return pointer
    data = bytes_at(pointer._address, pointer._nbytes)
    if (declared := _declared_size(data)) > len(data):
        raise ValueError(f"{where} is cut short: it has {len(data)} of {declared} bytes")
    # A copy, since PTX has to end with NUL, and CUDA may read it after the call.
    return HostPointer(data if 0 in data else data + b"\0")


def _declared_size(data: bytes) -> int:
    head = data[:_ELF_HEADER_SIZE].ljust(_ELF_HEADER_SIZE, b"\0")
    if data.startswith(_FATBIN):
        return max(16, sum(struct.unpack_from("<HQ", head, 6)))
    if data.startswith(_ELF):
        programs, sections = struct.unpack_from("<QQ", head, 32)
        program_size, program_count, section_size, section_count = struct.unpack_from(
            "<4H", head, 54
        )
        ends = programs + program_size * program_count, sections + section_size * section_count
        return int(max(_ELF_HEADER_SIZE, *ends))
    return 0


class MemoryKind(HandleKind):
    """A pointer to memory in one space, as a field, an item or an attribute."""

    def __init__(self, space: str, writable: bool = False, strided: bool = False) -> None:
        super().__init__(HostPointer if space == "host" else CUdeviceptr)
        self.convert = {"host": host, "device": device, "either": either}[space]
        self.writable = writable
        self.strided = strided

    def accept(self, value: Any, where: str) -> Pointer:
        return self.convert(value, where, self.writable, True, self.strided)

    def borrow(self, address: int, owner: Resource | None) -> Handle:
        """Wrap an address that CUDA gave back, which may be in `owner` or in what that keeps."""
        for held in (owner, *owner.kept_for_part()) if owner and address else ():
            if isinstance(held, Resource) and held.contains(address):
                return self.cls._wrap(address, held)
            if isinstance(held, Pointer) and 0 <= address - held._address < held._nbytes:
                return held + (address - held._address)
        return self.cls._borrow(address)
