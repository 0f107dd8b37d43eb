"""Compile a struct's constructor, for one set of keywords, to a single `struct.pack`.

A builder covers the usual values and declines the rest, which the fields' own setters then
convert or refuse. So it has no errors of its own, and never changes what is accepted.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import wraps

from cubind._support.blocks import LightBlock, light_block
from cubind._support.fields import GIVEN, ArrayField, Field, UnionField
from cubind._support.handles import HandleKind
from cubind._support.numbers import Float, Integer, Member
from cubind._support.structs import Record
from cubind._typing import Any

Builder = Callable[..., None]
"""An `__init__`."""

_UNSET = object()

# Its own names start with an underscore, to stay clear of the fields'.
_INIT = """
def __init__(_struct, /, {parameters} **_others):
    if _others or not ({conditions}):
        return _decline(_struct, {{{given}}} | _others)
    _struct._block = _block = _LightBlock()
    _block.data = _data = _zeros.copy()
    {before}
    try:
        _pack(_data, 0, {packed})
    except _MISFIT:
        return _decline(_struct, {{{given}}})
    _block.count = 1
    _block.kept = {{}}
    _block.notes = {{}}
    _struct._offset = 0
    _struct._guard = _struct._selection = None
    {after}
"""


def _decline(struct: Record, values: dict[str, Any]) -> None:
    struct._fill({name: value for name, value in values.items() if value is not _UNSET})


def _by_setters(struct: Record, /, **values: Any) -> None:
    struct._fill(values)


class _Source:
    def __init__(self) -> None:
        self.names: dict[str, Any] = {
            "_MISFIT": (struct.error, OverflowError),
            "_SEQUENCES": (list, tuple),
            "_UNSET": _UNSET,
            "_LightBlock": LightBlock,
            "_decline": _decline,
            "_len": len,
            "_type": type,
        }
        self.conditions: list[str] = []
        self.packed: dict[int, tuple[str, str]] = {}
        """The `struct` code and the expression at each offset."""
        self.before: list[str] = []
        self.after: list[str] = []

    def constant(self, value: Any) -> str:
        name = f"_c{len(self.names)}"
        self.names[name] = value
        return name

    def add(self, field: Field[Any, Any], value: str) -> bool:
        """Add a field if it can be packed in place."""
        kind = field.kind
        if isinstance(field, ArrayField):
            return self.add_array(field, value)
        if type(field) is not Field:
            return False
        if isinstance(kind, Integer | Float):
            usual = self.constant(int if isinstance(kind, Integer) else float)
            self.conditions.append(f"_type({value}) is {usual}")
            self.packed[field.offset] = kind.code, value
        elif isinstance(kind, Member):
            tests = (f"_type({value}) is {self.constant(cls)}" for cls in (kind.members, int))
            self.conditions.append(f"({' or '.join(tests)})")
            self.packed[field.offset] = kind.code, value
        elif isinstance(kind, HandleKind):
            cls = self.constant(kind.cls)
            self.conditions.append(f"_type({value}) is {cls} and {value}._resource.live")
            self.conditions += [f"not {value}._readonly"] * getattr(kind, "writable", False)
            self.packed[field.offset] = kind.cls._storage.code, f"{value}._address"
            self.after.append(f"_block.kept[{field.offset}] = {value}")
        elif nested := getattr(kind, "cls", None):
            block = f"_block{field.offset}"
            self.conditions += [
                f"_type({value}) is {self.constant(nested)}",
                f"_type({block} := {value}._block) is _LightBlock",
                f"_len({block}.data) == {kind.size}",
                f"not ({block}.kept or {block}.notes or {value}._guard)",
            ]
            self.packed[field.offset] = f"{kind.size}s", f"{block}.data"
        else:
            return False
        return True

    def add_array(self, field: ArrayField[Any, Any], value: str) -> bool:
        counter, items = field.counter, f"_items{field.offset}"
        if len(field.parallel) > 1 or counter.union or not isinstance(counter.kind, Integer):
            return False
        self.conditions.append(f"_type({value}) in _SEQUENCES and {value}")
        pack = self.constant(field.reference.item.pack)
        self.before.append(f"{items} = {pack}({value}, {field.where!r})")
        self.packed[field.offset] = "Q", f"{items}.address"
        self.packed[counter.offset] = counter.kind.code, f"{items}.count"
        self.after.append(f"_block.kept[{field.offset}] = {items}")
        return True

    def choose(self, member: Field[Any, Any], keywords: tuple[str, ...]) -> bool:
        """Require the given tag to fit a union's member, or supply the one that does."""
        union = member.union
        if union is None or union.tag is None or union.tag.offset == member.offset:
            return False
        if union.tag.name in keywords:
            fitting = self.constant(frozenset(union.members[member.name]))
            self.conditions.append(f"{union.tag.name} in {fitting}")
            return True
        tag = union.fresh_tags.get(member.name)
        if tag is None or not isinstance(union.tag.kind, Member):
            return False
        self.packed[union.tag.offset] = union.tag.kind.code, str(int(tag))
        return True

    def compile(self, keywords: tuple[str, ...], size: int) -> Builder:
        layout, end, expressions = "=", 0, []
        for offset, (code, expression) in sorted(self.packed.items()):
            layout += f"{offset - end}x{code}"
            end = offset + struct.calcsize(f"={code}")
            expressions.append(expression)
        self.names.update(_pack=struct.Struct(layout).pack_into, _zeros=bytearray(size))
        source = _INIT.format(
            parameters="*, " * bool(keywords) + "".join(f"{name}=_UNSET, " for name in keywords),
            conditions=" and ".join(self.conditions) or True,
            given=", ".join(f"{name!r}: {name}" for name in keywords),
            packed=", ".join(expressions),
            before="; ".join(self.before),
            after="; ".join(self.after),
        )
        exec(source, self.names)
        return wraps(Record.__init__)(self.names["__init__"])


def _builder(cls: type[Record], keywords: tuple[str, ...]) -> Builder:
    fields = [cls._fields[name] for name in keywords]
    unions = [field.union for field in fields if field.union]
    counts = {field.length for field in fields if isinstance(field, ArrayField)}
    if len(set(unions)) < len(unions) or counts & set(keywords) or any(f.output for f in fields):
        return _by_setters
    if cls._kind.new_block is not light_block or any(name[0] == "_" for name in keywords):
        return _by_setters
    source = _Source()
    for field in sorted(fields, key=lambda field: field.rank):
        if field.union:
            if not (source.add(field, field.name) and source.choose(field, keywords)):
                return _by_setters
        elif isinstance(field, UnionField) and field.selected.tag_name in keywords:
            return _by_setters
        elif not source.add(field, field.name):
            source.conditions.append(f"{field.name} is not _UNSET")
            source.after.append(f"{source.constant(field.store)}(_struct, {field.name})")
    tags = [field.union.tag if field.union else field for field in fields]
    for offset in sorted({tag.note_offset for tag in tags if tag and tag.notes_given}):
        source.after.append(f"_block.notes[{offset}] = {GIVEN!r}")
    return source.compile(keywords, cls._size)


def install(cls: Any, keywords: tuple[str, ...]) -> None:
    """Compile a builder. While a class has only one, that is its `__init__`, with no look-up."""
    earlier = [builder for builder in cls._builders.copy().values() if builder]
    builder = cls._builders[keywords] = _builder(cls, keywords)
    if cls.__init__ in (Record.__init__, *earlier):  # not one of the class's own
        cls.__init__ = Record.__init__ if earlier else builder
