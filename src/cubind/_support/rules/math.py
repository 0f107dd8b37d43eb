"""The rules that several math libraries share. A library's own are in its own module."""

from __future__ import annotations

from cubind._support.core.blocks import Block
from cubind._support.core.handles import Handle
from cubind._support.core.numbers import INT32, INT64
from cubind._support.lifetime.descriptors import setting
from cubind._support.memory.converters import require_strides
from cubind._support.memory.shapes import LayoutCheck

_REAL = {0: "f4", 1: "f8", 2: "f2", 3: "i1", 8: "u1", 10: "i4", 12: "u4", 14: "bfloat16"}
_REAL |= {20: "i2", 22: "u2", 24: "i8", 26: "u8", 34: "V1"}
_REAL |= {28: "float8_e4m3fn", 29: "float8_e5m2", 30: "float8_e8m0fnu"}
_COMPLEX = {4: "c8", 5: "c16", 6: "c4", 7: "V2", 9: "V2", 11: "V8", 13: "V8", 15: "V4"}
_DATA_TYPES = _REAL | _COMPLEX | {21: "V4", 23: "V4", 25: "V16", 27: "V16"}


def data_type(member: int) -> str | None:
    """The element type that a `cudaDataType` names."""
    return _DATA_TYPES.get(member)


def device_mode(handle: Handle) -> bool:
    """Whether a handle's scalars are in device memory."""
    return bool(setting(handle, "pointer_mode"))


def integers(array: Block) -> list[int]:
    """Read a converted array of signed integers, which have 32 or 64 bits."""
    kind = INT64 if array.size == INT64.size * array.count else INT32
    return kind.unpack(array, array.count)


# These count the elements that a call touches. What is invalid is left for the library to refuse.


def vector(n: int, step: int = 1) -> int:
    return (n - 1) * abs(step) + 1 if n > 0 else 0


def matrix(rows: int, columns: int, ld: int) -> int:
    """A column-major matrix, whose last column needs no padding."""
    return (columns - 1) * ld + rows if rows > 0 and columns > 0 else 0


def op_matrix(operation: int, rows: int, columns: int, ld: int) -> int:
    """A matrix that has this shape once `operation` has transposed it, or not."""
    return matrix(columns, rows, ld) if operation else matrix(rows, columns, ld)


def repeated(each: int, stride: int, count: int) -> int:
    """`count` arrays of `each` elements, `stride` apart."""
    return each + (count - 1) * max(stride, 0) if each > 0 and count > 0 else 0


def row_major() -> LayoutCheck:
    """For a call that knows only dense arrays in C order."""
    return require_strides
