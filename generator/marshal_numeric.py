"""The marshalling rules for typed memory, scalars by pointer, and batches."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cubind.generator import model
from cubind.generator.conversions import accepted_type, call, literal, tuple_of
from cubind.generator.slots import Slots, local

if TYPE_CHECKING:
    from cubind.generator.marshal import Rules


def _element(rules: Rules, element: str | model.Hook | None) -> str:
    if isinstance(element, model.Hook):
        return rules.ask(element)
    return literal(element) if element else "None"


def _keywords(rules: Rules, role: model.Typed) -> dict[str, Any]:
    steps = role.steps and tuple_of([rules.number(step) for step in role.steps])
    return {
        "steps": "None" if role.memory.strided else steps,
        "layout": role.layout and rules.ask(role.layout),
        "increment": role.increment,
        "writable": role.memory.writable,
        "nullable": role.nullable,
    }


def typed(rules: Rules, parameter: model.Parameter, role: model.Typed) -> Slots:
    name, where = local(parameter.name), literal(rules.where(parameter.name))
    sources = role.shape.arguments if role.shape else [source for _, source in role.extent]
    empty = not role.nullable and rules.counted(sources)
    annotation = accepted_type(role.memory, role.nullable or empty)
    slots = Slots(f"{name}.raw", "uint64_t", annotation, things=name, written=role.memory.writable)
    converted = call(
        f"_s.typed_{role.memory.space}",
        name,
        where,
        _element(rules, role.element),
        *([rules.ask(role.shape)] if role.shape else []),
        nbytes=role.extent and rules.span(role.extent),
        **_keywords(rules, role),
        empty=empty,
    )
    # A rule that is given other memory has to wait for that to be converted.
    hooks = [
        hook for hook in (role.element, role.shape, role.layout) if isinstance(hook, model.Hook)
    ]
    given = [rules.roles.get(str(argument)) for hook in hooks for argument in hook.arguments]
    late = any(isinstance(other, model.Typed) for other in given)
    (slots.check if late else slots.memory).append(f"{name} = {converted}")
    return slots


def batch(rules: Rules, name: str, role: model.Batch) -> Slots:
    held, item = f"c_{name}", role.item
    annotation = (
        f"Sequence[{accepted_type(item.memory)}] | DeviceMemory" + " | None" * item.nullable
    )
    slots = Slots(f"{held}.address", annotation=annotation, things=f"*{held}.targets()")
    slots.written = item.memory.writable
    given = local(name), literal(rules.where(name)), literal(item.memory.space)
    converted = call("_s.Batch", *given, _element(rules, item.element), **_keywords(rules, item))
    slots.measure = [f"{held} = {converted}"]
    counter = rules.roles.get(str(role.length))
    if isinstance(role.length, model.Hook):
        count = rules.ask(role.length)
    elif isinstance(counter, model.Length) and counter.array == name:
        count = "None"
    else:
        count = rules.number(role.length)
    if item.shape or count != "None":
        slots.check = [
            call(f"{held}.require", count, *([rules.ask(item.shape)] if item.shape else []))
        ]
    return slots


def scalar(rules: Rules, name: str, role: model.Scalar) -> Slots:
    held, where = f"c_{name}", literal(rules.where(name))
    form = role.element[0] if isinstance(role.element, str) else "c"
    number = {"c": "complex", "i": "int", "u": "int"}.get(form, "float")
    number = number if role.count == 1 else f"Sequence[{number}]"
    kinds = [number] * (role.direction != "out") + ["DeviceMemory"] * bool(role.on_device)
    annotation = " | ".join(kinds + ["None"] * (role.direction == "out" or role.nullable))
    slots = Slots(f"{held}.address", annotation=annotation, written=role.direction != "in")
    converted = call(
        "_s.Scalar",
        local(name),
        where,
        _element(rules, role.element),
        rules.ask(role.on_device) if role.on_device else "False",
        count=role.count != 1 and rules.number(role.count),
        nullable=role.nullable,
        direction=role.direction != "in" and literal(role.direction),
    )
    slots.check = [f"{held} = {converted}"]
    slots.things = f"{held}.pointer" if role.on_device else None
    if role.direction != "in":
        slots.result, slots.value = "Any", f"{held}.load()"
        if any(each.failure for each in rules.function.parameters if each.name == name):
            slots.details = {local(name): slots.value}
    return slots
