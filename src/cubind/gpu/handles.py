"""Turn the generated API's handles into this package's subclasses of them."""

from __future__ import annotations

from typing import TypeVar

from cubind._support import Handle

_H = TypeVar("_H", bound=Handle)


def adopt(cls: type[_H], handle: Handle) -> _H:
    """Return `handle` as a `cls`, which takes its place as the owner."""
    adopted = cls._wrap(handle._address, handle._resource)
    adopted._owns = handle._owns
    return adopted
