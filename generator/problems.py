"""What is wrong with the input, collected so that one run reports all of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Problem(Exception):
    def __init__(self, place: Place, message: str) -> None:
        super().__init__(f"{place}: {message}")
        self.place = place


class GenerationError(Exception):
    def __init__(self, problems: Iterable[Problem]) -> None:
        ordered = sorted(problems, key=lambda problem: problem.place)
        self.problems = list(dict.fromkeys(map(str, ordered)))
        super().__init__("\n".join(self.problems))


class Problems:
    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, place: Place, message: str) -> None:
        self.found.append(Problem(place, message))

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Note a problem that the block raises, and carry on after the block."""
        try:
            yield
        except Problem as problem:
            self.found.append(problem)

    def raise_if_any(self) -> None:
        if self.found:
            raise GenerationError(self.found)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), n=3)
    return f" Did you mean {' or '.join(close)}?" if close else ""


def shown(path: Path) -> str:
    """Spell a path without links, and from the working directory if it is below that."""
    real, here = path.resolve(), Path.cwd().resolve()
    return str(real.relative_to(here) if real.is_relative_to(here) else real)
