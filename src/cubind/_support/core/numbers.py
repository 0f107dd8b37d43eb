"""Integers, floats and truth values, converted without narrowing."""

from __future__ import annotations

import enum
import math
import operator
import struct
from numbers import Complex, Real
from typing import Any

from cubind._support.core import peers
from cubind._support.core.blocks import Block, Guarded
from cubind._support.core.kinds import Kind, mismatch, sequence
from cubind._support.core.native import Scratch

_MEMBERS_KEPT, _SHORT_ARRAY = 64, 8


class Number(Kind):
    def __init__(self, name: str, code: str) -> None:
        super().__init__(struct.calcsize("=" + code))
        self.name, self.code, self.refers = name, code, False

    def accept(self, value: Any, where: str) -> Any:
        """Return the Python number that C will receive."""
        raise NotImplementedError

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        block.write(offset, self.code, self.accept(value, where))

    def load(self, block: Block, offset: int) -> Any:
        return block.read(offset, self.code)


class Integer(Number):
    def __init__(self, name: str, code: str) -> None:
        super().__init__(name, code)
        bits = 8 * self.size
        self.lowest = -(1 << bits - 1) if code.islower() else 0
        self.highest = self.lowest + (1 << bits) - 1

    def accept(self, value: Any, where: str) -> int:
        number: int = value if type(value) is int else _index(value, where)
        if self.lowest <= number <= self.highest:
            return number
        raise OverflowError(f"{where} must be from {self.lowest} to {self.highest}, not {number}")

    def pack(self, values: Any, where: str) -> Block:
        items = sequence(values, where)
        block = self.allocate(len(items))
        try:
            if len(items) > _SHORT_ARRAY:
                struct.pack_into(f"={len(items)}{self.code}", block.data, 0, *items)
            else:
                for index in range(len(items)):
                    self.store(block, index * self.size, items[index], where)
        except (struct.error, TypeError, OverflowError):
            return Kind.pack(self, items, where)  # names the item at fault
        return block


def _index(value: Any, where: str) -> int:
    if isinstance(value, int):
        return int(value)
    # cffi alone would take anything with __int__, and truncate a NumPy float.
    try:
        return operator.index(value)
    except TypeError:
        if not peers.is_from_bindings(value, ("CUdevice",)):
            raise mismatch(where, "an integer", value) from None
        return int(value)


class Float(Number):
    def __init__(self, name: str, code: str, limit: float) -> None:
        """From `limit` on, a number would be rounded to infinity."""
        super().__init__(name, code)
        self.limit = float(limit)

    def accept(self, value: Any, where: str) -> float:
        if type(value) is not float and not isinstance(value, Real):
            raise mismatch(where, "a real number", value)
        try:
            number = float(value)
        except OverflowError:
            raise self._too_large(value, where) from None
        if abs(number) >= self.limit and not math.isinf(number):
            raise self._too_large(value, where)
        return number

    def _too_large(self, value: Any, where: str) -> OverflowError:
        return OverflowError(f"{where} is too large for a {self.name}: {value}")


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
        return bool(block.read(offset, self.code))


class Member(Number):
    """A member of an enum, held in an integer."""

    def __init__(self, members: Any, storage: Integer) -> None:
        super().__init__(storage.name, storage.code)
        self.members = members
        self.storage = storage
        self._by_number: dict[int, Any] = {}
        """Calling an enum is slow."""

    def accept(self, value: Any, where: str) -> Any:
        return member(self.members, value, where, self.storage)

    def load(self, block: Block, offset: int) -> Any:
        number = block.read(offset, self.code)
        known = self._by_number.get(number)
        if known is None:
            known = self.members(number)
            if len(self._by_number) < _MEMBERS_KEPT:
                self._by_number[number] = known
        return known


def member(members: Any, value: Any, where: str, storage: Integer) -> int:
    """Accept a member of an enum or a plain number, but no member of another enum."""
    if type(value) is not members and type(value) is not int:
        # cuda.bindings has enums of the same names, and not all of them are `enum`'s.
        ours = isinstance(value, members) or peers.is_from_bindings(value, (members.__name__,))
        if not ours and (isinstance(value, enum.Enum) or peers.is_member(value)):
            raise TypeError(f"{where} must be a {members.__name__} or an int, not {value!r}")
    return storage.accept(value, where)


class Cell(Guarded):
    """One number that C is given by its address, to read or to write."""

    __slots__ = ("_code",)

    _code: str

    def get(self) -> Any:
        return self.read(0, self._code)

    def set(self, number: Any) -> None:
        self.write(0, self._code, number)

    def __int__(self) -> int:
        """Return the address, so that cffi takes a cell for one, and holds it during the call."""
        return self.address


def new_cell(kind: Number, number: Any = None) -> Cell:
    made = Cell.__new__(Cell)
    made.reserve(kind.size, 1)
    made._code = kind.code
    if number is not None:
        made.set(number)
    return made


INT8 = Integer("int8_t", "b")
UINT8 = Integer("uint8_t", "B")
INT16 = Integer("int16_t", "h")
UINT16 = Integer("uint16_t", "H")
INT32 = Integer("int32_t", "i")
UINT32 = Integer("uint32_t", "I")
INT64 = Integer("int64_t", "q")
UINT64 = Integer("uint64_t", "Q")
BFLOAT16 = _BrainFloat("uint16_t", "H")
FLOAT16 = Float("half", "e", 2**16 - 2**4)
FLOAT32 = Float("float", "f", 2**128 - 2**103)
FLOAT64 = Float("double", "d", math.inf)

BY_TYPESTR: dict[str | None, Number] = {
    **dict(zip(("i1", "i2", "i4", "i8"), (INT8, INT16, INT32, INT64), strict=True)),
    **dict(zip(("u1", "u2", "u4", "u8"), (UINT8, UINT16, UINT32, UINT64), strict=True)),
    **{"f2": FLOAT16, "f4": FLOAT32, "f8": FLOAT64, "bfloat16": BFLOAT16, "b1": Boolean(UINT8)},
}
PARTS = {"c4": "f2", "c8": "f4", "c16": "f8"}
"""The type of each half of a complex number."""


def store_element(block: Scratch, offset: int, value: Any, typestr: str, where: str) -> None:
    """Write a Python number as one element of this type."""
    kind = BY_TYPESTR[PARTS.get(typestr, typestr)]
    if typestr not in PARTS:
        block.write(offset, kind.code, kind.accept(value, where))
    elif isinstance(value, Complex):
        block.write(offset, kind.code, kind.accept(value.real, where))
        block.write(offset + kind.size, kind.code, kind.accept(value.imag, where))
    else:
        raise mismatch(where, "a number", value)
