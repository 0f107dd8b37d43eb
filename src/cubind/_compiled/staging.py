"""Lay out the files that Cython compiles.

A module of the core is compiled if it has a `.pxd`, which gives the C types of what it defines.
Whatever a compiled module imports from another is `cimport`ed too, with no need to say so twice.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cubind._compiled import CORE, digest, table_name
from cubind._compiled.adapting import adapt
from cubind._compiled.tables import table_files

_FACADE = "cubind._support"
_CALLER = "cubind._support.core.driver"
"""It defines `calls`, the driver's functions as the core calls them on its own account."""
_DECLARED = re.compile(r"^(?:cdef class (\w+)|cpdef .*?(\w+)\(|cdef \w+ ([\w, ]+)$)", re.MULTILINE)


@dataclass
class Unit:
    name: str
    modules: dict[str, str] = field(default_factory=dict)
    """The staged file of each."""
    sources: list[tuple[str, str]] = field(default_factory=list)
    """The files that it is made from, relative to `cubind`, and their hashes."""


class _Stage:
    def __init__(self, root: Path, tree: Path) -> None:
        self.src, self.generated, self.tree = root / "src/cubind", root / "generated/cubind", tree
        self.typed = sorted([*self.src.glob("_support/**/*.pxd"), *self.src.glob("gpu/*.pxd")])
        self.names: dict[str, set[str]] = {}
        """What each module of the core declares in C."""
        self.variables: dict[str, list[str]] = {}
        for path in self.typed:
            module, found = _module(path, self.src), _DECLARED.findall(_text(path))
            self.variables[module] = [name for *_, names in found for name in _words(names)]
            self.names[module] = set(_words(" ".join(map(" ".join, found))))
        self.functions: dict[str, ast.arguments] = {}
        """The C functions among the names that wrappers call."""

    def write(self, module: str, suffix: str, text: str) -> str:
        """Leave a file that has not changed alone, so that it is not compiled again."""
        name = module.replace(".", "/") + suffix
        path = self.tree / name
        path.parent.mkdir(parents=True, exist_ok=True)
        for package in path.relative_to(self.tree).parents[:-1]:
            if not (self.tree / package / "__init__.py").exists():
                (self.tree / package / "__init__.py").touch()
        if not path.exists() or _text(path) != text:
            path.write_text(text, encoding="utf-8")
        return name

    def cimports(self, source: str) -> str:
        lines = []
        for node in ast.parse(source).body:
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                assert isinstance(node, ast.ImportFrom)
                lines.append(self._cimport(node.module or "", alias.name, alias.asname))
        return "".join(f"{line}\n" for line in lines if line)

    def _cimport(self, module: str, name: str, local: str | None) -> str | None:
        if name == "calls" and module == _CALLER:
            return f"cimport {table_name(CORE)} as calls"
        if name == "_lib":
            return f"cimport {table_name(module.split('.')[1])} as _lib"
        if name in self.names.get(module, ()):
            return f"from {module} cimport {name} as {local or name}"
        if self.names.get(f"{module}.{name}") or f"{module}.{name}" == _FACADE:
            return f"cimport {module}.{name} as {local or name}"
        return None

    def add(self, unit: Unit, path: Path, root: Path, declarations: str = "") -> None:
        module, source = _module(path, root), _text(path)
        unit.sources.append((path.relative_to(root).as_posix(), digest(path)))
        own = f"cimport {table_name(CORE)} as calls\n" if module == _CALLER else ""
        self.write(module, ".pxd", f"cimport cython\n{own}{self.cimports(source)}{declarations}")
        # Python cannot see a C variable. This comes last, so that no line changes its number.
        exports = [f"globals()[{name!r}] = {name}\n" for name in self.variables.get(module, ())]
        unit.modules[module] = self.write(
            module, ".py", adapt(source, self.functions) + "".join(exports)
        )

    def add_table(self, unit: Unit, library: str, wanted: set[str] | None = None) -> None:
        path, module = self.generated / library / "calls.cdef", table_name(unit.name)
        unit.sources.append((f"{library}/calls.cdef", digest(path)))
        declarations, code = table_files(_text(path), wanted)
        self.write(module, ".pxd", declarations)
        unit.modules[module] = self.write(module, ".pyx", code)

    def core(self) -> Unit:
        unit, called = Unit(CORE), set[str]()
        for declarations in self.typed:
            python, twin = declarations.with_suffix(".py"), declarations.with_suffix(".pyx")
            for path in (declarations, python, twin) if twin.exists() else (declarations,):
                unit.sources.append((path.relative_to(self.src).as_posix(), digest(path)))
            if twin.exists():
                self.write(module := _module(twin, self.src), ".pxd", _text(declarations))
                unit.modules[module] = self.write(module, ".pyx", _text(twin))
            else:
                self.add(unit, python, self.src, _text(declarations))
                called.update(re.findall(r"\bcalls\.(\w+)\(", _text(python)))
        self.add_table(unit, "driver", called)
        facade = self.src / "_support/__init__.py"
        unit.sources.append(("_support/__init__.py", digest(facade)))
        self.write(f"{_FACADE}.__init__", ".pxd", cimports := self.cimports(_text(facade)))
        for module, name in re.findall(r"from cubind\.(\S+) cimport (\w+)", cimports):
            for node in ast.parse(_text(self.src / f"{module.replace('.', '/')}.py")).body:
                if isinstance(node, ast.FunctionDef) and node.name == name:
                    self.functions[name] = node.args
        return unit

    def library(self, name: str) -> Unit:
        unit = Unit(name)
        for path in sorted((self.generated / name).glob("[!_]*.py")):
            if "_lib." in _text(path):
                self.add(unit, path, self.generated)
        self.add_table(unit, name)
        return unit


def stage(root: Path, tree: Path, libraries: Sequence[str]) -> list[Unit]:
    """Bring `tree` up to date with a checkout. The core is the first of the units."""
    staged = _Stage(root, tree)
    present = [name for name in libraries if (staged.generated / name).is_dir()]
    return [staged.core(), *map(staged.library, present)]


def _module(path: Path, root: Path) -> str:
    return ".".join(["cubind", *path.relative_to(root).with_suffix("").parts])


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
