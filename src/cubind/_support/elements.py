"""Memory and scalars of a known element type, as the math libraries take them.

An element type is spelled as NumPy does without the byte order, such as "f4", or is "bfloat16".
None stands for a type that cannot be checked.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from numbers import Complex
from typing import Any

from cubind._support import memory, numbers
from cubind._support.blocks import Block, ffi, pointer_to
from cubind._support.contexts import context_at
from cubind._support.foreign import layout_of
from cubind._support.kinds import mismatch, sequence
from cubind._support.pointers import CUdeviceptr, HostPointer, Pointer
from cubind._support.resources import PYTHON_OBJECT
from cubind._support.state import cuda, relaxed_capture

_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex", "V": "opaque"}
_REALS: dict[str, numbers.Number] = {
    **{f"i{size}": getattr(numbers, f"INT{8 * size}") for size in (1, 2, 4, 8)},
    **{f"u{size}": getattr(numbers, f"UINT{8 * size}") for size in (1, 2, 4, 8)},
    "f2": numbers.Float("uint16_t", "e"),
    "f4": numbers.FLOAT32,
    "f8": numbers.FLOAT64,
}
_PACKERS = {name: struct.Struct(f"={_REALS[name].code}").pack for name in ("f4", "f8")}
_PORTABLE_AND_MAPPED = 3
_NOTHING = CUdeviceptr._null


def item_size(element: str | None) -> int:
    return 2 if element == "bfloat16" else int(element[1:]) if element else 1


def _spell(element: str) -> str:
    kind = _KINDS.get(element[0]) if element[1:].isdigit() else None
    return f"{kind}{8 * item_size(element)}" if kind else element


def _require_element(given: str | None, element: str | None, where: str) -> None:
    if given and element and given != element:
        integers = {given[0], element[0]} <= {"i", "u"}
        if not ((integers or element[0] == "V") and given[1:] == element[1:]):
            raise TypeError(f"{where} must hold {_spell(element)}, not {_spell(given)}")


def _element_of(buffer: Any) -> str | None:
    dtype = getattr(buffer, "dtype", None)
    if dtype is None:
        return None
    return str(dtype.str[1:] if dtype.kind in "iufc" and dtype.isnative else dtype.name)


def typed_host(
    value: Any,
    where: str,
    element: str | None,
    writable: bool = False,
    nullable: bool = False,
    steps: Sequence[int] = (),
) -> Pointer:
    """Accept host memory in C or Fortran order."""
    _require_element(_element_of(value), element, where)
    if getattr(getattr(value, "flags", None), "f_contiguous", False):
        value = value.T
    return memory.host(value, where, writable, nullable)


def typed_device(
    value: Any,
    where: str,
    element: str | None,
    writable: bool = False,
    nullable: bool = False,
    steps: Sequence[int] = (),
) -> Pointer:
    """Accept memory that the device can reach, dense in any order of axes.

    An array with gaps is accepted if the call is told of them: `steps` are in elements.
    """
    if isinstance(value, HostPointer) and memory.origin(value):
        return memory.host(value, where, writable)
    pointer = memory.device(value, where, writable, nullable, strided=True)
    if type(pointer) is not CUdeviceptr:
        _require_element(getattr(pointer, "_typestr", None), element, where)
        if not getattr(pointer, "_dense", False):
            _require_no_untold_gaps(value, steps, where)
    return pointer


def _require_no_untold_gaps(value: Any, steps: Sequence[int], where: str) -> None:
    layout = layout_of(value, where)
    if layout is None or layout.strides is None or 0 in layout.shape:
        return
    told, expected = {abs(step) * layout.itemsize for step in steps}, layout.itemsize
    for stride, length in sorted(zip(layout.strides, layout.shape, strict=True)):
        if length > 1:
            if stride != expected and stride not in told:
                raise ValueError(
                    f"{where} has strides {layout.strides}, which the call is not told of"
                )
            expected = stride * length


def typed_either(value: Any, where: str, element: str | None, **options: Any) -> Pointer:
    on_device = value is None or isinstance(value, CUdeviceptr | int) or layout_of(value, where)
    return (typed_device if on_device else typed_host)(value, where, element, **options)


def _pack(value: Any, element: str, where: str) -> bytes:
    if element[0] == "c":
        if not isinstance(value, Complex):
            raise mismatch(where, "a number", value)
        part = f"f{item_size(element) // 2}"
        return _pack(value.real, part, where) + _pack(value.imag, part, where)
    if element == "bfloat16":  # the upper half of a float, rounded to even
        (bits,) = struct.unpack("=I", _pack(value, "f4", where))
        return struct.pack(
            "=H", bits >> 16 if value != value else bits + 0x7FFF + (bits >> 16 & 1) >> 16
        )
    if element not in _REALS:
        raise TypeError(f"{where}: a Python number cannot be given as {_spell(element)}")
    kind = _REALS[element]
    return struct.pack(f"={kind.code}", kind.accept(value, where))


def _unpack(data: bytes, element: str) -> Any:
    if element[0] == "c":
        half = len(data) // 2
        return complex(_unpack(data[:half], f"f{half}"), _unpack(data[half:], f"f{half}"))
    if element == "bfloat16":
        return _unpack(b"\0\0" + data, "f4")
    return struct.unpack(f"={_REALS[element].code}", data)[0]


def _on_device(value: Any, element: str | None, count: int, writable: bool, where: str) -> Pointer:
    if value is None or isinstance(value, Complex):
        raise mismatch(where, "device memory, since the pointer mode is device", value)
    pointer = typed_device(value, where, element, writable)
    pointer._require(count * item_size(element), where)
    return pointer


def _on_host(value: Any, element: str | None, count: int, where: str) -> bytes:
    if element is None:
        raise TypeError(f"{where}: its type does not follow from the other arguments")
    if isinstance(value, CUdeviceptr) or (
        not isinstance(value, Complex) and layout_of(value, where)
    ):
        raise TypeError(
            f"{where} must be a number, not device memory, since the pointer mode is host"
        )
    if count == 1 and not isinstance(value, list | tuple):
        return _pack(value, element, where)
    items = sequence(value, where)
    if len(items) != count:
        raise ValueError(f"{where} must have {count} item(s), not {len(items)}")
    return b"".join(_pack(item, element, where) for item in items)


def scalar(
    value: Any,
    where: str,
    element: str | None,
    on_device: bool,
    count: int = 1,
    nullable: bool = False,
) -> tuple[Any, Pointer]:
    """Convert an input such as `alpha`. Return what C receives, and what to keep alive."""
    if value is None and nullable:
        return ffi.NULL, _NOTHING
    if on_device:
        pointer = _on_device(value, element, count, False, where)
        return pointer_to(pointer._address), pointer
    if type(value) is float and count == 1 and element in _PACKERS and abs(value) < 1e38:
        return _PACKERS[element](value), _NOTHING
    return _on_host(value, element, count, where), _NOTHING


class ScalarResult:
    """A result that is returned in host mode, and written to the caller's memory in device mode."""

    def __init__(
        self,
        value: Any,
        where: str,
        element: str | None,
        on_device: bool,
        count: int = 1,
        initial: bool = False,
    ) -> None:
        self.element, self.count = element or "", count
        self.pointer: Pointer = _NOTHING
        self.block: Block | None = None
        if on_device:
            self.pointer = _on_device(value, element, count, True, where)
            self.cdata = pointer_to(self.pointer._address)
            return
        if value is not None and not initial:
            raise TypeError(f"{where} must be None, since the pointer mode is host: it is returned")
        data = _on_host(value if initial else [0] * count, element, count, where)
        self.block = Block(len(data))
        self.block.data[:] = data
        self.cdata = self.block.cdata

    def load(self) -> Any:
        if self.block is None:
            return None
        data, size = self.block.data, item_size(self.element)
        values = [_unpack(data[at : at + size], self.element) for at in range(0, len(data), size)]
        return values[0] if self.count == 1 else values


class _PinnedTable:
    """Pinned memory from a pool, which it rejoins when no queued work or graph refers to it."""

    _resource = PYTHON_OBJECT
    _spare: dict[tuple[int, int], list[int]] = {}  # noqa: RUF012

    def __init__(self, nbytes: int, where: str) -> None:
        self._address = 0
        self._nbytes = max(256, 1 << (nbytes - 1).bit_length())
        context = context_at()
        self._pool = self._spare.setdefault((context.identity if context else 0, self._nbytes), [])
        try:
            self._address = self._pool.pop()
        except IndexError:
            cell = ffi.new(numbers.UINT64.cell)
            with relaxed_capture():
                status = cuda.lib.cuMemHostAlloc(cell, self._nbytes, _PORTABLE_AND_MAPPED)
            if status:
                raise cuda.library.error(status, where) from None
            self._address = cell[0]

    def __del__(self) -> None:
        if self._address:
            self._pool.append(self._address)


class Batch:
    """The arrays of a batched call, as a table of pointers that the device can read.

    A device array of 64-bit addresses is taken as that table itself.
    """

    def __init__(
        self, values: Any, where: str, accept: Callable[[Any, str], Pointer], nullable: bool = False
    ) -> None:
        self.pointers: list[Pointer] = []
        self.where = where
        self.count, self.cdata = 0, ffi.NULL
        self._table: Any = _NOTHING
        if values is None and nullable:
            return
        if isinstance(values, list | tuple):
            self.pointers = [accept(value, f"{where}[{at}]") for at, value in enumerate(values)]
            self.count = len(values)
            self._table = _PinnedTable(8 * self.count, where)
            addresses = struct.pack(f"={self.count}Q", *(p._address for p in self.pointers))
            ffi.memmove(pointer_to(self._table._address), addresses, len(addresses))
        else:
            self._table = typed_device(values, f"{where}, unless it is a list of arrays,", "u8")
            self.count = self._table._whole(f"the length of {where}") // 8
        self.cdata = pointer_to(self._table._address)

    def require_count(self, count: int) -> None:
        if self.count != count and self._table is not _NOTHING:
            raise ValueError(f"{self.where} must have {count} item(s), not {self.count}")

    def require_each(self, nbytes: int) -> None:
        for at, pointer in enumerate(self.pointers):
            pointer._require(nbytes, f"{self.where}[{at}]")

    def targets(self) -> list[Any]:
        return [self._table, *self.pointers]


def with_initial(cls: Any, **initial: Any) -> None:
    """Have a struct's constructor start from these values instead of from zeros."""
    plain = cls.__init__
    cls.__init__ = lambda self, /, **values: plain(self, **(initial | values))
