"""signatures.txt: how each declaration read when its entry was written.

An entry names parameters, so it would go on fitting a function whose types or order had changed.
The generator adds the line of a new name by itself. Another line for a known name has to be pasted.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from cubind.generator.output import with_comments
from cubind.generator.problems import Place, Problem, shown
from cubind.generator.releases import Release, covers

FILE = "signatures.txt"

_BANNER = "# What each entry was reviewed against. `cubind generate` adds new names by itself.\n"
_LINE = re.compile(r"([\w.]+)(?: until (\d+\.\d+))?: (.+)")


class Line(NamedTuple):
    name: str
    declaration: str
    until: Release | None = None

    def __str__(self) -> str:
        return f"{self.name}{f' until {self.until}' * bool(self.until)}: {self.declaration}"


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self.lines: dict[str, list[Line]] = defaultdict(list)
        try:
            self.text = self.path.read_text(encoding="utf-8-sig", errors="replace")
        except FileNotFoundError:
            self.text = ""
        for number, text in enumerate(map(str.strip, self.text.split("\n")), 1):
            if found := _LINE.fullmatch(text):
                until = Release.parse(found[2]) if found[2] else None
                self.lines[found[1]].append(Line(found[1], found[3], until))
            elif text and not text.startswith("#"):
                raise Problem(Place(shown(self.path), number), "not `name: declaration`")

    @property
    def is_foreign(self) -> bool:
        """Whether the file is someone else's, which only happens to have this name."""
        return bool(self.text.strip()) and _BANNER.strip() not in self.text

    def changed_from(self, name: str, declaration: str, release: Release | None) -> str | None:
        """Return what was reviewed under this name, if that is something else."""
        lines = self.lines.get(name, [])
        known = [
            line.declaration for line in lines if not release or covers(None, line.until, release)
        ]
        return None if not lines or declaration in known else lines[-1].declaration

    def updated(self, declared: Mapping[str, str], keep: Iterable[str]) -> str:
        """Return the text with a line for each of `declared`, and no names but those and `keep`."""
        lines = [line for name in {*declared, *keep} for line in self.lines.get(name, ())]
        lines += [Line(name, text) for name, text in declared.items() if name not in self.lines]
        return text_of(lines, self.text)


def text_of(lines: Iterable[Line], old: str = "") -> str:
    listed = "".join(f"{text}\n" for text in sorted(set(map(str, lines))))
    return with_comments(_BANNER, old) + listed
