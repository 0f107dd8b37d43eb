"""Pack kernel arguments, checked against the kernel's own parameters."""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from cubind._support import numbers
from cubind._support.blocks import Block
from cubind._support.handles import Handle
from cubind._support.kinds import mismatch, sequence
from cubind._support.memory import device, host, origin
from cubind._support.numbers import UINT64
from cubind._support.pointers import CUdeviceptr, HostPointer, Pointer
from cubind._support.structs import Record

if TYPE_CHECKING:
    from cubind._support.signatures import Parameter

Converter = Callable[[Any, list[Any], str], Any]
"""Takes an argument, the list of things that the launch uses, and where the argument is."""

_NUMBERS: dict[str, numbers.Number] = {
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
_PLANS_KEPT = 64


class Arguments(Block):
    """A table of pointers, followed by the values that it points to."""

    __slots__ = ("pool", "things")

    pool: list[Arguments]
    things: list[Any]

    def targets(self, offset: int = 0, size: int | None = None) -> list[Any]:
        return self.things

    def recycle(self) -> None:
        """Offer the block to the next launch, now that CUDA has copied it."""
        self.things = []
        self.pool.append(self)


class Parameters:
    """One kernel's parameter list, with a packing plan for each tuple of argument types seen."""

    def __init__(self, sizes: Sequence[int], types: Sequence[Parameter] | None = None) -> None:
        self.sizes, self.types = sizes, types
        self._offsets = [8 * len(sizes)]
        for size in sizes:
            self._offsets.append(self._offsets[-1] + -(-size // 8) * 8)
        self._plans: dict[tuple[type, ...], tuple[Any, ...]] = {}
        self._pool: list[Arguments] = []

    def allocate(self) -> Arguments:
        block = Arguments(self._offsets[-1], count=len(self.sizes))
        start = block.address
        struct.pack_into(
            f"{block.count}Q", block.data, 0, *(start + at for at in self._offsets[:-1])
        )
        block.pool, block.things = self._pool, []
        return block

    def pack(self, arguments: Any, where: str) -> Arguments:
        values = [*arguments] if type(arguments) is tuple else [*sequence(arguments, where)]
        key = tuple(map(type, values))
        write, handles, converters = self._plans.get(key) or self._plan(values, key, where)
        things = []
        for index in handles:
            handle = values[index]
            if not handle._resource.live:
                raise handle._released(self._label(where, index))
            things.append(handle)
            values[index] = handle._address
        for index, convert in converters:
            values[index] = convert(values[index], things, self._label(where, index))
        try:
            block = self._pool.pop()
        except IndexError:
            block = self.allocate()
        try:
            write(block.data, self._offsets[0], *values)
        except (struct.error, OverflowError):
            for index, parameter in enumerate(self.types or ()):
                number = UINT64 if parameter.pointer else _NUMBERS.get(parameter.typestr or "")
                if number and not isinstance(values[index], bytes):
                    number.accept(values[index], self._label(where, index))
            raise
        block.things = things
        return block

    def _label(self, where: str, index: int) -> str:
        return f"{where}[{index}]" + (f" ({self.types[index].text})" if self.types else "")

    def _plan(self, values: list[Any], key: tuple[type, ...], where: str) -> tuple[Any, ...]:
        if len(values) != len(self.sizes):
            raise TypeError(
                f"{where}: the kernel takes {len(self.sizes)} argument(s), not {len(values)}"
            )
        layout, handles, converters = "=", [], []
        for index, (value, size) in enumerate(zip(values, self.sizes, strict=True)):
            label = self._label(where, index)
            code, convert = _choose(value, size, self.types[index] if self.types else None, label)
            _require_size(struct.calcsize("=" + code), size, value, label)
            layout += f"{code}{-size % 8}x"
            if convert:
                converters.append((index, convert))
            elif isinstance(value, Handle):
                handles.append(index)
        if len(self._plans) >= _PLANS_KEPT:
            self._plans.clear()
        plan = self._plans[key] = struct.Struct(layout).pack_into, handles, converters
        return plan


def _require_size(given: int, size: int, value: Any, where: str) -> None:
    if given != size:
        name = type(value).__name__
        raise TypeError(f"{where}: the kernel takes {size} bytes here, but this {name} has {given}")


def _choose(
    value: Any, size: int, parameter: Parameter | None, where: str
) -> tuple[str, Converter | None]:
    """Decide, from an argument's type alone, its `struct` code and what converts it."""
    scalar = None if parameter is None or parameter.pointer else parameter.typestr
    typestr = _scalar_type(value)
    if isinstance(value, int | float | complex) and typestr is None:
        code = _python_number(value, parameter, where)
        return code, _complex(size) if code.endswith("s") else None
    if typestr:
        if parameter and (parameter.pointer or scalar):
            expected = scalar or "u8"
            if typestr != expected and not {typestr[0], (scalar or " ")[0]} <= {"i", "u"}:
                raise mismatch(where, f"of type {parameter.text}", value)
            typestr = expected
        if typestr in _NUMBERS:
            code = "?" if typestr == "b1" else _NUMBERS[typestr].code
            return code, None if hasattr(value, "dtype") else _ctypes_value
        return f"{size}s", _raw(size)
    if isinstance(value, Record | bytes) or _is_aggregate(value):
        if parameter and (parameter.pointer or scalar):
            raise mismatch(where, f"of type {parameter.text}", value)
        return f"{size}s", _raw(size)
    if isinstance(value, Handle) and not isinstance(value, Pointer):
        if scalar not in (None, "u8"):
            raise mismatch(where, f"of type {parameter and parameter.text}", value)
        return value._storage.code, None
    if parameter and not parameter.pointer and scalar not in (None, "u8"):
        raise mismatch(where, f"of type {parameter.text}", value)
    return "Q", None if type(value) is CUdeviceptr else _memory(parameter)


def _python_number(value: Any, parameter: Parameter | None, where: str) -> str:
    if parameter is None:
        example = "numpy.int32" if isinstance(value, int) else "numpy.float32"
        raise TypeError(
            f"{where}: the C type of a Python {type(value).__name__} is not known. Pass "
            f'{example}({value}) or the like, or launch kernel.with_signature("float *, int")'
        )
    typestr = "u8" if parameter.pointer else parameter.typestr or ""
    if typestr.startswith("c"):
        return f"{typestr[1:]}s"
    if typestr not in _NUMBERS or isinstance(value, complex):
        raise mismatch(where, f"of type {parameter.text}", value)
    _NUMBERS[typestr].accept(value, where)
    return "?" if typestr == "b1" else _NUMBERS[typestr].code


def _scalar_type(value: Any) -> str | None:
    """Return the type of a NumPy or ctypes scalar."""
    numpy, ctypes = sys.modules.get("numpy"), sys.modules.get("ctypes")
    if numpy and isinstance(value, numpy.generic):
        dtype = value.dtype
        if isinstance(value, numpy.flexible):
            return None
        return str(dtype.str[1:] if dtype.kind in "biufc" and dtype.isbuiltin == 1 else dtype.name)
    if ctypes and isinstance(value, ctypes._SimpleCData) and value._type_ in "?bhilqBHILQPfd":
        code = value._type_
        kind = "b" if code == "?" else "f" if code in "fd" else "i" if code.islower() else "u"
        return f"{kind}{ctypes.sizeof(value)}"
    return None


def _is_aggregate(value: Any) -> bool:
    numpy, ctypes = sys.modules.get("numpy"), sys.modules.get("ctypes")
    if numpy and isinstance(value, numpy.void):
        return True
    return bool(ctypes and isinstance(value, ctypes.Structure | ctypes.Union))


def _ctypes_value(value: Any, things: list[Any], where: str) -> Any:
    return value.value or 0 if value._type_ == "P" else value.value


def _complex(size: int) -> Converter:
    part = _NUMBERS[f"f{size // 2}"]
    return lambda value, things, where: struct.pack(
        f"=2{part.code}", part.accept(value.real, where), part.accept(value.imag, where)
    )


def _raw(size: int) -> Converter:
    def convert(value: Any, things: list[Any], where: str) -> bytes:
        if isinstance(value, Record):
            value._check(where)
            things += value._targets()
        elif getattr(getattr(value, "dtype", None), "hasobject", False):
            raise TypeError(f"{where} holds Python objects")
        data: bytes = value.tobytes() if hasattr(value, "tobytes") else bytes(value)
        _require_size(len(data), size, value, where)
        return data

    return convert


def _memory(parameter: Parameter | None) -> Converter:
    element = parameter.typestr if parameter and parameter.pointer else None
    writable = parameter is not None and parameter.pointer and not parameter.constant

    def convert(value: Any, things: list[Any], where: str) -> int:
        if isinstance(value, HostPointer):
            pointer = host(value, where, writable)
            if pointer._source is not None and origin(pointer) is None:
                raise TypeError(
                    f"{where} is pageable host memory: pin it, or copy it to the device"
                )
        else:
            pointer = device(value, where, writable, nullable=True)
        given = getattr(pointer, "_typestr", None)
        # A `char *` is C's way to say raw bytes.
        if element and given and given != element and element not in ("i1", "u1"):
            raise TypeError(
                f"{where} must have elements of type {_spell(element)}, not {_spell(given)}"
            )
        things.append(pointer)
        return pointer._address

    return convert


def _spell(typestr: str) -> str:
    names = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
    if typestr[0] in names and typestr[1:].isdigit():
        return f"{names[typestr[0]]}{8 * int(typestr[1:])}"
    return "bool" if typestr == "b1" else typestr
