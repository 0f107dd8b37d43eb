"""Glue to the generated API."""

from __future__ import annotations

from typing import TypeVar

from cubind._support import Handle

_H = TypeVar("_H", bound=Handle)


def adopt(cls: type[_H], handle: Handle) -> _H:
    """Return `handle` as a `cls`, which takes its place as the owner."""
    return cls.__new__(cls)._become(handle)


def made_by(given: object, method: str, handle: str) -> TypeError:
    """Explain that an object of this layer needs more than an address."""
    return TypeError(
        f"a gpu.{type(given).__name__} comes from {method}. "
        f"To borrow an address, use cubind.driver.{handle}(address)"
    )
