"""Shapes, strides and indices, as NumPy defines them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def lengths(shape: Any, where: str) -> Shape:
    if type(shape) is int:
        return (shape,)
    try:
        return tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    except TypeError:
        raise TypeError(f"{where} must be an integer or a tuple of them, not {shape!r}") from None


def packed(shape: Sequence[int], itemsize: int) -> Shape:
    """Return the strides of C order."""
    strides = [itemsize] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return tuple(strides)


def select(shape: Shape, strides: Shape, key: Any) -> tuple[int, Shape, Shape]:
    """Return the offset, the shape and the strides of a view."""
    keys = list(key) if isinstance(key, tuple) else [key]
    at = next((at for at, item in enumerate(keys) if item is ...), len(keys))
    given = len(keys) - (at < len(keys))
    if given > len(shape):
        raise IndexError(f"{given} indices are too many for an array of shape {shape}")
    keys[at : at + 1] = [slice(None)] * (len(shape) - given)
    offset, axes = 0, []
    for item, length, stride in zip(keys, shape, strides, strict=True):
        if isinstance(item, slice):
            chosen = range(length)[item]
            if chosen.step < 0:
                raise ValueError("a view of a device array cannot have a negative step")
            offset += chosen.start * stride
            axes.append((len(chosen), stride * chosen.step))
        elif (
            isinstance(item, bool) or getattr(item, "shape", None) or not hasattr(item, "__index__")
        ):
            raise TypeError(f"a device array takes integers, slices and one ..., not {item!r}")
        elif -length <= (index := operator.index(item)) < length:
            offset += index % length * stride
        else:
            raise IndexError(f"index {index} is out of bounds for a length of {length}")
    return offset, tuple(axis[0] for axis in axes), tuple(axis[1] for axis in axes)
