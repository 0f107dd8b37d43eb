"""Decide how each type of value becomes a kernel argument, and refuse what does not fit."""

from __future__ import annotations

import ctypes
import sys
from typing import Any

from cubind._support.core import peers
from cubind._support.core.handles import Handle, live
from cubind._support.core.kinds import mismatch
from cubind._support.core.native import Scratch
from cubind._support.core.numbers import BY_TYPESTR, PARTS, store_element
from cubind._support.core.pointers import Pointer
from cubind._support.core.spaces import device_address
from cubind._support.kernels.signatures import Parameter
from cubind._support.memory.arrays import typestr_in
from cubind._support.memory.buffers import HostPointer
from cubind._support.memory.converters import device, host
from cubind._support.memory.typestrs import item_size, spell, typestr_of
from cubind._support.values.structs import Record

_INTEGERS = {f"{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)}
_CHARACTER = "S1"
_WIDER = {"f2": ("f4", "f8"), "f4": ("f8",), "c8": ("c16",)}
_PAIRS = {("f4", 2): "c8", ("f8", 2): "c16"}  # cuComplex is a float2


def converter_for(value: Any, size: int, parameter: Parameter | None, where: str) -> Converter:
    """Decide from an argument's type alone, since the answer is reused for others of that type."""
    scalar = parameter.scalar if parameter else None
    points = bool(parameter and parameter.pointer)
    convert: Converter | None = None
    # NumPy's float64 and complex128 are Python numbers too, and much arithmetic yields them.
    if (given := _scalar_type(value)) and not (scalar and isinstance(value, float | complex)):
        convert = _typed_number(value, given, size, parameter, where)
    elif isinstance(value, int | float | complex):
        convert = _python_number(value, parameter, where)
    elif scalar in _INTEGERS and hasattr(value, "__index__"):
        convert = _number(scalar)
    elif isinstance(value, Record | bytes) or _is_aggregate(value, parameter):
        convert = None if scalar or points else _Raw(size)
    elif scalar not in (None, "u8") or (parameter and not points and parameter.lanes > 1):
        convert = None
    elif isinstance(value, Handle) and not (isinstance(value, Pointer) and not scalar):
        _require_size(value._storage.size, size, value, where)
        convert = None if points else _Handle()
    elif peers.is_from_bindings(value, ("CUtexObject", "CUsurfObject")) and not points:
        convert = _ForeignHandle() if size == 8 else None
    elif not scalar and size == 8:  # An array's address is no size_t.
        convert = _Memory(parameter if points else None, isinstance(value, HostPointer))
    if convert is None:
        expected = f"of type {parameter.text}" if parameter else f"a value of {size} bytes"
        raise mismatch(where, expected, value)
    return convert


def _typed_number(
    value: Any, given: str, size: int, parameter: Parameter | None, where: str
) -> Converter | None:
    """A scalar that has a C type of its own is widened or range-checked, but never rounded."""
    expected, exact = given, _Raw(size)
    if given == _CHARACTER:  # It is a byte, of whichever sign the parameter has.
        return exact if parameter is None or parameter.scalar in ("i1", "u1") else None
    if parameter and parameter.pointer:
        return exact if given == "u8" else None
    if parameter and parameter.lanes > 1:
        return exact if given == _PAIRS.get((parameter.typestr or "", parameter.lanes)) else None
    if parameter and parameter.scalar:
        expected = parameter.scalar
    if given == expected:
        return exact
    counts = given in _INTEGERS and expected in BY_TYPESTR and expected != "b1"
    if not (counts or expected in _WIDER.get(given, ())):
        return None
    _require_size(item_size(expected), size, value, where)
    return _number(expected) if hasattr(value, "dtype") else _CtypesNumber(expected)


def _python_number(value: Any, parameter: Parameter | None, where: str) -> Converter | None:
    if parameter is None:
        example = "numpy.int32" if isinstance(value, int) else "numpy.float32"
        raise TypeError(
            f"{where}: the C type of a Python {type(value).__name__} is not known. Pass "
            f'{example}({value}) or the like, or launch kernel.with_signature("float *, int")'
        )
    typestr = "u8" if parameter.pointer else parameter.scalar or ""
    if typestr not in PARTS:
        if isinstance(value, complex) or typestr not in BY_TYPESTR:
            return None
        if isinstance(value, float) and "f" not in typestr:
            return None
    return _number(typestr)


def _scalar_type(value: Any) -> str | None:
    """Return the type of a NumPy or ctypes scalar."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.generic):
        return None if isinstance(value, numpy.flexible) else typestr_of(value.dtype)
    if isinstance(value, ctypes.c_char):
        return _CHARACTER
    code = getattr(value, "_type_", None)
    if isinstance(code, str) and code in "?bhilqBHILQPfd":
        kind = "b" if code == "?" else "f" if code in "fd" else "i" if code.islower() else "u"
        return f"{kind}{ctypes.sizeof(value)}"
    return None


def _is_aggregate(value: Any, parameter: Parameter | None) -> bool:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.void | numpy.ndarray):
        return isinstance(value, numpy.void) or not (parameter is None or parameter.pointer)
    if isinstance(value, ctypes.Array):
        return not (parameter is None or parameter.pointer)
    return isinstance(value, ctypes.Structure | ctypes.Union)


def _require_size(given: int, size: int, value: Any, where: str) -> None:
    if given != size:
        name = type(value).__name__
        raise TypeError(f"{where}: the kernel takes {size} bytes here, but this {name} has {given}")


class Converter:
    """Writes one type of argument, and adds what that refers to to `things`."""

    value_type: type

    def write(self, block: Scratch, offset: int, value: Any, things: list[Any], where: str) -> None:
        raise NotImplementedError


def _number(typestr: str | None) -> Converter:
    return _Complex(typestr) if typestr in PARTS else _Real(typestr)


class _Real(Converter):
    def __init__(self, typestr: str | None) -> None:
        self.kind = BY_TYPESTR[typestr]

    def write(self, block: Scratch, offset: int, value: Any, things: list[Any], where: str) -> None:
        block.write(offset, self.kind.code, self.kind.accept(value, where))


class _Complex(Converter):
    def __init__(self, typestr: str) -> None:
        self.typestr = typestr

    def write(self, block: Scratch, offset: int, value: Any, things: list[Any], where: str) -> None:
        store_element(block, offset, value, self.typestr, where)


class _CtypesNumber(Converter):
    def __init__(self, typestr: str) -> None:
        self.plain = _number(typestr)

    def write(self, block: Scratch, offset: int, value: Any, things: list[Any], where: str) -> None:
        self.plain.write(block, offset, value.value or 0, things, where)


class _Handle(Converter):
    def write(self, block: Scratch, offset: int, value: Any, things: list[Any], where: str) -> None:
        things.append(live(value, where))
        block.write(offset, value._storage.code, value.raw)


class _ForeignHandle(Converter):
    def write(self, block: Scratch, offset: int, value: Any, things: list[Any], where: str) -> None:
        block.write(offset, "Q", int(value))


class _Raw(Converter):
    def __init__(self, size: int) -> None:
        self.size = size

    def write(self, block: Scratch, offset: int, value: Any, things: list[Any], where: str) -> None:
        if isinstance(value, Record):
            value._check(where)
            things += value._targets()
        elif (dtype := getattr(value, "dtype", None)) is not None:
            if dtype.hasobject or not dtype.isnative:
                raise TypeError(f"{where} holds Python objects, or bytes in a foreign order")
            if value.ndim:
                raise TypeError(f"{where} is passed by value: give one record, not an array")
        data = value.tobytes() if hasattr(value, "tobytes") else bytes(value)
        _require_size(len(data), self.size, value, where)
        block.data[offset : offset + self.size] = data


class _Memory(Converter):
    def __init__(self, parameter: Parameter | None, on_host: bool) -> None:
        self.parameter, self.on_host = parameter, on_host
        self.writable = parameter is not None and not parameter.constant
        self.typestr = parameter and parameter.typestr
        self.alignment = parameter.alignment if parameter else 1

    def write(self, block: Scratch, offset: int, value: Any, things: list[Any], where: str) -> None:
        pointer: Pointer
        if self.on_host:
            pointer = host(value, where, 0, self.writable)
            if pointer._source is not None and device_address(pointer.raw, 0) is None:
                raise TypeError(
                    f"{where} is pageable host memory: pin it, or copy it to the device"
                )
        else:
            pointer = device(value, where, 0, self.writable, True)
        if self.parameter is not None:
            given = typestr_in(pointer)
            if given and given != self.typestr:
                _require_elements(given, self.parameter, where)
            if pointer.raw % self.alignment:
                raise ValueError(f"{where} must be aligned to {self.alignment} bytes")
        things.append(pointer)
        block.write(offset, "Q", pointer.raw)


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
