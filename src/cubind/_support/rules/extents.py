"""Bounds that no single field gives: the checks that a spec names under `rule` or `before`."""

from __future__ import annotations

from typing import Any

from cubind import _facts
from cubind._support.core.blocks import Block
from cubind._support.core.driver import calls
from cubind._support.core.handles import Handle
from cubind._support.core.numbers import UINT32, UINT64
from cubind._support.core.pointers import Pointer
from cubind._support.memory.converters import span

_CHANNEL_BYTES = {0x01: 1, 0x02: 2, 0x03: 4, 0x08: 1, 0x09: 2, 0x0A: 4, 0x10: 2, 0x20: 4}
_ELEMENT_BYTES = {0x50: 4, **dict(enumerate((1, 2, 4, 2, 4, 8) * 2, start=0xC0))}
"""By array format. Video and compressed formats are checked as one byte per element."""

_SCALAR_64 = 1 << 4

_TENSOR_ELEMENT_BITS = (8, 16, 32, 32, 64, 64, 16, 32, 64, 16, 32, 32, 32, 4, 4, 6)
"""By tensor map data type."""


def element_size(array: Handle) -> int:
    descriptor = Block(_facts.CUDA_ARRAY3D_DESCRIPTOR_SIZE)
    calls.cuArray3DGetDescriptor_v2(descriptor.address, array.raw)
    code = UINT32.load(descriptor, _facts.CUDA_ARRAY3D_DESCRIPTOR_Format)
    channels = UINT32.load(descriptor, _facts.CUDA_ARRAY3D_DESCRIPTOR_NumChannels)
    return int(_CHANNEL_BYTES.get(code, 0) * channels or _ELEMENT_BYTES.get(code, 1))


def box_copy(copy: Any, where: str) -> None:
    """A batched 3-D copy counts in elements: bytes, unless one side is an array."""
    sides = {name: getattr(copy, name).op._values() for name in ("src", "dst")}
    arrays = [side["array"].array for side in sides.values() if "array" in side]
    item = element_size(arrays[0]) if arrays and arrays[0] else 1
    box = copy.extent
    for name, side in sides.items():
        if (linear := side.get("ptr")) and (pointer := linear.ptr):
            if name == "dst" and pointer._readonly:
                raise TypeError(f"{where}.dst is written to, so it must not be read-only")
            pitch = linear.rowLength * item
            needed = span(box.width, item, box.height, pitch, box.depth, linear.layerHeight)
            pointer._require(needed, f"{where}.{name}")


def linear_copy(copy: Any, where: str) -> None:
    for name in ("src", "dst"):
        if (linear := getattr(copy, name).op._values().get("ptr")) and linear.ptr:
            linear.ptr._require(copy.size, f"{where}.{name}")


def tensor_fits(
    memory: Pointer, data_type: int, interleave: int, lengths: Block, strides: Block, where: str
) -> None:
    """Check a tensor map's dimensions, unless they are interleaved."""
    shape = UINT64.unpack(lengths, lengths.count)
    if shape and not interleave and 0 not in shape and data_type < len(_TENSOR_ELEMENT_BITS):
        reach = shape[0] * _TENSOR_ELEMENT_BITS[data_type] // 8
        for axis, stride in enumerate(UINT64.unpack(strides, strides.count), 1):
            reach += (shape[axis] - 1) * stride
        memory._require(reach, f"{where}(globalAddress)")


def wide_operand(operation: Any, where: str) -> None:
    """A stream memory operation on 64 bits needs eight bytes."""
    fields = operation._values()
    if operation.address and ("value64" in fields or fields.get("dataType", 0) & _SCALAR_64):
        operation.address._require(8, f"{where}.address")


def parallel(first: Block, second: Block, where: str) -> None:
    """Two optional arrays of one count must be given together."""
    if first.count != second.count:
        raise ValueError(
            f"{where}: two arrays must match, but have {first.count} and {second.count} items"
        )
