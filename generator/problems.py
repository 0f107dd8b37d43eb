"""What is wrong with the input, collected so that one run reports all of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any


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


@dataclass(frozen=True)
class Paste:
    """Keys to add below `path` in a YAML file, or a line to add to a text file."""

    file: str
    path: tuple[Any, ...]
    text: str

    def __str__(self) -> str:
        below = f", under {' > '.join(map(str, self.path))}" * bool(self.path)
        return f"Suggested for {self.file}{below}:\n" + _indented(self.text)


class Unreviewed(Problem):
    """A declaration that the specs do not cover. Bindings can be made without it."""

    def __init__(self, place: Place, message: str, name: str, about: Any = None) -> None:
        super().__init__(place, message)
        self.name = name
        self.about = about
        """What `suggestions` needs to know."""
        self.declaration = ""
        self.pastes: list[Paste] = []

    def __str__(self) -> str:
        details = [*filter(None, [self.declaration]), *map(str, self.pastes)]
        return "\n".join([super().__str__(), *map(_indented, details)])


def _indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())


class GenerationError(Exception):
    def __init__(self, problems: Iterable[Problem]) -> None:
        ordered = sorted(problems, key=lambda problem: problem.place)
        self.found = list({str(problem): problem for problem in ordered}.values())
        self.problems = list(map(str, self.found))
        super().__init__("\n".join(self.problems))


class Problems:
    def __init__(self) -> None:
        self.found: list[Problem] = []
        self.unreviewed: list[Unreviewed] = []

    @property
    def unreviewed_names(self) -> set[str]:
        return {problem.name for problem in self.unreviewed}

    def add(self, place: Place, message: str) -> None:
        self.found.append(Problem(place, message))

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Note a problem that the block raises, and carry on after the block."""
        try:
            yield
        except Unreviewed as problem:
            self.unreviewed.append(problem)
        except Problem as problem:
            self.found.append(problem)

    def raise_if_any(self) -> None:
        if self.found:
            raise GenerationError([*self.found, *self.unreviewed])


def did_you_mean(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), n=3)
    return f" Did you mean {' or '.join(close)}?" if close else ""


def shown(path: Path) -> str:
    """Spell a path without links, and from the working directory if it is below that."""
    real, here = path.resolve(), Path.cwd().resolve()
    return str(real.relative_to(here) if real.is_relative_to(here) else real)
