"""CUDA C++ source, and what it compiles to."""

from __future__ import annotations

from typing import Any, NamedTuple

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
