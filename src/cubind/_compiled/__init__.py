"""The compiled call paths, where the package was built with a C compiler.

Each module is named after the digest of its declarations, so that it can serve no others.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any


def load(name: str) -> Any:
    """Return the compiled module's `lib`, or None if it was not built."""
    try:
        return import_module(f"{__name__}.{name}").lib
    except ModuleNotFoundError:
        return None
