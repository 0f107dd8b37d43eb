"""Decide how each type of value becomes a kernel argument, and refuse what does not fit."""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable

from cubind._support import numbers
from cubind._support.foreign import spell, typestr_of
from cubind._support.handles import Handle
from cubind._support.kinds import mismatch
from cubind._support.memory import device, host
from cubind._support.pointers import CUdeviceptr, HostPointer, Pointer
from cubind._support.spaces import device_address
from cubind._support.structs import Record
from cubind._typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from cubind._support.signatures import Parameter

Converter = Callable[[Any, list[Any], str], Any]
"""Takes an argument, the list of things that the launch uses, and where the argument is."""

NUMBERS: dict[str | None, numbers.Number] = {
    "i1": numbers.INT8,
    "i2": numbers.INT16,
    "i4": numbers.INT32,
    "i8": numbers.INT64,
    "u1": numbers.UINT8,
    "u2": numbers.UINT16,
    "u4": numbers.UINT32,
    "u8": numbers.UINT64,
    "b1": numbers.Boolean(numbers.UINT8),
    "f2": numbers.Float("uint16_t", "e"),
    "f4": numbers.FLOAT32,
    "f8": numbers.FLOAT64,
}
_INTEGERS = {f"{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)}
_CHARACTER = "S1"
_WIDER = {"f2": ("f4", "f8"), "f4": ("f8",), "c8": ("c16",)}
_COMPLEX = {"c8": numbers.FLOAT32, "c16": numbers.FLOAT64}
_PAIRS = {("f4", 2): "c8", ("f8", 2): "c16"}  # cuComplex is a float2


class Step(NamedTuple):
    """A value is a `handle`, goes through `convert`, or else goes to `struct` as it is."""

    code: str
    convert: Converter | None = None
    handle: bool = False


def choose(value: Any, size: int, parameter: Parameter | None, where: str) -> Step:
    """Decide from an argument's type alone, since the answer is reused for others of that type."""
    step = _choose(value, size, parameter, where)
    if step is None:
        expected = f"of type {parameter.text}" if parameter else f"a value of {size} bytes"
        raise mismatch(where, expected, value)
    _require_size(struct.calcsize("=" + step.code), size, value, where)
    return step


def _choose(value: Any, size: int, parameter: Parameter | None, where: str) -> Step | None:
    scalar = parameter.scalar if parameter else None
    # NumPy's float64 and complex128 are Python numbers too, and much arithmetic yields them.
    if scalar and isinstance(value, float | complex):
        return _python_number(value, parameter, where)
    if given := _scalar_type(value):
        return _typed_number(value, given, size, parameter)
    if isinstance(value, int | float | complex):
        return _python_number(value, parameter, where)
    if scalar in _INTEGERS and hasattr(value, "__index__"):
        return Step(NUMBERS[scalar].code)
    if isinstance(value, Record | bytes) or _is_aggregate(value, parameter):
        return None if scalar or (parameter and parameter.pointer) else _raw(size)
    if scalar not in (None, "u8") or (parameter and not parameter.pointer and parameter.lanes > 1):
        return None
    if type(value) is CUdeviceptr and not (parameter and parameter.lanes > 1):
        return Step("Q", handle=True)
    if isinstance(value, Handle) and not isinstance(value, Pointer):
        return None if parameter and parameter.pointer else Step(value._storage.code, handle=True)
    if scalar or size != 8:  # an array's address is no size_t, and fits nothing of another size
        return None
    return Step("Q", _memory(parameter if parameter and parameter.pointer else None))


def _typed_number(value: Any, given: str, size: int, parameter: Parameter | None) -> Step | None:
    """A scalar that has a C type of its own is widened or range-checked, but never rounded."""
    expected = given
    if given == _CHARACTER:  # a byte, of whichever sign the parameter has
        return _raw(1) if parameter is None or parameter.scalar in ("i1", "u1") else None
    if parameter and parameter.pointer:
        expected = "u8"
        if given != expected:
            return None
    elif parameter and parameter.lanes > 1:
        return (
            _raw(size) if given == _PAIRS.get((parameter.typestr or "", parameter.lanes)) else None
        )
    elif parameter and parameter.scalar:
        expected = parameter.scalar
        counts = given in _INTEGERS and expected in NUMBERS and expected != "b1"
        if not (given == expected or counts or expected in _WIDER.get(given, ())):
            return None
    if expected in _COMPLEX:
        return _complex(expected)
    if expected not in NUMBERS:
        return _raw(size)
    code = "?" if expected == "b1" else NUMBERS[expected].code
    return Step(code, None if hasattr(value, "dtype") else _ctypes_value)


def _python_number(value: Any, parameter: Parameter | None, where: str) -> Step | None:
    if parameter is None:
        example = "numpy.int32" if isinstance(value, int) else "numpy.float32"
        raise TypeError(
            f"{where}: the C type of a Python {type(value).__name__} is not known. Pass "
            f'{example}({value}) or the like, or launch kernel.with_signature("float *, int")'
        )
    typestr = "u8" if parameter.pointer else parameter.scalar or ""
    if typestr in _COMPLEX:
        return _complex(typestr)
    if isinstance(value, complex):
        return None
    if typestr == "bfloat16":
        return Step("H", _bfloat16)
    if typestr not in NUMBERS or (isinstance(value, float) and not typestr.startswith("f")):
        return None
    number = NUMBERS[typestr]
    if typestr == "b1" and not isinstance(value, bool):
        return Step("?", lambda value, things, where: number.accept(value, where))
    return Step("?" if typestr == "b1" else number.code)


def _scalar_type(value: Any) -> str | None:
    """Return the type of a NumPy or ctypes scalar."""
    numpy, ctypes = sys.modules.get("numpy"), sys.modules.get("ctypes")
    if numpy and isinstance(value, numpy.generic):
        return None if isinstance(value, numpy.flexible) else typestr_of(value.dtype)
    if ctypes and isinstance(value, ctypes.c_char):
        return _CHARACTER
    if ctypes and isinstance(value, ctypes._SimpleCData) and value._type_ in "?bhilqBHILQPfd":
        code = value._type_
        kind = "b" if code == "?" else "f" if code in "fd" else "i" if code.islower() else "u"
        return f"{kind}{ctypes.sizeof(value)}"
    return None


def _is_aggregate(value: Any, parameter: Parameter | None) -> bool:
    numpy, ctypes = sys.modules.get("numpy"), sys.modules.get("ctypes")
    if numpy and isinstance(value, numpy.void | numpy.ndarray):
        return isinstance(value, numpy.void) or not (parameter is None or parameter.pointer)
    if ctypes and isinstance(value, ctypes.Array):
        return not (parameter is None or parameter.pointer)
    return bool(ctypes and isinstance(value, ctypes.Structure | ctypes.Union))


def _require_size(given: int, size: int, value: Any, where: str) -> None:
    if given != size:
        name = type(value).__name__
        raise TypeError(f"{where}: the kernel takes {size} bytes here, but this {name} has {given}")


def _ctypes_value(value: Any, things: list[Any], where: str) -> Any:
    return value.value or 0 if value._type_ == "P" else value.value


def _bfloat16(value: Any, things: list[Any], where: str) -> int:
    return numbers.BFLOAT16.accept(value, where)


def _complex(typestr: str) -> Step:
    part = _COMPLEX[typestr]
    pack = struct.Struct(f"=2{part.code}").pack

    def convert(value: Any, things: list[Any], where: str) -> bytes:
        return pack(part.accept(value.real, where), part.accept(value.imag, where))

    return Step(f"{2 * part.size}s", convert)


def _raw(size: int) -> Step:
    def convert(value: Any, things: list[Any], where: str) -> bytes:
        if isinstance(value, Record):
            value._check(where)
            things += value._targets()
        elif (dtype := getattr(value, "dtype", None)) is not None:
            if dtype.hasobject or not dtype.isnative:
                raise TypeError(f"{where} holds Python objects, or bytes in a foreign order")
            if value.ndim:
                raise TypeError(f"{where} is passed by value: give one record, not an array")
        data: bytes = value.tobytes() if hasattr(value, "tobytes") else bytes(value)
        _require_size(len(data), size, value, where)
        return data

    return Step(f"{size}s", convert)


def _memory(parameter: Parameter | None) -> Converter:
    writable = parameter is not None and not parameter.constant

    def convert(value: Any, things: list[Any], where: str) -> int:
        if isinstance(value, HostPointer):
            pointer = host(value, where, writable)
            if pointer._source is not None and device_address(pointer._address, 0) is None:
                raise TypeError(
                    f"{where} is pageable host memory: pin it, or copy it to the device"
                )
        else:
            pointer = device(value, where, writable, nullable=True)
        if parameter:
            given = getattr(pointer, "_typestr", None)
            if given and given != parameter.typestr:
                _require_elements(given, parameter, where)
            if pointer._address % parameter.alignment:
                raise ValueError(f"{where} must be aligned to {parameter.alignment} bytes")
        things.append(pointer)
        return pointer._address

    return convert


def _require_elements(given: str, parameter: Parameter, where: str) -> None:
    """Check an array whose element type is not exactly the parameter's."""
    expected, record = parameter.typestr, f"V{parameter.size}"
    if expected is None:
        # Only a struct's size is known. Bytes serve libraries that have no records.
        fits = not parameter.size or given in (record, "u1")
    elif expected.endswith("*"):
        fits = given in ("u8", "i8") or (expected == "*" and given.endswith("*"))
    else:
        fits = parameter.lanes > 1 and given in (record, _PAIRS.get((expected, parameter.lanes)))
    if not fits:
        raise TypeError(
            f"{where} must have elements of type {spell(expected or record)}, not {spell(given)}"
        )
