"""The marshalling rules for typed memory, scalars by pointer, and batches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cubind._support.scalars import PACKERS
from cubind._support.typed_memory import item_size
from cubind.generator import model
from cubind.generator.conversions import accepted_type, call, literal, tuple_of
from cubind.generator.slots import Slots, indent, local

if TYPE_CHECKING:
    from cubind.generator.marshal import Rules


def _element(rules: Rules, name: str, element: str | model.Hook | None, slots: Slots) -> str:
    if isinstance(element, model.Hook):
        slots.measure.append(f"{name}_element = {rules.ask(element)}")
        return f"{name}_element"
    return literal(element) if element else "None"


def _conversion(rules: Rules, role: model.Typed, value: str, where: str, element: str) -> str:
    steps = [tuple_of([rules.number(step) for step in role.steps])] if role.steps else []
    return call(
        f"_elements.typed_{role.memory.space}",
        value,
        where,
        element,
        *(["None"] if role.memory.strided else steps),
        writable=role.memory.writable,
        nullable=role.nullable,
        layout=role.layout and rules.ask(role.layout),
        increment=role.increment,
    )


def _needed(rules: Rules, role: model.Typed, element: str) -> list[str]:
    """Return the factors of the number of bytes that the call touches, if that is known."""
    if role.shape is None:
        return [rules.span(role.extent)] if role.extent else []
    if role.element is None:
        return [rules.ask(role.shape)]
    if isinstance(role.element, str):
        return [rules.ask(role.shape), str(item_size(role.element))]
    return [rules.ask(role.shape), f"_elements.item_size({element})"]


def _may_be_empty(rules: Rules, role: model.Typed) -> bool:
    """Whether None stands for memory of which the call's own counts can ask nothing."""
    sources = role.shape.arguments if role.shape else [source for _, source in role.extent]
    return not role.nullable and rules.counted(sources)


def typed(rules: Rules, parameter: model.Parameter, role: model.Typed) -> Slots:
    name, held, where = (
        local(parameter.name),
        f"c_{parameter.name}",
        literal(rules.where(parameter.name)),
    )
    may_be_empty = _may_be_empty(rules, role)
    annotation = accepted_type(role.memory, role.nullable or may_be_empty)
    slots = Slots(f"{held}._address", "uint64_t", annotation, things=held)
    element = _element(rules, held, role.element, slots)
    given = f"_s.unless_empty({name})" if may_be_empty else name
    conversion = _conversion(rules, role, given, where, element)
    if isinstance(role.element, str) and role.memory.space == "device":
        # The usual case inline: a contiguous array of cubind.gpu, which alone has `_element`.
        usual = f'getattr({held}, "_element", None) != {element} or not {held}._resource.live'
        usual += f" or {held}._readonly" * role.memory.writable
        if role.layout:
            usual += f" or ({rules.ask(role.layout)}, {held}._shape) not in _elements.fitting"
        slots.measure += [f"{held}: Any = {name}", f"if {usual}:", f"    {held} = {conversion}"]
    else:
        slots.measure.append(f"{held} = {conversion}")
    if needed := " * ".join(_needed(rules, role, element)):
        slots.check = [
            f"if (_needed := {needed}) > {held}._nbytes:",
            f"    {held}._require(_needed, {where})",
        ]
    return slots


def batch(rules: Rules, name: str, role: model.Batch) -> Slots:
    held, item = f"c_{name}", role.item
    annotation = (
        f"Sequence[{accepted_type(item.memory)}] | _s.DeviceMemory" + " | None" * item.nullable
    )
    slots = Slots(f"{held}.cdata", annotation=annotation, things=f"*{held}.targets()")
    element = _element(rules, held, item.element, slots)
    accept = f"lambda _item, _where: {_conversion(rules, item, '_item', '_where', element)}"
    where = literal(rules.where(name))
    slots.measure.append(
        f"{held} = {call('_elements.Batch', local(name), where, accept, nullable=item.nullable)}"
    )
    counter = rules.roles.get(str(role.length))
    if isinstance(role.length, model.Hook):
        slots.check.append(f"{held}.require_count({rules.ask(role.length)})")
    elif not (isinstance(counter, model.Length) and counter.array == name):
        slots.check.append(f"{held}.require_count({rules.number(role.length)})")
    if needed := _needed(rules, item, element):
        slots.check.append(call(f"{held}.require_each", *needed))
    return slots


def scalar(rules: Rules, name: str, role: model.Scalar) -> Slots:
    held, where = f"c_{name}", literal(rules.where(name))
    form = role.element[0] if isinstance(role.element, str) else "c"
    number = {"c": "complex", "i": "int", "u": "int"}.get(form, "float")
    number = number if role.count == 1 else f"Sequence[{number}]"
    kinds = [number] * (role.direction != "out") + ["_s.DeviceMemory"] * bool(role.on_device)
    annotation = " | ".join(kinds + ["None"] * (role.direction == "out" or role.nullable))
    slots = Slots(held, annotation=annotation)
    element = _element(rules, held, role.element, slots)
    mode = rules.once(role.on_device, slots) if role.on_device else "False"
    arguments = local(name), where, element, mode
    count = role.count != 1 and rules.number(role.count)
    if role.direction == "in":
        converted = call("_elements.scalar", *arguments, count=count, nullable=role.nullable)
        slots.check = [f"{held}, {f'{held}_memory' if role.on_device else '_'} = {converted}"]
        if isinstance(role.element, str) and role.element in PACKERS and not count:
            value = local(name)
            usual = f"_type({value}) is float and -1e38 < {value} < 1e38"
            usual += f" and not {mode}" * bool(role.on_device)
            packed = f"    {held} = _elements.PACKERS[{element}]({value})"
            slots.check = [f"if {usual}:", packed, "else:", *indent(slots.check)]
        if role.on_device and rules.lane:
            slots.finish = [f"if {mode}:", f"    {rules.lane}.use({held}_memory)"]
        return slots
    result = call(
        "_elements.ScalarResult", *arguments, count=count, initial=role.direction == "inout"
    )
    slots.argument, slots.things, slots.result = f"{held}.cdata", f"{held}.pointer", "Any"
    slots.check, slots.value = [f"{held} = {result}"], f"{held}.load()"
    if any(parameter.failure for parameter in rules.function.parameters if parameter.name == name):
        slots.details = {local(name): slots.value}
    return slots
