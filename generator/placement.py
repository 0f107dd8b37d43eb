"""Decide which module each type lives in, so that using one topic imports little else.

A type goes to the lightest topic that needs it. Topics then import only from lighter ones, so
there can be no cycle.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass

from cubind.generator import model

_REFERENCES: dict[type, tuple[str, ...]] = {
    model.Member: ("enum",),
    model.Struct: ("name",),
    model.Handle: ("name", "also"),
    model.Union: ("enum",),
    model.Callback: ("type",),
    model.FunctionPointer: ("type",),
    model.Attribute: ("table",),
    model.Selectors: ("table", "enum"),
    model.Options: ("table", "enum"),
    model.Table: ("enum",),
}


def references(thing: object) -> Iterator[str]:
    """Yield the name of each declaration that a part of the model mentions."""
    if isinstance(thing, tuple):
        for item in thing:
            yield from references(item)
    elif is_dataclass(thing):
        yield from filter(None, (getattr(thing, key) for key in _REFERENCES.get(type(thing), ())))
        for field in fields(thing):
            yield from references(getattr(thing, field.name))


def place(api: model.Api) -> dict[str, list[model.Declaration]]:
    """Return the declarations of each module, each after those that it needs."""
    declared = {declaration.name: declaration for declaration in api.declarations}
    needs = {
        name: [] if getattr(d, "home", None) else list(references(d))
        for name, d in declared.items()
    }

    def closure(names: Iterable[str], found: dict[str, None], open_: set[str]) -> dict[str, None]:
        for name in names:
            if name in declared and name not in found and name not in open_:
                closure(needs[name], found, open_ | {name})
                found[name] = None
        return found

    by_topic: dict[str, list[model.Function]] = defaultdict(list)
    for function in api.functions:
        by_topic[function.topic].append(function)
    used = {
        topic: closure(references(tuple(group)), {}, set()) for topic, group in by_topic.items()
    }
    order = sorted(used, key=lambda topic: (len(used[topic]), topic))
    for enum in api.declarations:
        if isinstance(enum, model.EnumType) and enum.topic:
            order = [enum.topic, *order] if enum.topic not in used else order
            used.setdefault(enum.topic, {})[enum.name] = None
    used |= {"errors": {api.status.enum: None}, "extras": closure(declared, {}, set())}
    modules, placed = {}, set[str]()
    for module in ("errors", *order, "extras"):
        modules[module] = [declared[name] for name in used[module] if name not in placed]
        placed.update(used[module])
    return modules
