"""Check an array's strides where no parameter tells them: a plan or a descriptor does."""

from __future__ import annotations

from collections.abc import Sequence

from cubind._support.foreign import Layout
from cubind._support.typed_memory import LayoutCheck


def _require_c_order(layout: Layout, where: str) -> None:
    if not layout.contiguous():
        raise ValueError(f"{where} must be C-contiguous, but has strides {layout.strides}")


def row_major() -> LayoutCheck:
    """For a call that knows only dense arrays in C order."""
    return _require_c_order


class Axes:
    """The lengths and the strides, in elements, with which a library will walk an array."""

    def __init__(self, lengths: Sequence[int], strides: Sequence[int] | None = None) -> None:
        """Without `strides`, the array is dense in C order."""
        if strides is None:
            strides = [1] * len(lengths)
            for axis in range(len(lengths) - 1, 0, -1):
                strides[axis - 1] = strides[axis] * lengths[axis]
        self.axes = [axis for axis in zip(lengths, strides, strict=True) if axis[0] != 1]
        self.lengths = [length for length, _ in self.axes]
        self.stored = [length for length, _ in sorted(self.axes, key=lambda axis: -axis[1])]
        """The lengths in the order of memory."""
        self.extent = 1 + sum((n - 1) * step for n, step in self.axes) if all(lengths) else 0

    def __call__(self, layout: Layout, where: str) -> None:
        """A C-contiguous array passes as a plain buffer, unless its shape shows a mistake."""
        lengths = [length for length in layout.shape if length != 1]
        alike = lengths == self.lengths
        if layout.contiguous() and (not alike or lengths == self.stored):
            return
        steps = layout.strides and [stride // layout.itemsize for stride in layout.strides]
        given = Axes(layout.shape, steps).axes
        if given != self.axes and (alike or sorted(given) != sorted(self.axes)):
            raise ValueError(
                f"{where} has the lengths and strides {given}, but was described as {self.axes}"
            )
