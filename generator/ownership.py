"""Resolve `release`: check that the function it names can release what was created."""

from __future__ import annotations

from cubind.generator import ctree, model
from cubind.generator.ctree import bare
from cubind.generator.parameters import Parameters
from cubind.generator.problems import did_you_mean
from cubind.generator.values import Site


def ownership(function: Parameters, site: Site, created: ctree.CType | None) -> model.Ownership:
    name, header = site["release"], function.values.header
    item = function.values.spec.functions.get(name)
    if name not in header.functions or item is None:
        raise site.problem(f"there is no function {name}.{did_you_mean(name, header.functions)}")
    entries = item.value.entries if item.value else {}
    parameters = header.functions[name].signature.parameters
    position = next(
        (at for at, p in enumerate(parameters) if p.name in entries and entries[p.name].releases),
        None,
    )
    if position is None:  # a rule does the accounting, as for a count of references
        position = next((at for at, p in enumerate(parameters) if p.type == created), None)
        if item.value and not item.value.around:
            raise site.problem(f"{name} has no parameter that it `releases`")
    ordered = any(p.name in entries and entries[p.name].queue for p in parameters)
    by_address = False
    if position is not None and created:
        released = parameters[position].type
        by_address = bare(released) == ctree.Pointer(created)
        handle = function.values.names.handle
        same = handle(released) is handle(created) and (
            handle(created) or bare(released) == bare(created)
        )
        if not (by_address or same):
            raise site.problem(f"{name} releases a {ctree.spell(released)}")
    if ordered and not function.has_queue():
        raise site.problem(f"{name} needs a stream, so this function needs a `queue`")
    arguments = site["arguments"]
    if len(arguments) != (expected := len(parameters) - (position is not None) - ordered):
        raise site.problem(f"{name} needs {expected} more `arguments`")
    for argument in arguments:
        site.refer("arguments", argument, function.sites)
    return model.Ownership(
        function=name,
        symbol=header.functions[name].symbol,
        position=position,
        arguments=tuple(arguments),
        context=site["context"],
        lasts=site["lasts"],
        shared=site["shared"],
        ordered=ordered,
        by_address=by_address,
    )
