"""Compile the support code and the wrappers with Cython. No CUDA header or library is needed.

Run as a script, it brings a checkout's modules up to date. Names of libraries limit it to those.
"""

from __future__ import annotations

import builtins
import os
import re
import shutil
import symtable
import sys
from collections.abc import Sequence
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from Cython.Build import cythonize
from Cython.Compiler import Errors
from setuptools import Distribution, Extension

from cubind._compiled import FOLDER, SUFFIX, digest
from cubind._compiled.staging import Unit, stage

LIBRARIES = ("driver", "runtime", "cublas", "cublaslt", "cufft", "curand", "nccl", "nvrtc")
"""Those whose calls are short and frequent enough for it to pay."""

_SHARED = "cubind._compiled.shared"
"""Cython's own helpers, which each module would otherwise have a copy of."""
_DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # Annotations are for mypy. C types come from the .pxd files.
    "auto_pickle": False,
    "nonecheck": True,
}


def _extension(name: str, source: str) -> Extension:
    level = "-O2" if name.startswith(("cubind._", "cubind.gpu")) else "-O1"
    options = [] if sys.platform == "win32" else [level, "-g0", "-fno-plt"]
    # The environment's flags come again at the end, where they win.
    return Extension(name, [source], extra_compile_args=options + os.getenv("CFLAGS", "").split())


def _check_names(source: Path) -> None:
    """Refuse `module.function` for a C function, unless it is called with no argument skipped.

    Otherwise Cython looks for a global of that name, which does not exist, and says nothing.
    """
    python = source.read_text(encoding="utf-8")
    code = source.with_suffix(".c").read_text(encoding="utf-8")
    symbols = symtable.symtable(python, str(source), "exec").get_symbols()
    known = {symbol.get_name() for symbol in symbols if symbol.is_local()} | set(dir(builtins))
    used = set(re.findall(r"GetModuleGlobalName\(\w+, \S+__pyx_n_u_([a-z]\w+)\)", code))
    used &= set(re.findall(r"\.(\w+)", python))
    # Cython drops the underscore at the start of a name.
    unknown = {name for name in used if not known & {name, f"_{name}"}}
    if unknown:
        raise ValueError(f"{source} must call {', '.join(unknown)} with no argument skipped")


def _compile(units: Sequence[Unit], tree: Path) -> None:
    sources = {name: source for unit in units for name, source in unit.modules.items()}
    Errors.LEVEL = 3  # Otherwise it warns of each annotation that it was told to ignore.
    with chdir(tree):  # Tracebacks then name each file as it is found on `sys.path`.
        extensions = cythonize(  # type: ignore[no-untyped-call]
            [_extension(name, source) for name, source in sources.items()],
            compiler_directives=_DIRECTIVES,
            shared_utility_qualified_name=_SHARED,
            nthreads=os.cpu_count(),
            quiet=True,
        )
        for source in sources.values():
            if source.endswith(".py"):
                _check_names(Path(source))
        # The longest go first, so that no core is left with one of those at the end.
        extensions.sort(key=lambda extension: -os.path.getsize(extension.sources[0]))
        _run_compiler(extensions)


def _run_compiler(extensions: list[Extension]) -> None:
    command = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
    command.build_lib, command.build_temp, command.parallel = "lib", "objects", os.cpu_count()
    command.ensure_finalized()
    command.run()


def _require_compiler() -> None:
    """Fail at once without one, and not after Cython has spent a minute."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("probe.c").write_text("#include <Python.h>\nvoid PyInit_probe(void) {}\n")
        _run_compiler([Extension("probe", ["probe.c"])])


def _work_folder(root: Path) -> Path:
    """Return where the last build left its files, emptied if that had other tools or settings."""
    tree = root / "build" / Path(FOLDER).name
    settings = f"{version('cython')} {os.getenv('CC')} {os.getenv('CFLAGS')} {_DIRECTIVES}"
    stamp = tree / "settings.txt"
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != settings:
        shutil.rmtree(tree, ignore_errors=True)
        tree.mkdir(parents=True)
        stamp.write_text(settings, encoding="utf-8")
    return tree


def build(root: Path, out: Path, libraries: Sequence[str] = LIBRARIES) -> None:
    """Compile what has changed in a checkout. Put the modules and their lists in `out`."""
    _require_compiler()
    tree = _work_folder(root)
    units = stage(root, tree, libraries)
    units[0].modules[_SHARED] = _SHARED.replace(".", "/") + ".c"
    _compile(units, tree)
    out.mkdir(exist_ok=True)
    # A library's modules are made for one core. Until all are in place, none is used.
    for listing in out.glob("*.txt"):
        listing.unlink()
    for unit in reversed(units):
        lines = [" ".join(unit.modules), *(f"{name} {hashed}" for name, hashed in unit.sources)]
        for name in unit.modules:
            built, placed = tree / "lib" / (name.replace(".", "/") + SUFFIX), out / (name + SUFFIX)
            if not placed.exists() or digest(placed) != digest(built):
                placed.unlink(missing_ok=True)  # A running process keeps the old file.
                shutil.copy(built, placed)
        (out / f"{unit.name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    modules = [out / (name + SUFFIX) for unit in units for name in unit.modules]
    for old in set(out.glob(f"*{SUFFIX}")).difference(modules):
        old.unlink()


if __name__ == "__main__":
    build(Path(__file__).resolve().parents[3], Path(FOLDER), sys.argv[1:] or LIBRARIES)
    print(FOLDER)
