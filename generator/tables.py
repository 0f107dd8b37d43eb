"""Resolve `cases`: which union member, or which type, each member of an enum selects."""

from __future__ import annotations

from typing import Any

from cubind.generator import ctree, model
from cubind.generator.ctree import bare
from cubind.generator.problems import Place, Problem, Unreviewed, did_you_mean
from cubind.generator.schema import SHORTHANDS
from cubind.generator.spec import Source, family
from cubind.generator.suggestions import Case
from cubind.generator.values import Site, Values


def read_cases(
    values: Values, cases: Any, source: Source, enum: str, label: str, arms: list[str] | None
) -> dict[str, tuple[Any, Source]]:
    """Return the case of each member that has one. Every member must be listed.

    `arms` are the members of the union that the cases select, if they do.
    """
    if isinstance(cases, str):
        item = values.spec.tables.get(cases)
        if item is None:
            hint = did_you_mean(cases, values.spec.tables)
            raise Problem(source.place, f"{label}: there is no table {cases}.{hint}")
        values.used_tables.add(cases)
        cases, source = item.value or {}, item.source
    members = dict(values.names.enums[enum].members)
    found: dict[str, tuple[Any, Source]] = {}
    covered: set[int] = set()
    for key, case in cases.items():
        at = source / key
        for name in family(key, at.place) if key != "otherwise" else ():
            if name not in members:
                if not values.names.is_absent(name):
                    hint = did_you_mean(name, members)
                    values.names.lacks(name, at.place, f"{enum} has no member {name}.{hint}")
            elif members[name] in covered:
                values.problems.add(at.place, f"the value of {name} already has a case")
            else:
                covered.add(members[name])
                if case is not None:
                    found[name] = case, at
    if cases.get("otherwise", None) is not None:
        values.problems.add((source / "otherwise").place, "`otherwise` can only be null")
    for name, value in members.items():
        if value not in covered and "otherwise" not in cases:
            covered.add(value)
            message = f"{name} needs a case, or null if it has none"
            about = Case(enum, source, arms)
            values.problems.unreviewed.append(Unreviewed(source.place, message, name, about))
    return found


def resolve_union(
    values: Values,
    cases: Any,
    defaults: list[str],
    tag: Site,
    owner: str,
    members: list[str],
    source: Source,
) -> model.Union:
    """`members` are the visible fields of the struct or union `owner`."""
    enum = selector_enum(values, tag)
    numbers = dict(values.names.enums[enum].members)
    selected: dict[str, list[int]] = {}
    for name, (member, at) in read_cases(values, cases, source, enum, tag.label, members).items():
        if values.does_without(f"{owner}.{member}"):
            continue
        if member not in members:
            hint = did_you_mean(str(member), members)
            raise Problem(at.place, f"{name} selects {member}, which is not a member here.{hint}")
        selected.setdefault(member, []).append(numbers[name])
    defaults = [name for name in defaults if not values.names.is_absent(name)]
    chosen = tuple(values.constant(name, source.place) for name in defaults)
    for name, value in zip(defaults, chosen, strict=True):
        if not any(value in tags for tags in selected.values()):
            raise Problem(source.place, f"the default {name} selects no member")
    pairs = tuple((member, tuple(selected[member])) for member in members if member in selected)
    return model.Union(pairs, tag.name, enum, chosen)


def selector_enum(values: Values, site: Site, ctype: ctree.CType | None = None) -> str:
    enum = bare(ctype or site.type)
    if not isinstance(enum, ctree.Enum) or enum not in values.names.types:
        raise site.problem("a selector must be an enum")
    return values.names.types[enum]


def resolve_table(
    values: Values,
    site: Site,
    enum: str,
    union: model.StructType | None = None,
    options: bool = False,
) -> model.Table:
    """Resolve the table of an attribute. With `union`, its cases name members of that."""
    name = site.require("cases")
    if not isinstance(name, str) or isinstance(site.source, Place):
        raise site.problem("`cases` must name a table")
    if known := values.tables.get(name):
        if (known.enum, known.options) != (enum, options):
            raise site.problem(f"the table {name} is already used in another way, for {known.enum}")
        return known
    cases, sizes, outputs, log = [], [], [], None
    arms = [field.name for field in union.fields] if union else None
    listed = read_cases(values, name, site.source, enum, site.label, arms)
    for member, (case, at) in listed.items():
        with values.problems.collect():
            if union:
                role = next((field.role for field in union.fields if field.name == case), None)
                if role is None and values.does_without(f"{union.path.split()[-1]}.{case}"):
                    continue
                if not isinstance(role, model.Plain):
                    raise Problem(at.place, f"{union.name} has no member {case}")
                cases.append((member, role.value))
                continue
            inner = _case_site(values, f"{name}.{member}", case, at)
            cases.append((member, _case_value(values, inner, options)))
            if options:
                if counter := inner["length"] or inner["size"]:
                    inner.refer("length", counter, listed)
                    sizes.append((member, counter))
                outputs += [member] * (inner["direction"] in ("out", "inout"))
                log = member if inner["log"] else log
            inner.finish()
    place = values.spec.tables[name].source.place
    size = union.size if union else 0
    table = model.Table(
        name, enum, tuple(cases), place, size, options, tuple(sizes), tuple(outputs), log
    )
    values.tables[name] = table
    return table


def _case_site(values: Values, label: str, case: Any, source: Source) -> Site:
    if isinstance(case, str) and case not in {**SHORTHANDS, **values.spec.named}.keys() - {"int"}:
        case = {"ctype": case}
    entry = values.spec.entry(case, source, values.problems)
    if entry is None or entry.ctype is None:
        raise Problem(source.place, f"{label}: a case needs its `ctype`")
    return Site(label, values.parse_type(entry.ctype, source.place), entry, source, {"ctype"})


def _case_value(values: Values, site: Site, options: bool) -> model.Value:
    if options and site.has("length"):
        return model.Reference(values.value(site, values.pointee(site).target), many=True)
    return values.value(site)
