"""Compile the declarations that the wrappers call, in cffi's API mode.

No CUDA header or library is needed: each function is a slot in a table, which the loader fills
when the function is first called. Run as a script, it builds into the source tree.
"""

from __future__ import annotations

import hashlib
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import run
from tempfile import TemporaryDirectory

from cffi import FFI, VerificationError

LIBRARIES = (
    "driver",
    "runtime",
    "nvrtc",
    "cublas",
    "cublaslt",
    "cufft",
    "curand",
    "cusparse",
    "cudnn",
    "nccl",
)
"""Those whose calls are short and frequent enough for it to pay."""

_DECLARATION = re.compile(r"^(.*) (\w+)\((.*)\);$", re.MULTILINE)
_MODULE = re.compile(rf"({'|'.join(LIBRARIES)})_[0-9a-f]{{16}}(\.(abi3|cp[\w-]+))?\.(so|pyd)")


def module_name(library: str, declarations: str) -> str:
    return f"{library}_{hashlib.sha256(declarations.encode()).hexdigest()[:16]}"


def _compile(calls: Path, out: Path) -> None:
    declarations = calls.read_text(encoding="utf-8")
    name = module_name(calls.parent.name, declarations)
    functions = _DECLARATION.findall(declarations)
    source = [f"static void *slots[{len(functions)}];"]
    for index, (result, symbol, parameters) in enumerate(functions):
        source.append(f"#define {symbol} (({result} (*)({parameters}))slots[{index}])")
        source.append(f"#define slot_{symbol} {index}")
    ffi = FFI()
    ffi.cdef(f"{declarations}extern void *slots[{len(functions)}];")
    ffi.cdef("".join(f"#define slot_{symbol} ...\n" for _, symbol, _ in functions))
    options = [] if sys.platform == "win32" else ["-O1", "-g0"]
    ffi.set_source(
        f"cubind._compiled.{name}",
        "\n".join(source),
        extra_compile_args=options,
        py_limited_api=True,
    )
    with TemporaryDirectory() as scratch:
        shutil.move(ffi.compile(tmpdir=scratch), out)


def build(generated: Path, out: Path) -> list[Path]:
    """Bring the modules in `out` up to date, and return them."""
    wanted = {
        module_name(name, calls.read_text(encoding="utf-8")): calls
        for name in LIBRARIES
        if (calls := generated / name / "calls.cdef").exists()
    }
    present = {path.name.partition(".")[0]: path for path in _modules(out)}
    for name in present.keys() - wanted.keys():
        present[name].unlink()

    def compile_apart(name: str) -> None:
        # In a process of its own, since cffi changes the working directory.
        done = run([sys.executable, __file__, wanted[name], out], capture_output=True, text=True)
        if done.returncode:
            raise VerificationError(done.stderr.strip().rpartition("\n")[2])

    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_apart, wanted.keys() - present.keys()))
    return _modules(out)


def _modules(folder: Path) -> list[Path]:
    """List the modules that were built here, and no other file."""
    return sorted(path for path in folder.glob("*") if _MODULE.fullmatch(path.name))


if __name__ == "__main__":
    if sys.argv[1:]:
        _compile(Path(sys.argv[1]), Path(sys.argv[2]))
    else:
        here = Path(__file__).resolve().parent
        print(*build(here.parents[2] / "generated/cubind", here), sep="\n")
