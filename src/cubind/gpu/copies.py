"""Copy between host and device, or between devices, whatever the strides.

Each function needs the device's context to be current.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cubind import driver as cu
from cubind._support import Pointer, order
from cubind._support.core import spaces
from cubind._support.core.layout import Layout
from cubind._support.lifetime.streams import stream_is_capturing
from cubind._support.memory.arrays import ArrayPointer
from cubind.gpu import boxes, staging

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cubind.gpu.device import Device

STAGED_BYTES = 32 << 20
"""From this size on, copying through pinned buffers on several threads beats the driver."""

_LARGEST_SNAPSHOT = 1 << 20
"""Up to this size, copying a source on the host is better than waiting for its stream."""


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
    boxes.copy(into, out_of, queue, peers)
    work.queued()


def _host_layout(start: Pointer, array: NDArray[Any]) -> Layout:
    return Layout(start.raw, array.shape, None, array.itemsize, "", False, array)
