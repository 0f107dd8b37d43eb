"""Give each C type its Python name, and resolve the enums, handles and constants."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import translate

from cubind.generator import ctree, model
from cubind.generator.ctree import CType, bare
from cubind.generator.problems import Place, Problem, Problems, Unreviewed, did_you_mean
from cubind.generator.schema import EnumSpec, HandleSpec
from cubind.generator.spec import Spec

HANDLE_BASES = [
    "Handle",
    "Pointer",
    "Stream",
    "Event",
    "Function",
    "Kernel",
    "Graph",
    "Executable",
    "ContextHandle",
    "GreenContext",
    "UserObject",
    "Descriptor",
]

_TAG_ENDINGS = ("_st", "_enum", "_union", "_struct")


class Names:
    def __init__(
        self, header: ctree.Header, spec: Spec, problems: Problems, used: Mapping[str, Names]
    ) -> None:
        self.header, self.spec, self.problems, self.used = header, spec, problems, used
        self.homes: dict[str, tuple[str, str]] = {}
        """The library and the name there of each type that another library has declared."""
        self.types: dict[ctree.Record | ctree.Enum, str] = {}
        self.aliases: dict[str, tuple[str, ...]] = {}
        self.paths: dict[ctree.Record, str] = {}
        self.handles: dict[str, model.HandleType] = {}
        self.enums: dict[str, model.EnumType] = {}
        self._handle_of: dict[str | ctree.Record, model.HandleType] = {}
        self._name_types()
        self.records = {path.split(" ")[-1]: record for record, path in self.paths.items()}
        """Each struct and union, by the name that specs give it."""
        self.declared = self._list_declarations()
        """Every name that specs can mention, with the struct or enum that it is a part of."""
        self.absent = spec.history.may_lack(spec.release) - self.declared.keys()
        """What other releases have, and this one is known not to."""
        self._synonyms: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for order, (key, macro) in enumerate(header.macros.items()):
            if macro.alias:
                self._synonyms[macro.alias].append((order, key, macro.alias))
        self._pointers: dict[ctree.Record | None, list[str]] = defaultdict(list)
        for name, typedef in header.typedefs.items():
            self._pointers[_pointed_record(typedef)].append(name)
        self._resolve_handles()
        self._resolve_enums()

    def _name_types(self) -> None:
        typedefs: dict[object, list[str]] = defaultdict(list)
        for name, typedef in self.header.typedefs.items():
            if isinstance(target := bare(typedef), ctree.Record | ctree.Enum):
                typedefs[target].append(name)
        declared: list[ctree.Record | ctree.Enum] = [*self.header.enums, *self.header.records]
        for ctype in declared:
            if names := typedefs[ctype]:
                # Of `Thing_v2` and the `Thing` that stands for it, people write the second.
                name = min((name for name in names if names[0].startswith(name)), key=len)
                self.types[ctype] = name
                # People write the tag too, unless it is a mere `Thing_st`.
                tags = [ctype.tag] if ctype.tag and not ctype.tag.endswith(_TAG_ENDINGS) else []
                self.aliases[name] = tuple(dict.fromkeys(n for n in (*names, *tags) if n != name))
                if isinstance(ctype, ctree.Record):
                    self.paths[ctype] = name
            elif ctype.tag and (isinstance(ctype, ctree.Enum) or not ctype.inner):
                self.types[ctype] = ctype.tag
                if isinstance(ctype, ctree.Record):
                    self.paths[ctype] = ctree.spell(ctype)
        for record in list(self.paths):
            self._name_nested(record, self.types[record], self.paths[record])
        for library, other in self.used.items():
            theirs = {
                alias: name
                for name in other.types.values()
                for alias in (name, *other.aliases.get(name, ()))
            }
            for name in self.types.values():
                if name in theirs:
                    self.homes[name] = other.homes.get(theirs[name], (library, theirs[name]))

    def _name_nested(self, record: ctree.Record, name: str, path: str) -> None:
        for member in record.members or ():
            inner = bare(member.type)
            if not isinstance(inner, ctree.Record) or inner in self.types:
                continue
            if member.name:
                self.types[inner], self.paths[inner] = (
                    f"{name}_{member.name}",
                    f"{path}.{member.name}",
                )
                self._name_nested(inner, self.types[inner], self.paths[inner])
            else:
                self._name_nested(inner, name, path)

    def _list_declarations(self) -> dict[str, str | None]:
        header, aliases = self.header, {n for names in self.aliases.values() for n in names}
        typedefs = [name for name in header.typedefs if name not in aliases]
        found: dict[str, str | None] = dict.fromkeys(
            [*header.functions, *typedefs, *header.macros, *self.records]
        )
        for enum in header.enums:
            found |= dict.fromkeys(enum.members, self.types.get(enum))
            found |= dict.fromkeys(filter(None, [self.types.get(enum)]))
        for key, record in self.records.items():
            found |= {f"{key}.{member.name}": key for member in ctree.flatten(record)}
        return found

    def is_absent(self, name: str) -> bool:
        """Whether only other releases have this declaration, or the struct that it is in."""
        return name in self.absent or ("." in name and self.is_absent(name.rpartition(".")[0]))

    def lacks(self, name: str, place: Place, message: str) -> None:
        """Report that specs mention what the header does not declare, unless that is expected."""
        release, supported = self.spec.release, self.spec.supported
        if self.is_absent(name):
            return
        if release and supported and release not in supported:
            self.problems.unreviewed.append(Unreviewed(place, message, name))
            self.absent.add(name)
        else:
            self.problems.add(place, message)

    def _resolve_handles(self) -> None:
        for library, other in self.used.items():
            for name in sorted(other.handles.keys() & self.header.typedefs.keys()):
                handle = other.handles[name]
                self._add_handle(replace(handle, same=handle.same or (library, name)))
        for name, entry in self.spec.library.handles.items():
            place = (self.spec.source / "handles" / name).place
            if name in self.header.typedefs:
                with self.problems.collect():
                    self._add_handle(self._handle(name, entry, place))
            elif not self.is_absent(name):
                hint = did_you_mean(name, self.header.typedefs)
                self.lacks(name, place, f"the header has no type {name}.{hint}")

    def _handle(self, name: str, entry: HandleSpec, place: Place) -> model.HandleType:
        typedef = self.header.typedefs[name]
        if entry.base not in HANDLE_BASES:
            raise Problem(place, f"`base` must be one of {', '.join(HANDLE_BASES)}")
        if not isinstance(target := bare(typedef), ctree.Pointer | ctree.Primitive):
            raise Problem(place, f"{name} is neither a pointer nor an integer")
        if entry.same:
            library, _, other = entry.same.partition(".")
            if library not in self.used or other not in self.used[library].handles:
                raise Problem(place, f"{entry.same} is not a handle of a library under `uses`")
            return replace(self.used[library].handles[other], name=name, same=(library, other))
        for getter in entry.getters.values():
            if entry.base != "Descriptor" or getter not in self.header.functions:
                raise Problem(place, f"`getters` needs `base: Descriptor`, and a function {getter}")
        storage = model.WORD
        if isinstance(target, ctree.Primitive):
            storage = model.Number(target.form, target.size)
        return model.HandleType(
            name, (), entry.base, storage, entry.waits, getters=tuple(entry.getters.items())
        )

    def _add_handle(self, handle: model.HandleType) -> None:
        typedef = self.header.typedefs[handle.name]
        aliases = [
            name for name in ctree.typedef_names(typedef)[1:] if name.startswith(handle.name)
        ]
        if record := _pointed_record(typedef):  # a pointer to const is the same handle
            aliases += [
                name for name in self._pointers[record] if name not in (handle.name, *aliases)
            ]
        handle = self.handles[handle.name] = replace(handle, aliases=tuple(aliases))
        self._handle_of |= dict.fromkeys([handle.name, *aliases, *filter(None, [record])], handle)

    def handle(self, ctype: CType) -> model.HandleType | None:
        keys: list[str | ctree.Record] = [
            *ctree.typedef_names(ctype),
            *filter(None, [_pointed_record(ctype)]),
        ]
        return next((self._handle_of[key] for key in keys if key in self._handle_of), None)

    def _resolve_enums(self) -> None:
        declared = {self.types[enum]: enum for enum in self.header.enums if enum in self.types}
        for name, enum in declared.items():
            self._add_enum(name, enum.members, enum.place, EnumSpec())
            if home := self.homes.get(name):
                theirs = next(o.enums[home[1]] for o in self.used.values() if home[1] in o.enums)
                self.enums[name] = replace(theirs, name=name, home=home[0], topic=None)
        topics = {function.topic for function in self.spec.functions.values()}
        for name, item in self.spec.enums.items():
            with self.problems.collect():
                entry, place = item.value or EnumSpec(), item.source.place
                if entry.macros:
                    members = self._macro_members(name, entry.macros, place)
                elif name in declared:
                    members = declared[name].members
                else:
                    members = {}
                    if not self.is_absent(name):
                        hint = did_you_mean(name, declared)
                        self.lacks(name, place, f"the header has no enum {name}.{hint}")
                if members:
                    self._add_enum(name, members, place, entry)
                    if item.topic not in topics:
                        self.enums[name] = replace(self.enums[name], topic=item.topic)

    def _macro_members(self, name: str, patterns: str | list[str], place: Place) -> dict[str, int]:
        listed = [patterns] if isinstance(patterns, str) else patterns
        matches = re.compile("|".join(map(translate, listed))).match
        members = {
            key: self.header.macros[key].value for key in filter(matches, self.header.macros)
        }
        if not members and any(map(matches, self.absent)):
            self.absent.add(name)
        elif not members or name in self.header.typedefs:
            raise Problem(place, f"{name}: `macros` must match macros, under a new name")
        return members

    def _add_enum(self, name: str, members: dict[str, int], place: Place, entry: EnumSpec) -> None:
        mask = members.get(entry.choices) if isinstance(entry.choices, str) else entry.choices or 0
        if mask is None or (mask and not entry.flags):
            raise Problem(place, f"{name}: `choices` needs `flags`, and a mask that is a member")
        if entry.flags:  # `1 << 31` is negative in C
            members = {
                key: value & 0xFFFFFFFF if value < 0 else value for key, value in members.items()
            }
        synonyms = sorted(found for member in members for found in self._synonyms.get(member, ()))
        self.enums[name] = model.EnumType(
            name=name,
            aliases=self.aliases.get(name, ()),
            members=tuple(members.items()),
            place=place,
            flags=entry.flags,
            choices=mask,
            synonyms=tuple((key, alias) for _, key, alias in synonyms if key not in members),
        )

    def enum_storage(self, name: str) -> model.Number:
        signed = any(value < 0 for _, value in self.enums[name].members)
        return model.Number("int" if signed else "uint", 4)

    def elsewhere(self, name: str) -> bool:
        """Whether a library under `uses` has this typedef or constant."""
        headers = [other.header for other in self.used.values()]
        return any(name in h.typedefs or name in h.macros or name in h.values for h in headers)

    def integers(self) -> tuple[str, ...]:
        return tuple(
            name
            for name, typedef in self.header.typedefs.items()
            if isinstance(target := bare(typedef), ctree.Primitive)
            and target.form in ("int", "uint")
            and name not in self.header.standard
            and not self.handle(typedef)
            and not self.elsewhere(name)
        )

    def constants(self) -> tuple[model.Constant, ...]:
        taken = {key for enum in self.enums.values() for key, _ in (*enum.members, *enum.synonyms)}
        found = [model.Constant(name, value) for name, value in self.header.values.items()]
        for name, macro in self.header.macros.items():
            handle = macro.cast and self.handle(macro.cast)
            found.append(model.Constant(name, macro.value, handle.name if handle else None))
        return tuple(
            {
                c.name: c for c in found if c.name not in taken and not self.elsewhere(c.name)
            }.values()
        )


def _pointed_record(ctype: CType) -> ctree.Record | None:
    pointer = bare(ctype)
    target = bare(pointer.target) if isinstance(pointer, ctree.Pointer) else None
    return target if isinstance(target, ctree.Record) else None
