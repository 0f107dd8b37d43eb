"""Check an array's strides against those that a call, a plan or a descriptor is told of."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cubind._support.core.layout import Layout

Steps = Sequence[int]
"""The strides that a call is told of, in elements."""

LayoutCheck = Callable[[Layout, str], None]
"""Raises if an array's strides are not those that a descriptor or a plan holds."""


class Axes:
    """The lengths and the strides, in elements, with which a library will walk an array."""

    def __init__(self, lengths: Sequence[int], strides: Sequence[int] | None = None) -> None:
        """Without `strides`, the array is dense in C order."""
        if strides is None:
            strides = [1] * len(lengths)
            for axis in range(len(lengths) - 1, 0, -1):
                strides[axis - 1] = strides[axis] * lengths[axis]
        self.shape = tuple(lengths)
        self.axes = [axis for axis in zip(lengths, strides, strict=True) if axis[0] != 1]
        self.lengths = [length for length, _ in self.axes]
        in_memory = sorted(self.axes, key=lambda axis: -axis[1])
        self.stored = [length for length, _ in in_memory]
        """The lengths in the order of memory."""
        self.in_c_order = in_memory == self.axes
        self.extent = 1 + sum((n - 1) * step for n, step in self.axes) if all(lengths) else 0

    def __call__(self, layout: Layout, where: str) -> None:
        """A C-contiguous array passes as a plain buffer, unless its shape shows a mistake."""
        steps = layout.strides and [stride // layout.itemsize for stride in layout.strides]
        given = Axes(layout.shape, steps)
        if layout.contiguous():
            fits = not self.contradicts(given)
        elif given.lengths == self.lengths:
            fits = given.axes == self.axes
        else:
            fits = sorted(given.axes) == sorted(self.axes)
        if not fits:
            raise ValueError(
                f"{where} has the lengths and strides {given.axes}, but was described as "
                f"{self.axes}. If its memory really is laid out as described, pass it flat"
            )

    def contradicts(self, dense: Axes) -> bool:
        """Whether the shape of a C-contiguous array shows that its axes are in another order."""
        if dense.shape == self.shape and not self.in_c_order:
            return True  # Even where lengths are equal, so that no order changes the shape.
        return self.swapped_in(dense)

    def swapped_in(self, dense: Axes) -> bool:
        """Whether an array ends with the lengths that memory ends with, but in another order."""
        for count in range(2, min(len(dense.lengths), len(self.stored)) + 1):
            theirs, ours = dense.lengths[-count:], self.stored[-count:]
            if theirs != ours and sorted(theirs) == sorted(ours):
                return True
        return False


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
