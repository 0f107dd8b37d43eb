"""Host memory: Python's buffers, refusing what only looks like one."""

from __future__ import annotations

import sys
from typing import Any, Self

from cubind._support.core.kinds import mismatch
from cubind._support.core.native import export
from cubind._support.core.numbers import UINT64
from cubind._support.core.pointers import Pointer, size_in
from cubind._support.memory.layouts import host_layout_of, require_unmasked

_EXPECTED = "a buffer, a tensor in host memory or a HostPointer"


class HostPointer(Pointer):
    """An address in host memory. `HostPointer(buffer)` points to the start of a buffer.

    `p + n` is the address `n` bytes on, and `p.view()` the bytes from there.
    """

    __slots__ = ()

    def __init__(self, buffer: Any, _where: str = "HostPointer(buffer)") -> None:
        self._become(HostPointer._null)
        self._source, self.raw, self._nbytes, self._readonly = _export(buffer, _where)
        join_allocation(self, buffer)

    @classmethod
    def from_address(cls, address: int, nbytes: int) -> Self:
        """Point to memory that other code owns, and must keep valid."""
        address = UINT64.accept(address, "HostPointer.from_address(address)")
        nbytes = size_in(nbytes, "HostPointer.from_address(nbytes)")
        if nbytes and not address:
            raise ValueError("HostPointer.from_address(address) must not be NULL")
        pointer = cls._borrow(address)
        pointer._require(nbytes, "HostPointer.from_address(address)")
        return pointer._part(0, nbytes)

    def _on_host(self) -> bool:
        return True


class Allocation:
    """The base of NumPy arrays over pinned or managed memory, which leads back to its owner."""

    def __init__(self, owner: Pointer) -> None:
        self.owner = owner


def allocation_of(array: Any) -> Allocation | None:
    base = getattr(array, "base", None)
    while base is not None and not isinstance(base, Allocation):
        base = getattr(base, "base", None)
    return base


def join_allocation(pointer: Pointer, array: Any) -> None:
    """Have a pointer into such an array share its allocation's record, and so its order."""
    if allocation := allocation_of(array):
        pointer._refer_to(allocation.owner._resource)


def _export(buffer: Any, where: str) -> tuple[Any, int, int, bool]:
    """Return what holds a buffer in place, its address, its size and whether it is read-only."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(buffer, numpy.ndarray):
        # Not through memoryview, which has no format for dates or bfloat16.
        require_unmasked(buffer, where)
        source, objects = None, buffer.dtype.hasobject
        contiguous, readonly = buffer.flags.c_contiguous, not buffer.flags.writeable
    elif numpy and isinstance(buffer, numpy.generic):
        raise mismatch(where, _EXPECTED, buffer)
    else:
        try:
            view = memoryview(buffer)
        except TypeError:
            return _export_tensor(buffer, where)
        source = view
        contiguous, readonly, objects = view.c_contiguous, view.readonly, False
        if view.format != "B":
            codes = "".join(view.format.split(":")[::2])  # without the names of fields
            objects = "O" in codes
            if not view.ndim and codes.lstrip("@=<>!").startswith(("P", "z", "Z", "&", "X")):
                raise TypeError(
                    f"{where} must be a buffer, not a ctypes pointer: "
                    "use HostPointer.from_address(address, nbytes)"
                )
    if objects:
        raise TypeError(f"{where} holds Python objects, whose bytes mean nothing to CUDA")
    if not contiguous:
        raise ValueError(f"{where} must be C-contiguous")
    exported, address, nbytes = export(buffer)
    # No export of a memoryview is kept: in a reference cycle that crashes Python before 3.13.
    return exported if source is None else source, address, nbytes, readonly


def _export_tensor(tensor: Any, where: str) -> tuple[Any, int, int, bool]:
    layout = host_layout_of(tensor, where)
    if layout is None:
        raise mismatch(where, _EXPECTED, tensor) from None
    if not layout.contiguous():
        raise ValueError(f"{where} must be C-contiguous") from None
    return layout.source, layout.address, layout.span(), layout.readonly


def has_padding(dtype: Any) -> bool:
    """Return whether some bytes of a NumPy record belong to none of its fields."""
    record = dtype.base  # of an array field, this is the type of its items
    if not record.names:
        return False
    fields = [record[name] for name in record.names]
    return sum(f.itemsize for f in fields) < record.itemsize or any(map(has_padding, fields))


def skips_fields(array: Any) -> bool:
    """Return whether this is a NumPy view such as `a[["x", "z"]]`, with other fields inside it."""
    if not getattr(getattr(array, "dtype", None), "names", None):
        return False
    whole = getattr(getattr(array, "base", None), "dtype", array.dtype)
    return bool(whole.names) and whole != array.dtype and has_padding(array.dtype)
