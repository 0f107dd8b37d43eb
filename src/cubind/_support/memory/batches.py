"""The arrays of a batched call, as a table of pointers that the device can read."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any

from cubind import _facts
from cubind._support.core.blocks import address_of, ffi, pointer_to
from cubind._support.core.contexts import context_at
from cubind._support.core.driver import calls, check, relaxed
from cubind._support.core.numbers import UINT64, new_cell
from cubind._support.core.pointers import CUdeviceptr, Pointer
from cubind._support.core.resources import NOTHING
from cubind._support.memory.arrays import ROWS
from cubind._support.memory.elements import typed_device, typed_either, typed_host
from cubind._support.memory.typestrs import item_size

_CONVERTERS: dict[str, Callable[..., Pointer]] = {
    "device": typed_device,
    "host": typed_host,
    "either": typed_either,
}

_spare: dict[tuple[int, int], list[Any]] = {}
"""Pinned tables that no work or graph refers to, by their context's id and their size."""


def _pinned_table(addresses: list[int], where: str) -> Pointer:
    nbytes, context = max(256, 1 << (8 * len(addresses) - 1).bit_length()), context_at()
    spare = _spare.setdefault((context.identity if context else 0, nbytes), [])
    try:
        memory = spare.pop()
    except IndexError:
        cell, flags = new_cell(UINT64), _facts.CU_MEMHOSTALLOC_PORTABLE
        flags |= _facts.CU_MEMHOSTALLOC_DEVICEMAP
        check(relaxed(calls.cuMemHostAlloc, cell.address, nbytes, flags), where)
        memory = pointer_to(cell.get())
    struct.pack_into(f"={len(addresses)}Q", ffi.buffer(memory, nbytes), 0, *addresses)
    table = CUdeviceptr._wrap(address_of(memory), NOTHING)
    table._source, table._nbytes = ffi.gc(memory, spare.append), 8 * len(addresses)
    return table


class Batch:
    """A list of arrays. A device array of 64-bit addresses is taken as the table itself.

    Each array is converted for its memory `space`, with `element` and the `keywords`.
    """

    def __init__(
        self,
        values: Any,
        where: str,
        space: str,
        element: str | None,
        **keywords: Any,
    ) -> None:
        self.where, self.element = where, element
        self.listed = isinstance(values, list | tuple)
        self.table: Pointer = CUdeviceptr._null
        if not self.listed and (values is not None or not keywords.get("nullable")):
            self.table = typed_device(values, f"{where}, unless it is a list of arrays,", "u8")
            rows = self.table._resource.kept.get(ROWS, [])
            values = rows if 8 * len(rows) == self.table._nbytes else ()
        self.pointers = [
            _CONVERTERS[space](value, f"{where}[{at}]", element, **keywords)
            for at, value in enumerate(values or ())
        ]
        if self.listed:
            self.table = _pinned_table([pointer.raw for pointer in self.pointers], where)
        self.address = self.table.raw

    @property
    def count(self) -> int:
        return self.table._whole(f"the length of {self.where}") // 8 if self.table else 0

    def require(self, count: int | None, each: int | Iterable[int] = 0) -> None:
        """Check the number of arrays, and the elements of each: one number for all, or several."""
        if count is not None and self.listed and len(self.pointers) != count:
            raise ValueError(f"{self.where} must have {count} item(s), not {len(self.pointers)}")
        self.table._require(8 * (count or 0), self.where)
        counts = repeat(each) if isinstance(each, int) else each
        for at, (pointer, elements) in enumerate(zip(self.pointers, counts, strict=False)):
            pointer._require(elements * item_size(self.element), f"{self.where}[{at}]")

    def targets(self) -> list[Any]:
        return [self.table, *self.pointers]
