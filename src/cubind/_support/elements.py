"""What the math libraries' generated code calls, kept apart so that no other library imports it."""

from __future__ import annotations

from cubind._support.batches import Batch
from cubind._support.scalars import PACKERS, ScalarResult, scalar
from cubind._support.typed_memory import (
    fitting,
    item_size,
    require_element,
    typed_device,
    typed_either,
    typed_host,
)
from cubind._typing import Any

__all__ = [
    "PACKERS",
    "Batch",
    "ScalarResult",
    "fitting",
    "item_size",
    "require_element",
    "scalar",
    "typed_device",
    "typed_either",
    "typed_host",
    "with_initial",
]


def with_initial(cls: Any, **initial: Any) -> None:
    """Have a struct's constructor start from these values instead of from zeros."""
    plain = cls.__init__
    cls.__init__ = lambda self, /, **values: plain(self, **(initial | values))
