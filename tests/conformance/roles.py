"""One function per role: what to pass, what C must find and write, and what must come back."""

from collections.abc import Callable
from dataclasses import dataclass

from cubind.generator import model
from tests.conformance import launches, numeric, samples, values
from tests.conformance.cells import BYTE, Mismatch, Shape
from tests.conformance.draws import Mode
from tests.conformance.samples import Exactly, Items, Lent, Sample, Single
from tests.conformance.values import sample, several, shape_of

_LEGACY_STREAM = 1
_LOG = "what went wrong"
_LOG_BYTES = 256
_DEVICE = model.Memory("device")


@dataclass
class Step:
    """One parameter's part in a call."""

    given: Sample | None = None
    """The argument, if the signature has one."""
    check: Callable | None = None
    """Given the parameter's cell, checks what arrived."""
    write: Callable | None = None
    """Given the same, writes what CUDA would."""
    result: Sample | None = None
    after: Callable | None = None
    """Checks what else should have changed, once the call has returned."""


def passed(given):
    return Step(given, given.verify)


def input_(call, name, role, shape):
    shape = shape.item if role.by_address else shape
    if name in call.decided:
        given = call.decided[name]
    elif call.omits(name):
        given = _default(call, name)
    elif call.is_null(name):
        given = Exactly()
    else:
        given = sample(call.draw, role.value, shape, name, plain=role.releases)
    return Step(given, lambda cell: given.verify(cell[0] if role.by_address else cell))


def _default(call, name):
    default = call.parameters[name].default
    if default.enum:
        return Exactly(raw=dict(call.subject.declared[default.enum].members)[default.value])
    return Exactly(raw=_LEGACY_STREAM if default.value == "allocating" else default.value or 0)


def byte_count(call, name, role, shape):
    image = call.roles[role.buffer].value.image
    if role.buffer in call.hooked and call.roles[role.buffer].value.space == "either":
        call.keeps.add(name)  # its extent is not known
    if image or call.omits(name):
        nbytes = samples.Image.nbytes - (not call.omits(name)) if image else samples.HOST_BYTES
        return passed(Exactly(nbytes, nbytes))
    return passed(sample(call.draw, role.value, shape, name))


def struct_input(call, name, role, shape):
    if call.is_null(name):
        return passed(Exactly())
    given = Single(call.draw, sample(call.draw, role.value, shape.item, name))
    step = passed(given)
    step.write = given.complete if role.completed else None
    step.after = lambda: given.match(given.python, name)
    if call.parameters[name].failure:
        call.details[name] = given
    return step


def output(call, name, role, shape):
    draw, step = call.draw, Step()
    if role.initial and call.is_null(name):
        return Step(Exactly(), lambda cell: cell.expect(0), result=Exactly())
    if role.initial:
        step.given = sample(draw, role.value, shape.item, name)
        step.check = lambda cell: step.given.verify(cell[0])
    with draw.scope(written=True):
        null = role.nullable and draw.mode is Mode.NULL
        written = Exactly() if null else sample(draw, role.value, shape.item, name)
    written = call.decided.get(name, written)
    step.write = lambda cell: written.write(cell[0])
    step.result = written if role.returned else None
    if call.parameters[name].failure and not role.ownership:
        call.details[name] = written
    return step


def array_input(call, name, role, shape):
    if call.is_null(name):
        call.parts[name, "count"] = 0
        return passed(Exactly())
    count = call.parts[name, "count"] = call.count(role.length) - role.less
    given = Items(several(call.draw, role.item, shape, name, count))
    step = passed(given)
    if role.completed:
        step.write, step.after = given.complete, lambda: given.match(given.python, name)
    return step


def array_output(call, name, role, shape):
    draw, count = call.draw, call.filled(role.filled or role.length)
    if role.measured_by:
        count = call.measure(*role.measured_by)
    if role.per:
        count = -(-count // call.count(role.per))
    with draw.scope(written=True):
        if role.form != "list":
            result = samples.Data(draw, count, role.form == "text", role.lent)
        elif role.lent:
            result = Lent(draw, several(draw, role.item, shape.item, name, count))
        else:
            result = Items(several(draw, role.item, shape, name, count))
    return Step(write=lambda cell: result.write(cell[0] if role.lent else cell), result=result)


def length(call, name, role, shape):
    return Step(check=lambda cell: cell.expect(call.parts[role.array, "count"] + role.plus))


def capacity(call, name, role, shape):
    room, step = call.count(name), Step()
    if role.source == "caller":
        step.given = Exactly(None if call.probed else room)
    elif isinstance(role.source, str) and role.source not in ("query", "lent"):
        call.measure(role.source, role.arguments, room)
    if role.source != "lent":
        step.check = lambda cell: (cell[0] if role.by_address else cell).expect(room)
    if role.by_address:
        step.write = lambda cell: cell[0].set(call.filled(name))
    return step


def callback(call, name, role, shape):
    if call.is_null(name):
        call.parts[name, "token"] = 0
        return passed(Exactly())
    given = values.Callable(call.draw, role.type)

    def check(cell):
        given.closure = call.supplied(name, "token")
        given.verify(cell)

    return Step(given, check)


def attribute(call, name, role, shape):
    draw, value = call.draw, call.cases[role.selector]
    inner = shape_of(draw, value)
    if role.many:
        given = Items([sample(draw, value, inner, name) for _ in range(3)])
        call.parts[name, "count"], call.parts[name, "size"] = 3, 3 * inner.size
        return Step(given, lambda cell: given.verify(cell.to(inner)))
    with draw.scope(written=role.direction == "out"):
        item = sample(draw, value, inner, name)
    text = isinstance(item, samples.Text) and role.direction != "out"
    call.parts[name, "size"] = len(item.python) + 1 if text else inner.size
    if role.direction == "out":
        return Step(write=lambda cell: item.write(cell.to(inner)[0]), result=item)
    if role.direction == "value":
        return Step(item, lambda cell: item.verify(_in_word(cell, inner)))
    return Step(item, lambda cell: item.verify(cell.to(inner)[0]))


def _in_word(cell, shape):
    """Return the value in a `void *`: a struct is pointed to, and anything else is the word."""
    return cell.to(shape)[0] if shape.form == "s" else cell.cast(shape)


def selectors(call, name, role, shape):
    cases = call.table(role.table)
    call.parts[name, "count"] = len(cases)
    return passed(Items([samples.Member(call.draw, role.enum, shape.item, n) for n in cases]))


def attributes(call, name, role, shape):
    draw, cases = call.draw, call.table(call.roles[role.selectors].table).values()
    shapes = [shape_of(draw, value) for value in cases]
    with draw.scope(written=True):
        items = [sample(draw, *case, name) for case in zip(cases, shapes, strict=True)]

    def write(cell):
        sizes = call.supplied(role.selectors, "sizes")
        for index, (item, inner) in enumerate(zip(items, shapes, strict=True)):
            item.write(cell[index].to(inner)[0])
            if sizes:
                sizes[index].expect(inner.size)

    return Step(write=write, result=Items(items))


def options(call, name, role, shape):
    draw, table = call.draw, call.subject.declared[role.table]
    cases, enum = dict(table.cases), call.subject[role.enum]
    absent = call.omits(name) or draw.mode in (Mode.NULL, Mode.FAILURE)
    items = {} if absent else _option_samples(draw, table, name)
    mapping = {enum[key]: item.python for key, item in items.items()}
    for key, size in table.sizes:
        if key in items:  # left for the bindings to fill in
            mapping.pop(enum[size], None)
            items[size] = Exactly(raw=getattr(items[key], "nbytes", 0) or len(items[key].python))
    reported = {key: None for key in table.outputs if mapping and enum[key] in mapping}
    logs = role.log and table.log
    call.parts[name, "count"] = len(items) or 2 * bool(logs)

    def slots(cell):
        words = call.supplied(name, "values")
        keys = [enum(cell[index].get()).name for index in range(call.parts[name, "count"])]
        return {k: _in_word(words[i], shape_of(draw, cases[k])) for i, k in enumerate(keys)}

    def check(cell):
        found = slots(cell)
        for key, item in items.items():
            item.verify(found[key])
        if logs and call.fails:
            found[table.log].to(Shape(len(_LOG) + 1, "a", BYTE))[0].fill(_LOG.encode() + b"\0")
            call.details["log"] = Exactly(_LOG)

    def write(cell):
        for key in reported:
            if isinstance(cases[key], model.Number):
                reported[key] = sample(draw, cases[key], shape_of(draw, cases[key]), name)
                reported[key].write(slots(cell)[key])

    def after():
        for key, item in reported.items():
            if item:
                item.match(mapping[enum[key]], f"{name}[{key}]")

    return Step(Exactly(None if absent else mapping), check, write, after=after)


def _option_samples(draw, table, label):
    items = {}
    for key, value in table.cases:
        if isinstance(value, model.Memory):
            items[key] = samples.HostMemory(draw, value, nbytes=_LOG_BYTES)
        elif isinstance(value, model.Reference):
            items[key] = Items(several(draw, value.item, shape_of(draw, value), label, 3))
        else:
            items[key] = sample(draw, value, shape_of(draw, value), label)
    return items


def kernel_arguments(call, name, role, shape):
    call.keeps.add(name)
    packed = role.extra and launches.packs_arguments(call.draw)
    return passed(Exactly() if packed else launches.Arguments(call.draw))


def extra(call, name, role, shape):
    return passed(launches.Packed(call.draw) if launches.packs_arguments(call.draw) else Exactly())


def typed(call, name, role, shape):
    return passed(Exactly() if call.is_null(name) else numeric.typed(call, role, shape.item))


def batch(call, name, role, shape):
    draw, counter = call.draw, call.roles.get(role.length)
    by_rule = isinstance(role.length, model.Hook)
    count = call.stand_ins.answer(role.length) if by_rule else call.count(role.length)
    call.parts[name, "count"] = count
    counts = isinstance(counter, model.Length) and counter.array == name
    if role.item.nullable and not counts and (draw.mode is Mode.NULL or call.omits(name)):
        return passed(Exactly())
    call.keeps.add(name)
    if draw.mode is Mode.HIGHEST:  # the table itself
        return passed(numeric.DeviceArray(draw, "u8", count, writable=False))
    item = shape.item and shape.item.item
    given = numeric.Batch([numeric.typed(call, role.item, item) for _ in range(count)])
    if count and not counts:
        given.refused.append((given.python[1:], ValueError))
    return passed(given)


def scalar(call, name, role, shape):
    draw, element = call.draw, numeric.element_of(call, role, shape.item)
    count = None if role.count == 1 else call.count(role.count)
    if call.is_null(name):
        return passed(Exactly())
    if call.stand_ins.answer(role.on_device):
        call.keeps.add(name)
        length = 1 if count is None else count
        step = passed(numeric.DeviceArray(draw, element, length, role.direction != "in"))
        step.given.refused.append((1, TypeError))
        step.result = None if role.direction == "in" else Exactly()
        return step
    step = Step(Exactly())
    if role.direction == "out":
        step.given.refused = [(samples.DeviceMemory(draw, _DEVICE).python, TypeError)]
    else:
        step = passed(numeric.Numbers(draw, element, count))
    if role.direction != "in":
        with draw.scope(written=True):
            step.result = numeric.Numbers(draw, element, count)
        step.write = step.result.write
    return step


def supplied(call, name, role, shape):
    def check(cell):
        if (role.by, role.part) in call.parts:
            (cell[0] if role.by_address else cell).expect(call.parts[role.by, role.part])

    def after():
        if (role.by, role.part) not in call.parts.keys() | call.consulted:
            raise Mismatch(f"nothing checked {name}")

    return Step(check=check, after=after)


ROLES = {
    model.Typed: typed,
    model.Batch: batch,
    model.Scalar: scalar,
    model.Input: input_,
    model.ByteCount: byte_count,
    model.StructInput: struct_input,
    model.Output: output,
    model.ArrayInput: array_input,
    model.ArrayOutput: array_output,
    model.Length: length,
    model.Capacity: capacity,
    model.Callback: callback,
    model.Attribute: attribute,
    model.Selectors: selectors,
    model.Attributes: attributes,
    model.Options: options,
    model.KernelArguments: kernel_arguments,
    model.Extra: extra,
    model.Supplied: supplied,
}
