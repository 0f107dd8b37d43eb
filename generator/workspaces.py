"""The `workspace` key: resolve a buffer's size query, and write the code that asks it.

The wrapper calls the query's C symbol with the arguments that it has already converted, so the
check costs little more than the query itself.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from cubind._support.memory.typestrs import item_size
from cubind.generator import ctree, model
from cubind.generator.conversions import call, kind, literal
from cubind.generator.parameters import Parameters
from cubind.generator.problems import did_you_mean
from cubind.generator.schema import Entry, WorkspaceSpec
from cubind.generator.slots import Slots, indent
from cubind.generator.values import Site, number_of

if TYPE_CHECKING:
    from cubind.generator.marshal import Rules


def query_name(function: str, spec: WorkspaceSpec) -> str:
    for part in spec.without:
        function = function.replace(part, "")
    return spec.query.replace("*", function)


def resolve_workspace(function: Parameters, site: Site) -> model.Workspace | None:
    role = function.roles[site.name]
    if not (site.has("workspace") and isinstance(role, model.Typed)):
        return None
    spec: WorkspaceSpec = site.require("workspace")
    if isinstance(role.element, model.Hook):
        raise site.problem("a `workspace` cannot have an `element` rule")
    site.refer("size", spec.size, function.sites)
    query = _query(function, site, spec)
    results = [name for name, source in query.arguments if isinstance(source, model.Number)]
    result = spec.result
    if result is None and len(results) == 1:
        result = results[0]
    if result is None or result not in results:
        raise site.problem(f"`result` must be an output of {query.name}: {', '.join(results)}")
    return model.Workspace(query, result, spec.size, item_size(role.element))


def _query(function: Parameters, site: Site, spec: WorkspaceSpec) -> model.SizeQuery:
    name = query_name(function.function.name, spec)
    known = function.values.header.functions
    item = function.values.spec.functions.get(name)
    if name not in known or item is None or item.value is None or item.value.skip:
        raise site.problem(f"its `query`, {name}, is not bound.{did_you_mean(name, known)}")
    types = {parameter.name: parameter.type for parameter in known[name].signature.parameters}
    for theirs, ours in spec.arguments.items():
        site.refer("arguments", theirs, types)
        site.refer("arguments", ours, function.sites)
    site.refer("scratch", spec.scratch, types)

    arguments: list[tuple[str, model.QueryArgument]] = []
    for theirs, ctype in types.items():
        entry = item.value.entries.get(theirs, Entry())
        ours = spec.arguments.get(theirs, theirs)
        source: model.QueryArgument
        if theirs == spec.scratch:
            source = _scratch(function, site, ctype)
        elif entry.direction in ("out", "inout", "error"):
            source = number_of(function.values.pointee(site, ctype).target)
        elif ours in function.sites and not entry.workspace:
            source = ours
        elif entry.nullable:
            source = model.Null()
        else:
            raise site.problem(f"{name} takes {theirs}, which `arguments` must give")
        arguments.append((theirs, source))
    return model.SizeQuery(name, known[name].symbol, tuple(arguments))


def _scratch(function: Parameters, site: Site, ctype: ctree.CType) -> model.Scratch:
    """Find the function that makes a handle of this type from nothing."""
    known = function.values.header.functions
    for name, item in function.values.spec.functions.items():
        if name not in known or item.value is None or len(known[name].signature.parameters) != 1:
            continue
        (output,) = known[name].signature.parameters
        release = item.value.entries.get(output.name, Entry()).release
        pointer = ctree.bare(output.type)
        if release and isinstance(pointer, ctree.Pointer):
            if ctree.spell(pointer.target) == ctree.spell(ctype):
                return model.Scratch(known[name].symbol)
    raise site.problem(f"`scratch` needs a function that only makes a {ctree.spell(ctype)}")


def check_workspaces(rules: Rules, slots: Mapping[str, Slots]) -> list[str]:
    """Return the lines that ask each of a function's size queries, and check its workspaces."""
    by_query: dict[model.SizeQuery, dict[str, model.Workspace]] = {}
    for parameter in rules.function.parameters:
        if workspace := parameter.workspace:
            by_query.setdefault(workspace.query, {})[parameter.name] = workspace
    lines = []
    for query, workspaces in by_query.items():
        checks = _ask(rules.function.name, query, slots)
        for name, workspace in workspaces.items():
            checks.append(
                call(
                    "_workspaces_rules.require_workspace",
                    rules.converted(name),
                    f"_asked_{workspace.result}.get()",
                    literal(rules.where(name)),
                    unit=workspace.unit != 1 and workspace.unit,
                    told=workspace.size and rules.number(workspace.size),
                )
            )
        if query.name == rules.function.name:
            # Without any of its workspaces, the call is itself the query.
            given = " or ".join(slots[name].argument for name in workspaces)
            checks = [f"if {given}:", *indent(checks)]
        lines += checks
    return lines


def _ask(function: str, query: model.SizeQuery, slots: Mapping[str, Slots]) -> list[str]:
    cells, arguments = [], []
    for name, source in query.arguments:
        match source:
            case str():
                arguments.append(slots[source].argument)
            case model.Number():
                cells.append(f"_asked_{name} = _s.new_cell({kind(source)})")
                arguments.append(f"_asked_{name}.address")
            case model.Null():
                arguments.append("0")
            case model.Scratch():
                create = literal(source.create)
                arguments.append(call("_workspaces_rules.scratch_handle", "_library", create))
    asked = call(
        "_workspaces_rules.ask_size",
        "_library",
        literal(function),
        literal(query.symbol),
        *arguments,
    )
    return [*cells, asked]
