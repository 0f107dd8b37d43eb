"""Element types, spelled as NumPy's typestrs are: "f4", "V16" for a record, "bfloat16"."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from cubind._support.memory import dlpack

_SIZES = {typestr: bits // 8 for typestr, (_, bits) in dlpack.TYPES.items()}


@lru_cache(256)
def typestr_of(dtype: Any) -> str:
    """Name a NumPy type: "f4", "V16" for a record, "bfloat16", or ">f4" in a foreign byte order."""
    if dtype.isbuiltin == 2:  # defined by another package
        return str(dtype.name)
    return str(dtype.str[1:]) if dtype.isnative else f">{dtype.str[1:]}"


def item_size(typestr: str | None) -> int:
    """Return the size of a number or a record. A type that is not known counts in bytes."""
    if typestr is None:
        return 1
    return _SIZES.get(typestr) or int(typestr[1:])


def spell(typestr: str) -> str:
    """Write a typestr for an error message."""
    if typestr.endswith("*"):
        return f"pointer to {spell(typestr[:-1])}" if typestr[:-1] else "pointer"
    if typestr.startswith(">"):
        return f"big-endian {spell(typestr[1:])}"
    names = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
    if typestr[0] in names and typestr[1:].isdigit():
        return f"{names[typestr[0]]}{8 * int(typestr[1:])}"
    if typestr[0] == "V":
        return f"record of {typestr[1:]} bytes"
    return "bool" if typestr == "b1" else typestr
