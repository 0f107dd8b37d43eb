"""C arrays: as parameters, inside structs, and behind a struct's pointer."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from cubind._support.core.blocks import Block
from cubind._support.core.kinds import Kind
from cubind._support.core.numbers import UINT64

if TYPE_CHECKING:
    from cubind._support.core.resources import Resource
    from cubind._support.values.fields import Selection

Item = TypeVar("Item")


class ArrayView(Sequence[Item]):
    """The items of a C array. Assigning to one changes the struct that holds it."""

    __slots__ = ("_block", "_count", "_guard", "_kind", "_offset")

    def __init__(self, kind: Kind, block: Block, offset: int, count: int) -> None:
        self._kind, self._block, self._offset, self._count = kind, block, offset, count
        self._guard: tuple[Selection, str] | None = None
        """The union member that this is in, which has to stay active for it to be used."""

    def __len__(self) -> int:
        return self._count

    def _locate(self, index: int) -> int:
        index = operator.index(index)
        if not -self._count <= index < self._count:
            raise IndexError(f"there is no item {index} in an array of {self._count}")
        return self._offset + index % self._count * self._kind.size

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[at] for at in range(self._count)[index]]
        if self._guard:
            self._guard[0].require(self._guard[1], f"item {index}", self._kind.is_view)
        item = self._kind.load(self._block, self._locate(index))
        if self._guard and hasattr(item, "_guard"):
            item._guard = self._guard
        return item

    def __setitem__(self, index: int, value: Item) -> None:
        offset, where = self._locate(index), f"item {index}"
        if self._guard:
            selection, member = self._guard
            selection.write(
                member, where, lambda: self._kind.store(self._block, offset, value, where)
            )
        else:
            self._kind.store(self._block, offset, value, where)

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(self._count))

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(list(self))


def check_items(kind: Kind, block: Block, offset: int, count: int, where: str) -> None:
    for index in range(count if kind.checked else 0):
        kind.check(block, offset + index * kind.size, f"{where}[{index}]")


def adopt_items(
    kind: Kind, block: Block, offset: int, count: int, owner: Resource | None, written: bool
) -> None:
    for index in range(count if kind.refers else 0):
        kind.adopt(block, offset + index * kind.size, owner, written)


class Array(Kind):
    """A fixed number of items. With a `terminator`, they load as a list that ends before it."""

    def __init__(self, item: Kind, count: int, terminator: int | None = None) -> None:
        super().__init__(item.size * count, item.alignment)
        self.item, self.count, self.terminator = item, count, terminator
        self.is_view, self.refers = terminator is None, item.refers
        self.checked = item.checked

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        packed = self.item.pack(value, where)
        require_length(packed, self.count, where)
        block.copy_in(offset, packed, 0, self.size)

    def load(self, block: Block, offset: int) -> Any:
        view: ArrayView[Any] = ArrayView(self.item, block, offset, self.count)
        if self.terminator is None:
            return view
        return view[: [*view, self.terminator].index(self.terminator)]

    def check(self, block: Block, offset: int, where: str) -> None:
        check_items(self.item, block, offset, self.count, where)

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        adopt_items(self.item, block, offset, self.count, owner, written)


class Reference(Kind):
    """A pointer to one item, or with `many` to an array whose length is held elsewhere."""

    def __init__(self, item: Kind, many: bool = False) -> None:
        super().__init__()
        self.item, self.many, self.checked = item, many, True

    def target(self, block: Block, offset: int) -> Block | None:
        found: Block | None = block.kept.get(offset) or block.notes.get(offset)
        return found

    def point(self, block: Block, offset: int, target: Block | None) -> None:
        if target and target.count:
            block.notes.pop(offset, None)
            block.kept[offset] = target
            block.write(offset, "Q", target.address)
        else:
            block.clear(offset, self.size)

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        target = None
        if self.many and value is not None:
            target = self.item.pack(value, where)
        elif value is not None:
            target = self.item.allocate()
            self.item.store(target, 0, value, where)
        self.point(block, offset, target)

    def load(self, block: Block, offset: int) -> Any:
        target = self.target(block, offset)
        if self.many:
            return ArrayView(self.item, target or block, 0, target.count if target else 0)
        return self.item.load(target, 0) if target else None

    def check(self, block: Block, offset: int, where: str) -> None:
        if target := block.kept.get(offset):
            check_items(self.item, target, 0, target.count, where)

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        self.adopt_many(block, offset, owner, written, 1)

    def adopt_many(
        self, block: Block, offset: int, owner: Resource | None, written: bool, count: int
    ) -> None:
        target, address = self.target(block, offset), UINT64.load(block, offset)
        if target and target.address == address:
            # Our own array: CUDA can only have filled in its items.
            written = written or isinstance(self.item, Reference)
        elif written:
            target = self.item.copy_from(address, count)
            self.point(block, offset, target)
        if target:
            adopt_items(self.item, target, 0, target.count, owner, written)


ABSENT = Block(0, count=0)
"""An array that was given as None."""
_EMPTY = Block(0, count=0)
ABSENT.address = _EMPTY.address = 0

_UNUSED = Block(0, count=0)
"""An empty array where C does not take NULL. It has spare bytes, for a terminator."""
_SPARE = Block(64)
_UNUSED.address = _SPARE.address


def array(kind: Kind, values: Any, where: str, nullable: bool = False) -> Block:
    """Convert an array argument. An empty one is passed as NULL only if None could be."""
    if values is None and nullable:
        return ABSENT
    block = kind.pack(values, where)
    check_items(kind, block, 0, block.count, where)
    if block.count:
        return block
    return _EMPTY if nullable else _UNUSED


def output_array(kind: Kind, count: int, nullable: bool = False) -> Block:
    """Make room for an output. With `nullable`, C takes NULL where there is no room."""
    if count:
        return kind.allocate(count)
    return _EMPTY if nullable else _UNUSED


def regions(size: int, granularity: int, where: str) -> int:
    """Return how many regions of `granularity` cover `size`."""
    if not granularity:
        raise ValueError(f"{where} must not be zero")
    return -(-size // granularity)


def require_length(block: Block, count: int, where: str) -> None:
    if block.count != count and block is not ABSENT:
        raise ValueError(f"{where} must have {count} item(s), not {block.count}")


def require_sizes(pointers: Block, sizes: Block, where: str) -> None:
    """Check each pointer of a batch against its own byte count."""
    for index in range(min(pointers.count, sizes.count)):
        pointers.kept[8 * index]._require(UINT64.load(sizes, 8 * index), f"{where}[{index}]")


def write_back(kind: Kind, block: Block, structs: Sequence[Any]) -> None:
    """Update the caller's structs from the array that CUDA completed."""
    for index, struct in enumerate(structs):
        if hasattr(struct, "_block"):  # not a mapping or a tuple that stood for one
            struct._block.copy_in(struct._offset, block, index * kind.size, kind.size)
