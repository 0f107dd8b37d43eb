"""Notice declarations that changed under their old names, and do without what is not reviewed."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

from cubind.generator import ctree, model
from cubind.generator.functions import FunctionResolver
from cubind.generator.ledger import Ledger
from cubind.generator.migration import migrated
from cubind.generator.problems import Place, Problems, Unreviewed
from cubind.generator.spec import Item
from cubind.generator.structs import resolve_structs
from cubind.generator.suggestions import Change
from cubind.generator.values import Site, Values
from cubind.generator.workspaces import query_name

_REASON = (
    "its spec has not been reviewed for this release, and the bindings were generated with "
    "--skip-unreviewed. Run `cubind generate` without that option to see what it needs."
)


def signatures(values: Values) -> Iterator[tuple[str, str, Place]]:
    """Yield the name, the C text and the entry's place of each declaration that has an entry."""
    header, spec = values.header, values.spec
    item: Item[Any]
    for name, item in spec.functions.items():
        if (function := header.functions.get(name)) and not (item.value and item.value.skip):
            yield name, function.declaration, item.source.place
    for name, item in spec.callbacks.items():
        pointer = ctree.bare(header.typedefs.get(name, ctree.VOID))
        if isinstance(pointer, ctree.Pointer):
            if isinstance(signature := ctree.bare(pointer.target), ctree.Signature):
                listed = ", ".join(f"{ctree.spell(p.type)} {p.name}" for p in signature.parameters)
                text = f"{ctree.spell(signature.result)} (*)({listed})"
                yield name, text.replace("* ", "*"), item.source.place
    for name, item in spec.structs.items():
        record, entries = values.names.records.get(name), item.value.entries if item.value else {}
        for field in ctree.flatten(record) if record else ():
            if field.name in entries:
                place = (item.source / field.name).place
                yield f"{name}.{field.name}", ctree.spell(field.type), place


def check_signatures(values: Values) -> None:
    ledger, changes = Ledger(values.spec.folder), []
    for name, now, place in signatures(values):
        was = ledger.changed_from(name, now, values.spec.release)
        if was and name not in values.left_out:
            changes.append((name, place, Change(was, now)))
    values.left_out |= {name for name, _, _ in changes}
    trial = copy(values)
    trial.problems, trial.tables, trial.used_tables, trial.by_value = Problems(), {}, set(), set()
    trial.names = copy(values.names)
    trial.names.problems, trial.names.absent = trial.problems, set(values.names.absent)
    structs = resolve_structs(trial) if changes else {}
    for name, place, change in changes:
        fits = name not in values.header.functions or _fits(trial, structs, name)
        message = f"{name} has changed since its entry was reviewed"
        message += (
            "; check that the entry still holds" if fits else ", and the entry no longer fits"
        )
        about = replace(change, fits=fits)
        values.problems.unreviewed.append(Unreviewed(place, message, name, about))


def _fits(trial: Values, structs: dict[str, model.StructType], name: str) -> bool:
    """Whether the function's entry is at least consistent with the header."""
    function, item = trial.header.functions[name], trial.spec.functions[name]
    if item.value is None or item.value.twin:  # a twin's entry follows the other library's
        return True
    family = [trial.header.functions.get(sibling, function) for sibling in item.names]
    names = {parameter.name for member in family for parameter in member.signature.parameters}
    trial.problems = Problems()
    with trial.problems.collect():
        outline = model.Function(name, name, item.topic, "", function.place)
        FunctionResolver(trial, structs, function, migrated(trial, name, item)).resolve(outline)
    unexplained = any(isinstance(problem.about, Site) for problem in trial.problems.unreviewed)
    return not (
        trial.problems.found or unexplained or item.value.entries.keys() - names - item.inherited
    )


def to_leave_out(values: Values) -> set[str]:
    """Name what cannot be bound: an unreviewed field, or the whole of a function or a callback."""
    names = set()
    for problem in values.problems.unreviewed:
        owner = problem.name.rpartition(".")[0]
        names.add(owner if owner and owner not in values.names.records else problem.name)
    return names


def why_left_out(values: Values, function: ctree.Function) -> str | None:
    """Say why a function cannot be bound, if it or something that it needs is not reviewed."""
    if function.name in values.left_out:
        return _REASON
    needs = [name for p in function.signature.parameters for name in ctree.typedef_names(p.type)]
    if (item := values.spec.functions.get(function.name)) and item.value:
        calls = [
            c for entry in item.value.entries.values() for c in (entry.release, entry.capacity)
        ]
        needs += [call for call in (*calls, item.value.log_from) if isinstance(call, str)]
        entries = item.value.entries.values()
        needs += [query_name(function.name, e.workspace) for e in entries if e.workspace]
    return next((f"it needs {name}: {_REASON}" for name in needs if name in values.left_out), None)
