"""Run groups of benchmarks, by default all but `functions`, and print their tables as Markdown."""

from __future__ import annotations

import argparse
import os
import platform
import subprocess
import sys
import traceback
from importlib import import_module, metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks import empty_driver
from cubind import _compiled
from cubind import driver as cu
from cubind.errors import CudaError, LibraryNotFoundError

_PACKAGES = ("cffi", "cuda-bindings", "cuda-core", "cupy-cuda13x", "nvmath-python", "torch")
_ON_REQUEST = {"functions"}  # it needs the generator, and gains nothing from a GPU


def groups() -> list[str]:
    paths = sorted(Path(__file__).parent.glob("[!_]*.py"))
    return [path.stem for path in paths if "\ndef tables(" in path.read_text()]


def _gpu() -> str:
    try:
        cu.cuInit()
    except (LibraryNotFoundError, CudaError):
        return "No GPU"
    major, minor = divmod(cu.cuDriverGetVersion() // 10, 100)
    return f"{cu.cuDeviceGetName(cu.cuDeviceGet(0))}, driver for CUDA {major}.{minor}"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(names, platform.machine())}, {os.cpu_count()} cores"


def machine() -> str:
    packages = [
        f"{name} {found.version}"
        for name in _PACKAGES
        for found in list(metadata.distributions(name=name))[:1]
    ]
    software = ", ".join([f"Python {platform.python_version()}", *packages])
    build = "compiled" if _compiled.modules_of(_compiled.CORE) else "plain"
    return f"{_gpu()}; {_processor()}; {software}; cubind's {build} build."


def _on_empty_driver(chosen: list[str]) -> int:
    with TemporaryDirectory() as folder:
        empty_driver.build(Path(folder))
        path = os.pathsep.join(filter(None, [folder, os.getenv("LD_LIBRARY_PATH")]))
        command = [sys.executable, "-m", "benchmarks", *chosen]
        return subprocess.call(command, env=os.environ | {"LD_LIBRARY_PATH": path})


def main() -> int:
    known = groups()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(known))
    parser.add_argument("--empty-driver", action="store_true", help="time the bindings with no GPU")
    given = parser.parse_args()
    if given.empty_driver:
        return _on_empty_driver(given.groups or ["driver", "objects"])
    chosen = given.groups or [name for name in known if name not in _ON_REQUEST]
    if unknown := set(chosen) - set(known):
        parser.error(f"no group {', '.join(sorted(unknown))}; there are: {', '.join(known)}")
    print(machine(), end="\n\n")
    failed = False
    for name in chosen:
        start = perf_counter()
        try:
            for table in import_module(f"benchmarks.{name}").tables():
                print(table, end="\n\n", flush=True)
        except LibraryNotFoundError as error:
            print(f"The group {name} cannot run. {error}\n", file=sys.stderr)
            failed = True
        except Exception:  # the other groups' figures are still worth having
            traceback.print_exc()
            failed = True
        print(f"The group {name} took {perf_counter() - start:.0f} s.\n", file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
