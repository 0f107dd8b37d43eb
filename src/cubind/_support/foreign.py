"""Read other libraries' device arrays, through the CUDA Array Interface or DLPack."""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from cubind._support.blocks import ffi, pointer_to
from cubind._support.text import bytes_at
from cubind._typing import Any, NamedTuple, Protocol

DLPACK_CPU, DLPACK_CUDA, DLPACK_PINNED, DLPACK_MANAGED = 1, 2, 3, 13
DLPACK_TYPES = {
    **{f"i{size}": (0, 8 * size) for size in (1, 2, 4, 8)},
    **{f"u{size}": (1, 8 * size) for size in (1, 2, 4, 8)},
    **{f"f{size}": (2, 8 * size) for size in (2, 4, 8)},
    **{f"c{size}": (5, 8 * size) for size in (4, 8, 16)},
    "bfloat16": (4, 16),
    "b1": (6, 8),
    "float8_e3m4": (7, 8),
    "float8_e4m3": (8, 8),
    "float8_e4m3b11fnuz": (9, 8),
    "float8_e4m3fn": (10, 8),
    "float8_e4m3fnuz": (11, 8),
    "float8_e5m2": (12, 8),
    "float8_e5m2fnuz": (13, 8),
    "float8_e8m0fnu": (14, 8),
}
"""DLPack's code and number of bits, by typestr."""
_DLPACK_TYPESTRS = {(*code, 1): typestr for typestr, code in DLPACK_TYPES.items()}
_DLPACK_READ_ONLY, _DLPACK_IS_COPIED = 1, 2
_DLPACK_NO_SYNCHRONIZATION, _LEGACY_STREAM = -1, 1
_VERSIONED_HEAD = struct.Struct("IIPPQ")  # major, minor, context, deleter, flags
DLPACK_TENSOR = struct.Struct("PiiiBBHPPQ")
_new = tuple.__new__  # half the cost of a named tuple's constructor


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
        size = self.itemsize
        if self.strides is None or 0 in self.shape:
            for length in self.shape:
                size *= length
            return size
        return size + sum((n - 1) * step for n, step in zip(self.shape, self.strides, strict=True))


def typestr_of(dtype: Any) -> str:
    """Name a NumPy type: "f4", "V16" for a record, "bfloat16", or ">f4" in a foreign byte order."""
    if dtype.isbuiltin == 2:  # defined by another package
        return str(dtype.name)
    return str(dtype.str[1:]) if dtype.isnative else f">{dtype.str[1:]}"


def size_of(typestr: str) -> int:
    """Return the size of a number."""
    return DLPACK_TYPES[typestr][1] // 8


def spell(typestr: str) -> str:
    """Write a typestr for an error message."""
    if typestr.endswith("*"):
        return f"pointer to {spell(typestr[:-1])}" if typestr[:-1] else "pointer"
    if typestr.startswith(">"):
        return f"big-endian {spell(typestr[1:])}"
    names = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
    if typestr[0] in names and typestr[1:].isdigit():
        return f"{names[typestr[0]]}{8 * int(typestr[1:])}"
    if typestr[0] == "V":
        return f"record of {typestr[1:]} bytes"
    return "bool" if typestr == "b1" else typestr


def layout_of(array: Any, where: str) -> Layout | None:
    """Describe a device array, or return None for anything else."""
    cls: Any = type(array)
    return _reader(cls)(array, where)


def host_layout_of(array: Any, where: str) -> Layout | None:
    """Describe a NumPy array or a tensor in host memory, or return None for anything else."""
    numpy = sys.modules.get("numpy")
    if not (numpy and isinstance(array, numpy.ndarray)):
        return _from_dlpack(array, (DLPACK_CPU, DLPACK_PINNED), where)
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


@lru_cache(256)
def _reader(cls: type) -> Callable[[Any, str], Layout | None]:
    if hasattr(cls, "_as_layout"):  # one of cubind.gpu, whose protocols would order streams
        return lambda array, where: array._as_layout()
    torch = sys.modules.get("torch")
    if torch and cls in (torch.Tensor, torch.nn.Parameter):
        return partial(_from_tensor, {}, torch.strided)
    return _from_interface


def _from_tensor(
    elements: dict[Any, tuple[int, str]], strided: object, tensor: Any, where: str
) -> Layout | None:
    """Read a usual tensor directly, in a third of the time that its protocols take.

    `elements` has what they said of each type of element.
    """
    element = elements.get(tensor.dtype)
    if element and tensor.is_cuda and tensor.layout is strided and tensor.is_contiguous():
        if not (tensor.is_conj() or tensor.is_neg()) and (address := tensor.data_ptr()):
            fields = address, tuple(tensor.shape), None, *element, False, tensor, None
            _require_storage(tensor, tensor.nbytes, where)
            return _new(Layout, fields)
    if layout := _from_interface(tensor, where):
        elements[tensor.dtype] = layout.itemsize, layout.typestr
    return layout


@lru_cache(256)
def _element(typestr: str) -> tuple[int, str]:
    order, code = typestr[0], typestr[1:]
    itemsize = int(code[1:].partition("[")[0]) * (4 if code[0] == "U" else 1)
    return itemsize, typestr if order == ">" and itemsize > 1 else code


def _require_storage(tensor: Any, span: int, where: str) -> None:
    """PyTorch lets a tensor's storage shrink under it, as sharded training does to save memory."""
    needed = tensor.storage_offset() * tensor.itemsize + span
    if (have := tensor.untyped_storage().nbytes()) < needed and span:
        raise ValueError(f"{where} needs {needed} bytes, but its storage was resized to {have}")


def _require_resolved(array: Any, where: str) -> None:
    if hasattr(array, "is_conj") and (array.is_conj() or array.is_neg()):
        raise ValueError(f"{where} is conjugated or negated in name only: resolve it first")


def _backed(array: Any, layout: Layout, where: str) -> Layout:
    """Return the layout, unless the array lacks the memory that its shape claims."""
    if hasattr(array, "untyped_storage"):
        _require_storage(array, layout.span(), where)
    if not layout.address and layout.span():
        raise ValueError(f"{where} has shape {tuple(layout.shape)}, but no memory")
    return layout


def _from_interface(array: Any, where: str) -> Layout | None:
    _require_resolved(array, where)
    try:
        interface = array.__cuda_array_interface__
    except (AttributeError, KeyError, RuntimeError, TypeError):
        # PyTorch raises for float8 and for tensors that need gradients.
        return _from_dlpack(array, (DLPACK_CUDA, DLPACK_MANAGED), where)
    if interface.get("mask") is not None:
        raise ValueError(f"{where} is a masked array")
    address, readonly = interface["data"]
    itemsize, typestr = _element(interface["typestr"])
    if itemsize <= 2 and typestr[0] != ">":  # the interface has no names for the small floats
        name = str(getattr(array, "dtype", "")).rpartition(".")[2]
        typestr = name if name in DLPACK_TYPES else typestr
    shape, strides = interface["shape"], interface.get("strides")
    readonly, stream = bool(readonly), interface.get("stream")
    fields = address or 0, shape, strides, itemsize, typestr, readonly, array, stream
    return _backed(array, _new(Layout, fields), where)


@cache
def _capsule_functions() -> tuple[Any, Any]:
    import ctypes

    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    api = ctypes.pythonapi
    return name(("PyCapsule_GetName", api)), pointer(("PyCapsule_GetPointer", api))


def tensor_in(capsule: object, where: str) -> tuple[int, int]:
    """Return the address of the tensor in a DLPack capsule, and its flags."""
    get_name, get_pointer = _capsule_functions()
    name = get_name(capsule)
    at = get_pointer(capsule, name)
    if name == b"dltensor":
        return at, 0
    if name != b"dltensor_versioned":
        raise TypeError(f"{where} gave a capsule named {name!r}, which holds no DLPack tensor")
    major, _, _, _, flags = _VERSIONED_HEAD.unpack(bytes_at(at, _VERSIONED_HEAD.size))
    if major != 1:
        raise TypeError(f"{where} speaks version {major} of DLPack, not 1")
    return at + _VERSIONED_HEAD.size, flags


def mark_as_copied(capsule: object) -> None:
    """Set the flag that says so. A capsule from before DLPack 1.0 has no flags."""
    get_name, get_pointer = _capsule_functions()
    if (name := get_name(capsule)) == b"dltensor_versioned":
        head = ffi.buffer(pointer_to(get_pointer(capsule, name)), _VERSIONED_HEAD.size)
        *fields, flags = _VERSIONED_HEAD.unpack(head)
        _VERSIONED_HEAD.pack_into(head, 0, *fields, flags | _DLPACK_IS_COPIED)


def dlpack_device(array: Any) -> int | None:
    """Return the kind of device that holds an array, or None if it does not speak DLPack."""
    return int(array.__dlpack_device__()[0]) if hasattr(array, "__dlpack__") else None


def capsule_of(array: Any, stream: int) -> object:
    """Export an array, which makes `stream` wait until it is ready."""
    if getattr(array, "requires_grad", False):
        array = array.detach()
    # A producer takes no stream for host memory, pinned or not.
    given = None if dlpack_device(array) in (DLPACK_CPU, DLPACK_PINNED) else stream
    try:
        return array.__dlpack__(stream=given, max_version=(1, 0))
    except TypeError:  # a producer from before DLPack 1.0
        return array.__dlpack__(stream=given)


def _from_dlpack(array: Any, devices: tuple[int, ...], where: str) -> Layout | None:
    if dlpack_device(array) not in devices:
        return None
    _require_resolved(array, where)
    # JAX takes -1 for a stream's address, and does not flag its arrays as read-only here.
    jax = type(array).__module__.startswith("jax")
    # The capsule stays unconsumed, so its own destructor lets the array go.
    capsule = capsule_of(array, _LEGACY_STREAM if jax else _DLPACK_NO_SYNCHRONIZATION)
    at, flags = tensor_in(capsule, where)
    fields = DLPACK_TENSOR.unpack(bytes_at(at, DLPACK_TENSOR.size))
    data, _, _, ndim, code, bits, lanes, shape_at, strides_at, offset = fields
    if bits * lanes % 8:
        raise TypeError(f"{where} has elements of {bits * lanes} bits, not of whole bytes")
    itemsize = bits * lanes // 8
    shape = struct.unpack(f"{ndim}q", bytes_at(shape_at, 8 * ndim))
    strides = None
    if strides_at:
        strides = [n * itemsize for n in struct.unpack(f"{ndim}q", bytes_at(strides_at, 8 * ndim))]
    typestr = _DLPACK_TYPESTRS.get((code, bits, lanes), f"V{itemsize}")
    readonly = jax or bool(flags & _DLPACK_READ_ONLY)
    layout = Layout(data + offset, shape, strides, itemsize, typestr, readonly, capsule)
    return _backed(array, layout, where)
