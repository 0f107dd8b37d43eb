"""Read other libraries' device arrays, through the CUDA Array Interface or DLPack."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from cubind._support.text import bytes_at

_DLPACK_DEVICES = {2, 3, 13}  # CUDA, pinned host and managed memory
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_DLPACK_BFLOAT = 4
_DLPACK_READ_ONLY = 1
_DLPACK_NO_SYNCHRONIZATION = -1
_VERSIONED_HEAD = struct.Struct("IIPPQ")  # major, minor, context, deleter, flags
_TENSOR = struct.Struct("PiiiBBHPPQ")


class SupportsCudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[int, int]: ...


class Layout(NamedTuple):
    """An array's memory. `strides` are in bytes, or None for C order."""

    address: int
    shape: Sequence[int]
    strides: Sequence[int] | None
    itemsize: int
    typestr: str
    readonly: bool
    source: object

    def contiguous(self) -> bool:
        expected = self.itemsize
        for length, stride in zip(self.shape[::-1], (self.strides or ())[::-1], strict=False):
            if length > 1 and stride != expected:
                return 0 in self.shape
            expected *= length
        return True

    def span(self) -> int:
        """Return the number of bytes from the first element to the end of the last."""
        size = self.itemsize
        if self.strides is None or 0 in self.shape:
            for length in self.shape:
                size *= length
            return size
        return size + sum((n - 1) * step for n, step in zip(self.shape, self.strides, strict=True))


def layout_of(array: Any, where: str) -> Layout | None:
    """Describe a device array, or return None for anything else."""
    try:
        interface = array.__cuda_array_interface__
    except (AttributeError, KeyError, RuntimeError, TypeError):
        # PyTorch raises for float8 and for tensors that need gradients.
        return _from_dlpack(array, where)
    if interface.get("mask") is not None:
        raise ValueError(f"{where} is a masked array")
    address, readonly = interface["data"]
    typestr = interface["typestr"][1:]
    if typestr == "V2" and hasattr(array, "__dlpack__") and "bfloat16" in str(array.dtype):
        return _from_dlpack(array, where)
    itemsize = int(typestr[1:].partition("[")[0]) * (4 if typestr[0] == "U" else 1)
    shape, strides = interface["shape"], interface.get("strides")
    return Layout(address or 0, shape, strides, itemsize, typestr, bool(readonly), array)


@cache
def _capsule_functions() -> tuple[Any, Any]:
    import ctypes

    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    api = ctypes.pythonapi
    return name(("PyCapsule_GetName", api)), pointer(("PyCapsule_GetPointer", api))


def _from_dlpack(array: Any, where: str) -> Layout | None:
    if not hasattr(array, "__dlpack__") or array.__dlpack_device__()[0] not in _DLPACK_DEVICES:
        return None
    if getattr(array, "requires_grad", False):
        array = array.detach()
    try:
        capsule = array.__dlpack__(stream=_DLPACK_NO_SYNCHRONIZATION, max_version=(1, 0))
    except TypeError:  # a producer from before DLPack 1.0
        capsule = array.__dlpack__(stream=_DLPACK_NO_SYNCHRONIZATION)
    # The capsule stays unconsumed, so its own destructor lets the array go.
    get_name, get_pointer = _capsule_functions()
    name = get_name(capsule)
    at, flags = get_pointer(capsule, name), 0
    if name == b"dltensor_versioned":
        major, _, _, _, flags = _VERSIONED_HEAD.unpack(bytes_at(at, _VERSIONED_HEAD.size))
        if major != 1:
            raise TypeError(f"{where} speaks version {major} of DLPack, not 1")
        at += _VERSIONED_HEAD.size
    fields = _TENSOR.unpack(bytes_at(at, _TENSOR.size))
    data, _, _, ndim, code, bits, lanes, shape_at, strides_at, offset = fields
    if bits * lanes % 8:
        raise TypeError(f"{where} has elements of {bits * lanes} bits, not of whole bytes")
    itemsize = bits * lanes // 8
    shape = struct.unpack(f"{ndim}q", bytes_at(shape_at, 8 * ndim))
    strides = None
    if strides_at:
        strides = [n * itemsize for n in struct.unpack(f"{ndim}q", bytes_at(strides_at, 8 * ndim))]
    typestr = f"{_DLPACK_KINDS.get(code, 'V') if lanes == 1 else 'V'}{itemsize}"
    if (code, bits, lanes) == (_DLPACK_BFLOAT, 16, 1):
        typestr = "bfloat16"
    readonly = bool(flags & _DLPACK_READ_ONLY)
    return Layout(data + offset, shape, strides, itemsize, typestr, readonly, capsule)
