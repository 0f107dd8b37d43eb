"""When something was last used, on each stream."""

from __future__ import annotations

from typing import Any, Protocol

_FEWEST_PRUNED = 8


class Counter(Protocol):
    """What counts work: a timeline, or a stream in a capture."""

    finished: int

    def is_done(self, count: int) -> bool: ...


class _Use:
    __slots__ = ("count", "counter")

    def __init__(self, counter: Counter) -> None:
        self.counter, self.count = counter, 0


class LastUses:
    """The count of the last use, by `Counter`. The next use is likely on the same stream."""

    __slots__ = ("_all", "_latest", "_limit")

    def __init__(self) -> None:
        self._all: dict[Any, _Use] = {}
        self._latest: _Use | None = None
        self._limit = _FEWEST_PRUNED

    def note(self, counter: Counter, count: int) -> None:
        use = self._latest
        if use is None or use.counter is not counter:
            if len(self._all) > self._limit:
                self._prune()
            self._latest = use = self._all.setdefault(counter, _Use(counter))
        if count > use.count:
            use.count = count

    def items(self) -> list[tuple[Any, int]]:
        found = []
        for use in self._all.copy().values():
            found.append((use.counter, use.count))
        return found

    def are_all_on(self, counter: object) -> bool:
        if len(self._all) > 1:
            return False
        return self._latest is None or self._latest.counter is counter

    def unfinished(self) -> list[tuple[Any, int]]:
        return [(each, count) for each, count in self.items() if not each.is_done(count)]

    def _prune(self) -> None:
        """Forget finished uses whenever their number has doubled."""
        for use in list(self._all.values()):
            count = use.count
            if use.counter.is_done(count) and use.count == count and use is not self._latest:
                self._all.pop(use.counter, None)
        self._limit = max(_FEWEST_PRUNED, 2 * len(self._all))
