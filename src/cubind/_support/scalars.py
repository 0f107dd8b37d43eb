"""Numbers that the math libraries take by pointer, such as `alpha`, on the host or the device.

`count` is None for a single number, and otherwise the length of a sequence.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from numbers import Complex

from cubind._support import numbers
from cubind._support.blocks import NULL, Block, pointer_to
from cubind._support.foreign import layout_of, spell
from cubind._support.kinds import mismatch, sequence
from cubind._support.pointers import CUdeviceptr, Pointer
from cubind._support.typed_memory import item_size, typed_device
from cubind._typing import Any

_REALS: dict[str, numbers.Number] = {
    **{f"i{size}": getattr(numbers, f"INT{8 * size}") for size in (1, 2, 4, 8)},
    **{f"u{size}": getattr(numbers, f"UINT{8 * size}") for size in (1, 2, 4, 8)},
    "f2": numbers.Float("uint16_t", "e"),
    "bfloat16": numbers.BFLOAT16,
    "f4": numbers.FLOAT32,
    "f8": numbers.FLOAT64,
}
_REALS["f2"].name = "half"
PACKERS: dict[str | None, Callable[[float], bytes]] = {
    "f4": struct.Struct("=f").pack,
    "f8": struct.Struct("=d").pack,
    "c8": struct.Struct("=f4x").pack,
    "c16": struct.Struct("=d8x").pack,
}
"""For the usual case: a real number well within range. Wrappers test for it inline."""
_NOTHING = CUdeviceptr._null


def _pack(value: Any, element: str, where: str) -> bytes:
    if element[0] == "c":
        if not isinstance(value, Complex):
            raise mismatch(where, "a number", value)
        part = f"f{item_size(element) // 2}"
        return _pack(value.real, part, where) + _pack(value.imag, part, where)
    if element not in _REALS:
        raise TypeError(f"{where}: a Python number cannot be given as {spell(element)}")
    kind = _REALS[element]
    return struct.pack(f"={kind.code}", kind.accept(value, where))


def _unpack(data: bytes, element: str) -> Any:
    if element[0] == "c":
        half = len(data) // 2
        return complex(_unpack(data[:half], f"f{half}"), _unpack(data[half:], f"f{half}"))
    if element == "bfloat16":
        return _unpack(b"\0\0" + data, "f4")
    return struct.unpack(f"={_REALS[element].code}", data)[0]


def _on_device(
    value: Any, element: str | None, count: int | None, writable: bool, where: str
) -> Pointer:
    # An int is far more likely a number than an address.
    if value is None or isinstance(value, Complex | list | tuple):
        raise mismatch(where, "device memory, since the pointer mode is device", value)
    pointer = typed_device(value, where, element, writable=writable)
    pointer._require((1 if count is None else count) * item_size(element), where)
    return pointer


def _on_host(value: Any, element: str | None, count: int | None, where: str) -> bytes:
    if element is None:
        raise TypeError(f"{where}: its type does not follow from the other arguments")
    if not isinstance(value, Complex) and (
        isinstance(value, CUdeviceptr) or layout_of(value, where)
    ):
        raise TypeError(f"{where} must not be device memory, since the pointer mode is host")
    if count is None:
        return _pack(value, element, where)
    items = sequence(value, where)
    if len(items) != count:
        raise ValueError(f"{where} must have {count} item(s), not {len(items)}")
    return b"".join(_pack(item, element, f"{where}[{at}]") for at, item in enumerate(items))


def scalar(
    value: Any,
    where: str,
    element: str | None,
    on_device: bool,
    count: int | None = None,
    nullable: bool = False,
) -> tuple[Any, Pointer]:
    """Convert an input such as `alpha`. Return what C receives, and what to keep alive.

    CPython aligns the contents of `bytes` to 16, which a `cuDoubleComplex` needs.
    """
    if type(value) is float or type(value) is int:
        if not on_device and count is None and -1e38 < value < 1e38 and element in PACKERS:
            return PACKERS[element](value), _NOTHING
    elif value is None and nullable:
        return NULL, _NOTHING
    if on_device:
        pointer = _on_device(value, element, count, False, where)
        return pointer_to(pointer._address), pointer
    return _on_host(value, element, count, where), _NOTHING


class ScalarResult:
    """A result that is returned in host mode, and written to the caller's memory in device mode."""

    def __init__(
        self,
        value: Any,
        where: str,
        element: str | None,
        on_device: bool,
        count: int | None = None,
        initial: bool = False,
    ) -> None:
        self.element, self.count = element or "", count
        self.pointer: Pointer = _NOTHING
        self.block: Block | None = None
        if on_device:
            self.pointer = _on_device(value, element, count, True, where)
            self.cdata = pointer_to(self.pointer._address)
            return
        if not initial:
            if value is not None:
                raise TypeError(
                    f"{where} must be None, since the pointer mode is host: it is returned"
                )
            value = 0 if count is None else [0] * count
        data = _on_host(value, element, count, where)
        self.block = Block(len(data))
        self.block.data[:] = data
        self.cdata = self.block.cdata

    def load(self) -> Any:
        if self.block is None:
            return None
        data, size = self.block.data, item_size(self.element)
        values = [_unpack(data[at : at + size], self.element) for at in range(0, len(data), size)]
        return values[0] if self.count is None else values
