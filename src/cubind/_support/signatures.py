"""Read a kernel's parameter types from text such as "const float *x, int n"."""

from __future__ import annotations

import re
import sys
from typing import NamedTuple

_LONG = "4" if sys.platform == "win32" else "8"  # device code follows the host compiler
_QUALIFIERS = {"const", "volatile", "restrict", "__restrict", "__restrict__", "__grid_constant__"}
_KEYWORDS = {
    "signed",
    "unsigned",
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
    "bool",
    "void",
}
_TYPESTRS = {
    "bool": "b1",
    "char": "i1",
    "short": "i2",
    "": "i4",
    "long": f"i{_LONG}",
    "long long": "i8",
    "float": "f4",
    "double": "f8",
    "half": "f2",
    "__half": "f2",
    "nv_bfloat16": "bfloat16",
    "__nv_bfloat16": "bfloat16",
    "size_t": "u8",
    "ptrdiff_t": "i8",
    "intptr_t": "i8",
    "uintptr_t": "u8",
    "cuComplex": "c8",
    "cuFloatComplex": "c8",
    "cuDoubleComplex": "c16",
    **{f"int{8 * size}_t": f"i{size}" for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}_t": f"u{size}" for size in (1, 2, 4, 8)},
}


class Parameter(NamedTuple):
    """`typestr` is the scalar or element type as NumPy spells it, or None for any other type."""

    text: str
    typestr: str | None
    pointer: bool
    constant: bool


def parse(signature: str) -> list[Parameter]:
    if signature.strip() in ("", "void"):
        return []
    parts, depth = [""], 0
    for character in signature:
        depth += (character in "<(") - (character in ">)")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [_parameter(part.strip()) for part in parts]


def _parameter(text: str) -> Parameter:
    stars = len(re.findall(r"\*|\[", re.sub(r"<.*>", "", text)))
    tokens = re.findall(r"[\w:]+(?:<.*>)?", re.sub(r"(\*|\[)[^>]*$", "", text))
    words = [word.removeprefix("std::") for word in tokens if word not in _QUALIFIERS | {"struct"}]
    if not words:
        raise ValueError(f"{text!r} is not a parameter type")
    if len(words) > 1 and words[-1] not in _KEYWORDS:
        words.pop()  # the parameter's name
    name = " ".join(word for word in words if word not in ("signed", "unsigned", "int"))
    typestr = _TYPESTRS.get(name)
    if typestr and "unsigned" in words:
        typestr = "u" + typestr[1:]
    if stars > 1:
        return Parameter(text, "u8", True, False)
    return Parameter(text, typestr, stars == 1, "const" in tokens)
