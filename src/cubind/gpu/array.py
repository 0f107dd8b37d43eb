"""Device memory with a shape and an element type."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar, overload

import numpy as np

from cubind import driver as cu
from cubind._support import Handle, Pointer
from cubind._support.core.layout import Layout
from cubind._support.core.resources import NOTHING
from cubind._support.memory import dlpack
from cubind._support.memory.arrays import ArrayPointer, DeviceArray, take_over
from cubind._support.memory.buffers import has_padding
from cubind._support.memory.frameworks import CurrentStream
from cubind._support.memory.layouts import SupportsDLPack, require_unmasked
from cubind._support.memory.typestrs import typestr_of
from cubind.gpu import copies, exports, fills, hosts, shapes
from cubind.gpu.current import StreamLike, choose
from cubind.gpu.handles import made_by

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from cubind.gpu.device import Device
    from cubind.gpu.shapes import Shape, ShapeLike

_Out = TypeVar("_Out", bound=np.ndarray[Any, Any] | SupportsDLPack)


def element_type(dtype: DTypeLike, where: str) -> np.dtype[Any]:
    found = np.dtype(dtype)
    if found.hasobject or found.subdtype or not found.itemsize:
        raise TypeError(f"{where}: a device array cannot have elements of type {found}")
    return found


class Array(DeviceArray):
    """An array on a device, from `Device.to_device`, `empty` or `zeros`. Indexing gives views."""

    __slots__ = ("__weakref__", "_device", "_dtype", "_loan")

    _device: Device
    _dtype: np.dtype[Any]
    _loan: tuple[list[CurrentStream], object] | None
    """The streams on which `__cuda_array_interface__` has lent it, and the loan."""

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Device.to_device, empty or zeros", "CUdeviceptr")

    @classmethod
    def _over(
        cls,
        device: Device,
        memory: Pointer,
        shape: Shape,
        dtype: np.dtype[Any],
        strides: Shape | None = None,
    ) -> Self:
        """Return an array that takes the place of a pointer, as the owner too."""
        layout = Layout(memory.raw, shape, strides, dtype.itemsize, typestr_of(dtype), False, None)
        if strides and layout.contiguous():
            layout.strides = None
        layout.device = device.ordinal
        array = cls.__new__(cls)
        array._device, array._dtype, array._loan = device, dtype, None
        array._pointer = take_over(memory, layout)
        return array

    def _view(
        self, offset: int, shape: Shape, strides: Shape | None, dtype: np.dtype[Any]
    ) -> Array:
        whole = self._pointer._live("a view of an array")
        view = self._over(self._device, Pointer._part(whole, offset, 0), shape, dtype, strides)
        if dtype == self._dtype:  # A table of pointers has a type that NumPy cannot name.
            view._pointer._layout.typestr = whole._layout.typestr
        return view

    @property
    def device(self) -> Device:
        return self._device

    @property
    def shape(self) -> Shape:
        return tuple(self._pointer._layout.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def strides(self) -> Shape:
        gaps = self._pointer._layout.strides
        return tuple(gaps) if gaps else shapes.packed(self.shape, self._dtype.itemsize)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    @property
    def address(self) -> int:
        return self._pointer.address

    @property
    def pointer(self) -> cu.CUdeviceptr:
        """The first element's address, without type or shape. It keeps the memory alive."""
        pointer = cu.CUdeviceptr._wrap(0, NOTHING)._become(self._pointer._live("Array.pointer"))
        pointer._owns = None
        return pointer

    def close(self) -> None:
        """Give the memory back, once its work is done. A second call does nothing."""
        self._pointer.close()

    def detach(self) -> int:
        """Give up ownership, and return the address. Freeing it is now up to the caller."""
        return self._pointer.detach()

    def __enter__(self) -> Self:
        self._pointer.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._pointer.__exit__()

    def __repr__(self) -> str:
        place = f"{self._dtype}{list(self.shape)} on device {self._device.ordinal}"
        return f"<Array {self._pointer.raw:#x}, {place}, {self._pointer._state()}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Array cannot be pickled or copied: use to_host() or to_device()")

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
        if other is None or isinstance(other, Handle):  # A pointer does compare addresses.
            return self._pointer == other
        self._refuse_value()

    __hash__ = object.__hash__

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError("an Array is on the device: copy it with to_host()")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Array:
        return self._view(*shapes.select(self.shape, self.strides, key), self._dtype)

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
        shape = self.shape
        if dtype.itemsize != self._dtype.itemsize:
            row = prod(shape[-1:]) * self._dtype.itemsize
            if row % dtype.itemsize:
                raise ValueError(f"{row} bytes are not a whole number of {dtype} elements")
            shape = (*shape[:-1], row // dtype.itemsize)
        if self.address % dtype.alignment:
            raise ValueError(f"this view is not aligned for {dtype} elements")
        return self._view(0, shape, None, dtype)

    def view(self, dtype: DTypeLike) -> Array:
        """NumPy's name for `reinterpret`."""
        return self.reinterpret(dtype)

    def _require_contiguous(self, method: str) -> None:
        if self._pointer._layout.strides:
            raise ValueError(
                f"Array.{method} needs a C-contiguous array, not strides {self.strides}"
            )

    @overload
    def to_host(self, out: None = None, stream: StreamLike = None) -> NDArray[Any]: ...
    @overload
    def to_host(self, out: _Out, stream: StreamLike = None) -> _Out: ...
    def to_host(self, out: Any = None, stream: StreamLike = None) -> Any:
        """Copy to `out`, or to a new NumPy array, and return that.

        It waits for the copy, unless it is given both a stream and a pinned or managed `out`.
        """
        where = "Array.to_host"
        self._pointer._live(where)
        if out is None:
            out = np.empty(self.shape, self._dtype)
        host = out if isinstance(out, np.ndarray) else hosts.host_tensor(out, f"{where}(out)")
        if host is None or not host.flags.writeable:
            raise TypeError(f"{where}(out) must be a writable NumPy array or host tensor")
        require_unmasked(host, f"{where}(out)")
        self._require_like(host.shape, host.dtype, f"{where}(out)")
        with self._device as device:
            queue = choose(device, stream, where)
            if (pinned := hosts.locate(host, where, written=True)) is not None:
                copies.between(device, pinned, self._pointer, queue, stream is None, where)
            elif host.flags.c_contiguous and not has_padding(host.dtype):
                copies.download(device, host, self._pointer, queue, where)
            else:
                whole = np.empty(host.shape, host.dtype)
                copies.download(device, whole, self._pointer, queue, where)
                host[...] = whole  # NumPy writes only a record's fields.
        return out

    def copy_from(self, source: Any, stream: StreamLike = None) -> None:
        """Copy from a host or device array of the same shape and type, a list, or one number.

        With a stream, a pinned or managed source must stay unchanged until that has got here.
        """
        where = "Array.copy_from"
        self._pointer._live(where)
        with self._device as device:
            found, dtype = read(source, self._dtype, f"{where}(source)")
            queue = choose(device, stream, where, [found])
            self._fill(found, dtype, queue, stream is None, where)

    def _fill(self, source: Any, dtype: Any, queue: cu.CUstream, waits: bool, where: str) -> None:
        """With `waits`, a source in host memory can be changed afterwards even if it is pinned."""
        if isinstance(source, ArrayPointer):
            if isinstance(dtype, str) and dtype == self._pointer._layout.typestr:
                dtype = self._dtype
            self._require_like(tuple(source._layout.shape), dtype, f"{where}(source)")
            copies.between(self._device, self._pointer, source, queue, waits, where)
            return
        if not source.shape:
            source = np.broadcast_to(source, self.shape)
        self._require_like(source.shape, dtype, f"{where}(source)")
        if fills.repeated_axes(source):
            fills.broadcast(self, source, queue, where)
        else:
            copies.upload(self._device, self._pointer, source, queue, where, waits)

    def _require_like(self, shape: Shape, dtype: object, where: str) -> None:
        if dtype is not self._dtype and (isinstance(dtype, str) or dtype != self._dtype):
            raise TypeError(f"{where} must have elements of type {self._dtype}, not {dtype}")
        if shape != self.shape:
            raise ValueError(f"{where} must have shape {self.shape}, not {shape}")

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return exports.array_interface(self)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.CUDA, self._device.ordinal

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        return exports.capsule(self, stream, max_version, dl_device, copy)


def read(source: Any, dtype: np.dtype[Any] | None, where: str) -> tuple[Any, Any]:
    """Return the source of a copy as a pointer or a pageable array, and its element type."""
    if isinstance(source, Array):
        return source._pointer._live(where), source.dtype
    return hosts.read(source, dtype, where)
