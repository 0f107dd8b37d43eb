"""Raw memory and threads, through cffi. The compiled build has `native.pyx` in this one's place.

Nothing here decides anything, so that no rule is written twice.
"""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable
from struct import Struct
from typing import Any, Generic, TypeVar

import _cffi_backend

_ffi: Any = _cffi_backend.FFI()
_BYTES, _CHAR_POINTER, _UINTPTR = map(_ffi.typeof, ("char[]", "char *", "uintptr_t"))
_FORMATS = {code: Struct("=" + code) for code in "bBhHiIqQefd"}
_MALLOC_ALIGNMENT = 16

_FillTensor = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p)
_AskStream = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)

_T = TypeVar("_T")

Lock = threading.RLock


class PerThread(threading.local, Generic[_T]):
    """Gives each thread an object of its own, which `make` returns."""

    def __init__(self, make: Callable[[], _T]) -> None:
        self._mine = make()

    def get(self) -> _T:
        return self._mine


def recycled(address: int, spare: list[Any]) -> Any:
    """Return an object that `int` makes the address. When it is dropped, that joins `spare`."""
    return _ffi.gc(_ffi.cast(_UINTPTR, address), spare.append)


class Scratch:
    """Zero-filled bytes that never move. A `code` is one of the `struct` module's."""

    __slots__ = ("_allocation", "_buffer", "address", "size")

    def allocate(self, size: int, alignment: int) -> None:
        slack = alignment if alignment > _MALLOC_ALIGNMENT else 0
        start = self._allocation = _ffi.new(_BYTES, size + slack)
        self.address, self.size = int(_ffi.cast(_UINTPTR, start)), size
        if slack:
            skipped = -self.address % alignment
            start, self.address = start + skipped, self.address + skipped
        self._buffer = _ffi.buffer(start, size)

    @property
    def data(self) -> memoryview:
        return memoryview(self._buffer)[: self.size]

    def read(self, offset: int, code: str) -> Any:
        return _FORMATS[code].unpack_from(self._buffer, offset)[0]

    def write(self, offset: int, code: str, number: Any) -> None:
        _FORMATS[code].pack_into(self._buffer, offset, number)

    def copy(self, offset: int, source: Scratch, start: int, size: int) -> None:
        self._buffer[offset : offset + size] = source._buffer[start : start + size]

    def point(self, offset: int, target: int) -> None:
        """Write the address of the byte at offset `target`."""
        self.write(offset, "Q", self.address + target)


def bytes_at(address: int, size: int) -> bytes:
    return bytes(_ffi.buffer(_ffi.cast(_CHAR_POINTER, address), size)) if address else b""


def export(buffer: Any) -> tuple[Any, int, int]:
    """Return what holds a contiguous buffer in place, its address and its size."""
    exported = _ffi.from_buffer(_BYTES, buffer)
    return exported, int(_ffi.cast(_UINTPTR, exported)), len(exported)


def integers_at(address: int, count: int) -> tuple[int, ...]:
    """Read an array of `int64_t`."""
    return tuple(_ffi.unpack(_ffi.cast("int64_t *", address), count)) if count else ()


def fill_tensor(function: int, array: object, tensor: Scratch) -> None:
    """Call the function of a DLPack exchange table that describes an array."""
    _FillTensor(function)(array, tensor.address)


def ask_stream(function: int, device_kind: int, device: int) -> int:
    """Call the function of a DLPack exchange table that gives the current stream."""
    stream = ctypes.c_void_p()
    _AskStream(function)(device_kind, device, ctypes.addressof(stream))
    return stream.value or 0
