"""Prepare the text of each type for its template."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, assert_never

from cubind.generator import model
from cubind.generator.conversions import (
    accepted_type,
    c_type,
    call,
    from_c,
    identifier,
    kind,
    literal,
    returned_type,
    storage,
    tuple_of,
)
from cubind.generator.descriptions import docstring, field_meaning, union_meaning

Enums = Mapping[str, model.EnumType]


def view(
    declaration: model.Declaration, enums: dict[str, model.EnumType], root: str
) -> dict[str, Any]:
    """Return the name of the declaration's template, and the values that fill it."""
    match declaration:
        case model.EnumType(home=str(home)) | model.StructType(home=str(home)):
            return {
                "template": "imported",
                "source": root + home,
                "name": declaration.name,
                "aliases": declaration.aliases,
            }
        case model.EnumType():
            return _enum(declaration)
        case model.StructType():
            return _struct(declaration, enums)
        case model.CallbackType():
            return _callback(declaration)
        case model.Table():
            return _table(declaration)
        case _:
            assert_never(declaration)


def exports(declaration: model.Declaration) -> list[str]:
    match declaration:
        case model.EnumType(home=None):
            return [declaration.name, *declaration.aliases, *members(declaration)]
        case model.EnumType() | model.StructType():
            return [declaration.name, *declaration.aliases]
        case model.CallbackType():
            return [declaration.name]
        case _:
            return []


def members(enum: model.EnumType) -> list[str]:
    return [name for name, _ in (*enum.members, *enum.synonyms)]


def _enum(enum: model.EnumType) -> dict[str, Any]:
    signed = any(value < 0 for _, value in enum.members)
    return {
        "template": "enum",
        "name": enum.name,
        "aliases": enum.aliases,
        "base": "Flags" if enum.flags else "SignedChoice" if signed else "Choice",
        "choices": enum.choices,
        "members": [(name, hex(value) if enum.flags else value) for name, value in enum.members],
        "exported": [*((name, name) for name, _ in enum.members), *enum.synonyms],
    }


def _union(union: model.Union, enums: Enums) -> str:
    if union.enum is None:
        return call(
            "_s.Union", "{" + ", ".join(f"{literal(name)}: ()" for name, _ in union.members) + "}"
        )
    names = {value: f"{union.enum}.{name}" for name, value in reversed(enums[union.enum].members)}
    members = [
        f"{literal(name)}: {tuple_of([names[tag] for tag in tags])}" for name, tags in union.members
    ]
    defaults = union.defaults and tuple_of([names[tag] for tag in union.defaults])
    return call(
        "_s.Union", "{" + ", ".join(members) + "}", tag=literal(union.tag or ""), defaults=defaults
    )


def _field(field: model.Field, union: str | None, enums: Enums) -> tuple[str, str, str]:
    """Return the types that a field gives and takes, and its definition."""
    role, offset = field.role, field.offset
    match role:
        case model.Plain(value):
            null = isinstance(value, model.Handle | model.Memory | model.String | model.Reference)
            sizes = [
                f"{literal(key)}: {literal(v) if isinstance(v, str) else v}"
                for key, v in role.extent
            ]
            extent = sizes and "{" + ", ".join(sizes) + "}"
            definition = call(
                "_s.Field", offset, kind(value), union=union, output=field.output, extent=extent
            )
            return returned_type(value) + " | None" * null, accepted_type(value, null), definition
        case model.Counted():
            items = model.Reference(role.item, many=True)
            sizes_field = role.sizes and literal(role.sizes)
            definition = call(
                "_s.ArrayField",
                offset,
                kind(role.item),
                literal(role.length),
                output=field.output,
                sizes=sizes_field,
            )
            return returned_type(items), accepted_type(items, True), definition
        case model.Selected():
            name = role.value.name
            return name, name, call("_s.UnionField", offset, name, _union(role.union, enums))
        case model.FunctionPointer():
            pointer = call("_s.CallbackField", f"_{role.type}", role.closure_offset)
            return (
                f"{role.type} | int | None",
                f"{role.type} | None",
                call("_s.Field", offset, pointer),
            )
        case model.ArgumentList():
            kernels = tuple_of([literal(name) for name in role.kernels])
            definition = call(
                "_s.ArgumentsField",
                offset,
                kernels,
                extra=role.extra and literal(role.extra),
            )
            return "tuple[Any, ...] | None", "Sequence[Any] | None", definition
        case model.Extra():
            return (
                "bytes | None",
                "HostMemory | Sequence[Any] | None",
                call("_s.Field", offset, "_s.EXTRA"),
            )
        case _:
            assert_never(role)


def _struct(struct: model.StructType, enums: dict[str, model.EnumType]) -> dict[str, Any]:
    names = (
        ["_union"]
        if len(struct.unions) == 1
        else [f"_union{at + 1}" for at in range(len(struct.unions))]
    )
    unions = list(zip(names, struct.unions, strict=True))
    union_of = {member: name for name, union in unions for member, _ in union.members}
    doc = [
        f"{struct.path}: {'opaque, ' * struct.opaque}{struct.size} bytes.",
        *[""] * bool(struct.fields),
    ]
    doc += [f"{identifier(field.name)}: {field_meaning(field, enums)}." for field in struct.fields]
    doc += [f"In use: {union_meaning(union, enums)}." for union in struct.unions]
    keywords = {
        "size": struct.size,
        "alignment": struct.alignment,
        "rule": struct.rule and f"_{struct.rule.module}_rules.{struct.rule.name}",
    }
    if initial := [f"{literal(identifier(name))}: {value}" for name, value in struct.initial]:
        keywords["initial"] = "{" + ", ".join(initial) + "}"
    if dated := [
        f"{literal(identifier(f.name))}: {literal(f.since)}" for f in struct.fields if f.since
    ]:
        keywords |= {"library": "_library", "since": "{" + ", ".join(dated) + "}"}
    return {
        "template": "struct",
        "name": struct.name,
        "aliases": struct.aliases,
        "bases": call("", "_s.Opaque" if struct.opaque else "_s.Struct", **keywords),
        "doc": docstring(doc),
        "unions": [(name, _union(union, enums)) for name, union in unions],
        "fields": [
            (identifier(f.name), *_field(f, union_of.get(f.name), enums)) for f in struct.fields
        ],
    }


def _callback(callback: model.CallbackType) -> dict[str, Any]:
    passed = [(identifier(name), value) for name, _, value in callback.parameters if value]
    invocation = call("_function", *(from_c(value, name) for name, value in passed))
    result, returns = callback.result, "object"
    if result:
        optional = isinstance(result, model.Member | model.Bool)  # returning nothing is zero
        where = literal(f"the result of a {callback.name}")
        invocation = f"{kind(result)}.accept({invocation}{' or 0' * optional}, {where})"
        returns = accepted_type(result, optional)
    types = [
        returned_type(value) + " | None" * isinstance(value, model.Reference) for _, value in passed
    ]
    raw = ", ".join(c_type(number) for _, number, _ in callback.parameters) or "void"
    signature = literal(f"{c_type(storage(result)) if result else 'void'}(*)({raw})")
    settings = {"closure": callback.closure, "failure": callback.on_error}
    keywords = {key: str(value) for key, value in settings.items() if value is not None}
    return {
        "template": "callback",
        "name": callback.name,
        "alias": f"Callable[[{', '.join(types)}], {returns}]",
        "parameters": [identifier(name) for name, _, _ in callback.parameters],
        "statement": "return " * bool(result) + invocation,
        "returns": "Any" if result else "None",
        "definition": call("_s.CallbackType", signature, f"_call_{callback.name}", **keywords),
    }


def _table(table: model.Table) -> dict[str, Any]:
    def member(name: str) -> str:
        return f"{table.enum}.{name}"

    keywords: dict[str, object] = {"size": table.size}
    if table.options:
        keywords = {
            "sizes": "{"
            + ", ".join(f"{member(key)}: {member(size)}" for key, size in table.sizes)
            + "}",
            "outputs": tuple_of([member(name) for name in table.outputs]),
            "log": table.log and member(table.log),
        }
    return {
        "template": "table",
        "name": table.name,
        "enum": table.enum,
        "base": "OptionTable" if table.options else "Cases",
        "cases": [(member(name), kind(value)) for name, value in table.cases],
        "keywords": [f"{key}={value}" for key, value in keywords.items() if value],
    }
