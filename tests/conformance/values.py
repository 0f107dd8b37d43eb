"""Draw a sample of any value of the model, structs and callbacks included."""

from cubind.generator import model
from tests.conformance import samples
from tests.conformance.cells import BYTE, WORD, Mismatch, Shape, pointer_to, same
from tests.conformance.draws import Mode
from tests.conformance.launches import Arguments, Packed, packs_arguments
from tests.conformance.samples import Exactly, Items, Lent, Sample, Single
from tests.conformance.subject import python_name

POINTERS = model.Handle | model.Memory | model.String | model.Reference


def sample(draw, value, shape, label, plain=False):
    """`shape` is the compiler's, and decides the width and sign of every number."""
    match value:
        case model.Number() if shape.form == "f":
            return samples.Real(draw, shape)
        case model.Number():
            return samples.Integer(draw, shape, label)
        case model.Bool():
            return samples.Truth(draw, shape)
        case model.Member():
            return samples.Member(draw, value.enum, shape)
        case model.Handle():
            return samples.Handle(draw, value, shape)
        case model.Memory(image=True):
            return samples.Image(draw)
        case model.Memory():
            free = not (draw.written or draw.bounded or plain)
            host = free and draw.mode in (Mode.NULL, Mode.DEFAULTS)
            if value.space == "host" or (value.space == "either" and host):
                return samples.HostMemory(draw, value, plain)
            return samples.DeviceMemory(draw, value, plain)
        case model.String():
            return samples.String(draw)
        case model.Chars():
            return (samples.Text if value.text else samples.Bytes)(draw, shape.size)
        case model.Struct():
            return struct_sample(draw, value.name, shape)
        case model.Array():
            room = shape.size // shape.item.size
            if value.terminator is None:
                return Items(several(draw, value.item, shape, label, room))
            with draw.scope(bounded=True):
                return Items(several(draw, value.item, shape, label, 3), value.terminator)
        case model.Reference(many=True):
            return Lent(draw, several(draw, value.item, shape, label, 1))
        case model.Reference():
            return Single(draw, sample(draw, value.item, shape.item, label))
    raise NotImplementedError(f"{label}: conformance has no sample of {value}")


def several(draw, item, shape, label, count):
    return [sample(draw, item, shape.item, label) for _ in range(count)]


def shape_of(draw, value):
    """Return the shape of a value behind a `void *`, where only the spec knows the type."""
    match value:
        case model.Number():
            return Shape(value.size, value.form[0])
        case model.Bool() | model.Member() | model.Handle():
            return shape_of(draw, value.storage)
        case model.Memory() | model.String():
            return WORD
        case model.Chars():
            return Shape(value.size, "a", BYTE)
        case model.Struct():
            return draw.recorder.structs[value.name]
        case model.Array():
            item = shape_of(draw, value.item)
            return Shape(item.size * value.length, "a", item)
        case model.Reference():
            return pointer_to(shape_of(draw, value.item))
    raise NotImplementedError(f"conformance has no shape for {value}")


def measures(roles):
    """Return the names whose values say how much memory the others need."""
    names = set()
    for role in roles:
        sources = [source for _, source in getattr(role, "extent", ())]
        sources.append(getattr(role, "sizes", None))
        names |= {source.partition(".")[0] for source in sources if isinstance(source, str)}
    return names


def struct_sample(draw, name, shape, **decided):
    if shape is not draw.recorder.structs[name]:
        raise Mismatch(f"C has another type where the bindings have {name}")
    struct = draw.subject.declared[name]
    if struct.opaque:
        return Opaque(draw, struct, shape)
    with draw.scope(bounded=bool(struct.rule)):
        return Struct(draw, struct, shape, **decided)


class Opaque(samples.Bytes):
    def __init__(self, draw, struct, shape):
        self.data = draw.data(shape.size)
        self.cls = draw.subject[struct.name]
        self.python = self.cls(self.data)

    def match(self, result, where):
        same((type(result), bytes(result)), (self.cls, self.data), where)

    def complete(self, cell):
        self.data = self.data[::-1]
        self.write(cell)


class Struct(Sample):
    """`member` and `tags` are what the struct around this one has already chosen."""

    refused = ((5, TypeError),)

    def __init__(self, draw, struct, shape, member=None, tags=None):
        self.draw, self.struct, self.shape = draw, struct, shape
        self.cls, self.written = draw.subject[struct.name], draw.written
        self.roles = {field.name: field.role for field in struct.fields}
        self.outputs = {field.name for field in struct.fields if field.output}
        self.tags, self.counts = dict(tags or {}), {}
        self.implied = set()
        """Fields that are not given, since the bindings have to work them out."""
        self.inactive, self.chosen = set(), {}
        for union in struct.unions:
            active = member or self._choose(union, union.members[0][0])
            self.inactive |= {name for name, _ in union.members} - {active}
        for name, role in self.roles.items():
            self._plan(name, role)
        sizes, self.fields = measures(self.roles.values()), {}
        for name, role in self.roles.items():
            if name not in self.inactive:
                with draw.scope(written=name in self.outputs, bounded=name in sizes):
                    self.fields[name] = self._field(name, role, shape.fields[name][1])
        given = [name for name in self.fields if name not in self.implied | self.outputs]
        if not self.written:
            self.python = self.cls(**{python_name(n): self.fields[n].python for n in given})

    def _choose(self, union, key):
        """Choose the member in use, and the tag that says so."""
        key, names = (self.struct.name, key, self.written), [name for name, _ in union.members]
        if not union.tag:  # what CUDA writes is read as the first
            return names[0] if self.written else self.draw.pick(key, names)
        by_tag = {tag: name for name, tags in union.members for tag in tags}
        if union.tag not in self.tags:
            unused = [
                n for _, n in self.draw.subject.declared[union.enum].members if n not in by_tag
            ]
            tag = self.tags[union.tag] = self.draw.pick(key, [*by_tag, *unused[:1]])
            only = dict(union.members).get(by_tag.get(tag)) == (tag,)
            if self.draw.mode is Mode.DISTINCT and (only or (tag in union.defaults and tag)):
                self.implied.add(union.tag)
        return by_tag.get(self.tags[union.tag])

    def _plan(self, name, role):
        if isinstance(role, model.Selected):
            self.chosen[name] = self._choose(role.union, name)
            if self.chosen[name] is None:
                self.inactive.add(name)
        elif isinstance(role, model.Counted):
            empty = self.draw.mode is Mode.LOWEST
            self.counts.setdefault(role.length, 0 if empty else 2 + len(self.counts))
            if name not in self.outputs:
                self.implied.add(role.length)

    def _field(self, name, role, shape):
        draw, label = self.draw, f"{self.struct.name}.{name}"
        match role:
            case model.Plain() if name in self.tags:
                return samples.Member(draw, role.value.enum, shape, self.tags[name])
            case model.Plain() if name in self.counts:
                return Exactly(self.counts[name], self.counts[name])
            case model.Plain(model.Struct()):
                return struct_sample(draw, role.value.name, shape, tags=self._tags_inside(name))
            case model.Plain() if isinstance(role.value, POINTERS) and self._may_be_null(name):
                return Lent(draw, []) if getattr(role.value, "many", False) else Exactly()
            case model.Plain():
                return sample(draw, role.value, shape, label)
            case model.Counted():
                return Lent(draw, several(draw, role.item, shape, label, self.counts[role.length]))
            case model.Selected():
                return struct_sample(draw, role.value.name, shape, member=self.chosen[name])
            case model.FunctionPointer() if draw.mode is Mode.NULL:
                return Exactly()
            case model.FunctionPointer() if draw.written:
                return Exactly(*[draw.address()] * 2)
            case model.FunctionPointer():
                return Callable(draw, role.type)
            case model.ArgumentList():
                return Exactly() if role.extra and packs_arguments(draw) else Arguments(draw)
            case model.Extra():
                return Packed(draw) if packs_arguments(draw) else Exactly()
        raise NotImplementedError(f"{label}: conformance does not know the role {role}")

    def _may_be_null(self, name):
        needed = {member for union in self.struct.unions for member, _ in union.members}
        needed |= {n for role in self.roles.values() for n in getattr(role, "kernels", ())[:1]}
        return self.draw.mode is Mode.NULL and name not in needed and not self.draw.bounded

    def _tags_inside(self, name):
        """A member may begin with its own copy of the tag."""
        start, inner = self.shape.fields[name]
        places = {self.shape.fields[tag][0] - start: value for tag, value in self.tags.items()}
        return {field: places[at] for field, (at, _) in inner.fields.items() if at in places}

    def _closure(self, name):
        at = self.shape.fields[name][0] + self.roles[name].closure_offset
        return next(other for other in self.struct.hidden if self.shape.fields[other][0] == at)

    def verify(self, cell):
        rest = bytearray(cell.read())
        for name, field in self.fields.items():
            used = [name] * (name not in self.outputs)
            if isinstance(field, Callable):
                used.append(self._closure(name))
                field.closure = cell.field(used[-1])
            if used:
                field.verify(cell.field(name))
                self.draw.proven.add((self.struct.name, name, "C"))
            for offset, shape in map(self.shape.fields.get, used):
                rest[offset : offset + shape.size] = bytes(shape.size)
        if any(rest):
            raise Mismatch(f"in C, {cell.name} is not zero outside the fields that were given")

    def write(self, cell):
        for name, field in self.fields.items():
            field.write(cell.field(name))
            self.draw.proven.add((self.struct.name, name, "C"))
        self.written = True

    def complete(self, cell):
        for name, field in self.fields.items():
            (field.write if name in self.outputs else field.complete)(cell.field(name))
        self.outputs = set()

    def match(self, result, where):
        same(type(result), self.cls, f"type({where})")
        for name, field in self.fields.items():
            if self.written or name not in self.outputs:
                field.match(getattr(result, python_name(name)), f"{where}.{name}")
                self.draw.proven.add((self.struct.name, name, "Python"))


class Callable(Sample):
    """A Python function. Verifying it calls it from C, with the user data in the cell `closure`."""

    refused = ((5, TypeError),)
    closure = None

    def __init__(self, draw, name):
        self.draw, self.type = draw, draw.subject.declared[name]
        self.shapes = draw.recorder.signature(name)
        self.calls, self.result = [], None
        if self.type.result:
            label = f"{name}.return"
            self.result = sample(draw, self.type.result, self.shapes["return"], label)
        self.python = lambda *given: self.calls.append(given) or getattr(self.result, "python", 0)

    def verify(self, cell):
        draw, cells, expected = self.draw, [], {}
        for index, (name, _, value) in enumerate(self.type.parameters):
            cells.append(draw.lend(self.shapes[name], name))
            if index == self.type.closure:
                cells[-1].set(self.closure.get())
            elif value:
                with draw.scope(written=True):
                    label = f"{self.type.name}.{name}"
                    expected[name] = sample(draw, value, self.shapes[name], label)
                expected[name].write(cells[-1])
        self.calls.clear()
        returned = draw.recorder.call_back(self.type.name, cell, cells)
        same(len(self.calls), 1, f"the number of calls of {cell.name}")
        for (name, argument), given in zip(expected.items(), self.calls[0], strict=True):
            argument.match(given, f"{cell.name}({name})")
        if self.result:
            same(returned, self.result.raw, f"in C, the result of {cell.name}")
