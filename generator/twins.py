"""Give a function the entry of its twin in another library, matching parameters by position."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cubind.generator import ctree
from cubind.generator.problems import Problem, did_you_mean
from cubind.generator.schema import FunctionSpec
from cubind.generator.spec import Item
from cubind.generator.values import Values

_NAMES_PARAMETER = {
    *("length", "per", "filled", "selector", "values", "owner", "beside", "keep", "at"),
    *("closure", "size", "arguments", "kernel"),
}
_NAMES_DECLARATION = ["release", "capacity", "type", "default"]


def apply_twins(values: Values) -> None:
    spec, twins = values.spec, values.spec.library.twins
    named = {name: item for name, item in spec.functions.items() if item.value and item.value.twin}
    others: dict[str, str] = {}
    for name, item in named.items():
        assert item.value
        if twins is None or twins.library not in values.used:
            values.problems.add(item.source.place, "`twin` needs `twins` in library.yaml")
            return
        automatic = twins.prefix[1] + name.removeprefix(twins.prefix[0])
        others[name] = automatic if item.value.twin is True else str(item.value.twin)
    ours = {other: name for name, other in reversed(others.items())} | (
        twins.names if twins else {}
    )
    for name, other in others.items():
        if twins and other in values.used[twins.library].left_out:
            values.left_out.add(name)
        elif name in values.header.functions and name not in values.left_out:
            item, merged = named[name], None
            with values.problems.collect():
                merged = _merge(values, values.header.functions[name], other, item, ours)
            spec.functions[name] = Item(merged, item.source, item.topic, (name,))


def _merge(
    values: Values,
    function: ctree.Function,
    other: str,
    item: Item[FunctionSpec],
    ours: Mapping[str, str],
) -> FunctionSpec:
    assert values.spec.library.twins and item.value
    library = values.used[values.spec.library.twins.library]
    twin, entry = library.header.functions.get(other), library.spec.functions.get(other)
    if twin is None or entry is None or entry.value is None:
        hint = did_you_mean(other, library.header.functions)
        raise Problem(item.source.place, f"{function.name} has no twin {other}.{hint}")
    own = item.value.model_dump(exclude_unset=True, exclude={"twin"})
    data = entry.value.model_dump(exclude_unset=True)
    pairs = list(zip(twin.signature.parameters, function.signature.parameters, strict=False))
    names = {theirs.name: mine.name for theirs, mine in pairs}
    merged = {key: data[key] for key in data.keys() & FunctionSpec.model_fields.keys()}
    for when in merged.keys() & {"before", "around", "after"}:
        merged[when] = {rule: _rename(given, names) for rule, given in merged[when].items()}
    for key in merged.keys() & {"false_on", "log_of", "calls_back"}:
        merged[key] = {**ours, **names}.get(merged[key], merged[key])
    for theirs, mine in pairs:
        if mine.name in own:
            continue
        classes = _handle_class(library, theirs.type), _handle_class(values, mine.type)
        if classes[0] != classes[1] and classes[0] != "Pointer":
            message = f"{function.name}.{mine.name} does not match {other}.{theirs.name}"
            raise Problem(item.source.place, message)
        if theirs.name in data:
            merged[mine.name] = _translate(data[theirs.name], names, ours)
            if classes[0] == "Pointer":
                merged[mine.name].setdefault("memory", "device")
    parameters = {parameter.name for parameter in function.signature.parameters}
    merged |= {key: own[key] for key in own if key in parameters | FunctionSpec.model_fields.keys()}
    return FunctionSpec.model_validate(merged)


def _handle_class(values: Values, ctype: ctree.CType) -> str | None:
    """Name the class of the handle that a parameter is, or points to."""
    while not (handle := values.names.handle(ctype)):
        if not isinstance(pointer := ctree.bare(ctype), ctree.Pointer):
            return None
        ctype = pointer.target
    return "Pointer" if handle.base == "Pointer" else handle.same[1] if handle.same else handle.name


def _translate(entry: dict[str, Any], names: Mapping[str, str], ours: Mapping[str, str]) -> Any:
    translated = dict(entry)
    for key in entry.keys() & _NAMES_PARAMETER:
        translated[key] = _rename(entry[key], names)
    for key in entry.keys() & _NAMES_DECLARATION:
        translated[key] = ours.get(entry[key], entry[key])
    return translated


def _rename(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        head, dot, rest = value.partition(".")
        return names.get(head, head) + dot + rest
    if isinstance(value, dict):
        return {key: _rename(item, names) for key, item in value.items()}
    return [_rename(item, names) for item in value] if isinstance(value, list) else value
