"""Give each C type its Python name, and resolve the enums, handles and constants."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from cubind.generator import ctree, model
from cubind.generator.ctree import CType, bare
from cubind.generator.problems import Place, Problem, Problems, did_you_mean
from cubind.generator.schema import EnumSpec, HandleSpec
from cubind.generator.spec import Spec

HANDLE_BASES = [
    "Handle",
    "Pointer",
    "Stream",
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

    def _resolve_handles(self) -> None:
        for library, other in self.used.items():
            for name in other.handles.keys() & self.header.typedefs.keys():
                handle = other.handles[name]
                self._add_handle(replace(handle, same=handle.same or (library, name)))
        for name, entry in self.spec.library.handles.items():
            with self.problems.collect():
                self._add_handle(
                    self._handle(name, entry, (self.spec.source / "handles" / name).place)
                )

    def _handle(self, name: str, entry: HandleSpec, place: Place) -> model.HandleType:
        typedef = self.header.typedefs.get(name)
        if typedef is None:
            hint = did_you_mean(name, self.header.typedefs)
            raise Problem(place, f"the header has no type {name}.{hint}")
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
                name
                for name, other in self.header.typedefs.items()
                if _pointed_record(other) is record and name not in (handle.name, *aliases)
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
        for name, item in self.spec.enums.items():
            with self.problems.collect():
                entry, place = item.value or EnumSpec(), item.source.place
                if entry.macros:
                    macros = self.header.macros
                    patterns = [entry.macros] if isinstance(entry.macros, str) else entry.macros
                    members = {
                        key: macros[key].value
                        for key in macros
                        if any(fnmatchcase(key, pattern) for pattern in patterns)
                    }
                    if not members or name in self.header.typedefs:
                        raise Problem(
                            place, f"{name}: `macros` must match macros, under a new name"
                        )
                elif name in declared:
                    members = declared[name].members
                else:
                    raise Problem(
                        place, f"the header has no enum {name}.{did_you_mean(name, declared)}"
                    )
                self._add_enum(name, members, place, entry)
                if all(function.topic != item.topic for function in self.spec.functions.values()):
                    self.enums[name] = replace(self.enums[name], topic=item.topic)

    def _add_enum(self, name: str, members: dict[str, int], place: Place, entry: EnumSpec) -> None:
        mask = members.get(entry.choices) if isinstance(entry.choices, str) else entry.choices or 0
        if mask is None or (mask and not entry.flags):
            raise Problem(place, f"{name}: `choices` needs `flags`, and a mask that is a member")
        if entry.flags:  # `1 << 31` is negative in C
            members = {
                key: value & 0xFFFFFFFF if value < 0 else value for key, value in members.items()
            }
        macros = self.header.macros.items()
        self.enums[name] = model.EnumType(
            name=name,
            aliases=self.aliases.get(name, ()),
            members=tuple(members.items()),
            place=place,
            flags=entry.flags,
            choices=mask,
            synonyms=tuple(
                (key, m.alias)
                for key, m in macros
                if m.alias and m.alias in members and key not in members
            ),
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
