"""Memory of a known element type, as the math libraries take it.

An element type is a typestr as `foreign` spells them, such as "f4" or "bfloat16". None stands for
a type that cannot be checked.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence

from cubind._support import memory
from cubind._support.foreign import DLPACK_TYPES, Layout, host_layout_of, layout_of, size_of, spell
from cubind._support.pointers import ArrayPointer, CUdeviceptr, Pointer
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
    layout: LayoutCheck | None = None,
    increment: bool = False,
) -> Pointer:
    """Accept host memory in C or Fortran order, or a view whose gaps the call is told of."""
    found = host_layout_of(value, where)
    if found is None:
        pointer = memory.host(value, where, writable, nullable)
        require_element(getattr(pointer, "_typestr", None) or _element_of(value), element, where)
        return pointer
    require_element(found.typestr, element, where)
    transposed = found._replace(shape=found.shape[::-1], strides=(found.strides or ())[::-1])
    if not (found.contiguous() or transposed.contiguous()):
        if layout:
            layout(found, where)
        elif steps:
            require_no_untold_gaps(steps, found, where, increment)
        else:
            raise ValueError(f"{where} must be C-contiguous")
    return memory.host_span(found, where, writable)


def typed_device(
    value: Any,
    where: str,
    element: str | None,
    steps: Steps | None = (),
    writable: bool = False,
    nullable: bool = False,
    layout: LayoutCheck | None = None,
    increment: bool = False,
) -> Pointer:
    """Accept memory that the device can reach, dense in any order of axes.

    An array with gaps is accepted if the `steps` skip them, or if that is None. A `layout`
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
    pointer = memory.device(value, where, writable, nullable, strided=True)
    if type(pointer) is not CUdeviceptr:
        require_element(getattr(pointer, "_typestr", None), element, where)
        if steps is not None:
            require_no_untold_gaps(steps, _layout(value, pointer), where, increment)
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


def _axes(layout: Layout) -> list[tuple[int, int]]:
    """List the stride and the length of each axis with several elements, innermost first."""
    if layout.strides is None or 0 in layout.shape:
        return []
    return sorted(axis for axis in zip(layout.strides, layout.shape, strict=True) if axis[1] > 1)


def untold_strides(layout: Layout, where: str) -> ValueError:
    strides = tuple(layout.strides or ())
    return ValueError(f"{where} has strides {strides}, which the call is not told of")


def stays_inside(layout: Layout, size: int, *walks: tuple[int, int]) -> bool:
    """Whether a call touches only an array's own bytes.

    It touches `size` bytes at a time, in nested loops that each have a count and a step in bytes.
    """
    runs = [(1, layout.span() if layout.strides is None else layout.itemsize)]
    for stride, length in _axes(layout):
        inner_stride, inner_length = runs[-1]
        if stride == inner_stride * inner_length:
            runs[-1] = inner_stride, inner_length * length
        elif stride:
            runs.append((stride, length))
    reached = [size - 1] + [0] * (len(runs) - 1)
    for count, step in walks:
        for axis in reversed(range(len(runs))):
            moved, step = divmod(step, runs[axis][0])
            reached[axis] += moved * (count - 1)
    return all(last < length for last, (_, length) in zip(reached, runs, strict=True))


def require_no_untold_gaps(
    steps: Steps, layout: Layout | None, where: str, increment: bool = False
) -> None:
    """Without `increment`, the call also reads neighbouring elements, as in a matrix's column."""
    if layout is None:
        return
    axes, expected = _axes(layout), layout.itemsize
    told = [abs(step) * layout.itemsize for step in steps]
    for at, (stride, length) in enumerate(axes):
        if stride != expected and stride not in told:
            if increment and len(told) == 1:
                skipped = _every_step_lands(layout, told[0])
            elif expected == layout.itemsize:  # The gap is between one element and the next.
                skipped = increment and all(_is_multiple(step, stride) for step in told)
            else:  # A step as long as an outer stride moves along that axis instead.
                along = [step for step in told if all(step < outer for outer, _ in axes[at + 1 :])]
                skipped = any(_is_multiple(step, stride) for step in along)
            if not skipped:
                raise untold_strides(layout, where)
        expected = stride * length or expected


def _is_multiple(step: int, stride: int) -> bool:
    return step >= stride > 0 and step % stride == 0


def _every_step_lands(layout: Layout, step: int) -> bool:
    """Whether a vector with this step finds an element each time, up to the end of the array."""
    last = layout.span() - layout.itemsize
    return 0 < step <= last and stays_inside(layout, layout.itemsize, (last // step + 1, step))


def typed_either(
    value: Any,
    where: str,
    element: str | None,
    steps: Steps | None = (),
    writable: bool = False,
    nullable: bool = False,
    layout: LayoutCheck | None = None,
    increment: bool = False,
) -> Pointer:
    if isinstance(value, (CUdeviceptr, int)) or layout_of(value, where):
        return typed_device(value, where, element, steps, writable, nullable, layout, increment)
    return typed_host(value, where, element, steps, writable, nullable, layout, increment)
