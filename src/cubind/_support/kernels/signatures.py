"""Read a kernel's parameter types from text such as "const float *x, int n"."""

from __future__ import annotations

import re
import sys
from typing import NamedTuple

from cubind._support.memory.typestrs import item_size

_LONG = "4" if sys.platform == "win32" else "8"  # device code follows the host compiler
_IGNORED = {
    *("const", "volatile", "restrict", "__restrict", "__restrict__", "__grid_constant__"),
    *("struct", "class", "union", "enum"),
}
_KEYWORDS = {
    *("signed", "unsigned", "char", "short", "int", "long", "__int128"),
    *("float", "double", "bool", "void"),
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
    "nv_bfloat16": "bfloat16",
    "nv_fp8_e4m3": "float8_e4m3fn",
    "nv_fp8_e5m2": "float8_e5m2",
    "nv_fp8_e8m0": "float8_e8m0fnu",
    "size_t": "u8",
    "ptrdiff_t": "i8",
    "intptr_t": "i8",
    "uintptr_t": "u8",
    "cudaTextureObject_t": "u8",
    "cudaSurfaceObject_t": "u8",
    "cuComplex": "c8",
    "cuFloatComplex": "c8",
    "cuDoubleComplex": "c16",
    "complex<float>": "c8",
    "complex<double>": "c16",
    **{f"int{8 * size}_t": f"i{size}" for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}_t": f"u{size}" for size in (1, 2, 4, 8)},
}
_VECTOR = r"(u?)(char|short|int|long|longlong|float|double|half|nv_bfloat16)([1-4])(?:_\d\da)?"
_LIBRARY = r"^(?:(?:cuda|std|thrust)::(?:\w+::)*|__)"
_WIDEST_ALIGNMENT = 16


class Parameter(NamedTuple):
    """One parameter. For a pointer, all but `text` describe what it points to.

    `typestr` is a scalar type as NumPy spells it, with a star for each further level of pointer,
    or None for any other type. A vector such as `float4` has several `lanes` of it.
    `size` is zero where it is not known, and for raw bytes.
    """

    text: str
    typestr: str | None
    pointer: bool = False
    constant: bool = False
    size: int = 0
    alignment: int = 1
    lanes: int = 1

    @property
    def scalar(self) -> str | None:
        """The type of a parameter that is one number."""
        return None if self.pointer or self.lanes > 1 else self.typestr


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
    return [parse_one(part.strip()) for part in parts]


def parse_one(text: str) -> Parameter:
    head, bracket, tail = text.rpartition(">")
    named, declarator = re.findall(r"^([^*\[(&]*)(.*)$", tail, re.DOTALL)[0]
    tokens = re.findall(r"[\w:]+(?:<.*>[\w:]*)?", head + bracket + named)
    words = [word for word in tokens if word not in _IGNORED]
    if not words:
        raise ValueError(f"{text!r} is not a parameter type")
    if len(words) > 1 and words[-1] not in _KEYWORDS:
        words.pop()  # the parameter's name
    if re.search(r"\)\s*\(|&", declarator):  # a function's address, or a reference
        return Parameter(text, None, True)
    # The bounds of `float (*)[4]` or `float m[][4]` describe rows, which are not pointers.
    stars = declarator.count("*") + ("[" in declarator and "(" not in declarator)
    constant = "const" in tokens
    typestr, lanes = _element(words)
    if stars > 1:
        known = typestr + "*" * (stars - 1) if typestr and lanes == 1 else "*"
        # With `const float **`, the kernel may still write the pointers.
        fixed = all("const" in level for level in declarator.split("*")[1:stars])
        return Parameter(text, known, True, constant and fixed, 8, 8)
    # A `char *` is C's way to say raw bytes.
    if typestr is None or (stars and words == ["char"]):
        return Parameter(text, None, stars == 1, constant)
    size = item_size(typestr)
    alignment = size if lanes == 3 else min(size * lanes, _WIDEST_ALIGNMENT)
    return Parameter(text, typestr, stars == 1, constant, size * lanes, alignment, lanes)


def _element(words: list[str]) -> tuple[str | None, int]:
    """Return the scalar type that these words name, and how many of it."""
    unsigned, lanes = "unsigned" in words, 1
    name = " ".join(word for word in words if word not in ("signed", "unsigned", "int"))
    name = re.sub(_LIBRARY, "", name)
    if vector := re.fullmatch(_VECTOR, name):
        unsigned, lanes = bool(vector[1]), int(vector[3])
        name = {"int": "", "longlong": "long long"}.get(vector[2], vector[2])
    typestr = _TYPESTRS.get(name)
    return ("u" + typestr[1:] if typestr and unsigned else typestr), lanes
