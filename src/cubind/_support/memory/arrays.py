"""Pointers that come from arrays, and the interface that cubind's own arrays implement."""

from __future__ import annotations

from typing import Any, Self

from cubind._support.core.handles import wrap
from cubind._support.core.pointers import CUdeviceptr
from cubind._support.core.resources import NOTHING
from cubind._support.memory.layouts import Layout

ROWS = "rows"
"""The key under which a table of pointers keeps the arrays that it points to."""


class ArrayPointer(CUdeviceptr, shares_registry=True):
    """The memory of an array."""

    __slots__ = ("_array", "_layout", "_meets_producer")

    _layout: Layout
    _array: Any
    """The array, if it is another library's."""
    _meets_producer: bool
    """Whether work that uses it is ordered with that library's stream, in both directions."""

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
    pointer._array, pointer._meets_producer = array, False
    return pointer


class DeviceArray:
    """An array over memory that cubind tracks. It stands for its pointer in every call."""

    __slots__ = ("_pointer",)

    _pointer: ArrayPointer


def typestr_in(pointer: object) -> str | None:
    """Return the element type, if the pointer came from an array."""
    return pointer._layout.typestr or None if isinstance(pointer, ArrayPointer) else None
