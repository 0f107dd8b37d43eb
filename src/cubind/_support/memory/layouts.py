"""Read what an array says of itself, through the CUDA Array Interface or DLPack."""

from __future__ import annotations

import sys
from typing import Any, Protocol

from cubind._support.core.layout import Layout
from cubind._support.core.native import Scratch, bytes_at, fill_tensor, integers_at
from cubind._support.core.timelines import LEGACY
from cubind._support.memory import dlpack
from cubind._support.memory.frameworks import CuPy, framework_of
from cubind._support.memory.typestrs import typestr_of

# The offsets of the fields of a DLTensor, which DLPack fixes.
_DATA, _DEVICE_KIND, _DEVICE, _NDIM, _CODE, _BITS, _LANES = 0, 8, 12, 16, 20, 21, 22
_SHAPE, _STRIDES, _OFFSET = 24, 32, 40
_TENSOR_SIZE = dlpack.TENSOR.size


class SupportsCudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[int, int]: ...


def layout_of(array: Any, where: str) -> Layout | None:
    """Describe another library's device array, or return None for anything else."""
    _require_resolved(array, where)
    framework, layout = framework_of(array), None
    if framework is not None and framework.describe_function:
        layout = exchanged(framework.describe_function, array, dlpack.CUDA, where)
    elif isinstance(framework, CuPy) and type(array) is framework.array_type:
        layout = _of_cupy(array)
    if layout is not None:
        return _backed(array, layout, where)
    layout = _from_protocols(array, where)
    if layout is not None and framework is not None:
        layout.device = framework.device_of(array)
    return layout


def exchanged(function: int, array: Any, device_kind: int, where: str) -> Layout | None:
    """Describe an array through DLPack's exchange table, if it has memory on that kind of device.

    The table cannot say that an array is read-only. PyTorch's never are.
    """
    tensor = Scratch()
    tensor.allocate(_TENSOR_SIZE, 1)
    try:
        fill_tensor(function, array, tensor)
    except (BufferError, RuntimeError):  # The slower protocols have a clearer word for it.
        return None
    if tensor.read(_DEVICE_KIND, "i") != device_kind or not tensor.read(_DATA, "Q"):
        return None
    layout = _described(tensor, array, where)
    layout.device = tensor.read(_DEVICE, "i")
    if layout.contiguous():
        layout.strides = None
    return layout


def _described(tensor: Scratch, source: object, where: str) -> Layout:
    """Read a `DLTensor`."""
    code, bits, lanes = tensor.read(_CODE, "B"), tensor.read(_BITS, "B"), tensor.read(_LANES, "H")
    if bits * lanes % 8:
        raise TypeError(f"{where} has elements of {bits * lanes} bits, not of whole bytes")
    itemsize, ndim, strides = bits * lanes // 8, tensor.read(_NDIM, "i"), None
    if strides_at := tensor.read(_STRIDES, "Q"):
        strides = [step * itemsize for step in integers_at(strides_at, ndim)]
    shape = integers_at(tensor.read(_SHAPE, "Q"), ndim)
    typestr = dlpack.TYPESTRS.get((code, bits, lanes)) or f"V{itemsize}"
    address = tensor.read(_DATA, "Q") + tensor.read(_OFFSET, "Q")
    return Layout(address, shape, strides, itemsize, typestr, False, source)


def _of_cupy(array: Any) -> Layout | None:
    """Its attributes are several times quicker to read than its `__cuda_array_interface__`."""
    data, dtype = array.data, array.dtype
    if not array.size:
        return None
    strides = None if array.flags.c_contiguous else array.strides
    layout = Layout(data.ptr, array.shape, strides, dtype.itemsize, typestr_of(dtype), False, array)
    layout.device = data.device_id
    return layout


def _from_protocols(array: Any, where: str) -> Layout | None:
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
    layout = Layout(address or 0, shape, strides, itemsize, typestr, bool(readonly), array)
    layout.stream = stream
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
    tensor = Scratch()
    tensor.allocate(_TENSOR_SIZE, 1)
    tensor.data[:] = bytes_at(at, _TENSOR_SIZE)
    layout = _described(tensor, capsule, where)
    layout.readonly = jax or bool(flags & dlpack.READ_ONLY)
    return _backed(array, layout, where)
