"""Join the slots of a function's parameters into its wrapper."""

from __future__ import annotations

from dataclasses import dataclass

from cubind.generator import model
from cubind.generator.conversions import (
    c_type,
    call,
    from_c,
    literal,
    returned_type,
    storage,
    to_c,
    tuple_of,
)
from cubind.generator.descriptions import function_doc
from cubind.generator.marshal import Rules
from cubind.generator.slots import indent, local
from cubind.generator.workspaces import check_workspaces


@dataclass(frozen=True)
class Wrapper:
    name: str
    signature: list[str]
    returns: str
    doc: str
    body: list[str]
    constants: list[str]
    fields: list[tuple[str, str]]
    """Of the named tuple that it returns, if it has several results."""
    declaration: str
    """The symbol as cffi calls it, with every handle and address an integer."""


def wrapper(function: model.Function, status: model.Status) -> Wrapper:
    return _Builder(function, status).build()


class _Builder:
    def __init__(self, function: model.Function, status: model.Status) -> None:
        self.function, self.status = function, status
        self.rules = Rules(function)
        self.slots = [(parameter, self.rules.apply(parameter)) for parameter in function.parameters]
        receivers = [(local(p.name), slots) for p, slots in self.slots if slots.accepts_out]
        self.out = receivers[0] if len(receivers) == 1 else None

    def lines(self, slot: str) -> list[str]:
        return [line for _, slots in self.slots for line in getattr(slots, slot)]

    def hooks(self, when: str) -> list[str]:
        where = [literal(self.function.name)] * (when != "after")
        return [self.rules.ask(hook, *where) for hook in self.function.hooks if hook.when == when]

    def build(self) -> Wrapper:
        function = self.function
        results = [(local(p.name), slots.result) for p, slots in self.slots if slots.result]
        if function.false_on is not None:
            results.insert(0, ("True", "bool"))
        elif not isinstance(function.result, str):
            results.insert(0, ("result", returned_type(function.result)))
        values = {local(p.name): slots.value for p, slots in self.slots if slots.value}
        returns = results[0][1] if results else "None"
        returned = [f"return {values.get(results[0][0], results[0][0])}"] if results else []
        if len(results) > 1:
            returns = f"{function.name}Result"
            listed = tuple_of([values.get(name, name) for name, _ in results])
            returned = [f"return {returns}{listed}"]
        made = [
            *self.lines("claim"),
            *self.invoke(),
            *self.lines("collect"),
            *self.deliver(),
            *self.retain(),
        ]
        made += [*self.hooks("after"), *returned]
        for context in self.hooks("around"):
            made = [f"with {context}:", *indent(made)]
        prepared = [
            *self.lines("convert"),
            *self.check_out(),
            *self.lines("measure"),
            *self.lines("count"),
            *self.lines("memory"),
            *self.probe(),
        ]
        workspaces = check_workspaces(self.rules, {p.name: slots for p, slots in self.slots})
        parameters = ", ".join(slots.c_type for _, slots in self.slots) or "void"
        return Wrapper(
            name=function.name,
            signature=self.signature(),
            returns=returns,
            doc=function_doc(function),
            body=[*prepared, *self.lines("check"), *self.hooks("before"), *workspaces, *made],
            constants=self.lines("constants"),
            fields=results if len(results) > 1 else [],
            declaration=f"{_result_type(function.result)} {function.symbol}({parameters});",
        )

    def signature(self) -> list[str]:
        listed: list[str] = []
        trailing = True
        for parameter, slots in reversed(self.slots):
            if slots.annotation:
                default = _default(parameter) if trailing else None
                trailing = default is not None
                listed.insert(
                    0, f"{local(parameter.name)}: {slots.annotation}" + f" = {default}" * trailing
                )
        keywords = [slots.keyword for _, slots in self.slots if slots.keyword]
        if self.out:
            annotation = self.out[1].accepts_out
            keywords.append(f"out: {annotation}{' | None' * (annotation != 'Any')} = None")
        return [*listed, "*", *keywords] if keywords else listed

    def check_out(self) -> list[str]:
        if not self.out or self.out[1].accepts_out == "Any":
            return []
        where = literal(f"{self.function.name}(out)")
        return [f"_s.check_out({self.out[1].accepts_out}, out, {where})"]

    def deliver(self) -> list[str]:
        if not self.out:
            return []
        return [f"{self.out[0]} = _s.deliver({self.out[0]}, out)"]

    def c_call(self, probing: bool = False) -> str:
        arguments = [(probing and slots.probe) or slots.argument for _, slots in self.slots]
        return call(f"_lib.{self.function.symbol}", *arguments)

    def failure(self, status: str, details: dict[str, str]) -> list[str]:
        error = call("_library.error", "_status", literal(self.function.name), **details)
        return [f"if {status}:", f"    raise {error}"]

    def probe(self) -> list[str]:
        for parameter, _ in self.slots:
            role = parameter.role
            if isinstance(role, model.Capacity) and role.source in ("query", "caller"):
                lines = self.failure(f"_status := {self.c_call(probing=True)}", {})
                asked = [f"if {local(parameter.name)} is None:", *indent(lines)]
                return lines if role.source == "query" else asked
        return []

    def order(self) -> list[str]:
        """Order the work, before the call that queues it."""
        stream, slots = self.rules.stream, [slots for _, slots in self.slots]
        if stream is None or self.lines("claim"):
            return []
        reads = [each.things for each in slots if each.things and not each.written]
        writes = [each.things for each in slots if each.things and each.written]
        ordered = call(
            "_s.order",
            stream,
            literal(self.function.name),
            reads=reads and tuple_of(reads),
            writes=writes and tuple_of(writes),
            synchronous=stream == "None",
        )
        return [f"_work = {ordered}"]

    def invoke(self) -> list[str]:
        function, settle, order = self.function, self.lines("settle"), self.order()
        if order:
            settle.insert(0, "_work.queued()")
        if function.result == "void":
            status = ["_status = 0"] if self.lines("settle") else []
            return [*order, self.c_call(), *status, *settle]
        if not isinstance(function.result, str):
            result = f"result = {from_c(function.result, '_result')}"
            return [*order, f"_result = {self.c_call()}", *settle, result]
        lines = [f"_status = {self.c_call()}"]
        if self.status.clear:
            lines += ["if _status:", "    _library.clear()"]
        if any(_allocates(parameter.role) for parameter, _ in self.slots):
            lines += ["if _s.reclaim(_status):", *indent(lines)]
        details = {key: value for _, slots in self.slots for key, value in slots.details.items()}
        if function.log_of:
            options = f"_s.options_of({local(function.log_of)})"
            settle, details = (
                [*settle, f"{options}.write_back()"],
                {**details, "log": f"{options}.log()"},
            )
        if function.log_from:
            name, arguments = function.log_from
            details["log"] = call("_s.log_from", name, *map(local, arguments))
        if function.calls_back:
            settle.append(f"_s.reraise_kept({local(function.calls_back)})")
        if function.false_on is not None:
            settle += [f"if _status == {function.false_on}:", "    return False"]
        if len(lines) == 1 and not settle:
            return self.failure(f"_status := {self.c_call()}", details)
        return [*order, *lines, *settle, *self.failure("_status", details)]

    def retain(self) -> list[str]:
        """Keep alive what CUDA goes on using."""
        kept: dict[str, list[tuple[model.Parameter, str]]] = {}
        for parameter, slots in self.slots:
            if parameter.keep and slots.things:
                kept.setdefault(parameter.keep, []).append((parameter, slots.things))
        lines = []
        for name, group in kept.items():
            holder, first, things = self.rules.roles[name], group[0][0], [t for _, t in group]
            key = literal(first.name)
            if first.keep_at:
                at = self.rules.roles[first.keep_at]
                key = to_c(at.value, local(first.keep_at)) if isinstance(at, model.Input) else key
            if isinstance(getattr(holder, "value", None), model.Struct):
                lines.append(call("_s.keep_in", local(name), *things))
            else:
                replaces = isinstance(holder, model.Input)
                lines.append(call("_s.keep", local(name), key, *things, replaces=replaces))
        for parameter, _ in self.slots:
            if parameter.remember:
                holder_name, setting = parameter.remember
                value = self.rules.converted(parameter.name)
                lines.append(call("_s.remember", local(holder_name), literal(setting), value))
        return lines


def _result_type(result: model.Value | str) -> str:
    if isinstance(result, str):
        return "int" if result == "status" else result
    return f"{result.name}_flat" if isinstance(result, model.Struct) else c_type(storage(result))


def _allocates(role: model.Role) -> bool:
    return (
        isinstance(role, model.Output)
        and isinstance(role.value, model.Memory)
        and bool(role.ownership)
    )


def _default(parameter: model.Parameter) -> str | None:
    default = parameter.default
    if default is None:
        return "None" if isinstance(parameter.role, model.ByteCount) else None
    if default.enum:
        return f"{default.enum}.{default.value}"
    return "_s.ALLOCATING" if default.value == "allocating" else str(default.value)
