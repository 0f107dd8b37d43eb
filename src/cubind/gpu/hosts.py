"""The host's side of a copy: NumPy arrays, tensors and lists, pinned or not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from cubind._support import device as device_memory
from cubind._support.core.layout import Layout
from cubind._support.core.resources import Uses
from cubind._support.memory import dlpack
from cubind._support.memory.arrays import ArrayPointer, pointer_over
from cubind._support.memory.buffers import Allocation, allocation_of, has_padding, skips_fields
from cubind._support.memory.converters import require_strides
from cubind._support.memory.layouts import host_layout_of, layout_of, require_unmasked
from cubind.gpu import values

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cubind._support import Pointer


class Backing(Allocation):
    """The base of the arrays from `Device.pinned` and `Device.managed`."""

    def __init__(self, owner: Pointer, dtype: np.dtype[Any]) -> None:
        super().__init__(owner)
        self.dtype = dtype
        self.view = owner.view()  # While it exists, the memory cannot be freed.
        self.__array_interface__ = np.frombuffer(self.view, np.uint8).__array_interface__


def locate(host: NDArray[Any], where: str, written: bool = False) -> ArrayPointer | None:
    """Return the device's view of a pinned or managed array, if CUDA can copy it as it is.

    Otherwise the host has to touch it, so wait for the work on it.
    """
    base = allocation_of(host)
    if not isinstance(base, Backing):
        return None
    backwards = not host.flags.c_contiguous and min(host.strides) <= 0
    padded = written and host.dtype != base.dtype and has_padding(host.dtype)
    if host.size and not (backwards or padded or (written and skips_fields(host))):
        pointer = device_memory(host, where, strided=True)
        assert isinstance(pointer, ArrayPointer)
        return pointer
    Uses(where).add([base.owner._live(where)], written).wait_on_host()
    return None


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


def host_tensor(tensor: Any, where: str) -> NDArray[Any] | None:
    """Return a NumPy array over another library's tensor in host memory."""
    layout = host_layout_of(tensor, where)
    if layout is None:
        return None
    if not layout.span():
        return np.empty(layout.shape, layout.typestr)
    return np.asarray(_Borrowed(layout)).view(layout.typestr)


def read(source: Any, dtype: np.dtype[Any] | None, where: str) -> tuple[Any, Any]:
    """Return the source of a copy as an `ArrayPointer` or a pageable array, and its element type.

    Python numbers and lists become elements of type `dtype`.
    """
    if isinstance(source, np.ndarray):
        require_unmasked(source, where)
        host = np.asarray(source)
        pinned = locate(host, where)
        return host if pinned is None else pinned, host.dtype
    layout = layout_of(source, where)
    if layout is None and dlpack.device_kind(source) == dlpack.PINNED:
        layout = host_layout_of(source, where)
    if layout is not None:
        require_strides(layout, where, strided=True)
        pointer = pointer_over(layout, source)
        pointer._meets_producer = True
        return pointer, pointer._layout.typestr
    found = host_tensor(source, where)
    if found is None:
        # What has a type of its own has to have the array's.
        typed = hasattr(source, "dtype") and not isinstance(source, float | complex)
        found = values.as_array(source, None if typed else dtype, where)
    return found, found.dtype
