"""Resolve what one C value means, from its type and its entry."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cubind.generator import ctree, model
from cubind.generator.ctree import CType, bare
from cubind.generator.naming import Names
from cubind.generator.problems import Place, Problem, Problems, Unreviewed, did_you_mean
from cubind.generator.schema import Entry, Extent
from cubind.generator.spec import Source, Spec

_EMPTY = Entry()


@dataclass
class Site:
    """A parameter, field or case with its entry. It records which keys were used."""

    label: str
    type: CType
    entry: Entry | None
    source: Source | Place
    """The entry, or where one is missing."""
    used: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.label.rpartition(".")[2]

    @property
    def place(self) -> Place:
        return self.source if isinstance(self.source, Place) else self.source.place

    def __getitem__(self, key: str) -> Any:
        self.used.add(key)
        return self.peek(key)

    def peek(self, key: str) -> Any:
        return getattr(self.entry or _EMPTY, key)

    def has(self, key: str) -> bool:
        return key in (self.entry or _EMPTY).model_fields_set

    def problem(self, message: str) -> Problem:
        message = f"{self.label} ({ctree.spell(self.type)}): {message}"
        if self.entry is None:
            return Unreviewed(self.place, message, self.label, self)
        return Problem(self.place, message)

    def require(self, key: str) -> Any:
        if not self.has(key) or self[key] is None:
            raise self.problem(f"needs `{key}`")
        return self[key]

    def finish(self) -> None:
        unused = sorted((self.entry or _EMPTY).model_fields_set - self.used)
        if unused:
            raise self.problem(f"`{'`, `'.join(unused)}` contradicts its type or its other keys")

    def refer(self, key: str, name: Any, known: Iterable[str]) -> None:
        """Check that a key which names a sibling names one that exists."""
        if isinstance(name, str) and name.partition(".")[0] not in known:
            raise self.problem(
                f"`{key}` names {name}, which is not there.{did_you_mean(name, known)}"
            )


def number_of(ctype: CType) -> model.Number:
    """Return how a scalar is stored."""
    match bare(ctype):
        case ctree.Primitive(_, form, size):
            return model.Number(form, size)
        case ctree.Enum(members=members):
            return model.Number("int" if min(members.values(), default=0) < 0 else "uint", 4)
        case _:
            return model.WORD


def is_integer(ctype: CType) -> bool:
    found = bare(ctype)
    return isinstance(found, ctree.Primitive) and found.form in ("int", "uint")


def is_byte(ctype: CType) -> bool:
    found = bare(ctype)
    return isinstance(found, ctree.Primitive) and found.size == 1 and found.name != "_Bool"


class Values:
    def __init__(
        self, header: ctree.Header, spec: Spec, problems: Problems, used: Mapping[str, Values]
    ) -> None:
        self.header, self.spec, self.problems, self.used = header, spec, problems, used
        self.names: Names = Names(header, spec, problems, {name: used[name].names for name in used})
        self.left_out: set[str] = set()
        """The functions, fields and callback types to do without, since they are not reviewed."""
        self.structs: dict[str, model.StructType] = {}
        self.tables: dict[str, model.Table] = {}
        self.used_tables: set[str] = set()
        self.by_value: set[str] = set()
        self._tags: dict[str, CType] = {name: ctype for ctype, name in self.names.types.items()}
        skipped = {name for name, item in spec.structs.items() if item.value and item.value.skip}
        skipped |= {
            n for other in used.values() for n in map(other.names.types.get, other.skipped) if n
        }
        self.skipped: set[ctree.Record] = {
            r for r in self.names.paths if self.names.types[r] in skipped
        }

    def does_without(self, name: str) -> bool:
        """Whether a declaration that specs mention is unreviewed, or is of other releases only."""
        unreviewed = name in self.left_out or name in self.problems.unreviewed_names
        return unreviewed or self.names.is_absent(name)

    def constant(self, name: int | str, place: Place) -> int:
        if isinstance(name, int):
            return name
        if name in self.header.macros:
            return self.header.macros[name].value
        if name not in self.header.values:
            hint = did_you_mean(name, self.header.values)
            raise Problem(place, f"the header has no constant {name}.{hint}")
        return self.header.values[name]

    def pointee(self, site: Site, ctype: CType | None = None) -> ctree.Pointer:
        ctype = ctype or site.type
        pointer = bare(ctype)
        if not isinstance(pointer, ctree.Pointer) or self.names.handle(ctype):
            raise site.problem("its entry needs a pointer to a value")
        return pointer

    def extent(self, site: Site, siblings: Iterable[str]) -> model.Extent:
        size = site["size"]
        if size is None:
            return ()
        box = size.model_dump(exclude_none=True) if isinstance(size, Extent) else {"width": size}
        for name in box.values():
            site.refer("size", name, siblings)
        return tuple(box.items())

    def value(self, site: Site, ctype: CType | None = None) -> model.Value:
        """Resolve `ctype`, by default the site's own type, under the site's entry."""
        ctype = ctype or site.type
        if handle := self.names.handle(ctype):
            return (
                self._memory(site, ctype)
                if handle.base == "Pointer"
                else self._handle(site, handle)
            )
        match bare(ctype):
            case ctree.Pointer() as pointer:
                return self._pointer(site, pointer)
            case ctree.Array(item, length):
                if is_byte(item):
                    return model.Chars(length, site["string"])
                end = site["terminator"] and self.constant(site["terminator"], site.place)
                return model.Array(self.value(site, item), length, end)
            case ctree.Record(members=members) as record if members is not None:
                if record in self.skipped:
                    raise site.problem("its struct is left out by `skip`")
                plain = all(isinstance(bare(member.type), ctree.Primitive) for member in members)
                return model.Struct(self.names.types[record], plain and not record.union)
            case ctree.Enum() as enum if enum in self.names.types:
                name = self.names.types[enum]
                return model.Member(name, self.names.enum_storage(name))
            case ctree.Primitive(form="float"):
                return number_of(ctype)
            case ctree.Primitive(form="int" | "uint") | ctree.Enum():
                return self._integer(site, ctype)
        raise site.problem("has no value that can be read or written")

    def _handle(self, site: Site, handle: model.HandleType) -> model.Handle:
        also = None
        if handle.base == "Function" and site["launchable"]:
            also = next((h.name for h in self.names.handles.values() if h.base == "Kernel"), None)
        return model.Handle(
            handle.name,
            handle.storage,
            handle.base == "Stream",
            also,
            site["part"],
            handle.base == "Descriptor",
        )

    def _memory(self, site: Site, ctype: CType) -> model.Memory:
        if site.entry is None:
            raise site.problem("a pointer needs an entry, such as `device`")
        pointer = bare(ctype)
        writable = site["access"] == "write"
        if writable and isinstance(pointer, ctree.Pointer) and pointer.const:
            raise site.problem("`access: write` contradicts const")
        size = site.peek("size")
        strided = site["strided"] or (isinstance(size, Extent) and size.pitch is not None)
        return model.Memory(site["memory"] or "device", writable, strided, site["image"])

    def _pointer(self, site: Site, pointer: ctree.Pointer) -> model.Value:
        if site["address"]:
            return model.WORD
        if site["memory"]:
            return self._memory(site, pointer)
        if site["string"]:
            if not is_byte(pointer.target):
                raise site.problem("`string` needs a pointer to char")
            return model.String()
        if items := site["items"]:
            inner = Site(site.label, pointer.target, items, site.source)
            value = model.Reference(self.value(inner))
            inner.finish()
            return value
        if site.entry is None:
            raise site.problem(
                "a pointer needs an entry: say its `direction`, or what it points to"
            )
        raise site.problem(
            "say what it points to, with `direction`, `memory`, `string` or `address`"
        )

    def _integer(self, site: Site, ctype: CType) -> model.Value:
        storage, meaning, found = number_of(ctype), site["type"], bare(ctype)
        if meaning == "bool" or (isinstance(found, ctree.Primitive) and found.name == "_Bool"):
            return model.Bool(storage)
        if meaning is None and re.search("flags$", site.name, re.IGNORECASE):
            raise site.problem("integer flags need an entry: `type` names their enum, or is `int`")
        if meaning in (None, "int") or self.names.is_absent(meaning):
            return storage
        if meaning not in self.names.enums:
            raise site.problem(
                f"there is no enum {meaning}.{did_you_mean(meaning, self.names.enums)}"
            )
        return model.Member(meaning, storage)

    def site(self, label: str, ctype: CType, entry: Entry | None, source: Source | Place) -> Site:
        """Make a site, with the type that its entry gives in place of a `void *`."""
        site = Site(label, ctype, entry, source)
        if text := site["ctype"]:
            with self.problems.collect():
                if (
                    not isinstance(found := bare(ctype), ctree.Pointer)
                    or bare(found.target) != ctree.VOID
                ):
                    raise site.problem("`ctype` is only for a `void *`")
                site.type = self.parse_type(text, site.place)
        return site

    def parse_type(self, text: str, place: Place) -> CType:
        base, _, length = text.rstrip("]").partition("[")
        words = base.replace("*", " ").split()
        named = self.header.typedefs.get(words[0]) if len(words) == 1 else None
        ctype: CType | None = (
            named or self._tags.get(" ".join(words)) or (ctree.primitive(words) if words else None)
        )
        if ctype is None and (standard := re.fullmatch(r"(u?)int(8|16|32|64|ptr)_t", base.strip())):
            size = 8 if standard[2] == "ptr" else int(standard[2]) // 8
            ctype = ctree.Primitive(standard[0], f"{standard[1]}int", size)
        if ctype is None:
            hint = did_you_mean(base, [*self.header.typedefs, *self.spec.named])
            raise Problem(place, f"there is no type or shorthand {base}.{hint}")
        for _ in range(base.count("*")):
            ctype = ctree.Pointer(ctype)
        return ctree.Array(ctype, int(length)) if length else ctype
