"""Give each C type its Python name, and resolve the enums, handles and constants."""

from __future__ import annotations

from collections import defaultdict
from fnmatch import fnmatchcase

from cubind.generator import ctree, model
from cubind.generator.ctree import CType, bare
from cubind.generator.problems import Place, Problem, Problems, did_you_mean
from cubind.generator.schema import EnumSpec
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
]


class Names:
    def __init__(self, header: ctree.Header, spec: Spec, problems: Problems) -> None:
        self.header, self.spec, self.problems = header, spec, problems
        self.types: dict[ctree.Record | ctree.Enum, str] = {}
        self.aliases: dict[str, tuple[str, ...]] = {}
        self.paths: dict[ctree.Record, str] = {}
        self.handles: dict[str, model.HandleType] = {}
        self.enums: dict[str, model.EnumType] = {}
        self._handle_by_typedef: dict[str, model.HandleType] = {}
        self._name_types()
        self._resolve_handles()
        self._resolve_enums()

    def _name_types(self) -> None:
        typedefs: dict[object, list[str]] = defaultdict(list)
        for name, typedef in self.header.typedefs.items():
            if isinstance(target := bare(typedef), ctree.Record | ctree.Enum):
                typedefs[target].append(name)
        declared: list[ctree.Record | ctree.Enum] = [*self.header.enums, *self.header.records]
        nested = {bare(m.type) for record in self.header.records for m in record.members or ()}
        for ctype in declared:
            if names := typedefs[ctype]:
                # Of `Thing_v2` and the `Thing` that stands for it, people write the second.
                name = min((name for name in names if names[0].startswith(name)), key=len)
                self.types[ctype] = name
                self.aliases[name] = tuple(alias for alias in names if alias != name)
                if isinstance(ctype, ctree.Record):
                    self.paths[ctype] = name
            elif ctype.tag and (isinstance(ctype, ctree.Enum) or ctype not in nested):
                self.types[ctype] = ctype.tag
                if isinstance(ctype, ctree.Record):
                    self.paths[ctype] = ctree.spell(ctype)
        for record in list(self.paths):
            self._name_nested(record, self.types[record], self.paths[record])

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
        for name, handle in self.spec.library.handles.items():
            place = (self.spec.source / "handles" / name).place
            typedef = self.header.typedefs.get(name)
            if typedef is None:
                hint = did_you_mean(name, self.header.typedefs)
                self.problems.add(place, f"the header has no type {name}.{hint}")
            elif handle.base not in HANDLE_BASES:
                self.problems.add(place, f"`base` must be one of {', '.join(HANDLE_BASES)}")
            elif not isinstance(target := bare(typedef), ctree.Pointer | ctree.Primitive):
                self.problems.add(place, f"{name} is neither a pointer nor an integer")
            else:
                aliases = [
                    alias for alias in ctree.typedef_names(typedef)[1:] if alias.startswith(name)
                ]
                storage = model.WORD
                if isinstance(target, ctree.Primitive):
                    storage = model.Number(target.form, target.size)
                resolved = model.HandleType(
                    name, tuple(aliases), handle.base, storage, handle.waits
                )
                self.handles[name] = resolved
                self._handle_by_typedef |= dict.fromkeys([name, *aliases], resolved)

    def handle(self, ctype: CType) -> model.HandleType | None:
        known = (self._handle_by_typedef.get(name) for name in ctree.typedef_names(ctype))
        return next(filter(None, known), None)

    def _resolve_enums(self) -> None:
        declared = {self.types[enum]: enum for enum in self.header.enums if enum in self.types}
        for name, enum in declared.items():
            self._add_enum(name, enum.members, enum.place, EnumSpec())
        for name, item in self.spec.enums.items():
            with self.problems.collect():
                entry, place = item.value or EnumSpec(), item.source.place
                if entry.macros:
                    macros = self.header.macros
                    members = {
                        key: macros[key].value for key in macros if fnmatchcase(key, entry.macros)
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

    def integers(self) -> tuple[str, ...]:
        return tuple(
            name
            for name, typedef in self.header.typedefs.items()
            if isinstance(target := bare(typedef), ctree.Primitive)
            and target.form in ("int", "uint")
            and name not in self.header.standard
            and not self.handle(typedef)
        )

    def constants(self) -> tuple[model.Constant, ...]:
        taken = {key for enum in self.enums.values() for key, _ in (*enum.members, *enum.synonyms)}
        found = [model.Constant(name, value) for name, value in self.header.values.items()]
        for name, macro in self.header.macros.items():
            handle = macro.cast and self.handle(macro.cast)
            found.append(model.Constant(name, macro.value, handle.name if handle else None))
        return tuple({c.name: c for c in found if c.name not in taken}.values())
