"""One rule per role. Each fills named slots, and a wrapper is its parameters' slots joined."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import assert_never

from cubind.generator import conversions, marshal_numeric, model
from cubind.generator.conversions import (
    accept,
    accepted_type,
    c_type,
    call,
    from_c,
    kind,
    literal,
    returned_type,
    storage,
    tuple_of,
)
from cubind.generator.slots import ADDRESS, Slots, indent, local


class Rules:
    """The rules, applied to the parameters of one function."""

    def __init__(self, function: model.Function) -> None:
        self.function = function
        self.roles = {parameter.name: parameter.role for parameter in function.parameters}
        self.queue = self.find(lambda role: isinstance(role, model.Input) and role.queue)
        self.bound = self.find(
            lambda role: isinstance(role, model.Input) and role.queue and _is_descriptor(role)
        )
        """The handle whose stream the work goes to, if that is not a parameter."""

    def ask(self, hook: model.Hook, *more: str) -> str:
        given = map(self.converted, hook.arguments)
        return call(f"_{hook.module}_rules.{hook.name}", *given, *more)

    def find(self, wanted: Callable[[model.Role], bool]) -> str | None:
        return next((local(name) for name, role in self.roles.items() if wanted(role)), None)

    @property
    def stream(self) -> str | None:
        """The expression for the stream on which the function queues work, if it does."""
        if self.bound:
            return call("_s.stream_of", self.bound, literal(self.where(self.bound)))
        for name, role in self.roles.items():
            if isinstance(role, model.StructInput) and role.queue:
                return f"{local(name)}.{role.queue}"
        return self.queue or ("None" if self.function.on_default_stream else None)

    def where(self, name: str) -> str:
        return f"{self.function.name}({local(name)})"

    def number(self, source: str | int) -> str:
        """Return the expression for a count, whether it is given, derived or written by CUDA."""
        match self.roles.get(source) if isinstance(source, str) else None:
            case model.Output() | model.Capacity(by_address=True):
                return f"c_{source}.get()"
            case _:
                return local(str(source))

    def span(self, extent: model.Extent) -> str:
        if len(extent) == 1:
            return self.number(extent[0][1])
        return call("_s.span", **{key: self.number(source) for key, source in extent})

    def counted(self, sources: Iterable[str | int | None]) -> bool:
        """Whether the caller gives one of these as a number, which can make an extent zero.

        An extent that only a descriptor gives is also zero where it is merely not known.
        """
        for source in sources:
            match self.roles.get(source) if isinstance(source, str) else None:
                case model.Input(model.Number()) | model.ByteCount():
                    return True
        return False

    def owner(self, owner: str | None, beside: str | None = None) -> str | None:
        """Return the expression for the resource that a result belongs to."""
        if beside:
            return f"_s.parent_of({local(beside)})"
        match owner and self.roles[owner]:
            case None | "":
                return None
            case model.Input(model.Memory()):
                return f"_s.origin({local(str(owner))})"
            case _:
                return f"_s.resource_of({local(str(owner))})"

    def converted(self, name: str | int | None) -> str:
        """Return the variable that holds a parameter after conversion."""
        if not isinstance(name, str):
            return str(name)
        holder = model.ArrayInput | model.Callback | model.Options | model.Batch
        return f"c_{name}" if isinstance(self.roles[name], holder) else local(name)

    def apply(self, parameter: model.Parameter) -> Slots:
        name, role = parameter.name, parameter.role
        match role:
            case model.Input():
                return self.input(parameter, role)
            case model.Typed():
                return marshal_numeric.typed(self, parameter, role)
            case model.Batch():
                return marshal_numeric.batch(self, name, role)
            case model.Scalar():
                return marshal_numeric.scalar(self, name, role)
            case model.ByteCount():
                return self.byte_count(name, role)
            case model.StructInput():
                return self.struct_input(parameter, role)
            case model.Output(model.Struct()):
                return self.struct_output(parameter, role)
            case model.Output():
                return self.output(parameter, role)
            case model.ArrayInput():
                return self.array_input(name, role)
            case model.ArrayOutput():
                return self.array_output(name, role)
            case model.Length():
                return self.length(name, role)
            case model.Capacity():
                return self.capacity(name, role)
            case model.Callback():
                return self.callback(name, role)
            case model.Attribute():
                return self.attribute(name, role)
            case model.Selectors():
                return self.selectors(name, role)
            case model.Attributes():
                return self.attributes(name, role)
            case model.Options():
                return self.options(name, role)
            case model.KernelArguments():
                return self.kernel_arguments(name, role)
            case model.Extra():
                return self.extra(name)
            case model.Supplied():
                return self.supplied(name, role)
            case _:
                assert_never(role)

    def input(self, parameter: model.Parameter, role: model.Input) -> Slots:
        name, value, where = local(parameter.name), role.value, self.where(parameter.name)
        slots = Slots(conversions.to_c(value, name), c_type(storage(value)))
        slots.annotation = accepted_type(value, role.nullable)
        if isinstance(value, model.Memory) and not (value.image or role.releases):
            self.memory(parameter.name, role, value, slots)
        elif parameter.default == model.Default("allocating"):
            released = self.find(lambda other: isinstance(other, model.Input) and other.releases)
            given = f"_s.or_allocating({name}, {released})"
            slots.measure = [f"{name} = {accept(value, given, where, role.nullable)}"]
        else:
            slots.convert = [f"{name} = {accept(value, name, where, role.nullable, role.releases)}"]
            if role.extent:
                slots.check = [
                    call("_s.require_bytes", name, self.span(role.extent), literal(where))
                ]
        if isinstance(value, model.String):
            slots.c_type = "const char *"
        elif isinstance(value, model.Struct):
            slots.c_type, slots.written = f"{value.name}_flat", True
            slots.things = None if value.plain else f"*_s.targets({name})"
            slots.argument = f'_library.ffi.cast("{slots.c_type} *", _s.bytes_of({name}))[0]'
        elif isinstance(value, model.Handle | model.Memory) and not role.releases:
            slots.things = None if role.queue and not self.bound else name
            slots.written = value.writable if isinstance(value, model.Memory) else value.descriptor
        if role.by_address:
            slots.check.append(
                f"c_{name} = {call('_s.new_cell', kind(storage(value)), slots.argument)}"
            )
            slots.argument, slots.c_type = f"c_{name}.address", ADDRESS
        if role.releases:
            slots.annotation = f"{returned_type(value)} | int" + " | None" * role.nullable
            claim = call("_s.claim", name, literal(where), *filter(None, [self.stream]))
            slots.claim, slots.settle = [f"_claim = {claim}"], ["_claim.settle(_status)"]
        return slots

    def memory(self, parameter: str, role: model.Input, value: model.Memory, slots: Slots) -> None:
        name, where = local(parameter), literal(self.where(parameter))
        empty = not role.nullable and self.counted(source for _, source in role.extent)
        slots.annotation = accepted_type(value, role.nullable or empty)
        needed = [self.span(role.extent)] if role.extent else []
        counts = (other for other in self.roles.values() if isinstance(other, model.ByteCount))
        gives_count = any(count.buffer == parameter for count in counts)
        converted = call(
            f"_s.{value.space}",
            name,
            where,
            *([] if gives_count else needed),
            writable=value.writable,
            nullable=role.nullable,
            strided=value.strided,
            empty=empty,
        )
        if gives_count or not needed:
            slots.convert = [f"{name} = {converted}"]
        else:
            slots.memory = [f"{name} = {converted}"]
        if gives_count and needed:  # The count defaults to the size of this memory.
            slots.memory = [call("_s.require_bytes", name, *needed, where)]

    def byte_count(self, name: str, role: model.ByteCount) -> Slots:
        where, name = literal(self.where(name)), local(name)
        counted = call("_s.byte_count", kind(role.value), name, local(role.buffer), where)
        return Slots(name, c_type(role.value), "int | None", measure=[f"{name} = {counted}"])

    def struct_input(self, parameter: model.Parameter, role: model.StructInput) -> Slots:
        name, where = local(parameter.name), literal(self.where(parameter.name))
        slots = Slots(f"_s.bytes_of({name})", annotation=accepted_type(role.value, role.nullable))
        keywords = {"nullable": role.nullable, "updated": role.completed}
        slots.convert = [f"{name} = {call('_s.struct', role.value.name, name, where, **keywords)}"]
        slots.things, slots.written = f"*_s.targets({name})", True
        adopt = call("_s.adopt", name, self.owner(role.owner), "written=False")
        slots.collect = [adopt] if role.completed else []
        slots.details = {name: adopt} if parameter.failure else {}
        return slots

    def struct_output(self, parameter: model.Parameter, role: model.Output) -> Slots:
        name, cls = local(parameter.name), returned_type(role.value)
        slots = Slots(
            f"_s.bytes_of({name})", accepts_out=cls, result=cls if role.returned else None
        )
        slots.convert = [f"{name} = _s.blank({cls})"]
        adopt = call("_s.adopt", name, *filter(None, [self.owner(role.owner)]))
        slots.collect = [adopt]
        if role.field:
            field, pointer = f"{name}.{role.field}", replace(role, value=model.Memory("device"))
            owned = self.owned(f"{field}.raw if {field} else 0", pointer, slots)
            slots.collect.append(f"{field} = {self.sized(owned, pointer)}")
        slots.details = {name: adopt} if parameter.failure else {}
        return slots

    def output(self, parameter: model.Parameter, role: model.Output) -> Slots:
        if role.ownership:
            return self.owner_output(parameter, role, role.ownership)
        name, cell, value = local(parameter.name), f"c_{parameter.name}", role.value
        number, raw = kind(storage(value)), f"{cell}.get()"
        made = f"_s.new_cell({number})"
        slots = Slots(f"{cell}.address")
        if role.initial:
            slots.annotation = accepted_type(value, role.nullable)
            given = conversions.to_c(value, accept(value, name, self.where(name)))
            made = call("_s.new_cell", number, given)
            if role.nullable:
                made = f"None if {name} is None else {made}"
                slots.argument = f"{cell}.address if {cell} else 0"
        slots.convert = [f"{cell} = {made}"]
        result = from_c(value, raw, self.owner(role.owner, role.beside))
        if role.extent:
            result = self.sized(result, role)
        if role.nullable:
            result = f"{result} if {cell if role.initial else raw} else None"
        if role.returned:
            slots.collect = [f"{name} = {result}"]
            slots.result = returned_type(value) + " | None" * role.nullable
        if parameter.failure:
            slots.details = {name: result}
        return slots

    def owner_output(
        self, parameter: model.Parameter, role: model.Output, owns: model.Ownership
    ) -> Slots:
        """The owner is made before the call, and CUDA writes the address straight into it."""
        name, cls = local(parameter.name), returned_type(role.value)
        slots = Slots(f"_s.cell_of({name}).address", result=cls + " | None" * role.nullable)
        release, arguments = self.release(owns, slots)
        if owns.ordered:
            made = call("_s.expect_ordered", release, self.span(role.extent))
            slots.things, slots.written = name, True
            slots.collect = [f"_s.allocated_by({name}, _work)"]
        else:
            made = call("_s.expect", cls, release, *arguments)
            if isinstance(role.value, model.Memory):
                slots.collect = [self.sized(name, role)]
        slots.check = [f"{name} = {made}"]
        # What a failure made has to be released all the same.
        status = "0" if parameter.failure else "_status"
        slots.settle = [
            call("_s.created", name, status, parent=self.owner(role.owner, role.beside))
        ]
        slots.value = f"{name} or None" if role.nullable else None
        return slots

    def release(self, owns: model.Ownership, slots: Slots) -> tuple[str, list[str]]:
        """Define how a result is released. Return that, and the tuple of its further arguments."""
        release = f"_{self.function.name}_{owns.function}"
        definition = call(
            "_s.OrderedRelease" if owns.ordered else "_s.Release",
            "_library",
            literal(owns.function),
            literal(owns.symbol),
            position=owns.position != 0 and str(owns.position),
            context=owns.context,
            collect=owns.lasts and "False",
            counted=owns.shared,
            by_address=owns.by_address,
        )
        slots.constants += [f"{release} = {definition}"]
        numbers = [self.number(item) for item in owns.arguments]
        return release, [tuple_of(numbers)] if numbers else []

    def owned(self, raw: str, role: model.Output, slots: Slots) -> str:
        assert role.ownership
        release, arguments = self.release(role.ownership, slots)
        parent = self.owner(role.owner, role.beside)
        return call("_s.own", returned_type(role.value), raw, release, *arguments, parent=parent)

    def sized(self, pointer: str, role: model.Output) -> str:
        visible = isinstance(role.value, model.Memory) and role.value.space != "device"
        nbytes = [self.span(role.extent)] if role.extent else []
        return call("_s.sized", pointer, *nbytes, visible=visible)

    def item_kind(self, name: str, item: model.Value, slots: Slots, nullable: bool = True) -> str:
        expression = kind(item, nullable)
        if "(" not in expression:
            return expression
        constant = f"_{self.function.name}_{name}"
        slots.constants += [f"{constant} = {expression}"]
        return constant

    def array_input(self, name: str, role: model.ArrayInput) -> Slots:
        block, where = f"c_{name}", literal(self.where(name))
        annotation = accepted_type(model.Reference(role.item, many=True), role.nullable)
        slots = Slots(f"{block}.address", annotation=annotation)
        item = self.item_kind(name, role.item, slots, nullable=False)
        slots.convert = [
            f"{block} = {call('_s.array', item, local(name), where, nullable=role.nullable)}"
        ]
        counter = self.roles.get(str(role.length))
        if not (isinstance(counter, model.Length) and counter.array == name):
            count = self.number(role.length) + f" - {role.less}" * bool(role.less)
            slots.check = [f"_s.require_length({block}, {count}, {where})"]
        if role.sizes:
            slots.check.append(f"_s.require_sizes({block}, c_{role.sizes}, {where})")
        if role.completed:
            slots.collect = [f"_s.write_back({item}, {block}, {local(name)})"]
        if isinstance(role.item, model.Handle | model.Memory | model.Struct):
            slots.things = f"*{block}.targets()"
            slots.written = not isinstance(role.item, model.Memory) or role.item.writable
        return slots

    def array_output(self, name: str, role: model.ArrayOutput) -> Slots:
        block, count = f"c_{name}", self.number(role.length)
        slots = Slots(f"{block}.address", probe="0")
        item = self.item_kind(name, role.item, slots)
        owner = filter(None, [self.owner(role.owner, role.beside)])
        if role.measured_by:
            count = f"{block}.count"
        if role.per:
            count = f"_s.regions({count}, {local(role.per)}, {literal(self.where(role.per))})"
        if role.lent:
            slots.convert = [f"{block} = _s.new_cell(_s.UINT64)"]
            items, data = (
                call(f"{item}.lent", f"{block}.get()", count, *owner),
                f"_s.bytes_at({block}.get(), {count})",
            )
        else:
            room = sibling_call(role.measured_by) if role.measured_by else count
            count = self.number(role.filled) if role.filled else count
            # A function that can be asked for the count takes NULL with a count of zero.
            counter = self.roles.get(str(role.length))
            asks = isinstance(counter, model.Capacity) and counter.source in ("query", "caller")
            slots.check = [f"{block} = {call('_s.output_array', item, room, nullable=asks)}"]
            items, data = (
                call(f"{item}.unpack", block, count, *owner),
                f"bytes({block}.data[: {count}])",
            )
        if role.ownership:
            owned = self.owned("_address", model.Output(role.item, ownership=role.ownership), slots)
            items = f"[{owned} for _address in {kind(storage(role.item))}.unpack({block}, {count})]"
        result, slots.result = {
            "list": (items, f"list[{returned_type(role.item)}]"),
            "bytes": (data, "bytes"),
            "text": (f"_s.decode({data})", "str"),
        }[role.form]
        slots.collect = [f"{local(name)}: {slots.result} = {result}"]
        if role.optional:
            wanted = f"with_{name}"
            slots.keyword, slots.result = f"{wanted}: bool = True", f"{slots.result} | None"
            slots.argument = f"{block}.address if {wanted} else 0"
            slots.collect = [f"{local(name)}: {slots.result} = {result} if {wanted} else None"]
        return slots

    def length(self, name: str, role: model.Length) -> Slots:
        count = f"c_{role.array}.count" + f" + {role.plus}" * bool(role.plus)
        slots = Slots(local(name), c_type(role.value))
        # A batch is converted late, since that needs other arguments.
        late = isinstance(self.roles[role.array], model.Batch)
        (slots.count if late else slots.measure).append(f"{local(name)} = {count}")
        return slots

    def capacity(self, name: str, role: model.Capacity) -> Slots:
        slots = Slots(local(name), c_type(role.value))
        assign = f"{local(name)} = {{}}".format
        if role.by_address:
            slots = Slots(
                f"c_{name}.address", convert=[f"c_{name} = _s.new_cell({kind(role.value)})"]
            )
            assign = f"c_{name}.set({{}})".format
        if role.source == "caller":
            slots.annotation = "int | None"
            given = assign(accept(role.value, local(name), self.where(name)))
            slots.measure = [f"if {local(name)} is not None:", *indent([given])]
        elif role.source not in ("query", "lent"):
            count = role.source
            if isinstance(count, str):
                count = sibling_call((count, role.arguments))
            slots.measure = [assign(count)]
        return slots

    def callback(self, name: str, role: model.Callback) -> Slots:
        held, where = f"c_{name}", literal(self.where(name))
        slots = Slots(f"{held}.raw", "uint64_t", role.type + " | None" * role.nullable)
        slots.convert = [
            f"{held} = {call(f'_{role.type}.accept', local(name), where, nullable=role.nullable)}"
        ]
        slots.things = held if role.scope in ("stream", "kept") else None
        slots.settle = [f"{held}.reraise()"] * (role.scope == "call")
        slots.collect = [f"{held}.keep_until_called()"] * (role.scope == "once")
        return slots

    def attribute(self, name: str, role: model.Attribute) -> Slots:
        held, table, selector = f"c_{name}", f"_{role.table}", local(role.selector)
        where = literal(self.where(name if role.direction != "out" else role.selector))
        if role.direction == "value":
            check = [f"{held} = {table}.word({selector}, {local(name)}, {where})"]
            return Slots(f"_s.UINT64.load({held}, 0)", "uint64_t", "Any", measure=check)
        slots = Slots(f"{held}.block.address")
        if role.direction == "in":
            slots.annotation, slots.things = "Any", f"*{held}.block.targets()"
            slots.written = True
            method = "inputs" if role.many else "input"
            slots.measure = [f"{held} = {table}.{method}({selector}, {local(name)}, {where})"]
        else:
            slots.accepts_out, slots.result = "Any" if role.structs else None, "Any"
            slots.measure = [
                f"{held} = {call(f'{table}.output', selector, where, out=role.structs and 'out')}"
            ]
            slots.collect = [
                f"{local(name)} = {call(f'{held}.load', owner=self.owner(role.owner))}"
            ]
        return slots

    def selectors(self, name: str, role: model.Selectors) -> Slots:
        convert = [f"c_{name} = _{role.table}.outputs({local(name)}, {literal(self.where(name))})"]
        return Slots(
            f"c_{name}.selectors.address",
            annotation=f"Sequence[{role.enum} | int]",
            convert=convert,
        )

    def attributes(self, name: str, role: model.Attributes) -> Slots:
        held = f"c_{role.selectors}"
        collect = [f"{local(name)} = {call(f'{held}.load', owner=self.owner(role.owner))}"]
        return Slots(f"{held}.addresses.address", collect=collect, result="list[Any]")

    def options(self, name: str, role: model.Options) -> Slots:
        held, where = f"c_{name}", literal(self.where(name))
        slots = Slots(
            f"{held}.keys.address", annotation=f"Mapping[{role.enum}, Any] | None", things=held
        )
        given = f"_{role.table}", local(name), where
        slots.convert = [f"{held} = {call('_s.Options', *given, logged=role.log)}"]
        slots.settle = [f"{held}.write_back()"]
        slots.details = {"log": f"{held}.log()"} if role.log else {}
        return slots

    def kernel_arguments(self, name: str, role: model.KernelArguments) -> Slots:
        held, where = f"c_{name}", literal(self.where(name))
        slots = Slots(f"{held}.address", annotation="Sequence[Any] | None")
        slots.things, slots.written = held, True
        packed = call("_s.arguments", local(role.kernel), local(name), role.extra, where)
        slots.measure = [f"{held} = {packed}"]
        return slots

    def extra(self, name: str) -> Slots:
        convert = [f"c_{name} = _s.extra({local(name)}, {literal(self.where(name))})"]
        annotation = "HostMemory | Sequence[Any] | None"
        return Slots(f"c_{name}.address", annotation=annotation, convert=convert)

    def supplied(self, name: str, role: model.Supplied) -> Slots:
        counted = role.part == "count" and isinstance(self.roles[role.by], model.Attribute)
        argument = f"c_{role.by}{'.block' * counted}.{role.part}"
        if role.storage is None:
            return Slots(f"{argument}.address")
        if role.by_address:
            cell = f"c_{name} = _s.new_cell({kind(role.storage)}, {argument})"
            return Slots(f"c_{name}.address", check=[cell])
        return Slots(argument, c_type(role.storage))


def sibling_call(target: model.Call) -> str:
    return call(target[0], *map(local, target[1]))


def _is_descriptor(role: model.Input) -> bool:
    return isinstance(role.value, model.Handle) and role.value.descriptor
