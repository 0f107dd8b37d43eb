"""Host memory that the binding allocates: output cells, structs and arrays."""

from __future__ import annotations

import threading
from typing import Any

import _cffi_backend

from cubind._compiled import enabled
from cubind._support.core.native import Scratch, bytes_at

ffi: Any = _cffi_backend.FFI()
NULL: Any = ffi.NULL


DEBUG = enabled("CUBIND_DEBUG")
GUARD = b"\xa5" * 64 if DEBUG else b""

_CHAR_POINTER = ffi.typeof("char *")
_UINTPTR = ffi.typeof("uintptr_t")


class _Watched(threading.local):
    blocks: list[Guarded] | None = None
    """The blocks of the call that this thread is in, when debugging."""


guarded = _Watched()


def address_of(cdata: Any) -> int:
    return int(ffi.cast(_UINTPTR, cdata))


def pointer_to(address: int) -> Any:
    return ffi.cast(_CHAR_POINTER, address)


class Guarded(Scratch):
    """Bytes that C is given. When debugging, a guard follows them, which C must leave alone."""

    __slots__ = ()

    def reserve(self, size: int, alignment: int) -> None:
        if not DEBUG:
            self.allocate(size, alignment)
            return
        self.allocate(size + len(GUARD), alignment)
        self.data[size:] = GUARD
        self.size = size
        self.watch()

    def watch(self) -> None:
        """Have the guard checked when the current call returns."""
        if guarded.blocks is not None:
            guarded.blocks.append(self)

    def overrun(self) -> bool:
        if not (self.size and self.address):  # C never saw these bytes.
            return False
        return bytes_at(self.address + self.size, len(GUARD)) != GUARD


class Block(Guarded):
    """Zero-filled bytes, with the Python objects that the addresses in them refer to.

    `kept` maps an offset to the handle, pointer, callback or block stored there. `notes` maps an
    offset to what CUDA does not read back: an output, or the active member of an untagged union.
    `count` is the number of items when the block is an array.
    """

    __slots__ = ("count", "kept", "notes")

    def __init__(self, size: int, alignment: int = 1, count: int = 1) -> None:
        self.reserve(size, alignment)
        self.count = count
        self.kept: dict[int, Any] = {}
        self.notes: dict[int, Any] = {}

    def copy_in(self, offset: int, source: Block, start: int, size: int) -> None:
        """Copy bytes from another block, with all that they refer to."""
        self.copy(offset, source, start, size)
        _copy_entries(self.kept, offset, source.kept, start, size)
        _copy_entries(self.notes, offset, source.notes, start, size)

    def clear(self, offset: int, size: int) -> None:
        self.copy_in(offset, _ZEROS if size <= _ZEROS.size else Block(size), 0, size)

    def targets(self, offset: int = 0, size: int | None = None) -> list[Any]:
        """List the handles, pointers and callbacks that these bytes lead to."""
        found: list[Any] = []
        for at in self.kept if size is None else _within(self.kept, offset, size):
            target = self.kept[at]
            found += target.targets() if isinstance(target, Block) else [target]
        return found


_ZEROS = Block(256)


def _copy_entries(
    ours: dict[int, Any], offset: int, theirs: dict[int, Any], start: int, size: int
) -> None:
    if ours or theirs:
        moved = {at - start + offset: theirs[at] for at in _within(theirs, start, size)}
        for at in _within(ours, offset, size):
            del ours[at]
        ours.update(moved)


def _within(entries: dict[int, Any], start: int, size: int) -> list[int]:
    # Walk whichever is shorter, so that one item of a long array costs no more than its size.
    if len(entries) > size:
        return [at for at in range(start, start + size) if at in entries]
    return [at for at in entries if start <= at < start + size]
