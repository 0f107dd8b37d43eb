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
