"""C functions by name. Each is looked up when it is first called."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cubind import _compiled
from cubind._support.core.blocks import address_of

Finder = Callable[[str], Any]
"""Returns a symbol as a cffi function, or raises."""


class Calls:
    """An attribute for each function, which takes every handle and address as an integer.

    Compiled code does not use the attributes. It calls through the table of the same `name`, whose
    slots are filled from them.
    """

    def __init__(self, name: str, find: Finder) -> None:
        self._find, self._table = find, _compiled.table(name)
        if self._table:
            vars(self._table)["find"] = lambda symbol: address_of(getattr(self, symbol))

    def __getattr__(self, symbol: str) -> Any:
        if symbol.startswith("__") and symbol.endswith("__"):
            raise AttributeError(symbol)
        return vars(self).setdefault(symbol, self._find(symbol))


def redirect(calls: Calls, find: Finder) -> Finder:
    """Forget the functions that were found, and use `find` from now on. Return the old one."""
    old, table = calls._find, calls._table
    calls.__dict__ = {"_find": find, "_table": table}
    if table:
        table.forget()
    return old
