"""Give every parameter of a function its role, and check the entry against the header."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal

from cubind.generator import ctree, model, numeric
from cubind.generator.ctree import bare
from cubind.generator.hooks import find_rule
from cubind.generator.problems import Problem, did_you_mean
from cubind.generator.schema import FunctionSpec
from cubind.generator.spec import Item
from cubind.generator.structs import callback_name
from cubind.generator.tables import resolve_table, selector_enum
from cubind.generator.values import Site, Values, is_byte, is_integer, number_of

_CAPACITIES = ("query", "caller", "lent")


class FunctionResolver:
    def __init__(
        self,
        values: Values,
        structs: Mapping[str, model.StructType],
        function: ctree.Function,
        item: Item[FunctionSpec],
    ) -> None:
        self.values, self.structs, self.function, self.item = values, structs, function, item
        self.spec = item.value or FunctionSpec()
        self.sites = {
            member.name: values.site(
                f"{function.name}.{member.name}",
                member.type,
                self.spec.entries.get(member.name),
                item.source / member.name,
            )
            for member in function.signature.parameters
        }
        self.roles: dict[str, model.Role] = {}
        """Filled ahead for a parameter that another one's entry explains."""

    def problem(self, message: str, key: str | None = None) -> Problem:
        return Problem((self.item.source / key).place, f"{self.function.name}: {message}")

    def resolve(self, function: model.Function) -> model.Function:
        spec, problems = self.spec, self.values.problems
        if spec.skip or spec.manual or self.item.value is None:
            if len(spec.model_fields_set) > 1:
                raise self.problem("`skip` and `manual` stand alone")
            return replace(function, skip=spec.skip, manual=spec.manual)
        if self.function.signature.variadic:
            raise self.problem("a variadic function must be `manual` or `skip`")
        known = len(problems.found)
        # Entries come first, and input arrays before output arrays, which may share their count.
        order = sorted(
            self.sites.values(), key=lambda s: (s.entry is None, s.peek("direction") == "out")
        )
        for site in order:
            if site.name not in self.roles:
                with problems.collect():
                    self.roles[site.name] = self._role(site)
        if len(problems.found) > known:
            return function
        self._default_byte_counts()
        parameters = []
        for site in self.sites.values():
            with problems.collect():
                parameters.append(self._parameter(site))
        self._check_defaults_trail(parameters)
        for key in ("log_of", "calls_back"):
            if name := getattr(spec, key):
                self._refer(key, name)
        if spec.launches and not (spec.on_default_stream or self._queue()):
            raise self.problem("`launches` needs a `queue`, or `on_default_stream`", "launches")
        return replace(
            function,
            parameters=tuple(parameters),
            result=self._result(),
            false_on=self.values.constant(spec.false_on, function.place) if spec.false_on else None,
            launches=spec.launches,
            on_default_stream=spec.on_default_stream,
            log_of=spec.log_of,
            log_from=self._call(spec.log_from, "log_from") if spec.log_from else None,
            calls_back=spec.calls_back,
            hooks=tuple(
                hook for when in ("before", "around", "after") for hook in self._hooks(when)
            ),
        )

    def _refer(self, key: str, name: str) -> None:
        if name not in self.sites:
            raise self.problem(
                f"`{key}` names {name}, which is not a parameter.{did_you_mean(name, self.sites)}",
                key,
            )

    def _queue(self) -> bool:
        return any(site.peek("queue") for site in self.sites.values())

    def _result(self) -> Any:
        result = self.function.signature.result
        if (
            self.values.spec.library.status.type in ctree.typedef_names(result)
            and not self.spec.returns
        ):
            return "status"
        if result == ctree.VOID and not self.spec.returns:
            return "void"
        site = Site(
            f"{self.function.name}.returns", result, self.spec.returns, self.item.source / "returns"
        )
        value = self.values.value(site)
        site.finish()
        if isinstance(value, model.Struct):
            self.values.by_value.add(value.name)
        if isinstance(value, model.Reference):
            raise site.problem("`items` is only for fields and arrays")
        return value

    def _hooks(self, when: str) -> list[model.Hook]:
        hooks = []
        for name, arguments in getattr(self.spec, when).items():
            count, place = len(arguments) + (when != "after"), (self.item.source / when).place
            module = find_rule(name, count, place)
            for argument in arguments:
                if isinstance(argument, str):
                    self._refer(when, argument)
            hooks.append(model.Hook(when, module, name, tuple(arguments)))
        return hooks

    def _sibling(self, site: Site, key: str) -> Any:
        site.refer(key, site[key], self.sites)
        return site[key]

    def _explain(self, site: Site, key: str, role: model.Role) -> None:
        """Give the parameter that `key` names its role."""
        other = self.sites[self._sibling(site, key)]
        if other.entry is not None and other.entry.model_fields_set - {"default"}:
            raise other.problem(f"has an entry, but is also the `{key}` of {site.name}")
        self.roles[other.name] = role

    def _counter(self, site: Site, key: str) -> tuple[model.Number, bool]:
        """Return the type of the count that `key` names, and whether it is passed by address."""
        if not isinstance(site.require(key), str):
            raise site.problem(f"`{key}` must name a parameter")
        ctype = self.sites[self._sibling(site, key)].type
        pointer = bare(ctype)
        target = pointer.target if isinstance(pointer, ctree.Pointer) else ctype
        if not is_integer(target):
            raise site.problem(f"`{key}` names {site[key]}, which is not an integer")
        return number_of(target), target is not ctype

    def _role(self, site: Site) -> model.Role:
        if site.has("scalar"):
            return numeric.scalar(self.values, site, self.sites)
        if site.has("batch"):
            return self._batch(site)
        if site.has("scope"):
            return self._callback(site)
        if site.has("values"):
            return self._options(site)
        if site.has("selector"):
            return self._attribute(site)
        if kernels := site["kernel"]:
            site.refer("kernel", kernels[0], self.sites)
            extra = next((name for name, other in self.sites.items() if other.peek("extra")), None)
            return model.KernelArguments(kernels[0], extra)
        if site["extra"]:
            return model.Extra()
        direction = site["direction"]
        if direction is None:
            return self._input(site)
        pointer = self.values.pointee(site)
        if direction != "in" and pointer.const:
            raise site.problem(f"`direction: {direction}` contradicts const")
        if direction == "value":
            raise site.problem("`direction: value` is only for a parameter with a `selector`")
        if site.has("length") or site.has("capacity"):
            return (
                self._array_output(site, pointer)
                if direction == "out"
                else self._array(site, pointer)
            )
        value = self.values.value(site, pointer.target)
        if isinstance(value, model.Struct) and direction in ("in", "inout"):
            completed = direction == "inout"
            owner = self._sibling(site, "owner") if completed else None
            site.refer(
                "queue", site["queue"], [field.name for field in self.structs[value.name].fields]
            )
            return model.StructInput(
                value, site["nullable"], completed, owner, site["queue"] or None
            )
        if direction == "in" and isinstance(value, model.Handle) and site["releases"]:
            return model.Input(value, releases=True, by_address=True)
        if direction == "in":
            raise site.problem("an input that is not a struct needs its `length`")
        return self._output(site, value, direction)

    def _batch(self, site: Site) -> model.Batch:
        item = numeric.typed(self.values, site, self.values.pointee(site).target, self.sites)
        if rule := isinstance(site["batch"], dict) and numeric.ask(site, "batch", self.sites):
            return model.Batch(item, rule)
        if site["batch"] not in self.roles:
            self._explain(site, "batch", model.Length(self._counter(site, "batch")[0], site.name))
        return model.Batch(item, site["batch"])

    def _input(self, site: Site) -> model.Input | model.Typed:
        checks_elements = self.values.spec.library.elements is not None
        if checks_elements and site.has("memory") and not site.peek("releases"):
            return numeric.typed(self.values, site, site.type, self.sites)
        value = self.values.value(site)
        if isinstance(value, model.Struct):
            self.values.by_value.add(value.name)
        if isinstance(value, model.Reference):
            raise site.problem("`items` is only for fields and arrays")
        if not isinstance(value, model.Handle | model.Memory | model.String):
            return model.Input(value)
        stream = isinstance(value, model.Handle) and value.stream
        return model.Input(
            value,
            nullable=site["nullable"] or stream,
            extent=self.values.extent(site, self.sites) if isinstance(value, model.Memory) else (),
            releases=not isinstance(value, model.String) and site["releases"],
            queue=(stream or getattr(value, "descriptor", False)) and bool(site["queue"]),
        )

    def _output(self, site: Site, value: model.Value, direction: str) -> model.Output:
        role = model.Output(value, initial=direction == "inout", returned=direction != "error")
        if isinstance(value, model.Struct) and site.has("release"):
            site.refer("at", site.require("at"), [f.name for f in self.structs[value.name].fields])
            return replace(
                role,
                field=site["at"],
                ownership=self._ownership(site, None),
                extent=self.values.extent(site, self.sites),
            )
        if isinstance(value, model.Struct):
            return replace(role, owner=self._sibling(site, "owner"))
        if role.initial or isinstance(value, model.Handle | model.Memory):
            role = replace(role, nullable=site["nullable"])
        if not isinstance(value, model.Handle | model.Memory):
            return role
        return replace(
            role,
            ownership=self._ownership(site, self.values.pointee(site).target)
            if site.has("release")
            else None,
            owner=self._sibling(site, "owner"),
            beside=None
            if site.has("owner") or site.has("release")
            else self._sibling(site, "beside"),
            extent=self.values.extent(site, self.sites) if isinstance(value, model.Memory) else (),
        )

    def _ownership(self, site: Site, created: ctree.CType | None) -> model.Ownership:
        name, header = site["release"], self.values.header
        item = self.values.spec.functions.get(name)
        if name not in header.functions or item is None:
            raise site.problem(
                f"there is no function {name}.{did_you_mean(name, header.functions)}"
            )
        entries = item.value.entries if item.value else {}
        parameters = header.functions[name].signature.parameters
        position = next(
            (
                at
                for at, p in enumerate(parameters)
                if p.name in entries and entries[p.name].releases
            ),
            None,
        )
        if position is None:  # a rule does the accounting, as for a count of references
            position = next((at for at, p in enumerate(parameters) if p.type == created), None)
            if item.value and not item.value.around:
                raise site.problem(f"{name} has no parameter that it `releases`")
        ordered = any(p.name in entries and entries[p.name].queue for p in parameters)
        by_address = False
        if position is not None and created:
            released = parameters[position].type
            by_address = bare(released) == ctree.Pointer(created)
            handle = self.values.names.handle
            same = handle(released) is handle(created) and (
                handle(created) or bare(released) == bare(created)
            )
            if not (by_address or same):
                raise site.problem(f"{name} releases a {ctree.spell(released)}")
        if ordered and not self._queue():
            raise site.problem(f"{name} needs a stream, so this function needs a `queue`")
        arguments = site["arguments"]
        if len(arguments) != (expected := len(parameters) - (position is not None) - ordered):
            raise site.problem(f"{name} needs {expected} more `arguments`")
        for argument in arguments:
            site.refer("arguments", argument, self.sites)
        return model.Ownership(
            function=name,
            symbol=header.functions[name].symbol,
            position=position,
            arguments=tuple(arguments),
            context=site["context"],
            lasts=site["lasts"],
            shared=site["shared"],
            ordered=ordered,
            by_address=by_address,
        )

    def _array(self, site: Site, pointer: ctree.Pointer) -> model.ArrayInput:
        item, length = self.values.value(site, pointer.target), site.require("length")
        role = model.ArrayInput(
            item, length, site["less"], site["nullable"], site["direction"] == "inout"
        )
        if role.completed and not isinstance(item, model.Struct):
            raise site.problem("only an array of structs can be `inout`")
        if isinstance(length, str):
            number, by_address = self._counter(site, "length")
            if by_address:
                raise site.problem(f"the count of an input, {length}, cannot be a pointer")
            if length not in self.roles:
                self._explain(site, "length", model.Length(number, site.name, role.less))
        return (
            replace(role, sizes=self._sibling(site, "size"))
            if isinstance(item, model.Memory)
            else role
        )

    def _array_output(self, site: Site, pointer: ctree.Pointer) -> model.ArrayOutput:
        capacity = site["capacity"]
        measured = (
            isinstance(capacity, str) and capacity not in _CAPACITIES and not site.has("length")
        )
        length = 0 if measured else site.require("length")
        target = (
            self.values.pointee(site, pointer.target).target
            if capacity == "lent"
            else pointer.target
        )
        form: Literal["list", "text", "bytes"] = "list"
        item: model.Value = model.Number("uint", 1)
        if is_byte(target):
            form = "text" if site["string"] else "bytes"
        else:
            item = self.values.value(site, target)
        if isinstance(length, str):
            number, by_address = self._counter(site, "length")
            if capacity is not None:
                if capacity in _CAPACITIES and not by_address:
                    raise site.problem(f"`capacity: {capacity}` needs {length} to be a pointer")
                named = isinstance(capacity, str) and capacity not in _CAPACITIES
                arguments = self._call(capacity, "capacity")[1] if named else ()
                self._explain(
                    site, "length", model.Capacity(number, capacity, by_address, arguments)
                )
            elif by_address:
                raise site.problem("needs its `capacity`")
        elif capacity is not None and not measured:
            raise site.problem("a fixed `length` has no `capacity`")
        if site.has("filled"):
            self._explain(
                site, "filled", model.Capacity(self._counter(site, "filled")[0], "lent", True)
            )
        owner, beside = self._sibling(site, "owner"), self._sibling(site, "beside")
        if isinstance(item, model.Handle) and (owner or beside):
            item = replace(item, part=True)
        return model.ArrayOutput(
            item,
            length,
            form,
            per=self._sibling(site, "per"),
            lent=capacity == "lent",
            filled=site["filled"],
            ownership=self._ownership(site, target)
            if isinstance(item, model.Handle) and site.has("release")
            else None,
            measured_by=self._call(capacity, "capacity") if measured else None,
            owner=owner,
            beside=beside,
        )

    def _call(self, name: str, key: str) -> model.Call:
        """Resolve a call of another function, with the parameters of the same names."""
        item, other = self.values.spec.functions.get(name), self.values.header.functions.get(name)
        if item is None or other is None or item.topic != self.item.topic:
            raise self.problem(f"`{key}` names {name}, which is not a function of this topic", key)
        entries = item.value.entries if item.value else {}
        names = [parameter.name for parameter in other.signature.parameters]
        inputs = [name for name in names if name not in entries or entries[name].direction != "out"]
        for parameter in inputs:
            self._refer(key, parameter)
        return name, tuple(inputs)

    def _callback(self, site: Site) -> model.Callback:
        role = model.Callback(callback_name(site), site["scope"], site["nullable"])
        if site["closure"]:
            self._explain(site, "closure", model.Supplied(site.name, "token", model.WORD))
        passed = [
            name
            for calls in (self.spec.around, self.spec.after)
            for names in calls.values()
            for name in names
        ]
        if role.scope == "kept" and not (site.has("keep") or site.name in passed):
            raise site.problem("`scope: kept` needs `keep`")
        if role.scope == "stream" and not self._queue():
            raise site.problem("`scope: stream` needs a `queue`")
        return role

    def _options(self, site: Site) -> model.Options:
        enum = selector_enum(self.values, site, self.values.pointee(site).target)
        table = resolve_table(self.values, site, enum, options=True)
        self._explain(site, "values", model.Supplied(site.name, "values"))
        self._explain(
            site, "length", model.Supplied(site.name, "count", self._counter(site, "length")[0])
        )
        return model.Options(table.name, enum, site["log"])

    def _attribute(self, site: Site) -> model.Role:
        selector = self.sites[self._sibling(site, "selector")]
        direction, target = site.require("direction"), self.values.pointee(site)
        if direction not in ("in", "out", "value") or (direction == "out" and target.const):
            raise site.problem(f"`direction: {direction}` contradicts its type")
        owner = self._sibling(site, "owner") if direction == "out" else None
        if site.has("length"):
            enum = selector_enum(self.values, selector, self.values.pointee(selector).target)
            table = resolve_table(self.values, site, enum)
            self._explain(site, "selector", model.Selectors(table.name, enum))
            self._explain(
                site,
                "length",
                model.Supplied(selector.name, "count", self._counter(site, "length")[0]),
            )
            if site.has("size"):
                self._explain(site, "size", model.Supplied(selector.name, "sizes"))
            return model.Attributes(selector.name, owner)
        record = bare(target.target)
        union = (
            self.structs[self.values.names.types[record]]
            if isinstance(record, ctree.Record)
            else None
        )
        table = resolve_table(self.values, site, selector_enum(self.values, selector), union)
        if site.has("size"):
            self._explain(
                site, "size", model.Supplied(site.name, "size", *self._counter(site, "size"))
            )
        if site.has("filled"):
            self._explain(
                site, "filled", model.Capacity(self._counter(site, "filled")[0], "lent", True)
            )
        if many := direction == "in" and site.has("count"):
            self._explain(
                site, "count", model.Supplied(site.name, "count", self._counter(site, "count")[0])
            )
        structs = any(isinstance(value, model.Struct) for _, value in table.cases)
        return model.Attribute(table.name, selector.name, direction, owner, structs, many)

    def _default_byte_counts(self) -> None:
        for name, role in list(self.roles.items()):
            match role:
                case model.Input(model.Memory(space="host"), extent=(("width", str(size)),)):
                    count = self.roles[size.partition(".")[0]]
                    if isinstance(count, model.Input) and isinstance(count.value, model.Number):
                        self.roles[size] = model.ByteCount(count.value, name)

    def _parameter(self, site: Site) -> model.Parameter:
        role = self.roles[site.name]
        holds = isinstance(
            role,
            model.Typed
            | model.Attribute
            | model.StructInput
            | model.ArrayInput
            | model.Callback
            | model.Options,
        ) or (isinstance(role, model.Input) and isinstance(role.value, model.Handle | model.Memory))
        writes = isinstance(role, model.Output) or (
            isinstance(role, model.StructInput) and role.completed
        )
        keep = self._sibling(site, "keep") if holds else None
        parameter = model.Parameter(
            name=site.name,
            role=role,
            place=site.place,
            default=self._default(site, role)
            if site.has("default") and model.in_signature(role)
            else None,
            keep=keep,
            keep_at=self._sibling(site, "at") if keep else None,
            failure=writes and (site["failure"] or site["direction"] == "error"),
            remember=self._remembered(site),
            note=site["note"],
        )
        site.finish()
        return parameter

    def _remembered(self, site: Site) -> tuple[str, str] | None:
        if not site.has("remember"):
            return None
        holder, _, name = self._sibling(site, "remember").partition(".")
        if not name or not getattr(getattr(self.roles[holder], "value", None), "descriptor", False):
            raise site.problem("`remember` takes a Descriptor and a setting, as in handle.stream")
        return holder, name

    def _default(self, site: Site, role: model.Role) -> model.Default:
        default = site["default"]
        if default is None:
            optional = model.Scalar | model.Options | model.KernelArguments | model.Extra
            if not (isinstance(role, optional) or getattr(role, "nullable", False)):
                raise site.problem("`default: null` needs `nullable`")
        elif default == "allocating":
            if not any(isinstance(r, model.Input) and r.releases for r in self.roles.values()):
                raise site.problem("`default: allocating` is for the stream of a release")
        elif not isinstance(role, model.Input) or not isinstance(
            role.value, model.Number | model.Member
        ):
            raise site.problem("only a number or an enum has such a `default`")
        elif isinstance(default, str):
            enum = role.value.enum if isinstance(role.value, model.Member) else None
            if enum is None or default not in dict(self.values.names.enums[enum].members):
                raise site.problem(f"the default {default} is not a member of its enum")
            return model.Default(default, enum)
        return model.Default(default)

    def _check_defaults_trail(self, parameters: list[model.Parameter]) -> None:
        listed = [
            p
            for p in parameters
            if model.in_signature(p.role) and not isinstance(p.role, model.ByteCount)
        ]
        for first, second in pairwise(listed):
            if first.default and not second.default:
                raise self.sites[first.name].problem(
                    f"has a default, but {second.name} after it has none"
                )
