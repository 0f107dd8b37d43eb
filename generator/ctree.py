"""What a header declares, in C's own terms, with the layout of every 64-bit target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from cubind.generator.problems import Place


@dataclass(frozen=True)
class Primitive:
    """`form` is "int", "uint", "float" or "void"."""

    name: str
    form: str
    size: int


@dataclass(frozen=True)
class Typedef:
    name: str
    target: CType


@dataclass(frozen=True)
class Pointer:
    target: CType
    const: bool = False
    declared_length: int | None = field(default=None, compare=False)
    """For a parameter that is declared as an array, its length, or 0 if the brackets are empty."""


@dataclass(frozen=True)
class Array:
    item: CType
    length: int


@dataclass(frozen=True)
class Member:
    """A parameter or a field. Only an anonymous struct or union has no name."""

    name: str
    type: CType
    place: Place
    offset: int = 0


@dataclass(frozen=True)
class Signature:
    result: CType
    parameters: tuple[Member, ...]
    variadic: bool = False


@dataclass(eq=False)
class Record:
    """A struct or union. `members` is None until it is defined."""

    union: bool
    tag: str | None
    place: Place
    members: tuple[Member, ...] | None = None
    size: int = 0
    alignment: int = 1
    inner: bool = False
    """Whether it is defined inside another."""


@dataclass(eq=False)
class Enum:
    tag: str | None
    place: Place
    members: dict[str, int] = field(default_factory=dict)


CType: TypeAlias = Primitive | Typedef | Pointer | Array | Signature | Record | Enum


@dataclass(frozen=True)
class Function:
    """`name` is what a C programmer writes, and `symbol` what the header's macros make of it."""

    name: str
    symbol: str
    signature: Signature
    parameters: str
    result: str
    place: Place
    group: str
    deprecated: bool

    @property
    def prototype(self) -> str:
        return f"{self.result} {self.name}({self.parameters})".replace("* ", "*")

    @property
    def declaration(self) -> str:
        """The prototype of the symbol."""
        return replace(self, name=self.symbol).prototype


@dataclass(frozen=True)
class Macro:
    """A constant. `cast` is the type that it is cast to, and `alias` the enum member that it is."""

    value: int
    place: Place
    cast: CType | None = None
    alias: str | None = None


@dataclass
class Header:
    typedefs: dict[str, Typedef] = field(default_factory=dict)
    standard: set[str] = field(default_factory=set)
    """The typedefs that come from the C library."""
    enums: list[Enum] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    functions: dict[str, Function] = field(default_factory=dict)
    macros: dict[str, Macro] = field(default_factory=dict)
    values: dict[str, int] = field(default_factory=dict)
    """Every enum member."""
    stamps: dict[str, int] = field(default_factory=dict)
    """The release that introduced each function."""
    declarations: dict[str, None] = field(default_factory=dict)
    """The types again, as cffi can read them."""
    files: frozenset[str] = frozenset()


VOID = Primitive("void", "void", 1)
INT = Primitive("int", "int", 4)


def primitive(words: list[str]) -> Primitive | None:
    base = " ".join(word for word in words if word not in ("signed", "unsigned", "int"))
    if base in ("float", "double"):
        return Primitive(base, "float", 4 if base == "float" else 8)
    size = {"void": 1, "_Bool": 1, "char": 1, "short": 2, "": 4, "long": 8, "long long": 8}.get(
        base
    )
    if size is None or base == "void":
        return VOID if size else None
    return Primitive(" ".join(words), "uint" if {"unsigned", "_Bool"} & {*words} else "int", size)


def bare(ctype: CType) -> CType:
    while isinstance(ctype, Typedef):
        ctype = ctype.target
    return ctype


def typedef_names(ctype: CType) -> list[str]:
    names = []
    while isinstance(ctype, Typedef):
        names.append(ctype.name)
        ctype = ctype.target
    return names


def flatten(record: Record, offset: int = 0) -> Iterator[Member]:
    """Yield the fields as C names them: those of anonymous members count as the struct's own."""
    for member in record.members or ():
        inner = bare(member.type)
        if member.name:
            yield replace(member, offset=offset + member.offset)
        elif isinstance(inner, Record):
            yield from flatten(inner, offset + member.offset)


def size_of(ctype: CType) -> int:
    match bare(ctype):
        case Primitive(size=size) | Record(size=size):
            return size
        case Array(item, length):
            return size_of(item) * length
        case Enum():
            return 4
        case _:
            return 8


def alignment_of(ctype: CType) -> int:
    match bare(ctype):
        case Record(alignment=alignment):
            return alignment
        case Array(item):
            return alignment_of(item)
        case other:
            return size_of(other)


def spell(ctype: CType) -> str:
    match ctype:
        case Primitive(name) | Typedef(name):
            return name
        case Pointer(target, const):
            return f"{'const ' * const}{spell(target)} *".replace("* *", "**")
        case Array(item, length):
            return f"{spell(item)}[{length}]"
        case Record(union, tag):
            return f"{'union' if union else 'struct'} {tag or ''}".strip()
        case Enum(tag):
            return f"enum {tag or ''}".strip()
        case Signature():
            return "function"


def declare(member: Member) -> str:
    """Spell a field's declaration, with the members of a type that has no name."""
    ctype, lengths = member.type, ""
    while isinstance(ctype, Array):
        lengths += f"[{ctype.length}]"
        ctype = ctype.item
    text = spell(ctype)
    if isinstance(ctype, Record) and not ctype.tag:
        text += f" {{ {' '.join(map(declare, ctype.members or ()))} }}"
    return f"{text} {member.name}{lengths};".replace("* ", "*")
