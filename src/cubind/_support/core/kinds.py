"""How a value of one C type is stored in a block and loaded from it.

One kind per type serves struct fields, array items, attributes, options and callback arguments.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING, Any

from cubind._support.core.blocks import Block
from cubind._support.core.native import bytes_at

if TYPE_CHECKING:
    from cubind._support.core.resources import Resource


class Kind:
    def __init__(self, size: int = 8, alignment: int = 1) -> None:
        self.size, self.alignment = size, alignment
        self.checked = False
        """Whether `check` has anything to do."""
        self.refers = True
        """Whether a value can refer to something else, so that `adopt` has anything to do."""
        self.is_view = False
        """Whether `load` gives a view of the same bytes, through which they can be written."""

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        """Write `value`, or raise an error that names `where` and leave the block as it was."""
        raise NotImplementedError

    def load(self, block: Block, offset: int) -> Any:
        raise NotImplementedError

    def check(self, block: Block, offset: int, where: str) -> None:
        """Finish and verify a stored value just before CUDA reads it."""

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        """Make a value safe to keep after a call: copy what CUDA lent, and borrow its handles.

        `written` says that CUDA wrote all of it, rather than only the fields marked as outputs.
        """

    def allocate(self, count: int = 1) -> Block:
        return Block(self.size * count, self.alignment, count)

    def pack(self, values: Any, where: str) -> Block:
        """Store a sequence as a C array."""
        items = sequence(values, where)
        block = self.allocate(len(items))
        for index, item in enumerate(items):
            self.store(block, index * self.size, item, f"{where}[{index}]")
        return block

    def unpack(self, block: Block, count: int, owner: Resource | None = None) -> list[Any]:
        """Load the array that CUDA wrote."""
        filled = min(count, block.count)
        for index in range(filled if self.refers else 0):
            self.adopt(block, index * self.size, owner, True)
        return [self.load(block, index * self.size) for index in range(filled)]

    def copy_from(self, address: int, count: int) -> Block:
        """Copy an array out of CUDA's own memory."""
        block = self.allocate(count if address else 0)
        block.data[:] = bytes_at(address, block.size)
        return block

    def lent(self, address: int, count: int, owner: Resource | None = None) -> list[Any]:
        return self.unpack(self.copy_from(address, count), count, owner)


def sequence(values: Any, where: str) -> list[Any] | tuple[Any, ...]:
    if type(values) is list or type(values) is tuple:
        return values
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping | Set):
        raise mismatch(where, "a sequence", values)
    return list(values)


def mismatch(where: str, expected: str, value: object) -> TypeError:
    given = "None" if value is None else type(value).__name__
    if type(value).__module__.startswith("cuda."):  # Its names are the same as cubind's.
        given = f"{type(value).__module__}.{given}"
    return TypeError(f"{where} must be {expected}, not {given}")
