"""Choose a parameter's role from its type and its entry."""

from __future__ import annotations

from dataclasses import replace

from cubind.generator import ctree, model, numeric
from cubind.generator.ownership import ownership
from cubind.generator.parameters import Parameters
from cubind.generator.sequences import array_input, array_output, attribute, options
from cubind.generator.structs import callback_name
from cubind.generator.values import Site, is_byte

_BUFFERS = (
    "write `{direction: out, length: SIZE}` to return bytes, with `string: true` for text, or "
    "`{memory: host, access: write, size: SIZE}` to fill the caller's own. "
    "SIZE is a parameter or a number."
)


def resolve_role(function: Parameters, site: Site) -> model.Role:
    if site.has("scalar"):
        _check_declared_length(site, function.values.pointee(site))
        return numeric.scalar(function.values, site, function.sites)
    if site.has("batch"):
        return _batch(function, site)
    if site.has("scope"):
        return _callback(function, site)
    if site.has("values"):
        return options(function, site)
    if site.has("selector"):
        return attribute(function, site)
    if kernels := site["kernel"]:
        site.refer("kernel", kernels[0], function.sites)
        extra = next((name for name, other in function.sites.items() if other.peek("extra")), None)
        return model.KernelArguments(kernels[0], extra)
    if site["extra"]:
        return model.Extra()
    direction = site["direction"]
    if direction is None:
        return _input(function, site)
    pointer = function.values.pointee(site)
    if direction != "in" and pointer.const:
        raise site.problem(f"`direction: {direction}` contradicts const")
    if direction == "value":
        raise site.problem("`direction: value` is only for a parameter with a `selector`")
    _check_declared_length(site, pointer)
    if site.has("length") or site.has("capacity"):
        return (
            array_output(function, site, pointer)
            if direction == "out"
            else array_input(function, site, pointer)
        )
    if ctree.bare(pointer.target) == ctree.VOID and direction != "in":
        raise site.problem(f"give its real type with `ctype`. For a buffer, {_BUFFERS}")
    value = function.values.value(site, pointer.target)
    if direction != "in" and is_byte(pointer.target) and isinstance(value, model.Number):
        if not site["single"]:
            raise site.problem(
                f"`direction: {direction}` alone gives the library room for one byte. If that is "
                f"all it writes, add `single: true`. For a buffer, {_BUFFERS}"
            )
    if isinstance(value, model.Struct) and direction in ("in", "inout"):
        completed = direction == "inout"
        owner = function.sibling(site, "owner") if completed else None
        site.refer(
            "queue", site["queue"], [field.name for field in function.structs[value.name].fields]
        )
        return model.StructInput(value, site["nullable"], completed, owner, site["queue"] or None)
    if direction == "in" and isinstance(value, model.Handle) and site["releases"]:
        return model.Input(value, releases=True, by_address=True)
    if direction == "in":
        raise site.problem("an input that is not a struct needs its `length`")
    return _output(function, site, value, direction)


def _check_declared_length(site: Site, pointer: ctree.Pointer) -> None:
    """Refuse an entry that gives less room than a declaration such as `int x[4]` asks for."""
    declared = pointer.declared_length
    if declared is None or site.has("capacity"):
        return
    if declared == 0 and not site.has("length") and not site["single"]:
        raise site.problem(
            "is declared as an array, so it needs its `length`, or `single: true` for one value"
        )
    length = site.peek("length") if site.has("length") else 1
    if isinstance(length, int) and length < declared:
        raise site.problem(f"is declared with {declared} items, so it needs `length: {declared}`")


def _batch(function: Parameters, site: Site) -> model.Batch:
    item = numeric.typed(
        function.values, site, function.values.pointee(site).target, function.sites
    )
    if rule := isinstance(site["batch"], dict) and numeric.ask(site, "batch", function.sites):
        return model.Batch(item, rule)
    if site["batch"] not in function.roles:
        function.explain(site, "batch", model.Length(function.counter(site, "batch")[0], site.name))
    return model.Batch(item, site["batch"])


def _input(function: Parameters, site: Site) -> model.Input | model.Typed:
    checks_elements = function.values.spec.library.elements is not None
    if checks_elements and site.has("memory") and not site.peek("releases"):
        return numeric.typed(function.values, site, site.type, function.sites)
    value = function.values.value(site)
    if isinstance(value, model.Struct):
        function.values.by_value.add(value.name)
    if isinstance(value, model.Reference):
        raise site.problem("`items` is only for fields and arrays")
    if not isinstance(value, model.Handle | model.Memory | model.String):
        return model.Input(value)
    stream = isinstance(value, model.Handle) and value.stream
    return model.Input(
        value,
        nullable=site["nullable"] or stream,
        extent=function.values.extent(site, function.sites)
        if isinstance(value, model.Memory)
        else (),
        releases=not isinstance(value, model.String) and site["releases"],
        queue=(stream or getattr(value, "descriptor", False)) and bool(site["queue"]),
    )


def _output(function: Parameters, site: Site, value: model.Value, direction: str) -> model.Output:
    role = model.Output(value, initial=direction == "inout", returned=direction != "error")
    if isinstance(value, model.Struct) and site.has("release"):
        site.refer("at", site.require("at"), [f.name for f in function.structs[value.name].fields])
        return replace(
            role,
            field=site["at"],
            ownership=ownership(function, site, None),
            extent=function.values.extent(site, function.sites),
        )
    if isinstance(value, model.Struct):
        return replace(role, owner=function.sibling(site, "owner"))
    if role.initial or isinstance(value, model.Handle | model.Memory):
        role = replace(role, nullable=site["nullable"])
    if not isinstance(value, model.Handle | model.Memory):
        return role
    return replace(
        role,
        ownership=ownership(function, site, function.values.pointee(site).target)
        if site.has("release")
        else None,
        owner=function.sibling(site, "owner"),
        beside=None
        if site.has("owner") or site.has("release")
        else function.sibling(site, "beside"),
        extent=function.values.extent(site, function.sites)
        if isinstance(value, model.Memory)
        else (),
    )


def _callback(function: Parameters, site: Site) -> model.Callback:
    role = model.Callback(callback_name(site), site["scope"], site["nullable"])
    if site["closure"]:
        function.explain(site, "closure", model.Supplied(site.name, "token", model.WORD))
    passed = [
        name
        for calls in (function.spec.around, function.spec.after)
        for names in calls.values()
        for name in names
    ]
    if role.scope == "kept" and not (site.has("keep") or site.name in passed):
        raise site.problem("`scope: kept` needs `keep`")
    if role.scope == "stream" and not function.has_queue():
        raise site.problem("`scope: stream` needs a `queue`")
    return role
