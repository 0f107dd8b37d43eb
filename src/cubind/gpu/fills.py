"""Repeat a number or a broadcast array on the device, so that the host never holds the repeats."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cubind import driver as cu
from cubind._support import order
from cubind._support.lifetime.streams import stream_is_capturing
from cubind.gpu import boxes, copies

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cubind.gpu.array import Array


def repeated_axes(source: NDArray[Any]) -> list[int]:
    if 0 not in source.strides or not source.size:
        return []
    return [axis for axis, step in enumerate(source.strides) if not step and source.shape[axis] > 1]


def broadcast(target: Array, source: NDArray[Any], queue: cu.CUstream, where: str) -> None:
    """Upload one copy of what `source` repeats, and double it along each repeated axis."""
    axes = repeated_axes(source)
    key = [slice(0, 1) if axis in axes else slice(None) for axis in range(source.ndim)]
    seed = source[tuple(key)]
    if seed.size == 1 and target._pointer._layout.contiguous():
        if _memset(target, seed.tobytes(), queue):
            return
    first = target[tuple(key)]
    if seed.size > 1 or not _memset(first, seed.tobytes(), queue):
        if seed.size == 1 and stream_is_capturing(queue):  # The graph keeps the number.
            first.copy_from(target.device.to_device(seed), queue)
        else:
            copies.upload(target.device, first._pointer, seed, queue, where)
    work = order(queue, where, writes=(target._pointer,))
    for axis in reversed(axes):
        _double(target, key, axis, queue)
    work.queued()


def _memset(target: Array, element: bytes, queue: cu.CUstream) -> bool:
    """Fill a contiguous array, if its element repeats a pattern that CUDA can write."""
    for size, fill in ((1, cu.cuMemsetD8Async), (2, cu.cuMemsetD16Async), (4, cu.cuMemsetD32Async)):
        pattern = element[:size]
        if element == pattern * (len(element) // size) and not target.address % size:
            fill(target, int.from_bytes(pattern, "little"), target.nbytes // size, queue)
            return True
    return False


def _double(target: Array, key: list[slice], axis: int, queue: cu.CUstream) -> None:
    """Extend the part of `target` that `key` selects over the whole of one axis."""
    done, length = 1, target.shape[axis]
    while done < length:
        count = min(done, length - done)
        key[axis] = slice(0, count)
        filled = target[tuple(key)]._pointer._layout
        key[axis] = slice(done, done + count)
        boxes.copy(target[tuple(key)]._pointer._layout, filled, queue)
        done += count
    key[axis] = slice(None)
