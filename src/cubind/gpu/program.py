"""CUDA C++ source and what it compiles to. With a warm cache, NVRTC is not even loaded."""

from __future__ import annotations

import os
import sys

from cubind._typing import Any, NamedTuple
from cubind.gpu import cache

_SEARCH_VARIABLES = (
    *("CUBIND_NVRTC_LIBRARY", "CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"),
    "PATH" if sys.platform == "win32" else "LD_LIBRARY_PATH",
)
_READERS = (
    "compiler.py",
    "includes.py",
    "mangling.py",
    "program.py",
    os.path.join("..", "_support", "signatures.py"),
)

Entry = tuple[str, list[str], list[tuple[Any, ...]] | None]
"""A kernel's symbol, its names, and the fields of each `Parameter` if they are known."""


class Compiled(NamedTuple):
    image: bytes
    kernels: list[Entry]
    variables: list[str]
    """The module's variables that its code refers to."""
    log: str


class Program(NamedTuple):
    source: str
    name: str
    options: tuple[str, ...]
    architecture: int
    names: tuple[str, ...] = ()
    """The templates to instantiate."""

    def compile(self) -> Compiled:
        key = tuple(self), _toolchain()
        if stored := cache.load(key):
            return Compiled(*stored)
        from cubind.gpu import compiler

        compiled, files = compiler.compile_for_cache(self)
        if files is not None:
            cache.store(key, files, tuple(compiled))
        return compiled


def _toolchain() -> object:
    """Describe what decides which NVRTC and headers are found, and how their output is read."""
    paths = [os.path.join(folder, "nvidia", "cu13", "include") for folder in sys.path]
    paths += [os.path.join(os.path.dirname(__file__), name) for name in _READERS]
    stamps = [(path, found) for path in paths if (found := cache.stamp(path, by_content=False))]
    return sys.prefix, stamps, [os.environ.get(name) for name in _SEARCH_VARIABLES]
