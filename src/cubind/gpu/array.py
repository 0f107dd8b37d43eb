"""Device memory with a shape and an element type."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, overload

import numpy as np

from cubind import driver as cu
from cubind._support import Handle, Pointer
from cubind._support.buffers import has_padding, skips_fields
from cubind._support.foreign import (
    DLPACK_CUDA,
    Layout,
    host_layout_of,
    require_unmasked,
    typestr_of,
)
from cubind._support.pointers import ArrayPointer
from cubind.gpu import copies, fills, ordering, shapes, values
from cubind.gpu.handles import made_by
from cubind.gpu.ordering import UNUSED, Access, History

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from cubind._support.foreign import SupportsDLPack
    from cubind._support.resources import Resource
    from cubind.gpu.device import Device
    from cubind.gpu.shapes import Shape, ShapeLike
    from cubind.gpu.streams import StreamLike

_Out = TypeVar("_Out", bound="np.ndarray[Any, Any] | SupportsDLPack")

_new = object.__new__


def element_type(dtype: DTypeLike, where: str) -> np.dtype[Any]:
    found = np.dtype(dtype)
    if found.hasobject or found.subdtype or not found.itemsize:
        raise TypeError(f"{where}: a device array cannot have elements of type {found}")
    return found


@lru_cache(256)
def _typestr(dtype: np.dtype[Any]) -> str:
    return sys.intern(typestr_of(dtype))


class Array(ArrayPointer, shares_registry=True):
    """An array on a device, from `Device.to_device`, `empty` or `zeros`. Indexing gives views."""

    __slots__ = (
        "_access",
        "_device",
        "_dtype",
        "_element",
        "_gaps",
        "_history",
        "_rows",
        "_shape",
    )

    _device: Device
    _shape: Shape
    _dtype: np.dtype[Any]
    _gaps: Shape | None
    """The strides, unless it is C-contiguous."""
    _element: str | None
    """The typestr, if that is all that a launch has to check."""
    _history: History
    _access: Access
    _rows: Sequence[Array]
    """What a table of pointers points to."""

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Device.to_device, empty or zeros", "CUdeviceptr")

    @property
    def _module(self) -> Resource | None:
        """The module of which this is a variable."""
        return self._resource.parent

    def _view(
        self, offset: int, shape: Shape, strides: Shape | None, dtype: np.dtype[Any]
    ) -> Array:
        memory, itemsize = self._live("a view of an array")._resource, dtype.itemsize
        view = place(
            self._device, memory, self._address + offset, shape, dtype, prod(shape) * itemsize
        )
        view._history, view._rows = self._history, self._rows
        view._access = self._access  # it covers any part of this array
        if strides and strides != shapes.packed(shape, itemsize):
            if not (layout := view._as_layout()._replace(strides=strides)).contiguous():
                view._gaps, view._nbytes, view._element = strides, layout.span(), None
        if self._rows:
            view._typestr, view._element = self._typestr, None
        return view

    def _as_layout(self) -> Layout:
        size, typestr = self._dtype.itemsize, self._typestr or ""
        return Layout(self._address, self._shape, self._gaps, size, typestr, self._readonly, self)

    @property
    def device(self) -> Device:
        return self._device

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def strides(self) -> Shape:
        return self._gaps or shapes.packed(self._shape, self._dtype.itemsize)

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return prod(self._shape)

    @property
    def nbytes(self) -> int:
        return prod(self._shape) * self._dtype.itemsize

    @property
    def pointer(self) -> cu.CUdeviceptr:
        """The first element's address, without type or shape. It keeps the memory alive."""
        pointer: cu.CUdeviceptr = self._live("Array.pointer")._part(0, self._nbytes)
        return pointer

    def _plain(self) -> Any:
        plain = ArrayPointer._wrap(self._address, self._resource)
        plain._nbytes, plain._readonly, plain._source = self._nbytes, self._readonly, self
        plain._typestr, plain._described = self._typestr, self._as_layout()
        return plain

    def _part(self, offset: int, nbytes: int) -> Any:
        part = cu.CUdeviceptr._wrap(self._address + offset, self._resource)
        part._nbytes = nbytes
        return part

    def __add__(self, offset: object) -> NoReturn:
        raise TypeError("an Array has no arithmetic: slice it, or offset array.pointer in bytes")

    __radd__ = __add__

    def __int__(self) -> NoReturn:
        raise TypeError("an Array is no number: use to_host(), or int(array.pointer)")

    def _refuse_value(self, *other: object) -> NoReturn:
        raise TypeError("an Array's values are on the device: read them with to_host()")

    __bool__ = __float__ = __complex__ = __contains__ = _refuse_value
    __lt__ = __le__ = __gt__ = __ge__ = _refuse_value

    def __eq__(self, other: object) -> bool:
        if other is None or (isinstance(other, Handle) and not isinstance(other, Array)):
            return NotImplemented  # a pointer does compare addresses
        self._refuse_value()

    __hash__ = object.__hash__

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError("an Array is on the device: copy it with to_host()")

    def _details(self) -> str:
        return f"{self._dtype}{list(self._shape)} on device {self._device.ordinal}, "

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array without dimensions has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Array:
        return self._view(*shapes.select(self._shape, self.strides, key), self._dtype)

    def __setitem__(self, key: Any, source: Any) -> None:
        self[key].copy_from(source)

    def reshape(self, shape: ShapeLike) -> Array:
        """Return a view with another shape. One length may be -1."""
        self._require_contiguous("reshape")
        stand_in = np.broadcast_to(np.uint8(0), self.size)
        found = stand_in.reshape(shapes.lengths(shape, "Array.reshape(shape)")).shape
        return self._view(0, found, None, self._dtype)

    def reinterpret(self, dtype: DTypeLike) -> Array:
        """Return a view of the same bytes as another type. The last length changes to fit."""
        self._require_contiguous("reinterpret")
        dtype = element_type(dtype, "Array.reinterpret(dtype)")
        shape = self._shape
        if dtype.itemsize != self._dtype.itemsize:
            row = prod(shape[-1:]) * self._dtype.itemsize
            if row % dtype.itemsize:
                raise ValueError(f"{row} bytes are not a whole number of {dtype} elements")
            shape = (*shape[:-1], row // dtype.itemsize)
        if self._address % dtype.alignment:
            raise ValueError(f"this view is not aligned for {dtype} elements")
        return self._view(0, shape, None, dtype)

    def view(self, dtype: DTypeLike) -> Array:  # type: ignore[override]
        """NumPy's name for `reinterpret`."""
        return self.reinterpret(dtype)

    def _require_contiguous(self, method: str) -> None:
        if self._gaps:
            raise ValueError(f"Array.{method} needs a C-contiguous array, not strides {self._gaps}")

    @overload
    def to_host(self, out: None = None, stream: StreamLike = None) -> NDArray[Any]: ...
    @overload
    def to_host(self, out: _Out, stream: StreamLike = None) -> _Out: ...
    def to_host(self, out: Any = None, stream: StreamLike = None) -> Any:
        """Copy to `out`, or to a new NumPy array, and return that.

        It waits for the copy, unless it is given both a stream and a pinned or managed `out`.
        """
        where = "Array.to_host"
        host: NDArray[Any] | None
        if out is None:
            out = host = np.empty(self._shape, self._dtype)
        else:
            host = out if isinstance(out, np.ndarray) else _host_tensor(out, f"{where}(out)")
            if host is None or not host.flags.writeable:
                raise TypeError(f"{where}(out) must be a writable NumPy array or host tensor")
            require_unmasked(host, f"{where}(out)")
            self._require_like(host.shape, host.dtype, f"{where}(out)")
            if (pinned := locate(host, written=True)) is not None:
                copies.between(pinned, self, stream, where)
                return out
            _await_host_access(host, writes=True)
            if host.dtype.names and has_padding(host.dtype):
                host[...] = self.to_host(stream=stream)  # NumPy writes only the fields
                return out
        copies.download(host, self._live(where), stream, where)
        return out

    def copy_from(self, source: Any, stream: StreamLike = None) -> None:
        """Copy from a host or device array of the same shape and type, a list, or one number.

        With a stream, a pinned or managed source must stay unchanged until that has got here.
        """
        where = "Array.copy_from"
        self._live(where)._fill(read(source, self._dtype, f"{where}(source)"), stream, where)

    def _fill(self, source: Array | Layout | NDArray[Any], stream: StreamLike, where: str) -> None:
        if isinstance(source, Layout):
            dtype = self._dtype if source.typestr == self._typestr else source.typestr
            self._require_like(tuple(source.shape), dtype, f"{where}(source)")
            copies.between(self, source, stream, where)
            return
        if not source.shape and self._shape and isinstance(source, np.ndarray):
            source = np.broadcast_to(source, self._shape)
        self._require_like(source.shape, source.dtype, f"{where}(source)")
        if isinstance(source, Array):
            copies.between(self, source, stream, where)
        else:
            self._upload(source, stream, where)

    def _upload(self, source: NDArray[Any], stream: StreamLike, where: str) -> None:
        if fills.repeated_axes(source):
            fills.broadcast(self, source, stream, where)
        else:
            copies.upload(self, source, stream, where)

    def _require_like(self, shape: Shape, dtype: object, where: str) -> None:
        if dtype is not self._dtype and (isinstance(dtype, str) or dtype != self._dtype):
            raise TypeError(f"{where} must have elements of type {self._dtype}, not {dtype}")
        if shape != self._shape:
            raise ValueError(f"{where} must have shape {self._shape}, not {shape}")

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        from cubind.gpu.exports import array_interface

        return array_interface(self)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._device.ordinal

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        from cubind.gpu.exports import capsule

        return capsule(self, stream, max_version, dl_device, copy)


def place(
    device: Device, memory: Resource, address: int, shape: Shape, dtype: np.dtype[Any], nbytes: int
) -> Array:
    """Return a borrowed, C-contiguous array that no work has used."""
    array = _new(Array)
    array._resource = memory
    array._address = address
    array._nbytes = nbytes
    array._device = device
    array._shape = shape
    array._dtype = dtype
    array._typestr = array._element = _typestr(dtype)
    array._owns = array._source = array._gaps = None
    array._readonly = False
    array._rows = ()
    array._access = UNUSED
    array._history = []
    return array


def over(device: Device, memory: Pointer, shape: Shape, dtype: np.dtype[Any]) -> Array:
    """Return an array that takes the place of a pointer."""
    nbytes = prod(shape) * dtype.itemsize
    array = place(device, memory._resource, memory._address, shape, dtype, nbytes)
    array._owns = memory._owns
    return array


class Backing:
    """The base of NumPy arrays in pinned or managed memory."""

    def __init__(self, device: Device, memory: Pointer, dtype: np.dtype[Any]) -> None:
        self.dtype = dtype
        self.view = memory.view()  # while it exists, the memory cannot be freed
        self.array = over(device, memory, (len(self.view),), np.dtype(np.uint8))
        self.__array_interface__ = np.frombuffer(self.view, np.uint8).__array_interface__


def _backing(host: NDArray[Any]) -> Backing | None:
    base: Any = host.base
    while base is not None and type(base) is not Backing:
        # NumPy's stride tricks put an object of their own between two arrays.
        base = getattr(base, "base", None)
    return base


def locate(host: NDArray[Any], written: bool = False) -> Array | None:
    """Return the device's view of a pinned or managed NumPy array, if it can have one.

    A view that is to be `written` must not have other fields between its own.
    """
    base = _backing(host)
    if base is None or not (host.flags.c_contiguous or min(host.strides) > 0):
        return None
    if written and host.dtype.names:
        if skips_fields(host) or (host.dtype != base.dtype and has_padding(host.dtype)):
            return None
    offset = host.__array_interface__["data"][0] - base.array._address
    view = base.array._view(offset, host.shape, host.strides, host.dtype)
    view._readonly = not host.flags.writeable
    return view


def _await_host_access(host: NDArray[Any], writes: bool) -> None:
    """Before cubind itself touches a pinned or managed array, let the work on it finish."""
    if base := _backing(host):
        with base.array._device as device:
            ordering.before(device, device.default_stream, [(base.array, writes)])
            device.default_stream.record().synchronize()


class _Borrowed:
    """Shows NumPy the memory of a tensor, of any element type."""

    def __init__(self, layout: Layout) -> None:
        self.source = layout.source
        self.__array_interface__ = {
            "version": 3,
            "data": (layout.address, layout.readonly),
            "shape": tuple(layout.shape),
            "strides": layout.strides and tuple(layout.strides),
            "typestr": f"|V{layout.itemsize}",
        }


def _host_tensor(tensor: Any, where: str) -> NDArray[Any] | None:
    """Return a NumPy array over another library's tensor in host memory."""
    layout = host_layout_of(tensor, where)
    if layout is None:
        return None
    if not layout.span():
        return np.empty(layout.shape, layout.typestr)
    return np.asarray(_Borrowed(layout)).view(layout.typestr)


def read(source: Any, dtype: np.dtype[Any] | None, where: str) -> Array | Layout | NDArray[Any]:
    """Sort the source of a copy. Python numbers and lists become elements of type `dtype`."""
    if isinstance(source, np.ndarray):
        require_unmasked(source, where)
        host = np.asarray(source)
        if host.base is not None:
            if (pinned := locate(host)) is not None:
                return pinned
            _await_host_access(host, writes=False)
        return host
    if isinstance(source, Array):
        return source._live(where)
    if (layout := copies.foreign(source, where)) is not None:
        return layout
    if (tensor := _host_tensor(source, where)) is not None:
        return tensor
    if hasattr(source, "dtype") and not isinstance(source, float | complex):
        dtype = None  # it has a type of its own, which has to be the array's
    return values.as_array(source, dtype, where)
