"""Pack kernel arguments, checked against the kernel's own parameters."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any

from cubind._support.core.blocks import Block
from cubind._support.kernels.operands import Converter, converter_for
from cubind._support.kernels.signatures import Parameter

_TYPES_KEPT = 64


class Arguments(Block):
    """A table of pointers, followed by the values that it points to."""

    __slots__ = ("reads", "things", "values", "writes")

    values: Sequence[Any]
    reads: list[Any]
    writes: list[Any]
    things: list[list[Any]]
    """For each argument, the handles and the memory in it."""

    def __repr__(self) -> str:
        return repr(self.values)

    def targets(self, offset: int = 0, size: int | None = None) -> list[Any]:
        return [*self.reads, *self.writes]


class Parameters:
    """One kernel's parameter list."""

    def __init__(self, sizes: Sequence[int], types: Sequence[Parameter] | None = None) -> None:
        self.sizes, self.types = sizes, types
        self._offsets = [8 * len(sizes)]
        for size in sizes:
            self._offsets.append(self._offsets[-1] + -(-size // 8) * 8)
        self._table = struct.Struct(f"{len(sizes)}Q")
        self._labels = [
            f"[{index}]" + (f" ({types[index].text})" if types else "")
            for index in range(len(sizes))
        ]
        self._converters: list[dict[type, Converter]] = [{} for _ in sizes]

    def label(self, where: str, index: int) -> str:
        return where + self._labels[index]

    def pack(self, values: Sequence[Any], where: str) -> Arguments:
        if len(values) != len(self.sizes):
            listed = f" ({', '.join(each.text for each in self.types)})" if self.types else ""
            raise TypeError(
                f"{where}: the kernel takes {len(self.sizes)} argument(s){listed}, "
                f"not {len(values)}"
            )
        block = Arguments(self._offsets[-1], count=len(values))
        block.values, block.reads, block.writes, block.things = values, [], [], []
        start = block.address
        self._table.pack_into(block.data, 0, *[start + at for at in self._offsets[:-1]])
        for index, value in enumerate(values):
            parameter = self.types[index] if self.types else None
            label, at, things = self.label(where, index), self._offsets[index], list[Any]()
            convert = self._converters[index].get(type(value)) or self._choose(index, value, label)
            block.data[at : at + self.sizes[index]] = convert(value, things, label)
            block.things.append(things)
            only_reads = parameter and parameter.pointer and parameter.constant
            (block.reads if only_reads else block.writes).extend(things)
        return block

    def _choose(self, index: int, value: Any, label: str) -> Converter:
        known, parameter = self._converters[index], self.types[index] if self.types else None
        if len(known) >= _TYPES_KEPT:
            known.clear()
        convert = known[type(value)] = converter_for(value, self.sizes[index], parameter, label)
        return convert
