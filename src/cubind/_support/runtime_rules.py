"""The rules that only the runtime API needs. See `rules` for how specs call them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cubind._support import contexts, rules
from cubind._support.callbacks import Callback
from cubind._support.extents import element_size
from cubind._support.handles import Handle
from cubind._support.memory import origin, span
from cubind._support.pointers import HostPointer, Pointer
from cubind._support.resources import NOTHING
from cubind._support.shared import refuse_if_viewed

_SIDES = {
    0: ("host", "host"),
    1: ("device", "host"),
    2: ("host", "device"),
    3: ("device", "device"),
}
"""The spaces of the target and the source, by the kind of copy."""
_KINDS = (
    "cudaMemcpyHostToHost cudaMemcpyHostToDevice cudaMemcpyDeviceToHost cudaMemcpyDeviceToDevice"
)


def copy_direction(dst: Pointer | None, src: Pointer | None, kind: int, where: str) -> None:
    """Check each side against the kind of copy. None stands for an array or a symbol."""
    for name, pointer, space in zip(("dst", "src"), (dst, src), _SIDES.get(kind, ()), strict=False):
        if pointer is not None and not _can_be(pointer, space):
            raise TypeError(f"{where}({name}) must be {space} memory for {_KINDS.split()[kind]}")


def _can_be(pointer: Pointer, space: str) -> bool:
    if isinstance(pointer, HostPointer):
        return space == "host" or origin(pointer) is not None  # the device can reach pinned memory
    return space == "device" or pointer._resource is NOTHING or pointer._resource.host_visible


def _require_box(pitched: Any, extent: Any, item: int, at: Any, written: bool, where: str) -> None:
    pointer = pitched.ptr
    if pointer is None:
        return
    if written and pointer._readonly:
        raise TypeError(f"{where} is written to, so it must not be read-only")
    box = extent.width, item, extent.height, pitched.pitch, extent.depth, pitched.ysize
    pointer._require(span(*box, *((at.x, at.y, at.z) if at else ())), where)


def pitched_fits(pitched: Any, extent: Any, where: str) -> None:
    where = f"{where}(pitchedDevPtr)"
    if pitched.ptr is not None and not _can_be(pitched.ptr, "device"):
        raise TypeError(f"{where} must be device memory")
    _require_box(pitched, extent, 1, None, True, where)


def pitched_copy(copy: Any, where: str) -> None:
    """The width is in bytes, unless one side is an array: then it is in that array's elements."""
    array = copy.srcArray or copy.dstArray
    item = element_size(array) if array else 1
    _require_box(copy.srcPtr, copy.extent, item, copy.srcPos, False, f"{where}.srcPtr")
    _require_box(copy.dstPtr, copy.extent, item, copy.dstPos, True, f"{where}.dstPtr")
    if hasattr(copy, "kind"):
        copy_direction(copy.dstPtr.ptr, copy.srcPtr.ptr, copy.kind, where)


@contextmanager
def resetting_device(where: str) -> Iterator[None]:
    context = contexts.context_at()
    refuse_if_viewed(context and context.home, where)
    yield
    contexts.sweep()


@contextmanager
def beginning_recapture_with(
    stream: Handle, graph: Handle, data: Any, where: str
) -> Iterator[None]:
    callback = next(iter(data._targets() if data else ()), Callback(None))
    with rules.beginning_recapture(stream, graph, callback, where):
        yield
