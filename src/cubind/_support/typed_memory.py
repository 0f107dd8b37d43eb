"""Memory of a known element type, as the math libraries take it.

An element type is a typestr as `foreign` spells them, such as "f4" or "bfloat16". None stands for
a type that cannot be checked.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence

from cubind._support import memory
from cubind._support.foreign import DLPACK_TYPES, Layout, layout_of, size_of, spell, typestr_of
from cubind._support.pointers import ArrayPointer, CUdeviceptr, HostPointer, Pointer
from cubind._typing import Any

_FORMATS = {**dict.fromkeys("hilq", "i"), **dict.fromkeys("HILQ", "u"), "f": "f", "d": "f"}

Steps = Sequence[int]
"""The strides that a call is told of, in elements."""

LayoutCheck = Callable[[Layout, str], None]
"""Raises if an array's strides are not those that a descriptor or a plan holds. Its verdict on
a shape must not change, since it may be remembered."""

fitting: set[tuple[Any, ...]] = set()
"""Checks with the shapes that they passed, and if there were gaps, the strides and the type."""
_MOST_FITTING = 256


def item_size(element: str | None) -> int:
    if element is None:
        return 1
    return int(element[1:]) if element[1:].isdigit() else size_of(element)


def _can_stand_for(given: str, element: str) -> bool:
    if given.endswith("*"):
        return element == "u8"
    if not given[1:].isdigit():
        return element[0] == "V" and given in DLPACK_TYPES and size_of(given) == item_size(element)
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
    if hasattr(getattr(buffer, "dtype", None), "isnative"):
        return typestr_of(buffer.dtype)
    if isinstance(buffer, array | memoryview):
        kind = _FORMATS.get(buffer.typecode if isinstance(buffer, array) else buffer.format)
        return kind and f"{kind}{buffer.itemsize}"
    return None


def typed_host(
    value: Any,
    where: str,
    element: str | None,
    steps: Steps | None = (),
    writable: bool = False,
    nullable: bool = False,
) -> Pointer:
    """Accept host memory in C or Fortran order."""
    dense = value.T if getattr(getattr(value, "flags", None), "f_contiguous", False) else value
    pointer = memory.host(dense, where, writable, nullable)
    require_element(getattr(pointer, "_typestr", None) or _element_of(value), element, where)
    return pointer


def typed_device(
    value: Any,
    where: str,
    element: str | None,
    steps: Steps | None = (),
    writable: bool = False,
    nullable: bool = False,
    layout: LayoutCheck | None = None,
) -> Pointer:
    """Accept memory that the device can reach, dense in any order of axes.

    An array with gaps is accepted if they are among the `steps`, or if that is None. A `layout`
    judges every array's strides instead.
    """
    if layout is not None:
        usual = element and getattr(value, "_element", None) == element and value._resource.live
        if usual and not value._readonly and (layout, value._shape) in fitting:
            return value  # type: ignore[no-any-return]
        pointer = typed_device(value, where, element, None, writable, nullable)
        if type(pointer) is not CUdeviceptr:
            _judge(value, pointer, layout, where)
        return pointer
    if type(value) is CUdeviceptr or (
        isinstance(value, ArrayPointer) and value._typestr == element and not value._gaps
    ):
        if value._resource.live and not (writable and value._readonly):
            return value
    if isinstance(value, HostPointer) and memory.origin(value):
        return memory.host(value, where, writable)
    pointer = memory.device(value, where, writable, nullable, strided=True)
    if type(pointer) is not CUdeviceptr:
        require_element(getattr(pointer, "_typestr", None), element, where)
        if steps is not None:
            require_no_untold_gaps(steps, _layout(value, pointer), where)
    return pointer


def _layout(array: Any, pointer: Any) -> Layout | None:
    """Describe an array that was converted to `pointer`, without asking it a second time."""
    if not isinstance(array, Pointer):
        return pointer._described  # type: ignore[no-any-return]
    return layout_of(array, "") if _is_own_array(array) else None


def _is_own_array(value: Any) -> bool:
    return isinstance(value, ArrayPointer) and type(value) is not ArrayPointer


def _judge(array: Any, pointer: Pointer, layout: LayoutCheck, where: str) -> None:
    key: tuple[Any, ...] | None = None
    if _is_own_array(array):
        key = (layout, array._shape, *((array._gaps, array._typestr) if array._gaps else ()))
    if key not in fitting and (found := _layout(array, pointer)):
        layout(found, where)
        if len(fitting) >= _MOST_FITTING:
            fitting.clear()
        if key:
            fitting.add(key)


def require_no_untold_gaps(steps: Steps, layout: Layout | None, where: str) -> None:
    if layout is None or layout.strides is None or 0 in layout.shape:
        return
    told, expected = {abs(step) * layout.itemsize for step in steps}, layout.itemsize
    for stride, length in sorted(zip(layout.strides, layout.shape, strict=True)):
        if length > 1:
            if stride != expected and stride not in told:
                raise ValueError(
                    f"{where} has strides {tuple(layout.strides)}, which the call is not told of"
                )
            expected = stride * length or expected


def typed_either(
    value: Any,
    where: str,
    element: str | None,
    steps: Steps | None = (),
    writable: bool = False,
    nullable: bool = False,
    layout: LayoutCheck | None = None,
) -> Pointer:
    if isinstance(value, (CUdeviceptr, int)) or layout_of(value, where):
        return typed_device(value, where, element, steps, writable, nullable, layout)
    return typed_host(value, where, element, steps, writable, nullable)
