"""Call a function through the header's own prototype."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from cubind._support import Library
from cubind.errors import UnavailableError


def call(library: Library, name: str, *arguments: Any, also: int = 0) -> None:
    """Raise unless the status is zero or `also`. An integer is cast where C takes a pointer."""
    raw = import_module(f"{library.package}.raw")
    function = getattr(raw.lib, name, None)
    if function is None:
        raise UnavailableError(
            f"{name} needs a newer version: {library.title} in use ({library.path}) "
            "does not export it"
        )
    types = raw.ffi.typeof(function).args
    status = function(*map(lambda ctype, value: _as(raw.ffi, ctype, value), types, arguments))
    if status not in (0, also):
        raise library.error(status, name)


def _as(ffi: Any, ctype: Any, value: Any) -> Any:
    if ctype.kind == "struct":  # given by address
        return ffi.cast(ffi.getctype(ctype, "*"), value)[0]
    return ffi.cast(ctype, value) if ctype.kind in ("pointer", "function") else value
