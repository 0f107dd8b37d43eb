"""The arrays of a batched call, as a table of pointers that the device can read."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from itertools import repeat

from cubind._support.blocks import NULL, ffi, pointer_to
from cubind._support.contexts import context_at
from cubind._support.numbers import UINT64
from cubind._support.pointers import CUdeviceptr, Pointer
from cubind._support.resources import PYTHON_OBJECT
from cubind._support.state import cuda, relaxed_capture
from cubind._support.typed_memory import typed_device
from cubind._typing import Any, ClassVar

_PORTABLE_AND_MAPPED = 3


class _PinnedTable:
    """Pinned memory from a pool, which it rejoins when no queued work or graph refers to it."""

    _resource = PYTHON_OBJECT
    _spare: ClassVar[dict[tuple[int, int], list[int]]] = {}

    def __init__(self, addresses: list[int], where: str) -> None:
        self._address = 0
        self._nbytes = max(256, 1 << (8 * len(addresses) - 1).bit_length())
        context = context_at()
        self._pool = self._spare.setdefault((context.identity if context else 0, self._nbytes), [])
        try:
            self._address = self._pool.pop()
        except IndexError:
            cell = ffi.new(UINT64.cell)
            with relaxed_capture():
                status = cuda.lib.cuMemHostAlloc(cell, self._nbytes, _PORTABLE_AND_MAPPED)
            if status:
                raise cuda.library.error(status, where) from None
            self._address = cell[0]
        table = ffi.buffer(pointer_to(self._address), self._nbytes)
        struct.pack_into(f"={len(addresses)}Q", table, 0, *addresses)

    def __del__(self) -> None:
        if self._address:
            self._pool.append(self._address)


class Batch:
    """A list of arrays. A device array of 64-bit addresses is taken as the table itself."""

    def __init__(
        self, values: Any, where: str, accept: Callable[[Any, str], Pointer], nullable: bool = False
    ) -> None:
        self.pointers: list[Pointer] = []
        self.where = where
        self._table: Any = CUdeviceptr._null
        if isinstance(values, list | tuple):
            self.pointers = [accept(value, f"{where}[{at}]") for at, value in enumerate(values)]
            self._table = _PinnedTable([pointer._address for pointer in self.pointers], where)
        elif values is not None or not nullable:
            self._table = typed_device(values, f"{where}, unless it is a list of arrays,", "u8")
            rows = getattr(values, "_rows", ())  # a table from cubind.gpu knows its arrays
            if 8 * len(rows) == self._table._nbytes:
                self.pointers = [accept(row, f"{where}[{at}]") for at, row in enumerate(rows)]
        self.cdata = pointer_to(self._table._address) if self._table._address else NULL

    @property
    def count(self) -> int:
        if isinstance(self._table, _PinnedTable) or not self._table:
            return len(self.pointers)
        return int(self._table._whole(f"the length of {self.where}") // 8)

    def require_count(self, count: int) -> None:
        if not isinstance(self._table, _PinnedTable):
            self._table._require(8 * count, self.where)
        elif len(self.pointers) != count:
            raise ValueError(f"{self.where} must have {count} item(s), not {len(self.pointers)}")

    def require_each(self, counts: int | Sequence[int], size: int = 1) -> None:
        """Check for `counts` items of `size` bytes: one number for all arrays, or one for each."""
        each = repeat(counts) if isinstance(counts, int) else counts
        for at, (pointer, count) in enumerate(zip(self.pointers, each, strict=False)):
            if count * size > pointer._nbytes:
                pointer._require(count * size, f"{self.where}[{at}]")

    def targets(self) -> list[Any]:
        return [self._table, *self.pointers]
