"""The least that Python on cffi can do for the rows in which cubind is furthest from its peer.

These wrappers take and return the same sorts of values. They test the status and nothing else: no
types, ranges, extents, unions or ownership.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable
from struct import Struct
from typing import Any

from cubind._support.core.blocks import NULL, address_of, ffi
from cubind.driver._library import _lib

NAME = "unchecked cffi"

_new, _cast = ffi.new, ffi.cast
_INT, _WORD, _BYTES, _ADDRESS = map(ffi.typeof, ("int *", "uint64_t *", "char[]", "uintptr_t"))
_pack_location, _pack_properties = Struct("=Ii").pack, Struct("=I4x8s16x").pack


class Pointer:
    __slots__ = ("raw",)

    raw: int


class Location:
    __slots__ = ("data",)

    def __init__(self, *, type: int, id: int) -> None:
        self.data = _pack_location(type, id)


class Properties:
    __slots__ = ("data",)

    def __init__(self, *, type: int, location: Location) -> None:
        self.data = _pack_properties(type, location.data)


def attribute(which: int, device: int) -> Any:
    cell = _new(_INT)
    status = _lib.cuDeviceGetAttribute(cell, which, device)
    assert not status
    return cell[0]


def allocate(nbytes: int, stream: Any) -> Pointer:
    cell = _new(_WORD)
    status = _lib.cuMemAllocAsync(cell, nbytes, stream.raw)
    assert not status
    pointer = Pointer()
    pointer.raw = cell[0]
    return pointer


def free(pointer: Pointer, stream: Any) -> None:
    status = _lib.cuMemFreeAsync(pointer.raw, stream.raw)
    assert not status


def granularity(properties: Properties, option: int) -> Any:
    cell = _new(_WORD)
    status = _lib.cuMemGetAllocationGranularity(cell, properties.data, option)
    assert not status
    return cell[0]


def tensor_map(
    element: int, memory: Any, shape: Any, strides: Any, box: Any, steps: Any, *options: int
) -> Any:
    room = _new(_BYTES, 256)
    aligned = room + (128 - int(_cast(_ADDRESS, room)) % 128)
    status = _lib.cuTensorMapEncodeTiled(
        aligned,
        element,
        len(shape),
        memory.raw,
        array("Q", shape).tobytes(),
        array("Q", strides).tobytes(),
        array("I", box).tobytes(),
        array("I", steps).tobytes(),
        *options,
    )
    assert not status
    return room, aligned


def launcher(config: bytes, function: int, groups: int) -> Callable[..., None]:
    """For one thread, and a kernel that takes two pointers, a float and an int `groups` times."""
    count = 4 * groups
    table = _new("uint64_t[]", 2 * count)
    table[0:count] = [address_of(table + count + at) for at in range(count)]
    names = [f"a{at}" for at in range(count)]
    values = [name + ".raw" * (at % 4 < 2) for at, name in enumerate(names)]
    scope = {"lib": _lib, "config": config, "function": function, "table": table, "NULL": NULL}
    scope |= {"write": Struct("=" + "QQf4xi4x" * groups).pack_into, "data": ffi.buffer(table)}
    source = f"""
def launch({", ".join(names)}):
    write(data, {8 * count}, {", ".join(values)})
    status = lib.cuLaunchKernelEx(config, function, table, NULL)
    assert not status"""
    exec(source, scope)
    return scope["launch"]
