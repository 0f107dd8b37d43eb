"""Read what an array says of itself, through the CUDA Array Interface or DLPack."""

from __future__ import annotations

import struct
import sys
from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple, Protocol

from cubind._support.core.text import bytes_at
from cubind._support.core.timelines import LEGACY
from cubind._support.memory import dlpack
from cubind._support.memory.typestrs import typestr_of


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
    """What keeps the memory alive."""
    stream: int | None = None
    """The producer's, if it named one."""

    def contiguous(self) -> bool:
        if self.strides is None:
            return True
        expected = self.itemsize
        for length, stride in zip(self.shape[::-1], self.strides[::-1], strict=False):
            if length > 1 and stride != expected:
                return 0 in self.shape
            expected *= length
        return True

    def span(self) -> int:
        """Return the number of bytes from the first element to the end of the last."""
        if self.strides is None or 0 in self.shape:
            return prod(self.shape) * self.itemsize
        axes = zip(self.shape, self.strides, strict=True)
        return self.itemsize + sum((length - 1) * step for length, step in axes)


def layout_of(array: Any, where: str) -> Layout | None:
    """Describe another library's device array, or return None for anything else."""
    _require_resolved(array, where)
    try:
        interface = array.__cuda_array_interface__
    except (AttributeError, KeyError, RuntimeError, TypeError):
        # PyTorch raises for float8 and for tensors that need gradients.
        return _from_dlpack(array, (dlpack.CUDA, dlpack.MANAGED), where)
    if interface.get("mask") is not None:
        raise ValueError(f"{where} is a masked array")
    if (stream := interface.get("stream")) == 0:
        raise ValueError(f"{where}: __cuda_array_interface__ names stream 0, which is ambiguous")
    address, readonly = interface["data"]
    order, typestr = interface["typestr"][0], interface["typestr"][1:]
    itemsize = int(typestr[1:].partition("[")[0]) * (4 if typestr[0] == "U" else 1)
    if order == ">" and itemsize > 1:
        typestr = order + typestr
    elif itemsize <= 2:  # The interface has no names for the small floats.
        name = str(getattr(array, "dtype", "")).rpartition(".")[2]
        typestr = name if name in dlpack.TYPES else typestr
    shape, strides = interface["shape"], interface.get("strides")
    layout = Layout(address or 0, shape, strides, itemsize, typestr, bool(readonly), array, stream)
    return _backed(array, layout, where)


def host_layout_of(array: Any, where: str) -> Layout | None:
    """Describe a NumPy array or a tensor in host memory, or return None for anything else."""
    numpy = sys.modules.get("numpy")
    if not (numpy and isinstance(array, numpy.ndarray)):
        return _from_dlpack(array, (dlpack.CPU, dlpack.PINNED), where)
    if array.dtype.hasobject:
        raise TypeError(f"{where} holds Python objects, whose bytes mean nothing to CUDA")
    require_unmasked(array, where)
    address, readonly = array.__array_interface__["data"]
    typestr = typestr_of(array.dtype)
    return Layout(address, array.shape, array.strides, array.itemsize, typestr, readonly, array)


def require_unmasked(array: Any, where: str) -> None:
    """CUDA would see the values under a mask, and not the mask."""
    masks = sys.modules.get("numpy.ma")
    if masks and isinstance(array, masks.MaskedArray):
        if masks.flatten_mask(array.mask).any() if array.dtype.names else array.mask.any():
            raise ValueError(f"{where} has masked elements: pass its filled() values")


def _require_resolved(array: Any, where: str) -> None:
    if hasattr(array, "is_conj") and (array.is_conj() or array.is_neg()):
        raise ValueError(f"{where} is conjugated or negated in name only: resolve it first")


def _backed(array: Any, layout: Layout, where: str) -> Layout:
    """Return the layout, unless the array lacks the memory that its shape claims."""
    span = layout.span()
    if span and hasattr(array, "untyped_storage"):
        # PyTorch lets a tensor's storage shrink under it, as sharded training does.
        needed = array.storage_offset() * layout.itemsize + span
        if (have := array.untyped_storage().nbytes()) < needed:
            raise ValueError(f"{where} needs {needed} bytes, but its storage was resized to {have}")
    if span and not layout.address:
        raise ValueError(f"{where} has shape {tuple(layout.shape)}, but no memory")
    return layout


def is_jax(array: Any) -> bool:
    return type(array).__module__.startswith("jax")


def _from_dlpack(array: Any, devices: tuple[int, ...], where: str) -> Layout | None:
    if dlpack.device_kind(array) not in devices:
        return None
    _require_resolved(array, where)
    # JAX takes -1 for a stream's address, and does not flag its arrays as read-only here.
    jax = is_jax(array)
    # The capsule stays unconsumed, so its own destructor lets the array go.
    capsule = dlpack.capsule_of(array, LEGACY if jax else dlpack.NO_SYNCHRONIZATION)
    at, flags = dlpack.tensor_in(capsule, where)
    fields = dlpack.TENSOR.unpack(bytes_at(at, dlpack.TENSOR.size))
    data, _, _, ndim, code, bits, lanes, shape_at, strides_at, offset = fields
    if bits * lanes % 8:
        raise TypeError(f"{where} has elements of {bits * lanes} bits, not of whole bytes")
    itemsize = bits * lanes // 8
    shape = struct.unpack(f"{ndim}q", bytes_at(shape_at, 8 * ndim))
    strides = None
    if strides_at:
        strides = [n * itemsize for n in struct.unpack(f"{ndim}q", bytes_at(strides_at, 8 * ndim))]
    typestr = dlpack.TYPESTRS.get((code, bits, lanes), f"V{itemsize}")
    readonly = jax or bool(flags & dlpack.READ_ONLY)
    layout = Layout(data + offset, shape, strides, itemsize, typestr, readonly, capsule)
    return _backed(array, layout, where)
