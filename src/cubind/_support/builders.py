"""Compile a struct's constructor, for one set of keywords, to a single `struct.pack`.

A builder covers the usual values and declines the rest, which the fields' own setters then
convert or refuse. So it has no errors of its own, and never changes what is accepted.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cubind._support.blocks import LightBlock
from cubind._support.fields import ArrayField, Field, UnionField
from cubind._support.handles import HandleKind
from cubind._support.numbers import Float, Integer, Member

if TYPE_CHECKING:
    from cubind._support.structs import Record

Builder = Callable[[Any, dict[str, Any]], bool]
"""Takes a new struct and its keywords, and returns whether it has built it."""


def decline(struct: Any, values: dict[str, Any]) -> bool:
    return False


class _Source:
    def __init__(self) -> None:
        self.names: dict[str, Any] = {
            "error": (struct.error, OverflowError),
            "new": object.__new__,
            "LightBlock": LightBlock,
        }
        self.conditions: list[str] = []
        self.packed: dict[int, tuple[str, str]] = {}
        """The `struct` code and the expression at each offset."""
        self.after: list[str] = []

    def constant(self, value: Any) -> str:
        name = f"c{len(self.names)}"
        self.names[name] = value
        return name

    def add(self, field: Field[Any, Any], value: str) -> bool:
        """Add a field if it can be packed in place."""
        kind = field.kind
        if type(field) is not Field:
            return False
        if isinstance(kind, Integer | Float):
            usual = "int" if isinstance(kind, Integer) else "float"
            self.conditions.append(f"type({value}) is {usual}")
            self.packed[field.offset] = kind.code, value
        elif isinstance(kind, Member):
            self.conditions.append(f"type({value}) in {self.constant((kind.members, int))}")
            self.packed[field.offset] = kind.code, value
        elif isinstance(kind, HandleKind):
            cls = self.constant(kind.cls)
            self.conditions.append(f"type({value}) is {cls} and {value}._resource.live")
            self.conditions += [f"not {value}._readonly"] * getattr(kind, "writable", False)
            self.packed[field.offset] = kind.cls._storage.code, f"{value}._address"
            self.after.append(f"block.kept[{field.offset}] = {value}")
        elif nested := getattr(kind, "cls", None):
            alone = f"len(({value}_ := {value}._block).data) == {kind.size}"
            alone += f" and type({value}_) is LightBlock"
            plain = f"not ({value}_.kept or {value}_.notes or {value}._guard)"
            self.conditions.append(
                f"type({value}) is {self.constant(nested)} and {alone} and {plain}"
            )
            self.packed[field.offset] = f"{kind.size}s", f"{value}_.data"
        else:
            return False
        return True

    def choose(self, member: Field[Any, Any], values: dict[str, str]) -> bool:
        """Require the given tag to fit a union's member, or supply the one that does."""
        union = member.union
        if union is None or union.tag is None or union.tag.offset == member.offset:
            return False
        if union.tag.name in values:
            fitting = self.constant(frozenset(union.members[member.name]))
            self.conditions.append(f"{values[union.tag.name]} in {fitting}")
            return True
        tag = union.fresh_tags.get(member.name)
        if tag is None or not isinstance(union.tag.kind, Member):
            return False
        self.packed[union.tag.offset] = union.tag.kind.code, str(int(tag))
        return True

    def compile(self, variables: list[str], size: int) -> Builder:
        layout, end, expressions = "=", 0, []
        for offset, (code, expression) in sorted(self.packed.items()):
            layout += f"{offset - end}x{code}"
            end = offset + struct.calcsize(f"={code}")
            expressions.append(expression)
        pack = self.constant(struct.Struct(f"{layout}{size - end}x").pack)
        lines = [
            "def build(struct, values):",
            f"    [{', '.join(variables)}] = values.values()" if variables else "",
            f"    if not ({' and '.join(self.conditions) or True}): return False",
            "    struct._block = block = new(LightBlock)",
            f"    try: block.data = bytearray({pack}({', '.join(expressions)}))",
            "    except error: return False",
            "    block.count, block.kept, block.notes = 1, {}, {}",
            *(f"    {line}" for line in self.after),
            "    return True",
        ]
        exec("\n".join(lines), self.names)
        builder: Builder = self.names["build"]
        return builder


def builder(cls: type[Record], keywords: tuple[str, ...]) -> Builder:
    values = {name: f"v{index}" for index, name in enumerate(keywords)}
    fields = [cls._fields[name] for name in keywords]
    unions = [field.union for field in fields if field.union]
    counts = {field.length for field in fields if isinstance(field, ArrayField)}
    if len(set(unions)) < len(unions) or counts & values.keys() or any(f.output for f in fields):
        return decline
    if cls._block_class is not LightBlock:
        return decline
    source = _Source()
    for field in sorted(fields, key=lambda field: field.rank):
        value = values[field.name]
        if field.union:
            if not (source.add(field, value) and source.choose(field, values)):
                return decline
        elif isinstance(field, UnionField) and field.selected.tag_name in values:
            return decline
        elif not source.add(field, value):
            source.after.append(f"{source.constant(field.store)}(struct, {value})")
    return source.compile(list(values.values()), cls._size)
