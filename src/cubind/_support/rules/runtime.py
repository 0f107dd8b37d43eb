"""The rules that only the runtime API needs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cubind._support.core import contexts, spaces
from cubind._support.core.contexts import Current
from cubind._support.core.handles import Handle
from cubind._support.core.pointers import CUdeviceptr, Pointer
from cubind._support.core.resources import NOTHING, Resource
from cubind._support.lifetime.counted import ending_context
from cubind._support.memory.arrays import ArrayPointer
from cubind._support.memory.buffers import HostPointer
from cubind._support.memory.converters import span
from cubind._support.rules import driver, memory
from cubind._support.rules.extents import element_size
from cubind._support.values.callbacks import Callback

_KINDS = dict(enumerate(("HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice")))


def copy_direction(dst: Pointer | None, src: Pointer | None, kind: int, where: str) -> None:
    """Check each side against the kind of copy. None stands for an array or a symbol."""
    if name := _KINDS.get(kind):
        source, target = map(str.lower, name.split("To"))
        for side, pointer, space in (("dst", dst, target), ("src", src, source)):
            if pointer is not None and not _can_be(pointer, space):
                raise TypeError(f"{where}: {side} must be {space} memory for cudaMemcpy{name}")


def _can_be(pointer: Pointer, space: str) -> bool:
    if isinstance(pointer, HostPointer):
        return space == "host" or spaces.device_address(pointer.raw, 0) is not None
    bare_address = pointer._resource is NOTHING and not isinstance(pointer, ArrayPointer)
    return space == "device" or bare_address or pointer._on_host()


def _require_box(pitched: Any, extent: Any, item: int, at: Any, written: bool, where: str) -> None:
    pointer = pitched.ptr
    if pointer is None:
        return
    if written and pointer._readonly:
        raise TypeError(f"{where} is written to, so it must not be read-only")
    box = extent.width, item, extent.height, pitched.pitch, extent.depth, pitched.ysize
    pointer._require(span(*box, *((at.x, at.y, at.z) if at else ())), where)


def fill_byte(value: int, where: str) -> None:
    """C takes an int, and drops all but its lowest byte."""
    if not -128 <= value <= 255:
        raise OverflowError(f"{where}(value) is repeated in each byte, so it cannot be {value}")


def pitched_texture(texels: Any, where: str) -> None:
    """The width is in texels."""
    if pointer := texels.devPtr:
        texel = (texels.desc.x + texels.desc.y + texels.desc.z + texels.desc.w) // 8
        needed = span(texels.width, texel, texels.height, texels.pitchInBytes)
        pointer._require(needed, f"{where}.devPtr")


def pitched_fits(pitched: Any, extent: Any, where: str) -> None:
    where = f"{where}(pitchedDevPtr)"
    if pitched.ptr is not None and not _can_be(pitched.ptr, "device"):
        raise TypeError(f"{where} must be device memory")
    _require_box(pitched, extent, 1, None, True, where)


def pitched_copy(copy: Any, where: str) -> None:
    """The width is in bytes, unless one side is an array: then it is in that array's elements."""
    array = copy.srcArray or copy.dstArray
    item = _texel_size(array) if array else 1
    _require_box(copy.srcPtr, copy.extent, item, copy.srcPos, False, f"{where}.srcPtr")
    _require_box(copy.dstPtr, copy.extent, item, copy.dstPos, True, f"{where}.dstPtr")
    if hasattr(copy, "kind"):
        copy_direction(copy.dstPtr.ptr, copy.srcPtr.ptr, copy.kind, where)


def _texel_size(array: Handle) -> int:
    """A thread has no context before its first call of the runtime, so ask in the array's."""
    with Current(array._resource.root.context):
        return element_size(array)


def variable_located(pointer: Pointer) -> None:
    """A variable has a size, and ends with the context that it was loaded into."""
    if pointer and pointer._resource is NOTHING:
        pointer._refer_to(Resource(CUdeviceptr, pointer.raw))
        memory.measured(pointer)
        driver.loaded_in_context(pointer)
        pointer._resource.register()


@contextmanager
def resetting_device(where: str) -> Iterator[None]:
    context = contexts.context_at() or contexts.primary_context(0)  # a new thread's device is 0
    with ending_context(context and context.owner, where):
        yield


@contextmanager
def beginning_recapture_with(
    stream: Handle, graph: Handle, data: Any, where: str
) -> Iterator[None]:
    callback = next(iter(data._targets() if data else ()), Callback(None))
    with driver.beginning_recapture(stream, graph, callback, where):
        yield
