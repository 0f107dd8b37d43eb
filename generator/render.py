"""Turn an `Api` into the text of its package."""

from __future__ import annotations

import ast
import io
import re
import subprocess
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cffi import FFI
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from ruff import find_ruff_bin

from cubind.generator import declarations, hooks, model
from cubind.generator.conversions import c_type, kind, literal
from cubind.generator.descriptions import docstring, listing
from cubind.generator.placement import place
from cubind.generator.wrappers import Wrapper, wrapper

_STANDARD = {
    "collections.abc": ("Callable", "Mapping", "Sequence"),
    "typing": ("Any", "ClassVar", "NamedTuple", "TypeAlias"),
}
_PUBLIC = (
    "ArrayView",
    "DeviceMemory",
    "HostMemory",
    "HostPointer",
    "CUdeviceptr",
    "SupportsStream",
    "TextLike",
)
"""What signatures name of the support code. It is imported by name, for the sake of `help`."""
_LINE_LENGTH = 200
"""Long enough for each parameter's conversion to stay on one line."""


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(literal=literal, kind=kind, docstring=lambda text: docstring([text]))
    return environment


def _fill(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.j2").render(values)


def render(api: model.Api, package: str) -> dict[str, str]:
    """Return the text of each file, by name. `package` is the dotted name that it will have."""
    wrappers = {f.name: wrapper(f, api.status) for f in api.functions if not (f.skip or f.manual)}
    placed = place(api)
    placed["manual"] = []
    root = package.removesuffix(api.name)
    enums = {d.name: d for d in api.declarations if isinstance(d, model.EnumType)}
    handles = [name for handle in api.handles for name in (handle.name, *handle.aliases)]
    exports = {
        "handles": [*handles, *api.integers, "HostPointer"],
        "constants": [c.name for c in api.constants],
    }
    homes = dict.fromkeys(handles, "handles")
    others = {d.name: root + home for d in api.declarations if (home := getattr(d, "home", None))}
    bodies = {
        "handles": _fill("handles.py", api=api, root=root),
        "constants": _fill("constants.py", api=api),
    }
    for module, declared in placed.items():
        functions = [function for function in api.functions if _module_of(function) == module]
        exports[module] = [
            name for declaration in declared for name in declarations.exports(declaration)
        ]
        exports[module] += [name for f in functions for name in dict.fromkeys((f.name, f.symbol))]
        exports[module] += [
            wrappers[f.name].returns
            for f in functions
            if f.name in wrappers and wrappers[f.name].fields
        ]
        homes |= {name: module for d in declared for name in (d.name, f"_{d.name}")}
        views = [declarations.view(declaration, enums, root) for declaration in declared]
        bodies[module] = _fill(
            "topic.py",
            api=api,
            root=root,
            package=package,
            views=views,
            functions=functions,
            wrappers=wrappers,
        )
    exports["errors"] += [api.status.base, *(name for _, name in api.status.classes)]
    bodies["errors"] += _fill("errors.py", api=api, package=package)
    exports = {module: sorted(names) for module, names in sorted(exports.items()) if names}
    files = {
        f"{module}.py": _fill(
            "module.py",
            api=api,
            package=package,
            module=module,
            exports=names,
            **_imports(bodies[module], module, homes, others),
        )
        for module, names in exports.items()
    }
    # Another library's enum members are looked up singly: it may be of a release that lacks some.
    borrowed: dict[str, list[str]] = {}
    for enum in enums.values():
        if enum.home:
            borrowed.setdefault(root + enum.home, []).extend(declarations.members(enum))
    common = {"api": api, "package": package, "root": root}
    for name in ("__init__.py", "_library.py", "raw.py"):
        files[name] = _fill(name, exports=exports, borrowed=borrowed, **common)
    files = _format(files)
    files["_ffi.py"] = _ffi_module(
        f"{package}._ffi", _call_declarations(api, list(wrappers.values()))
    )
    files["_raw_ffi.py"] = _ffi_module(f"{package}._raw_ffi", _raw_declarations(api))
    files["listing.txt"] = _fill("listing.txt", api=api, lines=listing(api))
    files["py.typed"] = ""
    if root:
        # A struct by value has to be of cffi's own type, so those calls always go through cffi.
        calls = [w.declaration for w in wrappers.values() if "_flat" not in w.declaration]
        files["calls.cdef"] = "".join(f"{declaration}\n" for declaration in calls)
    return files


def render_facts(facts: list[tuple[str, int]]) -> dict[str, str]:
    return {"__init__.py": _fill("facts.py", facts=facts)}


def _module_of(function: model.Function) -> str:
    # Hand-written functions come last, so that they can import all the rest.
    return "manual" if function.manual else function.topic


def _imports(
    body: str, module: str, homes: dict[str, str], others: dict[str, str]
) -> dict[str, Any]:
    """Find what a module's text uses from elsewhere, and lift its own imports out of it.

    `homes` has the module of each name, and `others` the package of those from another library.
    """
    lines = body.splitlines()
    foreign = [line for line in lines if line.startswith("from ")]
    body = "\n".join(line for line in lines if not line.startswith("from "))
    nodes = list(ast.walk(ast.parse(body)))
    used = {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    defined = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    siblings: dict[str, list[str]] = {}
    for name in sorted(used):
        if name in others:
            foreign += [f"from {others[name]} import {name}"] * (homes[name] != module)
        elif homes.get(name, module) != module:
            siblings.setdefault(homes[name], []).append(name)
    if library := sorted(used & {"_lib", "_library"}):
        siblings["_library"] = library
    standard = {
        source: [name for name in names if name in used] for source, names in _STANDARD.items()
    }
    return {
        "standard": [(source, names) for source, names in standard.items() if names],
        "siblings": sorted(siblings.items()),
        "used": used,
        "public": [
            name
            for name in _PUBLIC
            if name in used and homes.get(name, module) == module and name not in defined
        ],
        "rules": [name for name in hooks.MODULES if f"_{name}_rules" in used],
        "foreign": foreign,
        "body": body,
    }


def _flat_twins(api: model.Api) -> list[str]:
    """cffi cannot pass a union by value, so it gets flat structs of the same layout."""
    twins = []
    for struct in api.declarations:
        if isinstance(struct, model.StructType) and struct.leaves:
            members = " ".join(f"{c_type(leaf)} m{at};" for at, leaf in enumerate(struct.leaves))
            twins.append(f"typedef struct {{ {members} }} {struct.name}_flat;")
    return twins


def _call_declarations(api: model.Api, wrappers: list[Wrapper]) -> list[str]:
    # A hand-written function calls through `raw`. It is declared only so that it can be looked for.
    manual = [f"void {function.symbol}(void);" for function in api.functions if function.manual]
    return [*_flat_twins(api), *(wrapper.declaration for wrapper in wrappers), *manual]


def _raw_declarations(api: model.Api) -> list[str]:
    lines = list(api.raw)
    for struct in api.declarations:
        if isinstance(struct, model.StructType) and struct.leaves and struct.unions:
            by_value = re.compile(rf"\b{struct.name}(?= \w+[,)])")
            lines = [by_value.sub(f"{struct.name}_flat", line) for line in lines]
    return [*_flat_twins(api), *lines]


def _ffi_module(name: str, declarations: list[str]) -> str:
    ffi, text = FFI(), io.StringIO()
    ffi.cdef("\n".join(declarations))
    ffi.set_source(name, None)
    with redirect_stdout(io.StringIO()):
        ffi.emit_python_code(text)  # type: ignore[arg-type]
    return _fill("_ffi.py", text=text.getvalue())


def _format(files: dict[str, str]) -> dict[str, str]:
    with TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_bytes(text.encode())
        common = [
            "--isolated",
            "--no-cache",
            "--quiet",
            f"--line-length={_LINE_LENGTH}",
            "--target-version=py311",
            folder,
        ]
        first_party = "lint.isort.known-first-party=['cubind']"
        sort = ["check", "--select=I", "--fix", "--config", first_party]
        for command in (sort, ["format"]):
            subprocess.run([find_ruff_bin(), *command, *common], check=True)
        return {name: Path(folder, name).read_text(encoding="utf-8") for name in files}
