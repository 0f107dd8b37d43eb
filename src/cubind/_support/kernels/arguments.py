"""Pack kernel arguments, checked against the kernel's own parameters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cubind._support.core.blocks import Guarded
from cubind._support.core.resources import Thing, Uses
from cubind._support.kernels.operands import Converter, converter_for
from cubind._support.kernels.signatures import Parameter

_MOST_KEPT = 64


class Slot:
    """The place of one parameter, and how each type of value is written there."""

    def __init__(self, index: int, offset: int, size: int, parameter: Parameter | None) -> None:
        self.index, self.offset, self.size, self.parameter = index, offset, size, parameter
        self.is_pointer = bool(parameter and parameter.pointer)
        self.writes = not (parameter and parameter.pointer and parameter.constant)
        self._converters: dict[type, Converter] = {}
        self._last: Converter | None = None

    def label(self, where: str) -> str:
        return f"{where}[{self.index}]" + (f" ({self.parameter.text})" if self.parameter else "")

    def converter(self, value: Any, label: str) -> Converter:
        converter = self._last
        if converter is not None and converter.value_type is type(value):
            return converter
        converter = self._converters.get(type(value))
        if converter is None:
            if len(self._converters) >= _MOST_KEPT:
                self._converters.clear()
            converter = converter_for(value, self.size, self.parameter, label)
            converter.value_type = type(value)
            self._converters[type(value)] = converter
        self._last = converter
        return converter


class Arguments(Thing):
    """A table of pointers, followed by the values that it points to."""

    __slots__ = ("address", "block", "slots", "things", "values")

    _kept_by_graphs = False

    def __init__(self, values: tuple[Any, ...], size: int) -> None:
        self.values, self.block = values, Guarded()
        self.block.reserve(size, 1)
        self.address = self.block.address
        self.things: list[Any] = []
        """The handles and the memory in the arguments."""
        self.slots: list[Slot] = []
        """For each of those, its parameter."""

    def __repr__(self) -> str:
        return repr(self.values)

    def _add_to(self, uses: Uses, writes: bool) -> None:
        for index in range(len(self.things)):
            slot: Slot = self.slots[index]
            uses.add_one(self.things[index], slot.writes)


class Parameters:
    """One kernel's parameter list."""

    def __init__(self, sizes: Sequence[int], types: Sequence[Parameter] | None = None) -> None:
        self.sizes, self.types = sizes, types
        self.slots: list[Slot] = []
        self._size = 8 * len(sizes)
        for index, size in enumerate(sizes):
            self.slots.append(Slot(index, self._size, size, types[index] if types else None))
            self._size += -(-size // 8) * 8
        self._labels: dict[str, list[str]] = {}

    def pack(self, values: tuple[Any, ...], where: str) -> Arguments:
        if len(values) != len(self.slots):
            raise self._miscounted(len(values), where)
        labels = self._labels.get(where) or self._new_labels(where)
        packed = Arguments(values, self._size)
        for index in range(len(values)):
            slot: Slot = self.slots[index]
            value, label = values[index], labels[index]
            packed.block.point(8 * index, slot.offset)
            slot.converter(value, label).write(
                packed.block, slot.offset, value, packed.things, label
            )
            while len(packed.slots) < len(packed.things):
                packed.slots.append(slot)
        return packed

    def _new_labels(self, where: str) -> list[str]:
        if len(self._labels) >= _MOST_KEPT:
            self._labels.clear()
        labels = self._labels[where] = [slot.label(where) for slot in self.slots]
        return labels

    def _miscounted(self, count: int, where: str) -> TypeError:
        listed = f" ({', '.join(each.text for each in self.types)})" if self.types else ""
        return TypeError(
            f"{where}: the kernel takes {len(self.sizes)} argument(s){listed}, not {count}"
        )
