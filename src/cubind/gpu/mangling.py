"""Read a kernel's name and parameter types from its symbol.

Device code uses the Itanium C++ ABI's mangling on every platform. This covers the part of it
that kernels use, short of expressions in template arguments.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

_BUILTIN = {
    **dict(zip("vbcah", ("void", "bool", "char", "signed char", "unsigned char"), strict=True)),
    **dict(zip("stij", ("short", "unsigned short", "int", "unsigned int"), strict=True)),
    **dict(zip("lmx", ("long", "unsigned long", "long long"), strict=True)),
    **dict(zip("yfde", ("unsigned long long", "float", "double", "long double"), strict=True)),
    **dict(zip("now", ("__int128", "unsigned __int128", "wchar_t"), strict=True)),
    **{"Ds": "char16_t", "Di": "char32_t", "Du": "char8_t"},
}

Types = tuple[str, ...]
"""One type, or the types in a pack."""


class Symbol(NamedTuple):
    """`parameters` is None where the symbol does not tell them."""

    name: str
    parameters: Types | None = None
    template_arguments: tuple[Types, ...] = ()


def demangle(symbol: str) -> Symbol:
    if not symbol.startswith("_Z"):
        return Symbol(symbol)
    reader, name = _Reader(symbol[2:]), symbol
    try:
        name, arguments = reader.name(function=True)
        if arguments is not None:
            reader.parameters = arguments
            reader.type()  # a template's result
        types = reader.until("")
    except (ValueError, IndexError):
        return Symbol(name)
    return Symbol(name, () if types == ("void",) else types or None, arguments or ())


def mangle_variable(name: str) -> str:
    if "::" not in name:
        return name
    return "_ZN" + "".join(f"{len(part)}{part}" for part in name.split("::")) + "E"


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.seen: list[Types] = []
        """What later parts can refer back to."""
        self.parameters: tuple[Types, ...] = ()

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self.text):
            self.text = self.text[found.end() :]
        return found

    def until(self, end: str) -> Types:
        types: Types = ()
        while not self.take(end or "$"):
            types += self.type()
        return types

    def name(self, function: bool = False) -> tuple[str, tuple[Types, ...] | None]:
        """Return a qualified name, and its template arguments if it ends with some."""
        nested = self.take("N")
        name, arguments, fresh = "std" if self.take("St") else "", None, False
        while True:
            if fresh:
                self.seen.append((name,))
            fresh, arguments = True, None
            if not name and (earlier := self.reference()):
                name, fresh = earlier[0], False
            elif name and self.take("I"):
                arguments = self.template_arguments()
                name += f"<{', '.join(each for pack in arguments for each in pack)}>"
            elif length := self.take(r"L?(\d+)"):
                part, self.text = self.text[: int(length[1])], self.text[int(length[1]) :]
                if not part.startswith(("_GLOBAL__N", "_INTERNAL_")):
                    name += f"::{part}" if name else part
            else:
                raise ValueError(self.text)
            if self.take("E") if nested else arguments is not None or self.text[:1] != "I":
                break
        if fresh and not function:
            self.seen.append((name,))
        return name, arguments

    def reference(self) -> Types | None:
        """Read a substitution, or a template's parameter."""
        if found := self.take("S([0-9A-Z]*)_"):
            return self.seen[int(found[1], 36) + 1 if found[1] else 0]
        if found := self.take(r"T(\d*)_"):
            self.seen.append(self.parameters[int(found[1]) + 1 if found[1] else 0])
            return self.seen[-1]
        return None

    def template_arguments(self) -> tuple[Types, ...]:
        arguments = []
        while not self.take("E"):
            arguments.append(self.until("E") if self.take("J") else self.type())
        return tuple(arguments)

    def type(self) -> Types:
        if builtin := self.take("|".join(_BUILTIN)):
            return (_BUILTIN[builtin[0]],)
        if self.take("L"):
            kind, literal = self.type()[0], self.take(r"(n?\d+)E")
            if literal is None:
                raise ValueError(self.text)
            value = literal[1].replace("n", "-")
            return (str(value == "1").lower() if kind == "bool" else value,)
        if re.match("[ST][0-9A-Z]*_(?!I)", self.text):
            return self.reference() or ()
        derive: Callable[[str], str]
        if self.take("P"):
            derive = _pointer
        elif qualifiers := self.take("(?=[rVK])r?V?K?"):
            derive = _constant if "K" in qualifiers[0] else str
        elif self.take("[RO]"):
            derive = "{} &".format
        elif self.take("Dp"):
            derive = str
        elif bound := self.take(r"A(\d*)_"):
            derive = lambda item: re.sub(r"(\[.*)?$", rf"[{bound[1]}]\1", item, count=1)  # noqa: E731
        elif self.take("FY?"):
            result, *parameters = self.until("E")
            self.seen.append((f"{result} ({', '.join(parameters)})",))
            return self.seen[-1]
        else:
            return (self.name()[0],)
        types = tuple(map(derive, self.type()))
        self.seen.append(types)
        return types


def _pointer(target: str) -> str:
    if suffix := re.search(r" ?((\[\d*\])+|\([^()]*\))$", target):
        return f"{target[: suffix.start()]} (*){suffix[1]}"
    return target + ("*" if target.endswith("*") else " *")


def _constant(target: str) -> str:
    return f"{target}const" if target.endswith("*") else f"const {target}"
