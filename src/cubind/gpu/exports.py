"""Lend an array to another library, through the CUDA Array Interface or DLPack."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, Any

import numpy as np

from cubind import driver as cu
from cubind._support import order
from cubind._support.core.blocks import ffi, pointer_to
from cubind._support.core.resources import View
from cubind._support.core.timelines import LEGACY, PER_THREAD
from cubind._support.lifetime.loans import lend
from cubind._support.lifetime.streams import is_capturing, own_timeline
from cubind._support.memory import dlpack
from cubind._support.memory.frameworks import CurrentStream, current_streams

if TYPE_CHECKING:
    from cubind.gpu.array import Array


def _hand_over(array: Array, stream: int, where: str) -> None:
    """Make the borrower's streams wait for the array, which they may then write."""
    with array.device:
        work = order(cu.CUstream(stream), where, writes=(array._pointer,))
        work.queued()
        if work.timeline:
            work.timeline.share()


def array_interface(array: Array) -> dict[str, Any]:
    """This protocol never says when the borrower is done, so the loan lasts as the array does."""
    where = "__cuda_array_interface__"
    pointer, device = array._pointer._live(where), array.device
    if array._loan is None:
        streams = [CurrentStream(LEGACY, None)]
        array._loan = streams, lend(pointer, device._context, streams)
    streams, current = array._loan[0], current_streams(device.ordinal)
    streams += [new for new in current if all(new.address != old.address for old in streams)]
    capturing = [stream.address for stream in current if is_capturing(stream.address)]
    _hand_over(array, capturing[0] if capturing else LEGACY, where)
    interface = {
        "version": 3,
        "shape": array.shape,
        "typestr": array.dtype.str,
        "data": (pointer.raw if array.nbytes else 0, False),
        "strides": pointer._layout.strides,
        "stream": LEGACY,  # It outlives any borrower, and is where one that ignores this works.
    }
    if array.dtype.names:
        interface["descr"] = array.dtype.descr
    return interface


def _lasting(address: int, ordinal: int) -> list[CurrentStream] | None:
    """Return the borrower's stream with what keeps it alive, or None if nothing is known to."""
    if address <= PER_THREAD:
        return [CurrentStream(address, None)]
    if own_timeline(ours := cu.CUstream(address)):
        return [CurrentStream(address, ours)]
    return [stream for stream in current_streams(ordinal) if stream.address == address] or None


class _Token(bytearray):
    """One byte that the borrower holds until it is done."""

    keeps: tuple[object, ...]


def capsule(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> object:
    typestr = array._pointer._live("__dlpack__")._layout.typestr
    if dl_device is not None and tuple(dl_device) != array.__dlpack_device__():
        if tuple(dl_device) != (dlpack.CPU, 0) or copy is False:
            raise BufferError(f"this array cannot be exported to DLPack device {dl_device}")
        if stream is not None:
            raise ValueError("an export to the host takes no stream")
        return _export(array.to_host(), max_version, copy=True)
    code = dlpack.TYPES.get("u8" if typestr.endswith("*") else typestr)
    if code is None:
        raise BufferError(f"DLPack has no elements of type {array.dtype}")
    if stream is not None and (not isinstance(stream, int) or stream == 0 or stream < -1):
        raise ValueError(f"{stream!r} is not a stream to DLPack; the legacy stream is 1")
    if copy:
        array = array.device.to_device(array)
    pointer, device = array._pointer, array.device
    theirs = LEGACY if stream is None or stream == dlpack.NO_SYNCHRONIZATION else stream
    if stream != dlpack.NO_SYNCHRONIZATION or copy:
        _hand_over(array, theirs, "__dlpack__")

    # NumPy makes the capsule: a deleter has to be C, as it may run on any thread and at exit.
    token = _Token(1)
    loan = lend(pointer, device._context, _lasting(theirs, device.ordinal))
    token.keeps = View(pointer._resource), loan
    stand_in = np.ndarray(array.shape, np.uint8, token, strides=(0,) * array.ndim)
    exported = _export(stand_in, max_version)
    tensor = ffi.buffer(pointer_to(dlpack.tensor_in(exported, "NumPy")[0]), dlpack.TENSOR.size)
    *_, shape_at, strides_at, _ = dlpack.TENSOR.unpack(tensor)
    if strides_at:
        steps = (stride // array.dtype.itemsize for stride in array.strides)
        strides = ffi.buffer(pointer_to(strides_at), 8 * array.ndim)
        struct.pack_into(f"{array.ndim}q", strides, 0, *steps)
    place = pointer.raw if array.nbytes else 0, dlpack.CUDA, device.ordinal
    dlpack.TENSOR.pack_into(tensor, 0, *place, array.ndim, *code, 1, shape_at, strides_at, 0)
    if copy:
        dlpack.mark_as_copied(exported)
    return exported


def _export(host: Any, max_version: tuple[int, int] | None, **options: Any) -> object:
    try:
        return host.__dlpack__(max_version=max_version, **options)
    except TypeError:  # NumPy before 2.1
        return host.__dlpack__()
