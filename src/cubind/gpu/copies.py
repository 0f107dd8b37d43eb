"""Copy between host and device, or between devices, whatever the strides.

Each function needs the device's context to be current.
"""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Any

from cubind import driver as cu
from cubind._support import Pointer, order
from cubind._support.core import spaces
from cubind._support.core.layout import Layout
from cubind._support.core.resources import NOTHING
from cubind._support.lifetime.streams import stream_is_capturing
from cubind._support.memory.arrays import ArrayPointer
from cubind.gpu import shapes, staging

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cubind.gpu.device import Device

STAGED_BYTES = 32 << 20
"""From this size on, copying through pinned buffers on several threads beats the driver."""

_LARGEST_SNAPSHOT = 1 << 20
"""Up to this size, copying a source on the host is better than waiting for its stream."""
_LARGEST_PITCH = (1 << 31) - 1


def upload(
    device: Device,
    target: ArrayPointer,
    source: NDArray[Any],
    queue: cu.CUstream,
    where: str,
    waits: bool = True,
) -> None:
    """Copy from a NumPy array, which can be changed afterwards.

    Without `waits`, that is not so for one that another library has pinned.
    """
    _refuse_capture(queue, where)
    if not source.size:
        return
    if not waits and source.flags.c_contiguous:
        waits = spaces.device_address(cu.HostPointer(source).raw, source.nbytes) is None
    # CUDA may read even pageable memory after its call has returned.
    if not source.flags.c_contiguous or (waits and source.nbytes <= _LARGEST_SNAPSHOT):
        source, waits = source.copy(), False
    if _staged(device, target, source, queue, True):
        return
    host = cu.HostPointer(source)
    _copy(target, target._layout, host, _host_layout(host, source), queue, where)
    if waits:
        cu.cuStreamSynchronize(queue)


def download(
    device: Device, out: NDArray[Any], source: ArrayPointer, queue: cu.CUstream, where: str
) -> None:
    """Copy to a C-contiguous NumPy array, and wait."""
    _refuse_capture(queue, where)
    if out.size and not _staged(device, source, out, queue, False):
        host = cu.HostPointer(out)
        _copy(host, _host_layout(host, out), source, source._layout, queue, where)
        cu.cuStreamSynchronize(queue)


def _refuse_capture(queue: cu.CUstream, where: str) -> None:
    if stream_is_capturing(queue):
        raise ValueError(f"{where}: a captured copy needs host memory from device.pinned")


def _staged(
    device: Device, array: ArrayPointer, host: NDArray[Any], queue: cu.CUstream, upward: bool
) -> bool:
    if array._nbytes < STAGED_BYTES or array._layout.strides:
        return False
    return staging.copy(device, array, host, queue, upward)


def between(
    device: Device,
    target: ArrayPointer,
    source: ArrayPointer,
    queue: cu.CUstream,
    waits: bool,
    where: str,
) -> None:
    """Copy between arrays that a device can reach. With `waits`, wait if the host can too."""
    if not target._nbytes:
        return
    if source.raw < target.raw + target._nbytes and target.raw < source.raw + source._nbytes:
        # CUDA leaves overlaps undefined.
        spare = device.empty(source._layout.shape, f"V{source._layout.itemsize}", queue)._pointer
        between(device, spare, source, queue, waits, where)
        between(device, target, spare, queue, waits, where)
        return
    owner = spaces.context_of(source.raw)
    on_host, peers = owner is None or target._resource.host_visible, None
    if owner and not on_host and owner is not device._context:
        peers = cu.CUcontext(device._context.address), cu.CUcontext(owner.address)
    _copy(target, target._layout, source, source._layout, queue, where, peers)
    if waits and on_host and not stream_is_capturing(queue):
        cu.cuStreamSynchronize(queue)


def _copy(
    target: Pointer,
    into: Layout,
    source: Pointer,
    out_of: Layout,
    queue: cu.CUstream,
    where: str,
    peers: tuple[cu.CUcontext, cu.CUcontext] | None = None,
) -> None:
    if peers is None and into.contiguous() and out_of.contiguous():
        cu.cuMemcpyAsync(target, source, into.span(), queue)
        return
    work = order(queue, where, reads=(source,), writes=(target,))
    boxes(into, out_of, queue, peers)
    work.queued()


def _host_layout(start: Pointer, array: NDArray[Any]) -> Layout:
    return Layout(start.raw, array.shape, None, array.itemsize, "", False, array)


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


def boxes(
    target: Layout,
    source: Layout,
    queue: cu.CUstream,
    peers: tuple[cu.CUcontext, cu.CUcontext] | None = None,
) -> None:
    """Queue a copy as few boxes as CUDA can take. `peers` are the two sides' contexts.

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
