"""The fields of structs, and the rule that a union's tag and its member cannot disagree."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar, overload

from cubind._support.core.blocks import Block
from cubind._support.core.handle_kinds import HandleKind
from cubind._support.core.kinds import Kind
from cubind._support.core.numbers import Number
from cubind._support.memory.converters import span
from cubind._support.values.arrays import ABSENT, ArrayView, Reference, require_sizes

if TYPE_CHECKING:
    from cubind._support.core.resources import Resource
    from cubind._support.values.newer_fields import Since
    from cubind._support.values.structs import Record

Read = TypeVar("Read", covariant=True)
Written = TypeVar("Written", contravariant=True)

_TAG_RANK, _COUNT_RANK = -1, 1
RANKS = _TAG_RANK, 0, _COUNT_RANK
"""A constructor sets the fields in this order."""

GIVEN = "given"
"""The note on a tag that has been set, which tells a zero that was meant from a fresh one."""


class Place:
    """Where a struct's bytes are, which is all that its fields need to know of it."""

    __slots__ = ("_block", "_guard", "_offset", "_selection")

    _block: Block
    _offset: int
    _guard: tuple[Selection, str] | None
    """The union member that this is in, which has to stay active for it to be used."""
    _selection: Selection | None
    """For a union inside a struct, that struct's tag."""


class Union:
    """Fields of which one is in use. `members` lists the values of `tag` that select each."""

    def __init__(
        self,
        members: Mapping[str, Sequence[int]],
        tag: str | None = None,
        defaults: Sequence[int] = (),
    ) -> None:
        self.members = members
        self.tag_name = tag
        self.tag: Field | None = None
        self.defaults = defaults
        self.by_tag = {value: name for name, values in members.items() for value in values}
        self.spans: dict[str, tuple[int, int]] = {}
        """Each member's offset and size in the struct that holds the tag."""

    def link(self, fields: Mapping[str, Field], spans: dict[str, tuple[int, int]]) -> None:
        self.spans.update(spans)
        if self.tag_name and self.tag is None:
            self.tag = fields[self.tag_name]
            self.tag.selects.append(self)
            self.tag.rank = _TAG_RANK
            self.tag.notes_given |= 0 in self.by_tag


class Selection:
    """A union in one particular struct."""

    __slots__ = ("holder", "union")

    def __init__(self, holder: Record, union: Union) -> None:
        self.holder, self.union = holder, union

    def _tag(self, field: Field) -> Any:
        if field.since and field.since.is_unfilled(self.holder):
            return field.kind.load(field.kind.allocate(), 0)  # Older libraries knew only tag zero.
        return field.kind.load(self.holder._block, self.holder._offset + field.offset)

    def _start(self) -> int:
        return self.holder._offset + next(iter(self.union.spans.values()))[0]

    def active(self) -> str | None:
        if tag := self.union.tag:
            if tag.since:
                return self.union.by_tag.get(self._tag(tag))
            return self.union.by_tag.get(tag.number(self.holder))
        block, start = self.holder._block, self._start()
        member: str | None = block.notes.get(start)
        if member is None:  # CUDA does not say which one it wrote: take the first
            first, (_, size) = next(iter(self.union.spans.items()))
            return first if any(block.data[start : start + size]) else None
        return member

    def is_fresh(self) -> bool:
        """Whether no member has been given yet, even if a tag of zero names one."""
        block, base, tag = self.holder._block, self.holder._offset, self.union.tag
        if tag is None:
            return self.active() is None
        if tag.number(self.holder) or base + tag.note_offset in block.notes:
            return False
        spans = self.union.spans.values()
        return not any(any(block.data[base + at : base + at + size]) for at, size in spans)

    def levels(self, member: str) -> list[tuple[Selection, str]]:
        """List this union and those around it, from the inside out, each with its member."""
        outer = self.holder._guard
        return [(self, member), *outer[0].levels(outer[1])] if outer else [(self, member)]

    def require(self, member: str, where: str, or_fresh: bool = False) -> None:
        if self.holder._guard:
            self.holder._guard[0].require(self.holder._guard[1], where, or_fresh)
        active, tag = self.active(), self.union.tag
        if active != member and (tag or active) and not (or_fresh and self.is_fresh()):
            state = f"{tag.where} is {self._tag(tag).name}" if tag else f"{active!r} was set"
            raise ValueError(f"{where}: the member {member!r} is not in use, since {state}")

    def write(self, member: str, where: str, change: Callable[[], None]) -> None:
        """Make a change inside `member`, which selects it if no member has been given yet."""
        self.require(member, where, or_fresh=True)
        fresh = [level for level in self.levels(member) if level[0].is_fresh()]

        def change_and_select() -> None:
            # The change comes first, since it may be to the member's own copy of the tag.
            change()
            for selection, name in fresh:
                selection._select(name, where)

        if fresh:
            _all_or_nothing(fresh[-1][0].holder, change_and_select)
        else:
            change()

    def _select(self, member: str, where: str) -> None:
        """Make `member` the one in use, with the contents that it has."""
        offset, size = self.union.spans[member]
        contents = Block(size)
        contents.copy_in(0, self.holder._block, self.holder._offset + offset, size)
        self.assign(member, contents, where)

    def clear(self, member: str | None) -> None:
        if member:
            offset, size = self.union.spans[member]
            self.holder._block.clear(self.holder._offset + offset, size)

    def _choose_tag(self, field: Field, member: str, value: Block, where: str) -> int:
        fitting = self.union.members[member]
        offset, size = self.union.spans[member]
        if 0 <= field.offset - offset < size:  # the member starts with its own copy of the tag
            if own := field.kind.load(value, field.offset - offset):
                if own not in fitting:
                    raise ValueError(f"{where} cannot have {field.name} {own.name}")
                return int(own)
        if not field.since and (current := field.number(self.holder)) in fitting:
            return int(current)
        for tag in (self._tag(field), *self.union.defaults):
            if tag in fitting:
                return int(tag)
        if len(fitting) != 1:
            names = " or ".join(type(self._tag(field))(tag).name for tag in fitting)
            raise ValueError(f"{where} needs {field.where} to be set first, to {names}")
        return fitting[0]

    def assign(self, member: str, value: Block, where: str) -> None:
        """Make `member` the one in use, with the contents of `value`."""
        block, base, field = self.holder._block, self.holder._offset, self.union.tag
        tag = field and self._choose_tag(field, member, value, where)
        self.clear(self.active())
        offset, size = self.union.spans[member]
        block.copy_in(base + offset, value, 0, size)
        if field:
            field.kind.store(block, base + field.offset, tag, where)
            field.note_given(self.holder)
        else:
            block.notes[self._start()] = member


def _all_or_nothing(struct: Record, change: Callable[[], None]) -> None:
    """Make a change of several steps, and put the struct back as it was if one of them fails."""
    before = Block(struct._size)
    before.copy_in(0, struct._block, struct._offset, struct._size)
    try:
        change()
    except BaseException:
        struct._block.copy_in(struct._offset, before, 0, struct._size)
        raise


class FieldOf(Protocol[Read, Written]):
    """A field as type checkers see it, with the types that it gives and takes."""

    @overload
    def __get__(self, struct: None, owner: type | None) -> Self: ...
    @overload
    def __get__(self, struct: Record, owner: type | None) -> Read: ...
    def __set__(self, struct: Record, value: Written) -> None: ...


class Field:
    """A field at a fixed offset.

    `extent` maps the arguments of `span` to the fields that give them, or to numbers.
    """

    def __init__(
        self,
        offset: int,
        kind: Kind,
        *,
        union: Union | None = None,
        output: bool = False,
        extent: Mapping[str, str | int] | None = None,
    ) -> None:
        self.offset, self.kind, self.union = offset, kind, union
        self.output, self.extent = output, extent
        self.selects: list[Union] = []
        self.rank = 0
        self.since: Since | None = None
        self.notes_given = False
        """Whether this is a tag whose value alone does not show that it has been set."""
        self.note_offset = offset + kind.size - 1
        """Where the note about this field is kept. Other notes are on a first byte."""
        self.checked = kind.checked and not output
        # A subclass can keep more than its kind does.
        self.refers = kind.refers or type(self) is not Field

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.where = name, f"{owner.__name__}.{name}"

    def link(self, fields: Mapping[str, Field]) -> None:
        if self.union:
            self.union.link(fields, {self.name: (self.offset, self.kind.size)})

    def _selection(self, struct: Record, union: Union) -> Selection:
        return struct._selection or Selection(struct, union)

    def note_given(self, struct: Record) -> None:
        if self.notes_given or self.since:
            struct._block.notes[struct._offset + self.note_offset] = GIVEN

    def active(self, struct: Record) -> bool:
        """Whether the field's bytes hold a value of it."""
        if self.since and self.since.is_unfilled(struct):
            return False
        return not self.union or self._selection(struct, self.union).active() == self.name

    def __get__(self, struct: Record | None, owner: type | None) -> Any:
        return self if struct is None else self.value(struct)

    def value(self, struct: Record) -> Any:
        if self.since:
            self.since.require_filled(struct)
        guard = struct._guard
        if self.union:
            guard = self._selection(struct, self.union), self.name
        elif not guard:
            return self.load(struct)
        # A fresh union gives a view of any member, so that it can be written into.
        guard[0].require(guard[1], self.where, self.kind.is_view)
        value = self.load(struct)
        if hasattr(value, "_guard"):
            value._guard = guard
        return value

    def __set__(self, struct: Record, value: Any) -> None:
        self.assign(struct, value)

    def assign(self, struct: Record, value: Any) -> None:
        if self.output:
            raise AttributeError(f"{self.where} is read-only: CUDA fills it in")
        if struct._guard:
            selection, member = struct._guard
            selection.write(member, self.where, partial(self._set, struct, value))
        else:
            self._set(struct, value)

    def _set(self, struct: Record, value: Any) -> None:
        if self.since and self.since.is_unfilled(struct):
            _all_or_nothing(struct, partial(self._set_unfilled, self.since, struct, value))
        elif self.union:
            self._set_member(struct._selection or Selection(struct, self.union), value)
        elif self.selects:
            self._set_tag(struct, value)
        else:
            self.store(struct, value)

    def _set_unfilled(self, since: Since, struct: Record, value: Any) -> None:
        since.clear(struct)
        self._set(struct, value)

    def load(self, struct: Record) -> Any:
        return self.kind.load(struct._block, struct._offset + self.offset)

    def number(self, struct: Record) -> Any:
        """Read a tag without making a member of its enum."""
        kind: Number = self.kind  # type: ignore[assignment]
        return struct._block.read(struct._offset + self.offset, kind.code)

    def store(self, struct: Record, value: Any) -> None:
        self.kind.store(struct._block, struct._offset + self.offset, value, self.where)

    def _is_null(self, value: Any) -> bool:
        null = value is None or (type(value) is int and value == 0)
        return null and isinstance(self.kind, HandleKind)

    def _set_member(self, selection: Selection, value: Any) -> None:
        if self._is_null(value) and selection.active() != self.name:
            return  # C programs clear the members that they do not use
        staged = self.kind.allocate()
        self.kind.store(staged, 0, value, self.where)
        selection.assign(self.name, staged, self.where)

    def _set_tag(self, struct: Record, value: Any) -> None:
        before = []
        for union in self.selects:
            selection = Selection(struct, union)
            before.append((selection, selection.active()))
        self.store(struct, value)
        for selection, member in before:
            if selection.active() != member:
                selection.clear(member)
                self.store(struct, value)  # the tag may lie inside the member
        self.note_given(struct)

    def overruled(self, struct: Record, value: Any) -> bool:
        """Whether a value given to the constructor was undone by another."""
        if self.selects:
            return bool(self.number(struct) != value)
        return not self.active(struct) and not self._is_null(value)

    def check(self, struct: Record, where: str) -> None:
        if self.union and not self.active(struct):
            return
        where, offset = f"{where}.{self.name}", struct._offset + self.offset
        self.kind.check(struct._block, offset, where)
        if self.extent and (pointer := struct._block.kept.get(offset)):
            sizes = {
                key: getattr(struct, size) if isinstance(size, str) else size
                for key, size in self.extent.items()
            }
            pointer._require(span(**sizes), where)

    def adopt(self, struct: Record, owner: Resource | None, written: bool) -> None:
        block, offset = struct._block, struct._offset + self.offset
        self._adopt(struct, owner, written or self.output)
        if self.output and offset in block.kept:
            block.notes[offset] = block.kept.pop(offset)

    def _adopt(self, struct: Record, owner: Resource | None, written: bool) -> None:
        self.kind.adopt(struct._block, struct._offset + self.offset, owner, written)


class UnionField(Field):
    """A named union whose tag is another field of the same struct."""

    def __init__(self, offset: int, cls: type[Record], selected: Union) -> None:
        super().__init__(offset, cls._kind)
        self.cls, self.selected = cls, selected

    def link(self, fields: Mapping[str, Field]) -> None:
        members = self.cls._fields.items()
        self.selected.link(fields, {name: (self.offset, f.kind.size) for name, f in members})

    def load(self, struct: Record) -> Any:
        view = self.kind.load(struct._block, struct._offset + self.offset)
        view._selection = Selection(struct, self.selected)
        return view

    def store(self, struct: Record, value: Any) -> None:
        view = self.load(struct)
        members = self.cls._accept(value, self.where)._values()
        for name, member in members.items():
            setattr(view, name, member)
        if not members:
            view._selection.clear(view._selection.active())

    def check(self, struct: Record, where: str) -> None:
        self.load(struct)._check(f"{where}.{self.name}")

    def _adopt(self, struct: Record, owner: Resource | None, written: bool) -> None:
        self.load(struct)._adopt(owner, written)


class ArrayField(Field):
    """A pointer to as many items as the field `length` says. Assigning to it sets that field.

    `sizes` names the array that holds the byte count of each pointer in this one.
    """

    def __init__(
        self, offset: int, item: Kind, length: str, *, output: bool = False, sizes: str = ""
    ) -> None:
        self.reference = Reference(item, many=True)
        super().__init__(offset, self.reference, output=output)
        self.length, self.sizes = length, sizes

    def link(self, fields: Mapping[str, Field]) -> None:
        self.counter = fields[self.length]
        self.counter.rank = _COUNT_RANK
        arrays = [field for field in fields.values() if isinstance(field, ArrayField)]
        self.parallel = [field for field in arrays if field.length == self.length]

    def _items(self, struct: Record) -> Block:
        return self.reference.target(struct._block, struct._offset + self.offset) or ABSENT

    def load(self, struct: Record) -> Any:
        items = self._items(struct)
        return ArrayView(self.reference.item, items, 0, min(items.count, self.counter.load(struct)))

    def store(self, struct: Record, value: Any) -> None:
        items = None if value is None else self.reference.item.pack(value, self.where)
        self.reference.point(struct._block, struct._offset + self.offset, items)
        self.counter.store(struct, items.count if items else 0)

    def check(self, struct: Record, where: str) -> None:
        if self.since and self.since.is_unfilled(struct):
            return
        items, counts = self._items(struct), [each._items(struct).count for each in self.parallel]
        needed = max(self.counter.load(struct), max(counts))
        if items.count < needed:
            raise ValueError(f"{where}.{self.name} has {items.count} item(s), but needs {needed}")
        Field.check(self, struct, where)
        if self.sizes:
            sizes = {field.name: field for field in self.parallel}[self.sizes]
            require_sizes(items, sizes._items(struct), f"{where}.{self.name}")

    def _adopt(self, struct: Record, owner: Resource | None, written: bool) -> None:
        offset = struct._offset + self.offset
        count = self.counter.load(struct)
        self.reference.adopt_many(struct._block, offset, owner, written, count)
