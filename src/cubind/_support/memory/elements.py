"""Memory of a known element type, as the math libraries take it.

In each converter, `element` is a typestr, or None for a type that cannot be checked, and `count`
is how many elements the call touches, or else `nbytes` how many bytes.

An array may be dense in any order of axes. It may have gaps if the `steps` skip them, or if that
is None. A `layout` judges its strides instead.
"""

from __future__ import annotations

from array import array
from typing import Any

from cubind._support.core.layout import Layout
from cubind._support.core.pointers import Pointer
from cubind._support.core.resources import NOTHING
from cubind._support.memory import dlpack
from cubind._support.memory.arrays import typestr_in
from cubind._support.memory.buffers import HostPointer, join_allocation
from cubind._support.memory.converters import (
    device,
    device_or_none,
    host,
    require_bytes,
    require_strides,
    usable,
)
from cubind._support.memory.layouts import host_layout_of
from cubind._support.memory.shapes import LayoutCheck, Steps, require_no_untold_gaps
from cubind._support.memory.typestrs import item_size, spell

_FORMATS = {**dict.fromkeys("hilq", "i"), **dict.fromkeys("HILQ", "u"), "f": "f", "d": "f"}


def _can_stand_for(given: str, element: str) -> bool:
    if given.endswith("*"):
        return element == "u8"
    if not given[1:].isdigit():
        return (
            element[0] == "V" and given in dlpack.TYPES and item_size(given) == item_size(element)
        )
    if item_size(given) != item_size(element):
        return False
    if element[0] == "V":
        return True
    if not element[1:].isdigit() or element == "c4":  # NumPy has no such type, so it uses bits
        return given[0] in "uV"
    # Indices and random bits come with either sign. Narrower integers are data.
    return (given[0] in "iu" and element[0] in "iu" and item_size(given) >= 4) or (
        (given, element) == ("b1", "u1")
    )


def require_element(given: str | None, element: str | None, where: str) -> None:
    if given and element and given != element and not _can_stand_for(given, element):
        raise TypeError(f"{where} must hold {spell(element)}, not {spell(given)}")


def _element_of(buffer: Any) -> str | None:
    """Return a host buffer's element type. Plain bytes have none."""
    if isinstance(buffer, array | memoryview):
        kind = _FORMATS.get(buffer.typecode if isinstance(buffer, array) else buffer.format)
        return kind and f"{kind}{buffer.itemsize}"
    return None


def _require_strides(
    found: Layout, where: str, steps: Steps | None, layout: LayoutCheck | None, increment: bool
) -> None:
    if layout is not None:
        layout(found, where)
    elif steps is not None and found.strides is not None:
        require_no_untold_gaps(steps, found, where, increment)


def typed_device(
    value: Any,
    where: str,
    element: str | None,
    count: int = 0,
    steps: Steps | None = (),
    empty: bool = False,
    writable: bool = False,
    increment: bool = False,
    nullable: bool = False,
    layout: LayoutCheck | None = None,
    nbytes: int = 0,
) -> Pointer:
    pointer = device(value, where, 0, writable, nullable, True, empty)
    if pointer._layout is not None and pointer._layout.typestr:
        require_element(pointer._layout.typestr, element, where)
        _require_strides(pointer._layout, where, steps, layout, increment)
    require_bytes(pointer, nbytes + count * item_size(element), where)
    return pointer


def typed_host(
    value: Any,
    where: str,
    element: str | None,
    count: int = 0,
    steps: Steps | None = (),
    empty: bool = False,
    writable: bool = False,
    increment: bool = False,
    nullable: bool = False,
    layout: LayoutCheck | None = None,
    nbytes: int = 0,
) -> Pointer:
    found = host_layout_of(value, where)
    if found is None:
        pointer = host(value, where, 0, writable, nullable, False, empty)
        require_element(typestr_in(pointer) or _element_of(value), element, where)
    else:
        require_element(found.typestr, element, where)
        strides = found.strides and found.strides[::-1]
        transposed = Layout(0, found.shape[::-1], strides, found.itemsize, "", False, None)
        if not (found.contiguous() or transposed.contiguous()):
            require_strides(found, where, strided=bool(steps or layout))
            _require_strides(found, where, steps, layout, increment)
        pointer = HostPointer._wrap(found.address, NOTHING)
        pointer._nbytes, pointer._readonly = found.span(), found.readonly
        pointer._source = found.source
        join_allocation(pointer, value)
    return usable(pointer, where, nbytes + count * item_size(element), writable)


def typed_either(value: Any, where: str, *arguments: Any, **keywords: Any) -> Pointer:
    pointer = None if value is None else device_or_none(value, where)
    if pointer is None:
        return typed_host(value, where, *arguments, **keywords)
    return typed_device(pointer, where, *arguments, **keywords)
