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
from cubind.generator.slots import Slots, indent, local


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
        self._asked: dict[model.Hook, str] = {}

    def ask(self, hook: model.Hook, *more: str) -> str:
        return call(f"_{hook.module}.{hook.name}", *map(self.converted, hook.arguments), *more)

    def once(self, hook: model.Hook, slots: Slots) -> str:
        """Return the variable that holds a rule's answer, which several parameters may need."""
        if hook not in self._asked:
            self._asked[hook] = f"_{hook.name}{len(self._asked) or ''}"
            slots.measure.append(f"{self._asked[hook]} = {self.ask(hook)}")
        return self._asked[hook]

    def find(self, wanted: Callable[[model.Role], bool]) -> str | None:
        return next((local(name) for name, role in self.roles.items() if wanted(role)), None)

    @property
    def lane(self) -> str | None:
        if self.queue:
            return "_lane" if self.bound else f"{self.queue}._resource.timeline"
        for name, role in self.roles.items():
            if isinstance(role, model.StructInput) and role.queue:
                return f"_s.lane_of({local(name)}.{role.queue})"
        return "_s.legacy_lane" if self.function.on_default_stream else None

    def where(self, name: str) -> str:
        return f"{self.function.name}({local(name)})"

    def number(self, source: str | int) -> str:
        """Return the expression for a count, whether it is given, derived or written by CUDA."""
        match self.roles.get(source) if isinstance(source, str) else None:
            case model.Output() | model.Capacity(by_address=True):
                return f"c_{source}[0]"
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
            return f"{local(beside)}._resource.parent"
        match owner and self.roles[owner]:
            case None | "":
                return None
            case model.Input(model.Memory()):
                return f"_s.origin({local(str(owner))})"
            case model.Output(nullable=True):
                return f"_s.resource_of({local(str(owner))})"
            case _:
                return f"{local(str(owner))}._resource"

    def converted(self, name: str | int | None) -> str:
        """Return the variable that holds a parameter after conversion."""
        if not isinstance(name, str):
            return str(name)
        if isinstance(self.roles[name], model.Typed):
            return f"c_{name}._plain()"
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
                return self.supplied(role)
            case _:
                assert_never(role)

    def input(self, parameter: model.Parameter, role: model.Input) -> Slots:
        name, value, where = local(parameter.name), role.value, self.where(parameter.name)
        slots = Slots(conversions.to_c(value, name), c_type(storage(value)))
        may_be_empty = (
            isinstance(value, model.Memory)
            and not (role.nullable or value.image)
            and self.counted(source for _, source in role.extent)
        )
        slots.annotation = accepted_type(value, role.nullable or may_be_empty)
        slots.convert = accept(value, name, where, role.nullable, role.releases, may_be_empty)
        if isinstance(value, model.String):
            slots.c_type = "const char *"
        elif isinstance(value, model.Struct):
            slots.c_type = f"{value.name}_flat"
            slots.things = None if value.plain else f"*{name}._targets()"
            slots.argument = (
                f'_library.ffi.cast("{slots.c_type} *", {name}._pass({literal(where)}))[0]'
            )
        elif isinstance(value, model.Handle | model.Memory) and not (
            role.releases or (role.queue and not self.bound)
        ):
            waited_for = (
                isinstance(value, model.Memory) and value.space == "host" and not self.queue
            )
            slots.things = None if waited_for and not parameter.keep else name
        if role.by_address:
            slots.argument, slots.c_type = (
                call("_s.cell_with", kind(storage(value)), slots.argument),
                "void *",
            )
        if role.extent:
            needed = self.span(role.extent)
            slots.check = [f"{name}._require({needed}, {literal(where)})"]
            if len(role.extent) == 1:
                slots.check = [f"if {name}._nbytes < {needed}:", f"    {slots.check[0]}"]
        if _is_descriptor(role) and self.lane and not role.releases:
            slots.check.append(f"_settings.require_parts({name}, {literal(where)})")
        if name == self.bound:
            slots.check.append(f"_lane = _settings.bound_lane({name}, {literal(where)})")
        if role.releases:
            slots.annotation = f"{returned_type(value)} | int" + " | None" * role.nullable
            slots.claim = [
                f"_claim = {call('_s.claim', name, literal(where), *filter(None, [self.lane]))}"
            ]
            slots.settle = ["_s.settle(_claim, _status)"]
        if parameter.default == model.Default("allocating"):
            released = self.find(lambda other: isinstance(other, model.Input) and other.releases)
            home = f"    {name} = _s.home_stream({returned_type(value)}, {released})"
            slots.convert = [f"if {name} is _s.HOME:", home, *slots.convert]
        return slots

    def byte_count(self, name: str, role: model.ByteCount) -> Slots:
        where, name = self.where(name), local(name)
        slots = Slots(name, c_type(role.value), "int | None")
        whole = f"    {name} = {local(role.buffer)}._whole({literal(where)})"
        slots.measure = [f"if {name} is None:", whole, *accept(role.value, name, where)]
        return slots

    def struct_input(self, parameter: model.Parameter, role: model.StructInput) -> Slots:
        name, where = local(parameter.name), literal(self.where(parameter.name))
        slots = Slots(f"c_{parameter.name}", annotation=accepted_type(role.value, role.nullable))
        method = "_accept_output" if role.completed else "_accept"
        slots.convert = [
            f"if _type({name}) is not {role.value.name} or {name}._guard:",
            f"    {name} = {role.value.name}.{method}({name}, {where})",
            f"{slots.argument} = {name}._pass({where})",
        ]
        slots.things = f"*{name}._targets()"
        adopt = call(f"{name}._adopt", self.owner(role.owner), "written=False")
        slots.collect = [adopt] * role.completed
        slots.details = {name: adopt} if parameter.failure else {}
        if role.nullable:
            present = f"if {name} is not None:"
            slots.convert = [f"{slots.argument} = _s.NULL", present, *indent(slots.convert)]
            slots.collect = [present, *indent(slots.collect)] * role.completed
            slots.things = f"*({name}._targets() if {name} else ())"
        return slots

    def struct_output(self, parameter: model.Parameter, role: model.Output) -> Slots:
        name, cls = local(parameter.name), returned_type(role.value)
        slots = Slots(
            f"{name}._block.cdata", accepts_out=cls, result=cls if role.returned else None
        )
        slots.convert = [f"{name} = {cls}._blank()"]
        adopt = call(f"{name}._adopt", *filter(None, [self.owner(role.owner)]))
        slots.collect = [adopt]
        if role.field:
            owned, pointer = f"{name}.{role.field}", replace(role, value=model.Memory("device"))
            raw = f"{owned}._address if {owned} else 0"
            slots.collect.append(f"{owned} = {self.scalar_result(raw, pointer, slots)}")
        slots.details = {name: adopt} if parameter.failure else {}
        return slots

    def output(self, parameter: model.Parameter, role: model.Output) -> Slots:
        name, cell, value = local(parameter.name), f"c_{parameter.name}", role.value
        slots = Slots(cell, convert=[f"{cell} = _s.new_cell({kind(storage(value))}.cell)"])
        raw = f"{cell}[0]"
        if role.initial:
            slots.annotation = accepted_type(value, role.nullable)
            lines = [
                *accept(value, name, self.where(name)),
                f"{raw} = {conversions.to_c(value, name)}",
            ]
            if role.nullable:
                lines = [f"if {name} is None:", f"    {cell} = _s.NULL", "else:", *indent(lines)]
            slots.convert += lines
        result = self.scalar_result(raw, role, slots)
        if role.nullable:
            result = f"{result} if {cell if role.initial else raw} else None"
        if role.returned:
            slots.collect = [f"{name} = {result}"]
            slots.result = returned_type(value) + " | None" * role.nullable
        if parameter.failure and role.ownership:  # it has to be released all the same
            slots.settle, slots.collect = slots.collect, []
        elif parameter.failure:
            slots.details = {name: result}
        return slots

    def scalar_result(self, raw: str, role: model.Output, slots: Slots) -> str:
        value, owns = role.value, role.ownership
        cls, owner = returned_type(value), self.owner(role.owner, role.beside)
        visible = isinstance(value, model.Memory) and value.space != "device"
        if owns is None:
            if role.extent:
                return call(f"{cls}._lend", raw, owner, self.span(role.extent), visible=visible)
            return from_c(value, raw, owner)
        release = f"_{self.function.name}_{owns.function}"
        definition = call(
            "_s.Release",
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
        arguments = owns.arguments and tuple_of([self.number(item) for item in owns.arguments])
        if not isinstance(value, model.Memory):
            return call(f"{cls}._own", raw, release, arguments=arguments, parent=owner)
        return call(
            f"{cls}._allocated",
            raw,
            release,
            nbytes=role.extent and self.span(role.extent),
            arguments=arguments,
            visible=visible,
            lane=owns.ordered and self.lane,
        )

    def item_kind(self, name: str, item: model.Value, slots: Slots, nullable: bool = True) -> str:
        expression = kind(item, nullable)
        if "(" not in expression:
            return expression
        constant = f"_{self.function.name}_{name}"
        slots.constants += [f"{constant} = {expression}"]
        return constant

    def plain_integers(self, name: str) -> bool:
        """Whether an array can go as bytes, since nothing needs it as a block."""
        role, others = self.roles[name], self.roles.values()
        kept = any(p.keep for p in self.function.parameters if p.name == name)
        if not isinstance(role, model.ArrayInput) or kept:
            return False
        sizes = any(isinstance(other, model.ArrayInput) and other.sizes == name for other in others)
        return isinstance(role.item, model.Number) and role.item.form != "float" and not sizes

    def count_of(self, name: str) -> str:
        return f"_len(c_{name})" if self.plain_integers(name) else f"c_{name}.count"

    def array_input(self, name: str, role: model.ArrayInput) -> Slots:
        block, where = f"c_{name}", literal(self.where(name))
        annotation = accepted_type(model.Reference(role.item, many=True), role.nullable)
        slots = Slots(f"{block}.cdata", annotation=annotation)
        item = self.item_kind(name, role.item, slots, nullable=False)
        slots.convert = [
            f"{block} = {call('_s.array', item, local(name), where, nullable=role.nullable)}"
        ]
        counter = self.roles.get(str(role.length))
        if not (isinstance(counter, model.Length) and counter.array == name):
            count = self.number(role.length) + f" - {role.less}" * bool(role.less)
            slots.check = [f"_s.require_length({block}, {count}, {where})"]
        if self.plain_integers(name):
            given = f"{local(name)} is not None and " * role.nullable
            values = f"() if {local(name)} is None else " * role.nullable + local(name)
            slots.argument = f"{block}.tobytes() or _s.{'NULL' if role.nullable else 'NO_ITEMS'}"
            slots.convert = [f"{block} = _s.integers({item}, {values}, {where})"]
            if slots.check:
                failure = f"    raise _s.wrong_length(_len({block}), {count}, {where})"
                slots.check = [f"if {given}_len({block}) != {count}:", failure]
        if role.sizes:
            slots.check.append(f"_s.require_sizes({block}, c_{role.sizes}, {where})")
        if role.completed:
            slots.collect = [f"_s.write_back({item}, {block}, {local(name)})"]
        if isinstance(role.item, model.Handle | model.Memory | model.Struct):
            slots.things = f"*{block}.targets()"
        return slots

    def array_output(self, name: str, role: model.ArrayOutput) -> Slots:
        block, count = f"c_{name}", self.number(role.length)
        slots = Slots(f"{block}.cdata", probe="_s.NULL")
        item = self.item_kind(name, role.item, slots)
        owner = filter(None, [self.owner(role.owner, role.beside)])
        if role.measured_by:
            count = f"{block}.count"
        if role.per:
            count = f"_s.regions({count}, {local(role.per)}, {literal(self.where(role.per))})"
        if role.lent:
            slots.argument, slots.convert = block, [f"{block} = _s.new_cell(_s.UINT64.cell)"]
            items, data = (
                call(f"{item}.lent", f"{block}[0]", count, *owner),
                f"_s.bytes_at({block}[0], {count})",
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
            owned = self.scalar_result(
                "_address", model.Output(role.item, ownership=role.ownership), slots
            )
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
            slots.argument = f"{block}.cdata if {wanted} else _s.NULL"
            slots.collect = [f"{local(name)}: {slots.result} = {result} if {wanted} else None"]
        return slots

    def length(self, name: str, role: model.Length) -> Slots:
        count = self.count_of(role.array) + f" + {role.plus}" * bool(role.plus)
        slots = Slots(local(name), c_type(role.value))
        # A batch is converted late, since that needs other arguments.
        late = isinstance(self.roles[role.array], model.Batch)
        (slots.count if late else slots.measure).append(f"{local(name)} = {count}")
        return slots

    def capacity(self, name: str, role: model.Capacity) -> Slots:
        slots = Slots(local(name), c_type(role.value))
        target = self.number(name)
        if role.by_address:
            slots = Slots(f"c_{name}", convert=[f"c_{name} = _s.new_cell({kind(role.value)}.cell)"])
        if role.source == "caller":
            slots.annotation = "int | None"
            lines = [
                *accept(role.value, local(name), self.where(name)),
                f"{target} = {local(name)}",
            ]
            slots.measure = [f"if {local(name)} is not None:", *indent(lines)]
        elif role.source not in ("query", "lent"):
            count = role.source
            if isinstance(count, str):
                count = sibling_call((count, role.arguments))
            slots.measure = [f"{target} = {count}"]
        return slots

    def callback(self, name: str, role: model.Callback) -> Slots:
        held, where = f"c_{name}", literal(self.where(name))
        slots = Slots(f"{held}._address", "uint64_t", role.type + " | None" * role.nullable)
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
        slots = Slots(f"{held}.block.cdata")
        if role.direction == "in":
            slots.annotation, slots.things = "Any", f"*{held}.block.targets()"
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
            f"c_{name}.selectors.cdata", annotation=f"Sequence[{role.enum} | int]", convert=convert
        )

    def attributes(self, name: str, role: model.Attributes) -> Slots:
        held = f"c_{role.selectors}"
        collect = [f"{local(name)} = {call(f'{held}.load', owner=self.owner(role.owner))}"]
        return Slots(f"{held}.addresses.cdata", collect=collect, result="list[Any]")

    def options(self, name: str, role: model.Options) -> Slots:
        held, where = f"c_{name}", literal(self.where(name))
        slots = Slots(
            f"{held}.keys.cdata", annotation=f"Mapping[{role.enum}, Any] | None", things=held
        )
        given = f"_{role.table}", local(name), where
        slots.convert = [f"{held} = {call('_s.attributes.Options', *given, logged=role.log)}"]
        slots.settle = [f"{held}.write_back()"]
        slots.details = {"log": f"{held}.log()"} if role.log else {}
        return slots

    def kernel_arguments(self, name: str, role: model.KernelArguments) -> Slots:
        held, where = f"c_{name}", literal(self.where(name))
        slots = Slots(f"{held}.cdata", annotation="Sequence[Any] | None", things=f"*{held}.things")
        slots.measure = [
            f"{held} = {local(role.kernel)}._pack({local(name)}, {role.extra}, {where})"
        ]
        slots.finish = [f"{held}.recycle()"]
        return slots

    def extra(self, name: str) -> Slots:
        given = f"_s.launches.extra({local(name)}, {literal(self.where(name))})"
        convert = [f"c_{name} = _s.ABSENT if {local(name)} is None else {given}"]
        return Slots(
            f"c_{name}.cdata", annotation="_s.HostMemory | Sequence[Any] | None", convert=convert
        )

    def supplied(self, role: model.Supplied) -> Slots:
        counted = role.part == "count" and isinstance(self.roles[role.by], model.Attribute)
        argument = f"c_{role.by}{'.block' * counted}.{role.part}"
        if role.storage is None:
            return Slots(f"{argument}.cdata")
        if role.by_address:
            return Slots(f"_s.cell_with({kind(role.storage)}, {argument})")
        return Slots(argument, c_type(role.storage))


def sibling_call(target: model.Call) -> str:
    return call(target[0], *map(local, target[1]))


def _is_descriptor(role: model.Input) -> bool:
    return isinstance(role.value, model.Handle) and role.value.descriptor
