"""Lend an array to another library, through the CUDA Array Interface or DLPack."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, Any
from weakref import finalize

import numpy as np

from cubind import driver as cu
from cubind._support.blocks import ffi, pointer_to
from cubind._support.foreign import (
    DLPACK_CUDA,
    DLPACK_TENSOR,
    DLPACK_TYPES,
    mark_as_copied,
    tensor_in,
)
from cubind._support.streams import LEGACY
from cubind.gpu import ordering

if TYPE_CHECKING:
    from cubind.gpu.array import Array

_DLPACK_CPU = 1, 0
_NO_SYNCHRONIZATION = -1


def _hand_over(array: Array, stream: int) -> None:
    """Make the consumer's stream wait for the array, which it may then write."""
    with array.device as device:
        queue = cu.CUstream(stream)
        ordering.before(device, queue, [(array, True)])


def array_interface(array: Array) -> dict[str, Any]:
    # The legacy stream outlives any consumer, and is where one that ignores the entry works.
    _hand_over(array._live("__cuda_array_interface__"), LEGACY)
    interface = {
        "version": 3,
        "shape": array.shape,
        "typestr": array.dtype.str,
        "data": (array._address if array._nbytes else 0, False),
        "strides": array._gaps,
        "stream": LEGACY,
    }
    if array.dtype.names:
        interface["descr"] = array.dtype.descr
    return interface


class _Loan(bytearray):
    """One byte that keeps an array alive until the consumer is done."""

    array: Array


def capsule(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> object:
    array._live("__dlpack__")
    if dl_device is not None and tuple(dl_device) != array.__dlpack_device__():
        if tuple(dl_device) != _DLPACK_CPU or copy is False:
            raise BufferError(f"this array cannot be exported to DLPack device {dl_device}")
        if stream is not None:
            raise ValueError("an export to the host takes no stream")
        return _export(array.to_host(), max_version, copy=True)
    code = DLPACK_TYPES.get("u8" if array._rows else array._typestr or "")
    if code is None:
        raise BufferError(f"DLPack has no elements of type {array.dtype}")
    if stream is not None and (not isinstance(stream, int) or stream == 0 or stream < -1):
        raise ValueError(f"{stream!r} is not a stream to DLPack; the legacy stream is 1")
    if copy:
        array = array.device.to_device(array)
    if stream != _NO_SYNCHRONIZATION or copy:
        _hand_over(array, LEGACY if stream in (None, -1) else stream or 0)

    # NumPy makes the capsule: a deleter has to be C, as it may run on any thread and at exit.
    loan = _Loan(1)
    loan.array = array
    stand_in = np.ndarray(array.shape, np.uint8, loan, strides=(0,) * array.ndim)
    exported = _export(stand_in, max_version)
    at = tensor_in(exported, "NumPy")[0]
    tensor = ffi.buffer(pointer_to(at), DLPACK_TENSOR.size)
    *_, shape_at, strides_at, _ = DLPACK_TENSOR.unpack(tensor)
    if strides_at:
        steps = (stride // array.dtype.itemsize for stride in array.strides)
        strides = ffi.buffer(pointer_to(strides_at), 8 * array.ndim)
        struct.pack_into(f"{array.ndim}q", strides, 0, *steps)
    place = array._address if array._nbytes else 0, DLPACK_CUDA, array.device.ordinal
    DLPACK_TENSOR.pack_into(tensor, 0, *place, array.ndim, *code, 1, shape_at, strides_at, 0)
    if copy:
        mark_as_copied(exported)
    _count_as_view(array, loan)
    return exported


def _export(host: Any, max_version: tuple[int, int] | None, **options: Any) -> object:
    try:
        return host.__dlpack__(max_version=max_version, **options)
    except TypeError:  # NumPy before 2.1
        return host.__dlpack__()


def _count_as_view(array: Array, loan: _Loan) -> None:
    """Have an explicit release refused for as long as the loan lasts."""
    root, token = array._resource.root, object()
    if root.address:
        if root.views is None:
            root.views = set()
        root.views.add(token)
        finalize(loan, root.views.discard, token).atexit = False
