"""Copy between host and device, or on a device, whatever the strides."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from cubind import driver as cu
from cubind._support import device as device_memory
from cubind._support import spaces
from cubind._support.foreign import (
    DLPACK_MANAGED,
    DLPACK_PINNED,
    Layout,
    dlpack_device,
    host_layout_of,
    layout_of,
)
from cubind._support.library import TRACE
from cubind.gpu import ordering, shapes
from cubind.gpu.handles import check
from cubind.gpu.producers import context_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cubind._support.contexts import Context
    from cubind.gpu.array import Array
    from cubind.gpu.streams import StreamLike

STAGED_BYTES = 32 << 20
"""From this size on, copying through pinned buffers on several threads beats the driver."""

_LARGEST_SNAPSHOT = 1 << 20
"""Up to this size, copying a source on the host is better than waiting for its stream."""
_LARGEST_PITCH = (1 << 31) - 1


def foreign(source: Any, where: str) -> Layout | None:
    """Describe another library's array in device memory, or its tensor in pinned memory."""
    layout = layout_of(source, where)
    if layout is None and dlpack_device(source) == DLPACK_PINNED:
        layout = host_layout_of(source, where)
    return layout and layout._replace(source=source)


def _direct(array: Array, host: NDArray[Any], upward: bool) -> bool:
    """Make the usual copy, of a whole block that only the default stream uses."""
    device, access = array._device, array._access
    lane = access.writing if upward else access.reading
    if lane is None or lane is not array._resource.home or lane.watched or TRACE:
        return False
    default, nbytes = device._default._resource, array._nbytes
    if lane is not default.timeline or not default.live or array._gaps:
        return False
    if not (0 < nbytes < STAGED_BYTES and host.flags.c_contiguous):
        return False
    with device:
        status = device._bounce.copy(array._address, host, nbytes, upward)
    if upward:
        lane.dirty = True  # the copy may still be under way, ahead of the lane's next work
    check(status, "cuMemcpyHtoD" if upward else "cuMemcpyDtoH")
    return True


def upload(target: Array, source: NDArray[Any], stream: StreamLike, where: str) -> None:
    """Copy from pageable memory."""
    if stream is None and _direct(target, source, True):
        return
    if not source.flags.c_contiguous:
        source = np.ascontiguousarray(source).reshape(source.shape)
    with target._device as device:
        queue = _begin(target, True, stream, where)
        if not target._nbytes or _staged(target, source, queue, True):
            return
        if target._gaps:
            boxes(target._as_layout(), _host_layout(source), queue)
            queue._resource.timeline.use(target, cu.HostPointer(source))
            cu.cuStreamSynchronize(queue)
        elif stream is None:
            cu.cuMemcpyHtoD(target, source)
        else:
            _upload_on(queue, target, source)
        if target._module and stream is None:
            device.default_stream.record().synchronize()  # any stream's kernels may read it next


def _upload_on(queue: cu.CUstream, target: Array, source: NDArray[Any]) -> None:
    """CUDA may read even a pageable source after its call has returned, so do not let it."""
    if spaces.device_address(_host_layout(source).address, source.nbytes) is not None:
        cu.cuMemcpyHtoDAsync(target, source, None, queue)  # another library has pinned it
    elif source.nbytes <= _LARGEST_SNAPSHOT:
        cu.cuMemcpyHtoDAsync(target, source.copy(), None, queue)
    else:
        cu.cuMemcpyHtoDAsync(target, source, None, queue)
        cu.cuStreamSynchronize(queue)


def download(out: NDArray[Any], source: Array, stream: StreamLike, where: str) -> None:
    """Copy to pageable memory, and wait."""
    if stream is None and _direct(source, out, False):
        return
    target = out if out.flags.c_contiguous else np.empty(out.shape, out.dtype)
    with source._device:
        queue = _begin(source, False, stream, where)
        if not source._nbytes or _staged(source, target, queue, False):
            pass
        elif source._gaps:
            boxes(_host_layout(target), source._as_layout(), queue)
            queue._resource.timeline.use(source, cu.HostPointer(target))
            cu.cuStreamSynchronize(queue)
        elif stream is None:
            cu.cuMemcpyDtoH(target, source)
        else:
            cu.cuMemcpyDtoHAsync(target, source, None, queue)
            cu.cuStreamSynchronize(queue)
    if target is not out:
        out[...] = target


def _begin(array: Array, writes: bool, stream: StreamLike, where: str) -> cu.CUstream:
    queue = array._device._stream(stream, where)
    if stream is not None and ordering.capturing(queue) is not None:
        raise ValueError(f"{where}: a captured copy needs host memory from device.pinned")
    ordering.before(array._device, queue, [(array, writes)])
    return queue


def _staged(array: Array, host: NDArray[Any], queue: cu.CUstream, upward: bool) -> bool:
    if array._nbytes < STAGED_BYTES or array._gaps:
        return False
    from cubind.gpu import staging

    return staging.copy(array, host, queue, upward)


def between(target: Array, source: Array | Layout, stream: StreamLike, where: str) -> None:
    """Copy between arrays that a device can reach."""
    target._live(where)
    if not target._nbytes:
        return
    device, to_host = target._device, target._resource.host_visible
    if isinstance(source, Layout):
        layout, used = source, source.source
        pointer = device_memory(used, f"{where}(source)", strided=True)
        from_host = dlpack_device(used) in (DLPACK_PINNED, DLPACK_MANAGED)
    else:
        layout, used, pointer = source._live(where)._as_layout(), source, source
        device = source._device if to_host else device
        from_host = source._resource.host_visible
    if layout.address < target._address + target._nbytes:
        if target._address < layout.address + pointer._nbytes:  # CUDA leaves overlaps undefined
            spare = device.empty(target._shape, target._dtype, stream)
            between(spare, source, stream, where)
            between(target, spare, stream, where)
            return
    with device:
        queue = device._stream(stream, where)
        home = None if from_host else _context_of(source)
        peers = None
        if home and home is not device._bookkeeping and not to_host:
            peers = cu.CUcontext(device._context), cu.CUcontext(home.address)
        producers = ordering.before(device, queue, [(used, False), (target, True)], home)
        if peers or target._gaps or not layout.contiguous():
            boxes(target._as_layout(), layout, queue, peers)
            queue._resource.timeline.use(target, pointer)
        else:
            cu.cuMemcpyAsync(target, pointer, target._nbytes, queue)
        ordering.after(device, queue, producers)
        if stream is None and (to_host or from_host or target._module):
            cu.cuStreamSynchronize(queue)


def _context_of(source: Array | Layout) -> Context | None:
    if isinstance(source, Layout):
        return context_of(source.address)
    return source._device._bookkeeping


def _host_layout(array: NDArray[Any]) -> Layout:
    address = array.__array_interface__["data"][0]
    return Layout(address, array.shape, None, array.itemsize, "", False, array)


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


def boxes(
    target: Layout,
    source: Layout,
    queue: cu.CUstream,
    peers: tuple[cu.CUcontext, cu.CUcontext] | None = None,
) -> None:
    """Queue a copy as few boxes as CUDA can take. `peers` are the two sides' contexts.

    Only the peer functions can copy between pools that have no access to each other's devices.
    """
    width, axes, taken = plan(target, source)
    height, into, out_of = axes[0] if taken else (1, 0, 0)
    depth, layer_into, layer_out_of = axes[1] if taken > 1 else (1, height * into, height * out_of)
    for index in product(*(range(axis[0]) for axis in axes[taken:])):
        steps = list(zip(index, axes[taken:], strict=True))
        to = target.address + sum(at * axis[1] for at, axis in steps)
        start = source.address + sum(at * axis[2] for at, axis in steps)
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
