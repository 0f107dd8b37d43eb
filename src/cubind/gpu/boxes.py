"""Copy between strided arrays, as few boxes as CUDA can take.

This module is not compiled. Its loop can be long, and compiled code does not notice Ctrl-C.
"""

from __future__ import annotations

from itertools import product
from typing import Any

from cubind import driver as cu
from cubind._support.core.layout import Layout
from cubind._support.core.resources import NOTHING
from cubind.gpu import shapes

_LARGEST_PITCH = (1 << 31) - 1


def plan(target: Layout, source: Layout) -> tuple[int, list[tuple[int, int, int]], int]:
    """Describe a copy as a run of bytes and the axes along which that repeats.

    An axis is a length and both strides. The last result is how many of the first axes CUDA can
    take in one call.
    """
    strides = (
        side.strides or shapes.packed(side.shape, side.itemsize) for side in (target, source)
    )
    axes = [(target.itemsize, 1, 1)]
    found = [axis for axis in zip(target.shape, *strides, strict=True) if axis[0] > 1]
    for length, into, out_of in sorted(found, key=lambda axis: axis[1]):
        inner, inner_into, inner_out_of = axes[-1]
        if (into, out_of) == (inner * inner_into, inner * inner_out_of):
            axes[-1] = inner * length, inner_into, inner_out_of
        else:
            axes.append((length, into, out_of))
    width = axes.pop(0)[0]
    if not axes or not all(width <= pitch <= _LARGEST_PITCH for pitch in axes[0][1:]):
        return width, axes, 0
    layered = len(axes) > 1 and all(
        layer % pitch == 0 and layer // pitch >= axes[0][0]
        for pitch, layer in zip(axes[0][1:], axes[1][1:], strict=True)
    )
    return width, axes, 1 + layered


def _untracked(address: int) -> cu.CUdeviceptr:
    return cu.CUdeviceptr._wrap(address, NOTHING)


def copy(
    target: Layout,
    source: Layout,
    queue: cu.CUstream,
    peers: tuple[cu.CUcontext, cu.CUcontext] | None = None,
) -> None:
    """Queue the boxes. `peers` are the two sides' contexts.

    The caller orders the whole. Only the peer functions can copy between pools that have no access
    to each other's devices.
    """
    width, axes, taken = plan(target, source)
    height, into, out_of = axes[0] if taken else (1, 0, 0)
    depth, layer_into, layer_out_of = axes[1] if taken > 1 else (1, height * into, height * out_of)
    for index in product(*(range(axis[0]) for axis in axes[taken:])):
        steps = list(zip(index, axes[taken:], strict=True))
        to = _untracked(target.address + sum(at * axis[1] for at, axis in steps))
        start = _untracked(source.address + sum(at * axis[2] for at, axis in steps))
        if not taken:
            if peers:
                cu.cuMemcpyPeerAsync(to, peers[0], start, peers[1], width, queue)
            else:
                cu.cuMemcpyAsync(to, start, width, queue)
            continue
        space = cu.CU_MEMORYTYPE_DEVICE if peers else cu.CU_MEMORYTYPE_UNIFIED
        box: dict[str, Any] = {
            "srcMemoryType": space,
            "srcDevice": start,
            "srcPitch": out_of,
            "srcHeight": layer_out_of // out_of,
            "dstMemoryType": space,
            "dstDevice": to,
            "dstPitch": into,
            "dstHeight": layer_into // into,
            "WidthInBytes": width,
            "Height": height,
            "Depth": depth,
        }
        if peers:
            peer_box = cu.CUDA_MEMCPY3D_PEER(dstContext=peers[0], srcContext=peers[1], **box)
            cu.cuMemcpy3DPeerAsync(peer_box, queue)
        else:
            cu.cuMemcpy3DAsync(cu.CUDA_MEMCPY3D(**box), queue)
