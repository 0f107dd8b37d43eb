"""The bytes of a resource that one piece of work reads or writes."""

from __future__ import annotations

from typing import Any

_MOST_COMPARED = 8
"""Between longer lists, a set is quicker than comparing every pair."""


class Range:
    __slots__ = ("end", "history", "resource", "start", "writes")

    def __init__(self, resource: Any, history: Any, start: int, end: int, writes: bool) -> None:
        self.resource, self.start, self.end, self.writes = resource, start, end, writes
        self.history = history
        """Where uses of these bytes are recorded, if work on them is kept in order."""

    def is_like(self, other: Range) -> bool:
        if self.resource is not other.resource or self.writes != other.writes:
            return False
        return self.start == other.start and self.end == other.end

    def key(self) -> tuple[Any, int, int, bool]:
        return self.resource, self.start, self.end, self.writes


def includes(ranges: list[Range], others: list[Range]) -> bool:
    """Return whether each of `others` is among `ranges`, or is of memory that has been freed."""
    if len(ranges) > _MOST_COMPARED and others:
        return ranges == others or {each.key() for each in others} <= {r.key() for r in ranges}
    for other in others:
        for each in ranges:
            if each is other or each.is_like(other):
                break
        else:
            if other.resource.live or other.resource.references:
                return False
    return True
