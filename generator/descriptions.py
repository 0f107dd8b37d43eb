"""Say in words what each declaration was resolved to: docstrings, and the listing."""

from __future__ import annotations

import textwrap
from typing import assert_never

from cubind.generator import model
from cubind.generator.conversions import describe, identifier

_WIDTH = 94
_SCOPES = {
    "call": "during this call",
    "stream": "by the stream, or by every launch of the graph if it is captured",
    "once": "once",
    "kept": "for as long as it is registered",
}
_CAPACITIES = {
    "query": "found by a first call",
    "caller": "the most to return, or None for as many as there are",
    "lent": "written by the call",
}


def docstring(lines: list[str]) -> str:
    """Return the inside of a docstring, in which text from specs and headers stays text."""
    wrapped = []
    for line in lines:
        clean = "".join(c if c.isprintable() else " " for c in line)
        clean = clean.replace("\\", "\\\\").replace('"', '\\"')
        parts = textwrap.wrap(
            clean, _WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
        )
        wrapped += parts or [""]
    return "\n".join(wrapped)


def _extent(extent: model.Extent) -> str:
    if len(extent) == 1:
        return f"{extent[0][1]} bytes"
    return "a box of " + ", ".join(f"{key} {source}" for key, source in extent)


def _ask(answer: str | model.Hook) -> str:
    if isinstance(answer, str):
        return answer
    return f"{answer.name}({', '.join(map(str, answer.arguments))})"


def _belongs(owner: str | None, beside: str | None = None) -> list[str]:
    return [f"belongs to {owner}"] * bool(owner) + [f"belongs to the owner of {beside}"] * bool(
        beside
    )


def _output(role: model.Output) -> list[str]:
    direction = (
        "input and result" if role.initial else "result" if role.returned else "written on failure"
    )
    parts = [direction, describe(role.value) + " or None" * role.nullable]
    parts += [_extent(role.extent)] if role.extent else []
    if owns := role.ownership:
        parts.append(f"owned by the caller, released by {owns.function}")
        parts += ["with " + ", ".join(map(str, owns.arguments))] * bool(owns.arguments)
        parts += ["on the allocating stream"] * owns.ordered + ["never by collection"] * owns.lasts
        parts += ["may be a known handle"] * owns.shared + ["ends with its context"] * owns.context
    elif isinstance(role.value, model.Handle | model.Memory):
        parts.append("borrowed")
    return parts + _belongs(role.owner, role.beside)


def _role(role: model.Role) -> list[str]:
    match role:
        case model.Input():
            parts = [describe(role.value) + " or None" * role.nullable]
            parts += [f"must hold {_extent(role.extent)}"] if role.extent else []
            return (
                parts + ["released by this call"] * role.releases + ["queues the work"] * role.queue
            )
        case model.Typed():
            parts = [describe(role.memory) + " or None" * role.nullable]
            parts += [f"of {_ask(role.element)}"] if role.element else []
            parts += [f"laid out as {_ask(role.layout)}"] if role.layout else []
            parts += [f"must hold {_ask(role.shape)} elements"] if role.shape else []
            parts += [f"must hold {_extent(role.extent)}"] if role.extent else []
            parts += [f"taken in steps of {role.steps[0]}"] if role.increment else []
            return parts + [f"may have gaps of {' and '.join(role.steps)}"] * bool(role.steps)
        case model.Batch():
            return [f"sequence of {_ask(role.length)} arrays, each", *_role(role.item)]
        case model.Scalar():
            parts = [{"in": "input", "out": "result", "inout": "input and result"}[role.direction]]
            parts += [f"{role.count} of {_ask(role.element)}" + " or None" * role.nullable]
            return parts + ([f"device memory if {_ask(role.on_device)}"] if role.on_device else [])
        case model.ByteCount():
            return [describe(role.value), f"None for all of {role.buffer}"]
        case model.StructInput():
            parts = [describe(role.value) + " or None" * role.nullable]
            parts += [f"its {role.queue} queues the work"] * bool(role.queue)
            return (
                parts
                + ["updated in place"] * role.completed
                + [f"its outputs belong to {role.owner}"] * bool(role.owner)
            )
        case model.Output():
            return _output(role)
        case model.ArrayInput():
            count = f"{role.length}" + f" - {role.less}" * bool(role.less)
            parts = [
                f"sequence of {describe(role.item)}" + " or None" * role.nullable,
                f"length {count}",
            ]
            return (
                parts
                + ["updated in place"] * role.completed
                + [f"sized by {role.sizes}"] * bool(role.sizes)
            )
        case model.ArrayOutput():
            what = f"list of {describe(role.item)}" if role.form == "list" else role.form
            count = f"length {role.length}" + f" / {role.per}" * bool(role.per)
            count = f"sized by {role.measured_by[0]}" if role.measured_by else count
            count += f", released by {role.ownership.function}" if role.ownership else ""
            return [
                "result",
                what,
                count,
                *["copied"] * role.lent,
                *(["None if declined by keyword"] if role.optional else []),
                *_belongs(role.owner, role.beside),
            ]
        case model.Length():
            return [f"follows from {role.array}"]
        case model.Capacity():
            return [_CAPACITIES.get(str(role.source), f"supplied, from {role.source}")]
        case model.Callback():
            return [role.type + " or None" * role.nullable, f"called {_SCOPES[role.scope]}"]
        case model.Attribute():
            return [
                *["result"] * (role.direction == "out"),
                f"typed by {role.selector} ({role.table})",
            ]
        case model.Selectors():
            return [f"sequence of {role.enum}"]
        case model.Attributes():
            return ["result", f"list of values, typed by {role.selectors}"]
        case model.Options():
            return [
                f"mapping from {role.enum} to values ({role.table})",
                *["a failure carries its log"] * role.log,
            ]
        case model.KernelArguments():
            return [f"sequence of arguments, checked against {role.kernel}"]
        case model.Extra():
            return ["buffer of packed arguments, or None"]
        case model.Supplied():
            return [f"supplied for {role.by}"]
        case _:
            assert_never(role)


def _workspace(workspace: model.Workspace) -> str:
    query = workspace.query
    text = f"at least the {workspace.result} of {query.name}"
    for name, source in query.arguments:
        if isinstance(source, model.Scratch):
            text += f" with a spare {name}"
        elif isinstance(source, str) and source != name:
            text += f" with {source} as {name}"
    return f"{text}, as {workspace.size} must be" if workspace.size else text


def parameter_meaning(parameter: model.Parameter) -> str:
    parts = _role(parameter.role)
    parts += [_workspace(parameter.workspace)] if parameter.workspace else []
    parts += [f"becomes {'.'.join(parameter.remember)}"] if parameter.remember else []
    parts += [f"default {parameter.default.value}"] if parameter.default else []
    parts += [
        f"kept alive by {parameter.keep}" + f" for {parameter.keep_at}" * bool(parameter.keep_at)
    ] * bool(parameter.keep)
    parts += ["an exception carries it"] * parameter.failure + [parameter.note or ""] * bool(
        parameter.note
    )
    return ", ".join(parts)


def behaviour(function: model.Function) -> list[str]:
    """List what holds of the function as a whole."""
    parts = [f"not bound: {function.skip}"] * bool(function.skip)
    parts += [f"written by hand: {function.manual}"] * bool(function.manual)
    parts += (
        [f"returns {describe(function.result)}"] if not isinstance(function.result, str) else []
    )
    parts += [f"returns False for status {function.false_on}"] * (function.false_on is not None)
    parts += ["launches"] * function.launches + [
        "works on the default stream"
    ] * function.on_default_stream
    parts += [f"a failure carries the log of {function.log_of}"] * bool(function.log_of)
    parts += [f"a failure carries the log from {function.log_from[0]}"] if function.log_from else []
    parts += [f"raises what the callbacks of {function.calls_back} raise"] * bool(
        function.calls_back
    )
    return parts + [f"{hook.when} the call: {_ask(hook)}" for hook in function.hooks]


def _is_plain(parameter: model.Parameter, prototype: str) -> bool:
    """Whether it is only a number, or an enum's member or a handle that the prototype names."""
    role = parameter.role
    if not isinstance(role, model.Input) or parameter_meaning(parameter) != describe(role.value):
        return False
    if isinstance(role.value, model.Member | model.Handle):
        declared = f"{describe(role.value)} {parameter.name}"
        return f"{declared}," in prototype or f"{declared})" in prototype
    return isinstance(role.value, model.Number)


def function_doc(function: model.Function) -> str:
    meanings = [
        f"{identifier(p.name)}: {parameter_meaning(p)}."
        for p in function.parameters
        if not _is_plain(p, function.prototype)
    ]
    if function.false_on is not None:
        meanings.append(f"Returns True for success, and False for status {function.false_on}.")
    facts = [f"Since {function.since}."] * bool(function.since)
    facts += ["Deprecated."] * function.deprecated
    lines = [function.prototype, "", *meanings, *[""] * bool(meanings)]
    return docstring([*lines, *filter(None, [" ".join(facts), function.link])]).strip()


def union_meaning(union: model.Union, api_enums: dict[str, model.EnumType]) -> str:
    if union.enum is None:
        return "one of " + ", ".join(name for name, _ in union.members)
    names = {value: name for name, value in reversed(api_enums[union.enum].members)}
    names |= {tag: f"{names[tag]} (default)" for tag in union.defaults}
    cases = [
        f"{member} if {' or '.join(map(names.__getitem__, tags))}" for member, tags in union.members
    ]
    return f"{union.tag} selects " + ", ".join(cases)


def field_meaning(field: model.Field, enums: dict[str, model.EnumType]) -> str:
    role = field.role
    match role:
        case model.Plain():
            text = describe(role.value) + (
                f", must hold {_extent(role.extent)}" if role.extent else ""
            )
        case model.Counted():
            text = (
                f"sequence of {describe(role.item)}, length {role.length}"
                + f", sized by {role.sizes}" * bool(role.sizes)
            )
        case model.Selected():
            text = f"union in which {union_meaning(role.union, enums)}"
        case model.FunctionPointer():
            text = role.type
        case model.ArgumentList():
            text = f"sequence of arguments, checked against {' or '.join(role.kernels)}"
        case model.Extra():
            text = _role(role)[0]
        case _:
            assert_never(role)
    if field.since:
        text += f", since {field.since}"
    return text + ", filled in by the library" * field.output


def meanings(api: model.Api) -> dict[str, dict[str, str]]:
    """Map each declaration's heading to the meaning of each of its parts."""
    enums = {d.name: d for d in api.declarations if isinstance(d, model.EnumType)}
    found: dict[str, dict[str, str]] = {}
    for function in api.functions:
        parts = {p.name: parameter_meaning(p) for p in function.parameters}
        whole = [f"symbol {function.symbol}"] * (function.symbol != function.name) + behaviour(
            function
        )
        found[f"function {function.name}"] = parts | ({"": ", ".join(whole)} if whole else {})
    for handle in api.handles:
        found[f"handle {handle.name}"] = {
            "": handle.base + ", released without waiting" * (not handle.waits)
        }
    for declaration in api.declarations:
        match declaration:
            case model.EnumType():
                sort = "flags" + f", choice under {declaration.choices:#x}" * bool(
                    declaration.choices
                )
                parts = {"": sort if declaration.flags else "choice"} | {
                    k: str(v) for k, v in declaration.members
                }
                found[f"enum {declaration.name}"] = parts | dict(declaration.synonyms)
            case model.StructType():
                whole = [f"{declaration.size} bytes", f"aligned to {declaration.alignment}"]
                whole += ["opaque"] * declaration.opaque + (
                    [f"checked by {declaration.rule.name}"] if declaration.rule else []
                )
                whole += [union_meaning(union, enums) for union in declaration.unions]
                parts = {
                    f.name: f"at {f.offset}, {field_meaning(f, enums)}" for f in declaration.fields
                }
                found[f"struct {declaration.name}"] = {"": ", ".join(whole)} | parts
            case model.CallbackType():
                parts = {
                    name: describe(value) for name, _, value in declaration.parameters if value
                }
                result = (
                    {"": f"returns {describe(declaration.result)}"} if declaration.result else {}
                )
                found[f"callback {declaration.name}"] = parts | result
            case model.Table():
                found[f"table {declaration.name}"] = {
                    name: describe(value) for name, value in declaration.cases
                }
    for constant in api.constants:
        found[f"constant {constant.name}"] = {
            "": f"{constant.handle or ''} {constant.value}".strip()
        }
    return found


def listing(api: model.Api) -> list[str]:
    lines = []
    for heading, parts in sorted(meanings(api).items()):
        text = "; ".join(
            f"{name}: {meaning}" if name else meaning for name, meaning in parts.items()
        )
        lines.append(" ".join(f"{heading}{' -- ' * bool(text)}{text}".split()))
    return lines
