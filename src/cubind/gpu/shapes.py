"""Shapes, strides and indices, as NumPy defines them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def lengths(shape: Any, where: str, what: str = "") -> Shape:
    if type(shape) is int:
        return (shape,)
    if type(shape) is tuple:
        for length in shape:
            if type(length) is not int:
                break
        else:
            return shape
    try:
        return tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    except TypeError:
        raise TypeError(
            f"{where}{what} must be an integer or a tuple of them, not {shape!r}"
        ) from None


def packed(shape: Sequence[int], itemsize: int) -> Shape:
    """Return the strides of C order."""
    strides: Shape = ()
    for length in shape[::-1]:
        strides, itemsize = (itemsize, *strides), itemsize * length
    return strides


def select(shape: Shape, strides: Shape, key: Any) -> tuple[int, Shape, Shape]:
    """Return the offset, the shape and the strides of a view."""
    keys = key if isinstance(key, tuple) else (key,)
    for at, item in enumerate(keys):
        if item is ...:
            skipped = (slice(None),) * (len(shape) + 1 - len(keys))
            keys = keys[:at] + skipped + keys[at + 1 :]
            break
    if len(keys) > len(shape):
        raise IndexError(f"{len(keys)} indices are too many for an array of shape {shape}")
    offset = 0
    kept: Shape = ()
    steps: Shape = ()
    for axis, item in enumerate(keys):
        length, stride = shape[axis], strides[axis]
        if isinstance(item, slice):
            chosen = range(length)[item]
            if chosen.step < 0:
                raise ValueError("a view of a device array cannot have a negative step")
            offset += chosen.start * stride
            kept, steps = (*kept, len(chosen)), (*steps, stride * chosen.step)
        elif (
            isinstance(item, bool) or getattr(item, "shape", None) or not hasattr(item, "__index__")
        ):
            raise TypeError(f"a device array takes integers, slices and one ..., not {item!r}")
        elif -length <= (index := operator.index(item)) < length:
            offset += index % length * stride
        else:
            raise IndexError(f"index {index} is out of bounds for a length of {length}")
    return offset, kept + shape[len(keys) :], steps + strides[len(keys) :]
