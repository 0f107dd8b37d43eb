"""Import compiled modules in place of their sources, as long as those have not changed.

`build.py` compiles in units: the core, and each library's wrappers. It lists each unit's sources
with their hashes. A unit is used whole or not at all, and no library is used without the core.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from importlib.util import decode_source, source_hash, spec_from_file_location
from types import ModuleType

import cubind

CORE = "core"
SUFFIX = EXTENSION_SUFFIXES[0]
"""It names this Python's version and platform."""
_VARIANT = os.environ.get("CUBIND_BUILD", "")
"""It keeps a build with other flags, such as a sanitizer's, apart from the usual one."""
FOLDER = os.path.join(os.path.dirname(__file__), f"built{SUFFIX.rpartition('.')[0]}{_VARIANT}")

_modules: dict[str, set[str]] = {}
"""The modules of each unit that has been looked at. One that is stale has none."""


def enabled(variable: str) -> bool:
    return os.environ.get(variable, "0") not in ("", "0")


def digest(path: str | os.PathLike[str]) -> str:
    with open(path, "rb") as file:
        return source_hash(file.read()).hex()


def _locate(source: str) -> str | None:
    paths = (os.path.join(root, source) for root in cubind.__path__)
    return next(filter(os.path.exists, paths), None)


def _is_unchanged(source: str, expected: str) -> bool:
    path = _locate(source)
    return path is not None and digest(path) == expected


def _read(unit: str) -> set[str]:
    """A unit's list has a line of module names, and then a line for each source."""
    path = os.path.join(FOLDER, f"{unit}.txt")
    if not os.path.exists(path) or enabled("CUBIND_PURE"):
        return set()
    with open(path, encoding="utf-8") as file:
        modules, *sources = (line.split() for line in file)
    fresh = all(_is_unchanged(source, expected) for source, expected in sources)
    return set(modules) if fresh else set()


def modules_of(unit: str) -> set[str]:
    if unit not in _modules:
        _modules[unit] = _read(unit) if unit == CORE or modules_of(CORE) else set()
    return _modules[unit]


def table_name(unit: str) -> str:
    return f"{__name__}.{unit}_calls"


def table(unit: str) -> ModuleType | None:
    """Return the module through which a unit calls C functions, if the unit is in use."""
    return import_module(table_name(unit)) if modules_of(unit) else None


class _Loader(ExtensionFileLoader):
    def get_source(self, name: str) -> str | None:  # type: ignore[override]
        """A traceback shows its lines from this."""
        stem = os.path.join(*name.split(".")[1:])
        path = _locate(f"{stem}.pyx") or _locate(f"{stem}.py")
        return path and decode_source(self.get_data(path))


class _Finder:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        root, *parts = name.split(".")
        if root != "cubind" or len(parts) < 2:
            return None
        library = parts[1].removesuffix("_calls") if parts[0] == "_compiled" else parts[0]
        if name not in modules_of(CORE) and name not in modules_of(library):
            return None
        file = os.path.join(FOLDER, name + SUFFIX)
        return spec_from_file_location(name, file, loader=_Loader(name, file))


sys.meta_path.insert(0, _Finder())
