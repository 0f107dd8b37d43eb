"""Compile a program, unless the cache has it. With a warm cache, NVRTC is not even loaded."""

from __future__ import annotations

import os
import sys

from cubind.gpu import cache, compiler
from cubind.gpu.program import Compiled, Program

_SEARCH_VARIABLES = (
    *("CUBIND_NVRTC_LIBRARY", "CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"),
    "PATH" if sys.platform == "win32" else "LD_LIBRARY_PATH",
)
_READERS = (
    "compiler.py",
    "includes.py",
    "mangling.py",
    "program.py",
    os.path.join("..", "_support", "kernels", "signatures.py"),
)


def build(program: Program) -> Compiled:
    key = tuple(program), _toolchain()
    if stored := cache.load(key):
        return Compiled(*stored)
    compiled, files = compiler.compile_for_cache(program)
    if files is not None:
        cache.store(key, files, tuple(compiled))
    return compiled


def _toolchain() -> object:
    """Describe what decides which NVRTC and headers are found, and how their output is read."""
    paths = [os.path.join(folder, "nvidia", "cu13", "include") for folder in sys.path]
    paths += [os.path.join(os.path.dirname(__file__), name) for name in _READERS]
    stamps = [(path, found) for path in paths if (found := cache.stamp(path, by_content=False))]
    return sys.prefix, stamps, [os.environ.get(name) for name in _SEARCH_VARIABLES]
