"""Integers, floats and truth values, converted without narrowing."""

from __future__ import annotations

import math
import operator
import struct
from numbers import Complex, Real
from typing import Any

from cubind._support.core import peers
from cubind._support.core.blocks import Block, ffi, new_cell
from cubind._support.core.kinds import Kind, mismatch, sequence


class Number(Kind):
    refers = False

    def __init__(self, name: str, code: str, ctype: str = "") -> None:
        self.name = name
        self.code = code
        layout = struct.Struct("=" + code)
        self.size = layout.size
        self.write = layout.pack_into
        self.read = layout.unpack_from
        self.cell = ffi.typeof(f"{ctype or name} *")

    def accept(self, value: Any, where: str) -> Any:
        """Return the Python number that C will receive."""
        raise NotImplementedError

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        self.write(block.data, offset, self.accept(value, where))

    def load(self, block: Block, offset: int) -> Any:
        return self.read(block.data, offset)[0]


class Integer(Number):
    def __init__(self, name: str, code: str) -> None:
        super().__init__(name, code)
        bits = 8 * self.size
        self.lowest = -(1 << bits - 1) if code.islower() else 0
        self.highest = self.lowest + (1 << bits) - 1

    def accept(self, value: Any, where: str) -> int:
        # cffi alone would take anything with __int__, and truncate a NumPy float.
        try:
            number = operator.index(value)
        except TypeError:
            if not peers.is_from_bindings(value, ("CUdevice",)):
                raise mismatch(where, "an integer", value) from None
            number = int(value)
        if self.lowest <= number <= self.highest:
            return number
        raise OverflowError(f"{where} must be from {self.lowest} to {self.highest}, not {number}")

    def pack(self, values: Any, where: str) -> Block:
        items = sequence(values, where)
        block = self.allocate(len(items))
        try:
            struct.pack_into(f"={len(items)}{self.code}", block.data, 0, *items)
        except (struct.error, TypeError):
            return super().pack(items, where)  # names the item at fault
        return block


class Float(Number):
    def accept(self, value: Any, where: str) -> float:
        if type(value) is not float and not isinstance(value, Real):
            raise mismatch(where, "a real number", value)
        try:
            number = float(value)
            struct.pack("=" + self.code, number)
        except OverflowError:
            raise OverflowError(f"{where} is too large for a {self.name}: {value}") from None
        return number


class _BrainFloat(Number):
    """bfloat16, the upper half of a float. `accept` gives its bits."""

    def accept(self, value: Any, where: str) -> int:
        number = FLOAT64.accept(value, where)
        if math.isfinite(number):
            # Going through a float would round twice. Keep eight bits, or fewer of a subnormal.
            unit = 2.0 ** max(math.frexp(number)[1] - 8, -133)
            steps = round(number / unit)
            if abs(steps) * unit >= 2.0**128:
                raise OverflowError(f"{where} is too large for a bfloat16: {value}")
            number = math.copysign(steps * unit, number)
        return int.from_bytes(struct.pack("<f", number)[2:], "little")


class Boolean(Number):
    """A truth value held in an integer."""

    def __init__(self, storage: Integer) -> None:
        super().__init__(storage.name, storage.code)

    def accept(self, value: Any, where: str) -> int:
        if getattr(value, "dtype", None) == "bool":
            value = value.item()
        number = INT64.accept(value, where)
        if number not in (0, 1):
            raise ValueError(f"{where} must be True or False, not {number}")
        return number

    def load(self, block: Block, offset: int) -> bool:
        return bool(super().load(block, offset))


class Member(Number):
    """A member of an enum, held in an integer."""

    def __init__(self, members: Any, storage: Integer) -> None:
        super().__init__(storage.name, storage.code)
        self.members = members
        self.storage = storage

    def accept(self, value: Any, where: str) -> Any:
        return self.members._accept(value, where, self.storage)

    def load(self, block: Block, offset: int) -> Any:
        return self.members(self.read(block.data, offset)[0])


def cell_with(kind: Number, value: int) -> Any:
    cell = new_cell(kind.cell)
    cell[0] = value
    return cell


INT8 = Integer("int8_t", "b")
UINT8 = Integer("uint8_t", "B")
INT16 = Integer("int16_t", "h")
UINT16 = Integer("uint16_t", "H")
INT32 = Integer("int32_t", "i")
UINT32 = Integer("uint32_t", "I")
INT64 = Integer("int64_t", "q")
UINT64 = Integer("uint64_t", "Q")
BFLOAT16 = _BrainFloat("uint16_t", "H")
FLOAT16 = Float("half", "e", "uint16_t")
FLOAT32 = Float("float", "f")
FLOAT64 = Float("double", "d")

BY_TYPESTR: dict[str | None, Number] = {
    **dict(zip(("i1", "i2", "i4", "i8"), (INT8, INT16, INT32, INT64), strict=True)),
    **dict(zip(("u1", "u2", "u4", "u8"), (UINT8, UINT16, UINT32, UINT64), strict=True)),
    **{"f2": FLOAT16, "f4": FLOAT32, "f8": FLOAT64, "bfloat16": BFLOAT16, "b1": Boolean(UINT8)},
}
PARTS = {"c4": "f2", "c8": "f4", "c16": "f8"}
"""The type of each half of a complex number."""


def packed(value: Any, typestr: str, where: str) -> bytes:
    """Return the bytes of a Python number as one element of this type."""
    if typestr in PARTS:
        if not isinstance(value, Complex):
            raise mismatch(where, "a number", value)
        return packed(value.real, PARTS[typestr], where) + packed(value.imag, PARTS[typestr], where)
    kind = BY_TYPESTR[typestr]
    return struct.pack("=" + kind.code, kind.accept(value, where))
