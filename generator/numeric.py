"""Resolve what the math libraries add: typed memory, scalars by pointer, and batches."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from cubind.generator import ctree, model
from cubind.generator.ctree import bare
from cubind.generator.hooks import find_rule
from cubind.generator.values import Site, Values


def ask(site: Site, key: str, siblings: Iterable[str]) -> model.Hook | None:
    """Resolve a key of the form `{rule: [parameters and numbers]}`."""
    calls = site[key]
    if calls is None:
        return None
    if not isinstance(calls, dict) or len(calls) != 1:
        raise site.problem(f"`{key}` takes one rule with its arguments")
    ((name, arguments),) = calls.items()
    for argument in arguments:
        site.refer(key, argument, siblings)
    return model.Hook(key, find_rule(name, len(arguments), site.place), name, tuple(arguments))


def _element(values: Values, site: Site, target: ctree.CType, siblings: Iterable[str]) -> Any:
    """Return the element type: what C says it is, or else the rule that gives it."""
    named = values.spec.library.elements or {}
    for name in ctree.typedef_names(target):
        if name in named:
            return named[name]
    match bare(target):
        case ctree.Primitive(form="void") | ctree.Primitive(size=1, name="char"):
            return ask(site, "element", siblings)
        case ctree.Primitive(_, form, size):
            return f"{form[0]}{size}"
        case ctree.Enum():
            return "i4"
        case ctree.Pointer():
            return "u8"
    return f"V{ctree.size_of(target)}" if ctree.size_of(target) else None


def typed(values: Values, site: Site, ctype: ctree.CType, siblings: Iterable[str]) -> model.Typed:
    pointer = values.pointee(site, ctype)
    memory = values.value(site, ctype)
    if not isinstance(memory, model.Memory):
        raise site.problem("needs its `memory`")
    if site.has("shape") and site.has("size"):
        raise site.problem("give either `shape` or `size`")
    for step in site["steps"]:
        site.refer("steps", step, siblings)
    return model.Typed(
        memory=memory,
        element=_element(values, site, pointer.target, siblings),
        nullable=site["nullable"],
        shape=ask(site, "shape", siblings),
        steps=tuple(site["steps"]),
        extent=values.extent(site, siblings),
        layout=ask(site, "layout", siblings),
        increment=bool(site["steps"]) and site["increment"],
    )


def scalar(values: Values, site: Site, siblings: Iterable[str]) -> model.Scalar:
    pointer, direction = values.pointee(site), site["scalar"]
    if direction != "in" and pointer.const:
        raise site.problem(f"`scalar: {direction}` contradicts const")
    element = _element(values, site, pointer.target, siblings)
    if element is None:
        raise site.problem("needs its `element`")
    count = site["length"] or 1
    site.refer("length", count, siblings)
    nullable = site["nullable"] if direction == "in" else False
    return model.Scalar(direction, element, ask(site, "on_device", siblings), count, nullable)
