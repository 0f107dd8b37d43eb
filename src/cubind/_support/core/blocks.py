"""Host memory that the binding allocates: output cells, structs and arrays."""

from __future__ import annotations

import os
import threading
from typing import Any

import _cffi_backend

ffi: Any = _cffi_backend.FFI()
NULL: Any = ffi.NULL


def enabled(variable: str) -> bool:
    return os.environ.get(variable, "0") not in ("", "0")


DEBUG = enabled("CUBIND_DEBUG")
GUARD = b"\xa5" * 64 if DEBUG else b""

_BYTES = ffi.typeof("char[]")
_CHAR_POINTER = ffi.typeof("char *")
_UINTPTR = ffi.typeof("uintptr_t")
_MALLOC_ALIGNMENT = 16


class _Guarded(threading.local):
    blocks: list[Block] | None = None
    """The blocks of the call that this thread is in, when debugging."""


guarded = _Guarded()


def address_of(cdata: Any) -> int:
    return int(ffi.cast(_UINTPTR, cdata))


def pointer_to(address: int) -> Any:
    return ffi.cast(_CHAR_POINTER, address)


class Block:
    """Zero-filled bytes, with the Python objects that the addresses in them refer to.

    `kept` maps an offset to the handle, pointer, callback or block stored there. `notes` maps an
    offset to what CUDA does not read back: an output, or the active member of an untagged union.
    `count` is the number of items when the block is an array.
    """

    __slots__ = ("_allocation", "cdata", "count", "data", "kept", "notes")

    def __init__(self, size: int, alignment: int = 1, count: int = 1) -> None:
        slack = alignment if alignment > _MALLOC_ALIGNMENT else 0
        self._allocation = self.cdata = ffi.new(_BYTES, size + slack + len(GUARD))
        if slack:
            self.cdata += alignment - self.address % alignment
        self.data: Any = ffi.buffer(self.cdata, size)
        self.count = count
        self.kept: dict[int, Any] = {}
        self.notes: dict[int, Any] = {}
        if DEBUG:
            ffi.memmove(self.cdata + size, GUARD, len(GUARD))
            self.watch()

    @property
    def address(self) -> int:
        return address_of(self.cdata)

    def watch(self) -> None:
        """Have the guard bytes checked when the current call returns."""
        if guarded.blocks is not None:
            guarded.blocks.append(self)

    def overrun(self) -> bool:
        if not self.count or self.cdata == NULL:  # C never saw this block's own bytes
            return False
        return bool(ffi.buffer(self.cdata + len(self.data), len(GUARD))[:] != GUARD)

    def copy_in(self, offset: int, source: Block, start: int, size: int) -> None:
        """Copy bytes from another block, with all that they refer to."""
        self.data[offset : offset + size] = source.data[start : start + size]
        for ours, theirs in ((self.kept, source.kept), (self.notes, source.notes)):
            if ours or theirs:
                moved = {at - start + offset: theirs[at] for at in _within(theirs, start, size)}
                for at in _within(ours, offset, size):
                    del ours[at]
                ours.update(moved)

    def clear(self, offset: int, size: int) -> None:
        self.copy_in(offset, Block(size), 0, size)

    def targets(self, offset: int = 0, size: int | None = None) -> list[Any]:
        """List the handles, pointers and callbacks that these bytes lead to."""
        found: list[Any] = []
        for at in self.kept if size is None else _within(self.kept, offset, size):
            target = self.kept[at]
            found += target.targets() if isinstance(target, Block) else [target]
        return found


def _within(entries: dict[int, Any], start: int, size: int) -> list[int]:
    # Walk whichever is shorter, so that one item of a long array costs no more than its size.
    if len(entries) > size:
        return [at for at in range(start, start + size) if at in entries]
    return [at for at in entries if start <= at < start + size]


def _guarded_cell(ctype: Any) -> Any:
    block = Block(ffi.sizeof(ctype.item))
    return ffi.from_buffer(ffi.getctype(ctype.item, "[]"), block.data)


new_cell: Any = _guarded_cell if DEBUG else ffi.new
"""Allocate one zeroed scalar, given its pointer type."""
