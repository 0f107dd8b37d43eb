"""Pointers that come from arrays, and the interface that cubind's own arrays implement."""

from __future__ import annotations

from typing import Any, Self

from cubind._support.core.handles import wrap
from cubind._support.core.layout import Layout
from cubind._support.core.pointers import CUdeviceptr, Pointer
from cubind._support.core.resources import NOTHING

ROWS = "rows"
"""The key under which a table of pointers keeps the arrays that it points to."""


class ArrayPointer(CUdeviceptr, shares_registry=True):
    """The memory of an array."""

    __slots__ = ()

    _layout: Layout

    def _part(self, offset: int, nbytes: int) -> Self:
        part = super()._part(offset, nbytes)
        part._layout = Layout(part.raw, (nbytes,), None, 1, "", self._readonly, self._source)
        part._layout.stream, part._layout.device = self._layout.stream, self._layout.device
        part._array, part._meets_producer = self._array, self._meets_producer
        return part


def pointer_over(layout: Layout, array: Any = None) -> ArrayPointer:
    pointer = wrap(ArrayPointer, layout.address, NOTHING)
    pointer._nbytes, pointer._readonly = layout.span(), layout.readonly
    pointer._source, pointer._layout = layout.source, layout
    pointer._array = array
    return pointer


def take_over(memory: Pointer, layout: Layout) -> ArrayPointer:
    """Return the pointer of an array that takes the place of `memory`, as the owner too."""
    pointer = ArrayPointer.__new__(ArrayPointer)
    pointer._become(memory)
    pointer._layout, pointer._nbytes = layout, layout.span()
    return pointer


class DeviceArray:
    """An array over memory that cubind tracks. It stands for its pointer in every call."""

    __slots__ = ("_pointer",)

    _pointer: ArrayPointer


def pointer_of(array: DeviceArray) -> ArrayPointer:
    return array._pointer


def is_foreign(thing: object) -> bool:
    """Return whether this is a pointer into another library's array."""
    if not isinstance(thing, Pointer):
        return False
    pointer: Pointer = thing
    return pointer._array is not None


def typestr_in(pointer: Pointer) -> str | None:
    """Return the element type, if the pointer came from an array."""
    return None if pointer._layout is None else pointer._layout.typestr or None
