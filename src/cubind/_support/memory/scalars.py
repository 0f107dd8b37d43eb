"""Numbers that the math libraries take by pointer, such as `alpha`, on the host or the device."""

from __future__ import annotations

import struct
from numbers import Complex
from typing import Any

from cubind._support.core.blocks import Guarded
from cubind._support.core.kinds import mismatch, sequence
from cubind._support.core.numbers import BY_TYPESTR, PARTS, store_element
from cubind._support.core.pointers import CUdeviceptr, Pointer
from cubind._support.memory.converters import device_or_none
from cubind._support.memory.elements import typed_device
from cubind._support.memory.typestrs import item_size, spell

_NULL: Pointer = CUdeviceptr._null


def _unpacked(data: bytes, element: str) -> Any:
    if element in PARTS:
        half, part = len(data) // 2, PARTS[element]
        return complex(_unpacked(data[:half], part), _unpacked(data[half:], part))
    if element == "bfloat16":
        return _unpacked(b"\0\0" + data, "f4")
    return struct.unpack(f"={BY_TYPESTR[element].code}", data)[0]


def _on_host(value: Any, element: str | None, count: int | None, where: str) -> Guarded:
    if element is None:
        raise TypeError(f"{where}: its type does not follow from the other arguments")
    if element not in BY_TYPESTR and element not in PARTS:
        raise TypeError(f"{where}: a Python number cannot be given as {spell(element)}")
    if (
        type(value) is not float
        and not isinstance(value, Complex)
        and device_or_none(value, where) is not None
    ):
        raise TypeError(f"{where} must not be device memory, since the pointer mode is host")
    block = Guarded()
    if count is None:
        block.reserve(item_size(element), 1)
        store_element(block, 0, value, element, where)
        return block
    items = sequence(value, where)
    if len(items) != count:
        raise ValueError(f"{where} must have {count} item(s), not {len(items)}")
    block.reserve(count * item_size(element), 1)
    for at, item in enumerate(items):
        store_element(block, at * item_size(element), item, element, f"{where}[{at}]")
    return block


class Scalar:
    """One number, or with `count` several. C receives `address`, and goes on using `pointer`.

    A result is returned by `load` in host mode, and written to the caller's memory in device mode.
    """

    __slots__ = ("_block", "_count", "_element", "address", "pointer")

    def __init__(
        self,
        value: Any,
        where: str,
        element: str | None,
        on_device: bool,
        count: int | None = None,
        nullable: bool = False,
        direction: str = "in",
    ) -> None:
        self._element, self._count = element or "", count
        self._block: Guarded | None = None
        self.pointer: Pointer = _NULL
        if value is None and nullable:
            self.address = 0
        elif on_device:
            if value is None or isinstance(value, Complex | list | tuple):  # An int is a number.
                raise mismatch(where, "device memory, since the pointer mode is device", value)
            length = 1 if count is None else count
            self.pointer = typed_device(value, where, element, length, writable=direction != "in")
            self.address = self.pointer.raw
        else:
            if direction == "out":
                if value is not None:
                    raise TypeError(
                        f"{where} must be None, since the pointer mode is host: it is returned"
                    )
                value = 0 if count is None else [0] * count
            self._block = _on_host(value, element, count, where)
            self.address = self._block.address

    def load(self) -> Any:
        if self._block is None:
            return None
        data, size = bytes(self._block.data), item_size(self._element)
        values = [
            _unpacked(data[at : at + size], self._element) for at in range(0, len(data), size)
        ]
        return values[0] if self._count is None else values
