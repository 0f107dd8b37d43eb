"""Pin another release: its wheels, their hashes, and what it brought and dropped."""

from __future__ import annotations

import io
import textwrap
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from cubind.generator import fetch, ledger, toolkit
from cubind.generator.ctree import Header
from cubind.generator.naming import Names
from cubind.generator.output import not_ours, with_comments
from cubind.generator.pipeline import Builder, spec_folders, with_used
from cubind.generator.problems import Place, Problem, Problems, shown
from cubind.generator.releases import History, Release
from cubind.generator.spec import HISTORY, Spec

_BANNER = """\
# The first and last release of each declaration that some release lacks. `cubind pin` writes it.
# Whatever the other specs say about a declaration is ignored in the releases that lack it.
"""


def read_all(specs: Path, builder: Builder) -> dict[str, tuple[Spec, Header]]:
    """Read every library without resolving it, since nothing new has been reviewed yet."""

    @cache
    def read(folder: Path) -> tuple[Spec, Header]:
        problems = Problems()
        found = builder.read(folder, problems, lambda other: read(other.resolve())[0])
        problems.raise_if_any()
        return found

    return {folder.name: read(folder.resolve()) for folder in spec_folders(specs)}


def pin(specs: Path, asked: str) -> dict[Path, str]:
    """Return the new text of each file that changes."""
    builder, release = Builder(release=asked), Release.parse(asked)
    kit = builder.toolkit(specs)
    if kit is None:
        raise Problem(Place(shown(specs)), f"has no {toolkit.FILE}")
    if release < kit.pinned:
        message = f"{kit.pinned} is pinned; to generate for {release}, pass --cuda {release}"
        raise Problem((kit.source / "releases").place, message)
    old, new = read_all(specs, Builder()), read_all(specs, builder)
    files = _library_files(new)
    for name in kit.spec.libraries:
        (spec, before), after = old[name], new[name][1]
        # A later update of the pinned release counts as that release.
        last = kit.pinned if release > kit.pinned else [release, *kit.releases[:-1]][-1]
        history = extended(
            spec.history, declared(spec, before), declared(spec, after), last, release
        )
        path = spec.folder / HISTORY
        written = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
        files[path] = history_text(history, written)
        files |= _dated_signatures(spec, after, last)
    if release > kit.pinned:
        text = (specs / toolkit.FILE).read_text(encoding="utf-8-sig").splitlines(keepends=True)
        listed = ", ".join(map(str, [*kit.releases, release]))
        first = (kit.source / "releases").place.line - 1
        last_line = (kit.source / "releases" / (len(kit.releases) - 1)).place.line
        comments = with_comments("", "".join(text[first:last_line]))
        text[first:last_line] = [f"{comments}releases: [{listed}]\n"]
        files[specs / toolkit.FILE] = "".join(text)
    return {
        p: text for p, text in files.items() if not p.exists() or p.read_bytes() != text.encode()
    }


def declared(spec: Spec, header: Header) -> dict[str, str | None]:
    return Names(header, spec, Problems(), {}).declared


def extended(
    history: History,
    before: Mapping[str, str | None],
    after: Mapping[str, str | None],
    last: Release,
    release: Release,
) -> History:
    def only(these: Mapping[str, str | None], others: Mapping[str, str | None]) -> list[str]:
        names = these.keys() - others.keys()
        return [name for name in names if these[name] not in names]  # the whole implies its parts

    return History(
        {**history.since, **dict.fromkeys(only(after, before), release)},
        {**history.until, **dict.fromkeys(only(before, after), last)},
    )


def history_text(history: History, old: str = "") -> str:
    lines = []
    for key, dates in (("since", history.since), ("until", history.until)):
        lines += [f"{key}:"] * bool(dates)
        for release in sorted(set(dates.values())):
            names = ", ".join(sorted(name for name in dates if dates[name] == release))
            wrapped = textwrap.wrap(names, 96, break_long_words=False)
            lines += [f"  {release}: [", *(f"    {line}" for line in wrapped), "    ]"]
    return with_comments(_BANNER, old) + "".join(f"{line}\n" for line in lines)


def _dated_signatures(spec: Spec, header: Header, last: Release) -> dict[Path, str]:
    """End the lines that the new release supersedes, so that their return would be noticed."""
    known, lines = ledger.Ledger(spec.folder), []
    if known.is_foreign:
        raise not_ours(known.path)
    for name, listed in known.lines.items():
        function = header.functions.get(name)
        for line in listed:
            stale = function and not line.until and line.declaration != function.declaration
            lines.append(line._replace(until=last) if stale else line)
    return {known.path: ledger.text_of(lines, known.text)} if lines else {}


def _library_files(libraries: Mapping[str, tuple[Spec, Header]]) -> dict[Path, str]:
    """Pin the headers that were pinned before, and those that have to be read besides."""
    pins: dict[tuple[str, int], tuple[Path, set[str]]] = {}
    for spec, _ in libraries.values():
        folders = fetch.fetch(spec.wheels, spec.source.place)
        for index, (old, folder) in enumerate(zip(spec.library.wheels, folders, strict=True)):
            pins[spec.name, index] = folder, {n for n in old.headers if (folder / n).is_file()}
    for spec, header in libraries.values():
        reach = [pins[s.name, index] for s in with_used(spec) for index in range(len(s.wheels))]
        for file in map(Path, header.files):
            homes = [
                (file.relative_to(folder).as_posix(), names)
                for folder, names in reach
                if file.is_relative_to(folder)
            ]
            if homes and not any(name in names for name, names in homes):
                homes[0][1].add(homes[0][0])
    return {
        spec.folder / "library.yaml": _repinned(
            spec, [pins[name, at] for at in range(len(spec.wheels))]
        )
        for name, (spec, _) in libraries.items()
        if spec.wheels != spec.library.wheels
    }


def _repinned(spec: Spec, pins: list[tuple[Path, set[str]]]) -> str:
    """Rewrite `wheels`, and leave the rest of library.yaml as it is written."""
    lines = (spec.folder / "library.yaml").read_text(encoding="utf-8-sig").splitlines(keepends=True)
    document = spec.source.document
    start = document.lines["wheels",] - 1
    later = [
        line - 1 for path, line in document.lines.items() if len(path) == 1 and line - 1 > start
    ]
    end = min(later, default=len(lines))
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1000
    yaml.indent(mapping=2, sequence=4, offset=2)
    data: Any = yaml.load("".join(lines[start:end]))
    for written, wheel, (folder, names) in zip(data["wheels"], spec.wheels, pins, strict=True):
        written["name"], written["version"] = wheel.name, wheel.version
        for name in written["headers"].keys() - names:
            del written["headers"][name]
        for name in sorted(names):
            written["headers"][name] = fetch.digest((folder / name).read_bytes())
    yaml.dump(data, text)
    return "".join([*lines[:start], text.getvalue(), *lines[end:]])
