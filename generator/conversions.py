"""The Python that converts each sort of value. Parameters, fields and callbacks all use it."""

from __future__ import annotations

import json
import keyword
from typing import assert_never

from cubind.generator import model
from cubind.generator.model import Value

_C_NAMES = {"int": "int{}_t", "uint": "uint{}_t"}


def identifier(name: str) -> str:
    """`from` becomes `from_`."""
    return f"{name}_" if keyword.iskeyword(name) else name


def literal(text: str) -> str:
    return json.dumps(text)


def call(function: str, *arguments: object, **keywords: object) -> str:
    """Spell a call, leaving out the keywords that are false."""
    listed = [*map(str, arguments), *(f"{key}={value}" for key, value in keywords.items() if value)]
    return f"{function}({', '.join(listed)})"


def tuple_of(items: list[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def storage(value: Value) -> model.Number:
    """Return the number that stands for a scalar in C."""
    match value:
        case model.Number():
            return value
        case model.Bool() | model.Member() | model.Handle():
            return value.storage
        case _:
            return model.WORD


def c_type(number: model.Number) -> str:
    if number.form == "float":
        return "float" if number.size == 4 else "double"
    return _C_NAMES[number.form].format(8 * number.size)


def pointer_class(value: model.Memory) -> str:
    return "HostPointer" if value.space == "host" else "CUdeviceptr"


def kind(value: Value, nullable: bool = True) -> str:
    """Return the expression for the support object that stores and loads a value."""
    match value:
        case model.Number(form, size):
            return f"_s.{form.upper()}{8 * size}"
        case model.Bool():
            return call("_s.Boolean", kind(value.storage))
        case model.Member():
            return call("_s.Member", value.enum, kind(value.storage))
        case model.Handle():
            maker = "_s.LaunchableKind" if value.also else "_s.HandleKind"
            return call(maker, value.name, part=value.part, nullable=None if nullable else "False")
        case model.Memory():
            return call(
                "_s.MemoryKind",
                literal(value.space),
                writable=value.writable,
                strided=value.strided,
            )
        case model.String():
            return "_s.STRING" if nullable else "_s.REQUIRED_STRING"
        case model.Chars():
            return call("_s.Text" if value.text else "_s.Bytes", value.size)
        case model.Struct():
            return f"_s.kind_of({value.name})"
        case model.Array():
            end = None if value.terminator is None else str(value.terminator)
            return call("_s.Array", kind(value.item), value.length, terminator=end)
        case model.Reference():
            return call("_s.Reference", kind(value.item), many=value.many)
        case _:
            assert_never(value)


def accepted_type(value: Value, nullable: bool = False) -> str:
    """Return the annotation of what a caller may give."""
    match value:
        case model.Member():
            text = f"{value.enum} | int"
        case model.Handle():
            others = (
                ["int", "SupportsStream"] if value.stream else [value.also] if value.also else []
            )
            text = " | ".join([value.name, *others])
        case model.Memory(image=True):
            text = "HostMemory | str"
        case model.Memory():
            spaces = {"host": "HostMemory", "device": "DeviceMemory"}
            text = spaces.get(value.space, " | ".join(spaces.values()))
        case model.String():
            text = "TextLike"
        case model.Struct(plain=True):
            text = f"{value.name} | tuple[Any, ...]"
        case model.Array(item) | model.Reference(item, many=True):
            text = f"Sequence[{accepted_type(item)}]"
        case model.Reference(item):
            text = accepted_type(item)
        case _:
            text = returned_type(value)
    return f"{text} | None" if nullable else text


def returned_type(value: Value) -> str:
    match value:
        case model.Number():
            return "float" if value.form == "float" else "int"
        case model.Bool():
            return "bool"
        case model.Member():
            return value.enum
        case model.Handle() | model.Struct():
            return value.name
        case model.Memory():
            return pointer_class(value)
        case model.String():
            return "str"
        case model.Chars():
            return "str" if value.text else "bytes"
        case model.Array(item) | model.Reference(item, many=True):
            return f"ArrayView[{returned_type(item)}]"
        case model.Reference():
            return returned_type(value.item)
        case _:
            assert_never(value)


def accept(
    value: Value, name: str, where: str, nullable: bool = False, releases: bool = False
) -> str:
    """Return the expression that checks and converts the argument `name`."""
    where = literal(where)
    match value:
        case model.Number() | model.Bool():
            return call(f"{kind(value)}.accept", name, where)
        case model.Member():
            return call("_s.member", value.enum, name, where, kind(value.storage))
        case model.Handle():
            converter = (
                "handle_to_release" if releases else "launchable" if value.also else "handle"
            )
            return call(f"_s.{converter}", value.name, name, where, nullable=nullable)
        case model.Memory(image=True):
            return call("_s.image", name, where)
        case model.Memory():
            assert releases, "other memory has an extent, which only its parameter knows"
            return call("_s.memory_to_release", pointer_class(value), name, where)
        case model.String():
            encoded = call("_s.encode", name, where)
            return f"_s.NULL if {name} is None else {encoded}" if nullable else encoded
        case _:
            return call("_s.struct", returned_type(value), name, where)


def to_c(value: Value, name: str) -> str:
    """Return what C receives for a scalar that `accept` has checked."""
    return f"{name}.raw" if isinstance(value, model.Handle | model.Memory) else name


def from_c(value: Value, raw: str, owner: str | None = None) -> str:
    """Return the Python value, borrowed, of a scalar that C gave."""
    match value:
        case model.Bool():
            return f"{raw} != 0"
        case model.Member():
            return f"{value.enum}({raw})"
        case model.Handle() | model.Memory():
            return call("_s.borrow", returned_type(value), raw, *filter(None, [owner]))
        case model.String():
            return f"_s.text_at({raw})"
        case model.Struct():
            return f"_s.from_bytes({value.name}, _library.bytes_of({raw}))"
        case model.Reference():
            return f"{kind(value.item)}.lent({raw}, 1)[0] if {raw} else None"
        case _:
            return raw


def describe(value: Value) -> str:
    """Say what a value is, for docstrings and the listing."""
    match value:
        case model.Number():
            return c_type(value).removesuffix("_t")
        case model.Handle(also=str(also)):
            return f"{value.name} or {also}"
        case model.Memory(image=True):
            return "code (PTX, cubin or fatbin)"
        case model.Memory():
            space = "host or device" if value.space == "either" else value.space
            return f"{space} memory" + ", written" * value.writable
        case model.String():
            return "text"
        case model.Chars():
            return f"{'text in ' * value.text}{value.size} bytes"
        case model.Array():
            return f"{value.length} of {describe(value.item)}"
        case model.Reference():
            return f"pointer to {'several ' * value.many}{describe(value.item)}"
        case _:
            return returned_type(value)
