"""Resolve structs, unions and callback types."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cubind.generator import ctree, model
from cubind.generator.ctree import Record, bare, flatten
from cubind.generator.hooks import find_rule
from cubind.generator.problems import Problem, Unreviewed, did_you_mean
from cubind.generator.releases import Release
from cubind.generator.schema import CallbackSpec, StructSpec, UnionSpec
from cubind.generator.spec import Item, Source
from cubind.generator.suggestions import Arm
from cubind.generator.tables import resolve_union
from cubind.generator.values import Site, Values, number_of


def _unions(record: Record) -> Iterator[list[str]]:
    if record.union:
        yield [member.name for member in flatten(record)]
    for member in record.members or ():
        if not member.name and isinstance(inner := bare(member.type), Record):
            yield from _unions(inner)


def spec_key(values: Values, record: Record) -> str:
    return values.names.paths[record].split(" ")[-1]


class StructResolver:
    def __init__(self, values: Values, record: Record) -> None:
        self.values, self.record = values, record
        self.name, self.key = values.names.types[record], spec_key(values, record)
        self.item = values.spec.structs.get(self.key)
        self.spec = (self.item and self.item.value) or StructSpec()
        self.members = {member.name: member for member in flatten(record)}
        self.sites = {name: self._site(member) for name, member in self.members.items()}
        pattern = values.spec.library.reserved
        self.hidden = [
            name
            for name, site in self.sites.items()
            if site["reserved"]
            or (pattern and pattern.fullmatch(name) and not site.entry)
            or {site.label, *ctree.typedef_names(site.type)} & values.left_out
        ]
        self.hidden += [
            closure
            for site in self.sites.values()
            if isinstance(closure := site.peek("closure"), str)
        ]
        self.visible = [name for name in self.sites if name not in self.hidden]

    def _site(self, member: ctree.Member) -> Site:
        entry = self.spec.entries.get(member.name)
        source = self.item.source / member.name if self.item else member.place
        return self.values.site(f"{self.key}.{member.name}", member.type, entry, source)

    def resolve(self, selected_elsewhere: bool) -> model.StructType:
        record, names = self.record, self.values.names
        if home := names.homes.get(self.name):
            theirs = next(
                o.structs[home[1]] for o in self.values.used.values() if home[1] in o.structs
            )
            return replace(
                theirs,
                name=self.name,
                aliases=names.aliases.get(self.name, ()),
                home=home[0],
                leaves=(),
            )
        struct = model.StructType(
            name=self.name,
            aliases=names.aliases.get(self.name, ()),
            path=names.paths[record],
            size=record.size,
            alignment=record.alignment,
            place=self.item.source.place if self.item else record.place,
            opaque=self.spec.opaque,
        )
        if self.spec.opaque or (self.item and self.item.value is None):
            return struct
        with self.values.problems.collect():
            struct = replace(struct, initial=self._initial(struct))
        if rule := self.spec.rule:
            with self.values.problems.collect():
                hook = model.Hook("check", find_rule(rule, 2, struct.place), rule, ())
                struct = replace(struct, rule=hook)
        fields, unions = [], []
        for name in self.visible:
            with self.values.problems.collect():
                site = self.sites[name]
                role, output = self._role(site), site["direction"] == "out"
                site.finish()
                fields.append(
                    model.Field(name, self.members[name].offset, role, site.place, output)
                )
        broken = False
        for index, union in enumerate(self.spec.unions):
            assert self.item
            broken = True
            with self.values.problems.collect():
                unions += self._union(union, self.item.source / "unions" / index)
                broken = False
        if selected_elsewhere:
            unions.append(model.Union(tuple((name, ()) for name in self.visible)))
        if not broken:
            self._check_unions_are_covered(unions, struct)
        # A member that a tag selects needs no release: an older library never gives its tag, and
        # refuses to be given it.
        tagged = {name for u in unions if u.tag or selected_elsewhere for name, _ in u.members}
        fields = [f if f.name in tagged else replace(f, since=self._since(f.name)) for f in fields]
        return replace(
            struct, fields=tuple(fields), unions=tuple(unions), hidden=tuple(self.hidden)
        )

    def _since(self, name: str) -> str:
        """Return a field's release, if the bindings can load a library that is older."""
        spec, library = self.values.spec, self.values.spec.library
        since = spec.history.since.get(f"{self.key}.{name}")
        if since is None or library.release_function is None:
            return ""
        if library.installed and spec.release and since <= Release(spec.release.major, 0):
            return ""  # The loader refuses another major version.
        return f"{library.product} {since}".strip()

    def _initial(self, struct: model.StructType) -> tuple[tuple[str, int], ...]:
        for name in self.spec.initial.keys() - self.visible:
            raise Problem(struct.place, f"{self.key}: `initial` names {name}, which is not a field")
        return tuple(
            (name, struct.size if value == "sizeof" else self.values.constant(value, struct.place))
            for name, value in self.spec.initial.items()
        )

    def _check_unions_are_covered(
        self, unions: list[model.Union], struct: model.StructType
    ) -> None:
        covered = {name for union in unions for name, _ in union.members} | {u.tag for u in unions}
        for members in _unions(self.record):
            visible = [name for name in members if name in self.visible]
            if len(visible) < 2 or not (missing := [n for n in visible if n not in covered]):
                continue
            message = f"{self.key}: the union of {', '.join(missing)} needs an entry under `unions`"
            listed = [at for at, u in enumerate(self.spec.unions) if set(u.members) & set(visible)]
            source = self.item.source / "unions" / listed[0] if self.item and listed else None
            for name in missing:
                about = Arm(self.members[name], visible, source, tagged=missing != visible)
                if about.tagged and not source:
                    message = f"{self.key}: no case selects {name}"
                self.values.problems.unreviewed.append(
                    Unreviewed(struct.place, message, f"{self.key}.{name}", about)
                )

    def _union(self, union: UnionSpec, source: Source) -> list[model.Union]:
        """Return the union, unless this release has no such thing."""
        names = union.members or [union.selector or ""]
        names = [name for name in names if not self.values.does_without(f"{self.key}.{name}")]
        for name in names:
            if name not in self.visible:
                hint = did_you_mean(name, self.visible)
                raise Problem(source.place, f"{self.key} has no field {name or 'given'}.{hint}")
        if bool(union.members) == bool(union.selector and union.cases):
            raise Problem(source.place, "a union has either `members`, or `selector` and `cases`")
        if union.members or not names:
            return [model.Union(tuple((name, ()) for name in names))] if len(names) > 1 else []
        tag, cases = self.sites[names[0]], source / "cases"
        found = resolve_union(
            self.values, union.cases, union.defaults, tag, self.key, self.visible, cases
        )
        return [found] if found.members else []

    def _role(self, site: Site) -> model.FieldRole:
        values, inner = self.values, bare(site.type)
        if site.peek("direction") not in (None, "in", "out"):
            raise site.problem("a field's `direction` is in or out")
        if site.has("selector"):
            return self._selected(site)
        if isinstance(inner, Record) and inner.union and "." in values.names.paths[inner]:
            arms = StructResolver(values, inner)
            if len(arms.visible) > 1 and not arms.spec.unions:
                raise site.problem("a union needs an entry with `selector` and `cases`")
        if site["extra"]:
            return model.Extra()
        if kernels := [n for n in site["kernel"] if not values.does_without(f"{self.key}.{n}")]:
            for name in kernels:
                site.refer("kernel", name, self.visible)
            extra = next((name for name in self.visible if self.sites[name].peek("extra")), None)
            return model.ArgumentList(tuple(kernels), extra)
        if closure := site["closure"]:
            site.refer("closure", closure, self.members)
            distance = self.members[closure].offset - self.members[site.name].offset
            return model.FunctionPointer(callback_name(site), distance)
        if site.has("length"):
            item = values.value(site, values.pointee(site).target)
            if site["length"] == 1:
                return model.Plain(model.Reference(item, many=True))
            if not isinstance(site["length"], str):
                raise site.problem("a field's `length` is 1, or names another field")
            site.refer("length", site["length"], self.visible)
            sizes = site["size"] if isinstance(item, model.Memory) else None
            site.refer("size", sizes, self.visible)
            return model.Counted(item, site["length"], sizes)
        if site.has("direction") and isinstance(inner, ctree.Pointer) and not site.has("items"):
            if isinstance(target := bare(inner.target), Record) and target.members is not None:
                return model.Plain(model.Reference(values.value(site, target)))
        value = values.value(site)
        return model.Plain(
            value, values.extent(site, self.visible) if isinstance(value, model.Memory) else ()
        )

    def _selected(self, site: Site) -> model.Selected:
        inner = bare(site.type)
        if not isinstance(inner, Record) or not inner.union:
            raise site.problem("`selector` needs a union")
        site.refer("selector", site["selector"], self.visible)
        assert isinstance(site.source, Source)
        arms = StructResolver(self.values, inner)
        tag, cases = self.sites[site["selector"]], site.require("cases")
        union = resolve_union(
            self.values, cases, site["defaults"], tag, arms.key, arms.visible, site.source / "cases"
        )
        selected = dict(union.members)
        for name in (name for name in arms.visible if name not in selected):
            about = Arm(arms.members[name], arms.visible, None, tagged=True)
            message = f"{site.label}: no case selects {name}"
            self.values.problems.unreviewed.append(
                Unreviewed(site.place, message, f"{arms.key}.{name}", about)
            )
        return model.Selected(model.Struct(self.values.names.types[inner]), union)


def resolve_structs(values: Values) -> dict[str, model.StructType]:
    records = [record for record in values.header.records if record in values.names.types]
    resolvers = {record: StructResolver(values, record) for record in records}
    reachable = {
        record
        for record in records
        if "." not in values.names.paths[record] and record not in values.skipped
    }
    selected = set()
    for record in reversed(records):  # outer ones come last in C
        own = record in reachable and values.names.types[record] not in values.names.homes
        for name in resolvers[record].visible if own and not resolvers[record].spec.opaque else ():
            site = resolvers[record].sites[name]
            if isinstance(inner := bare(site.type), Record):
                reachable.add(inner)
                # One that lacks its entry is reported as a field, and not member by member.
                lacking = site.entry is None and "." in values.names.paths[inner]
                lacking &= len(resolvers[inner].visible) > 1 and not resolvers[inner].spec.unions
                if inner.union and (site.has("selector") or lacking):
                    selected.add(inner)
    declared = {resolver.key: list(resolver.members) for resolver in resolvers.values()}
    check_entries(values, "struct", values.spec.structs, declared)
    found = [resolvers[r].resolve(r in selected) for r in records if r in reachable]
    return {struct.name: struct for struct in found}


def check_entries(
    values: Values, what: str, items: dict[str, Item[Any]], declared: dict[str, list[str]]
) -> None:
    """Report the entries that match no declaration, and the keys that match no member."""
    names = values.names
    for name, item in items.items():
        if name not in declared:
            if not values.does_without(name):
                message = f"the header has no {what} {name}.{did_you_mean(name, declared)}"
                names.lacks(name, item.source.place, message)
            continue
        # A key of a family may be for a member that is missing, has changed, or has another entry.
        family = [sibling for sibling in item.names if items[sibling].value is item.value]
        if not item.value or name != family[0] or len(family) < len(item.names):
            continue
        if any(map(values.does_without, family)):
            continue
        members = [member for sibling in family for member in declared.get(sibling, ())]
        for key in (key for key in item.value.entries if key not in item.inherited):
            if key not in members and not any(names.is_absent(f"{n}.{key}") for n in family):
                hint = did_you_mean(key, [*members, *type(item.value).model_fields])
                message = f"{item.source.path[1]} has no {key}.{hint}"
                if what == "struct":
                    names.lacks(f"{name}.{key}", (item.source / key).place, message)
                else:
                    values.problems.add((item.source / key).place, message)


def callback_name(site: Site) -> str:
    pointer = bare(site.type)
    if not (
        isinstance(pointer, ctree.Pointer) and isinstance(bare(pointer.target), ctree.Signature)
    ):
        raise site.problem("its entry needs a function pointer")
    if not isinstance(site.type, ctree.Typedef):
        raise site.problem("a function pointer in a struct needs a typedef")
    return site.type.name


def resolve_callbacks(values: Values) -> list[model.CallbackType]:
    signatures = {
        name: target
        for name, typedef in values.header.typedefs.items()
        if not values.names.elsewhere(name)
        and isinstance(pointer := bare(typedef), ctree.Pointer)
        and isinstance(target := bare(pointer.target), ctree.Signature)
    }
    declared = {
        name: [p.name for p in signature.parameters] for name, signature in signatures.items()
    }
    check_entries(values, "callback type", values.spec.callbacks, declared)
    found = []
    for name, signature in signatures.items():
        if name not in values.left_out:
            with values.problems.collect():
                found.append(_callback(values, name, signature))
    return found


def _callback(values: Values, name: str, signature: ctree.Signature) -> model.CallbackType:
    item = values.spec.callbacks.get(name)
    spec = (item and item.value) or CallbackSpec()
    place = (
        item.source.place
        if item
        else next((p.place for p in signature.parameters), values.spec.source.place)
    )
    parameters: list[tuple[str, model.Number, model.Value | None]] = []
    closure = None
    for index, member in enumerate(signature.parameters):
        source = item.source / member.name if item else member.place
        site = Site(f"{name}.{member.name}", member.type, spec.entries.get(member.name), source)
        value: model.Value | None = None
        with values.problems.collect():
            if site["closure"]:
                closure = index
            elif site["direction"] == "in":
                value = model.Reference(values.value(site, values.pointee(site).target))
            elif not site["reserved"]:
                value = values.value(site)
                if isinstance(value, model.Struct):
                    raise site.problem("a callback cannot take a struct by value")
            site.finish()
        parameters.append((member.name, number_of(member.type), value))
    result = None
    if signature.result != ctree.VOID:
        result = values.value(Site(f"{name}.returns", signature.result, spec.returns, place))
    if (result is None) != (spec.on_error is None):
        message = f"{name}: `on_error` is for a callback with a result, which needs it"
        if result is None:
            raise Problem(place, message)
        site = Site(f"{name}.on_error", signature.result, None, place)
        raise Unreviewed(place, message, site.label, site)
    on_error = None if spec.on_error is None else values.constant(spec.on_error, place)
    return model.CallbackType(name, tuple(parameters), closure, result, on_error, place)


def leaves(ctype: ctree.CType) -> list[model.Number]:
    """List the members of a flat struct that C passes by value in the same way."""
    match bare(ctype):
        case ctree.Array(item, length):
            return leaves(item) * length
        case Record(union=True) as union:
            inner = [leaf for member in union.members or () for leaf in leaves(member.type)]
            form = "float" if all(leaf.form == "float" for leaf in inner) else "uint"
            return [model.Number(form, union.alignment)] * (union.size // union.alignment)
        case Record() as record:
            found: list[model.Number] = []
            for member in record.members or ():
                found += [_PADDING] * (
                    member.offset - _end(found) if _needs_padding(found, member) else 0
                )
                found += leaves(member.type)
            return found
        case _:
            return [number_of(ctype)]


_PADDING = model.Number("uint", 1)


def _end(numbers: list[model.Number]) -> int:
    end = 0
    for number in numbers:
        end += -end % number.size + number.size
    return end


def _needs_padding(before: list[model.Number], member: ctree.Member) -> bool:
    """Whether flattening lost padding that natural alignment does not bring back."""
    end = _end(before)
    return end + -end % leaves(member.type)[0].size != member.offset
