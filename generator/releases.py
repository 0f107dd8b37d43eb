"""Release numbers, and the record of which declarations each release has."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

ASKED = r"[0-9]{1,4}(\.[0-9]{1,4}){1,3}"
"""A release, or one update of it."""


class Release(NamedTuple):
    major: int
    minor: int

    @classmethod
    def parse(cls, text: str) -> Release:
        major, minor, *_ = text.split(".")
        return cls(int(major), int(minor))

    @classmethod
    def from_stamp(cls, stamp: int) -> Release:
        """13020 is 13.2."""
        return cls(stamp // 1000, stamp % 1000 // 10)

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


def covers(since: Release | None, until: Release | None, release: Release | None) -> bool:
    """Whether `release` is in the range. One that is not known counts as the newest."""
    if release is None:
        return until is None
    after, before = since is None or since <= release, until is None or release <= until
    came_back = since and until and until < since
    return (after or before) if came_back else (after and before)


@dataclass(frozen=True)
class History:
    """The first and the last release of each declaration that some release lacks."""

    since: Mapping[str, Release] = field(default_factory=dict)
    until: Mapping[str, Release] = field(default_factory=dict)

    def may_lack(self, release: Release | None) -> set[str]:
        return {
            name
            for name in self.since.keys() | self.until.keys()
            if release is None or not covers(self.since.get(name), self.until.get(name), release)
        }
