"""Compare two resolved APIs, and say in Markdown what a reviewer needs to know."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from cubind.generator import model
from cubind.generator.descriptions import meanings
from cubind.generator.pipeline import Resolved
from cubind.generator.problems import Place
from cubind.generator.wrappers import wrapper

# Changing one of these cannot break a caller.
_HARMLESS = {"note", "since", "link", "deprecated", "prototype", "topic", "path", "hidden"}
_LONG = 120
_PARTS = {"parameters", "fields", "members", "cases"}


@dataclass
class _Declaration:
    place: Place
    words: Mapping[str, str]
    """The meaning of each part. The part "" is the whole."""
    models: dict[str, Any] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    python: tuple[list[str], str] | None = None


class Detail(NamedTuple):
    aspect: str
    text: str
    breaking: bool
    place: Place | None = None


class Change(NamedTuple):
    library: str
    heading: str
    verb: str
    place: Place
    details: list[Detail]

    @property
    def breaking(self) -> bool:
        return self.verb == "Removed" or any(detail.breaking for detail in self.details)


def code(text: object) -> str:
    """Return a code span, in which nothing is taken for Markdown or HTML."""
    line = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`" if line else "nothing"


def _declarations(resolved: Resolved) -> dict[str, _Declaration]:
    api, spec, header = resolved.api, resolved.values.spec, resolved.values.header
    things: dict[str, Any] = {f"handle {handle.name}": handle for handle in api.handles}
    things |= {f"function {function.name}": function for function in api.functions}
    sorts = {
        model.EnumType: "enum",
        model.StructType: "struct",
        model.CallbackType: "callback",
        model.Table: "table",
    }
    things |= {f"{sorts[type(d)]} {d.name}": d for d in api.declarations}
    found = {}
    for heading, words in meanings(api).items():
        name, thing = heading.partition(" ")[2], things.get(heading)
        if getattr(thing, "home", None) or name == spec.library.version:
            continue  # another library's, or bound to differ
        macro = header.macros.get(name)
        place = macro.place if macro else (spec.source / "handles" / name).place
        found[heading] = declaration = _Declaration(
            getattr(thing, "place", place), words, {"": thing}
        )
        for part in (*getattr(thing, "parameters", ()), *getattr(thing, "fields", ())):
            if isinstance(part, model.Parameter | model.Field):
                declaration.models[part.name], declaration.places[part.name] = part, part.place
        if isinstance(thing, model.Table):
            declaration.models |= dict(thing.cases)
        if isinstance(thing, model.Function) and not (thing.skip or thing.manual):
            built = wrapper(thing, api.status)
            results = ", ".join(f"{key}: {annotation}" for key, annotation in built.fields)
            declaration.python = built.signature, f"({results})" if results else built.returns
    return found


def _facts(thing: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield each value in a part of the model, but none of its places or its own parts."""
    if is_dataclass(thing):
        for name in (f.name for f in fields(thing)):
            if name != "place" and (path or name not in _PARTS):
                yield from _facts(getattr(thing, name), f"{path}.{name}".lstrip("."))
    else:
        yield path, re.sub(r"place=Place\(.*?line=\d+\)", "", repr(thing))


def _signature(python: tuple[list[str], str] | None) -> str:
    return f"({', '.join(python[0])}) -> {python[1]}" if python else ""


def _transition(was: str, now: str) -> str:
    """Show a change, without the clauses that a long text keeps."""
    if len(was) > _LONG and (kept := set(was.split(", ")) & set(now.split(", "))):
        was, now = (
            ", ".join(["…", *(clause for clause in text.split(", ") if clause not in kept)])
            for text in (was, now)
        )
    return f"{code(was)} → {code(now)}"


def _extends(old: tuple[list[str], str] | None, new: tuple[list[str], str] | None) -> bool:
    """Whether every call of the old signature means the same with the new one."""
    if old is None or new is None:
        return old is None
    pairs = zip(old[0], new[0], strict=False)
    kept = all(after == before or after.startswith(f"{before} = ") for before, after in pairs)
    optional = all(" = " in extra or extra == "*" for extra in new[0][len(old[0]) :])
    return kept and optional and len(new[0]) >= len(old[0]) and old[1] == new[1]


def _details(heading: str, old: _Declaration, new: _Declaration) -> Iterator[Detail]:
    if old.python != new.python:
        text = f"{code(_signature(old.python))} → {code(_signature(new.python))}"
        yield Detail("Python", text, not _extends(old.python, new.python))
    is_function = heading.startswith("function ")
    newly_bound = is_function and old.python is None and new.python is not None
    for part in dict.fromkeys(["", *new.words, *old.words]):
        was, now = old.words.get(part, ""), new.words.get(part, "")
        before, after = (dict(_facts(side.models.get(part))) for side in (old, new))
        keys = [key for key in before | after if before.get(key) != after.get(key)]
        roots = {key.partition(".")[0] for key in keys}
        label, place = f"{code(part)}: " * bool(part), new.places.get(part)
        if part and part not in old.words:
            yield Detail("Added", label + code(now), is_function and not newly_bound, place)
        elif part and part not in new.words:
            yield Detail("Removed", label + code(was), True)
        elif was != now or roots - _HARMLESS:
            if was == now:  # the words leave some things unsaid
                was, now = (
                    ", ".join(f"{k} = {side.get(k)}" for k in keys) for side in (before, after)
                )
            layout = bool(roots & {"offset", "size", "alignment"})
            harmless = _HARMLESS | ({"default"} if before.get("default") == "None" else set())
            if roots == {"unions"} and set(was.split(", ")) < set(now.split(", ")):
                harmless.add("unions")  # it has only gained members
            breaking = not newly_bound and bool(not roots or roots - harmless)
            text = label + _transition(was, now)
            yield Detail("Layout" if layout else "Meaning", text, breaking, place)
        elif "deprecated" in roots and after["deprecated"] == "True":
            yield Detail("Meaning", "now deprecated", False)


def changes(library: str, old: Resolved | None, new: Resolved | None) -> list[Change]:
    before, after = (_declarations(side) if side else {} for side in (old, new))
    found = []
    for heading in sorted(before | after):
        if heading not in after:
            found.append(Change(library, heading, "Removed", before[heading].place, []))
            continue
        now = after[heading]
        if heading not in before:
            details = [Detail("Python", code(_signature(now.python)), False)] if now.python else []
            details += [
                Detail("Meaning", f"{code(part)}: " * bool(part) + code(words), False)
                for part, words in now.words.items()
                if not (part and heading.startswith("enum "))
            ]
            found.append(Change(library, heading, "Added", now.place, details))
        elif details := list(_details(heading, before[heading], now)):
            found.append(Change(library, heading, "Changed", now.place, details))
    return found


class Links(NamedTuple):
    """Spells places: spec files, wherever they were read, are shown below `shown`."""

    roots: list[Path]
    shown: str
    url: str = ""

    def __call__(self, place: Place) -> str:
        path = Path(place.file).resolve()
        root = next((root for root in self.roots if path.is_relative_to(root)), None)
        if root is None:
            return code(Place(path.name, place.line))
        file = f"{self.shown}/{path.relative_to(root).as_posix()}"
        if root != self.roots[0]:  # the line is no longer there
            return f"{code(Place(file, place.line))} before"
        return f"[{code(Place(file, place.line))}]({self.url}{quote(file)}#L{place.line})"


def markdown(title: str, found: list[Change], notes: list[str], link: Links) -> str:
    sections = {
        "Breaking changes": [change for change in found if change.breaking],
        "Other changes": [c for c in found if not c.breaking and c.verb == "Changed"],
        "Additions": [change for change in found if change.verb == "Added"],
    }
    counts = ", ".join(f"{name.lower()}: {len(listed)}" for name, listed in sections.items())
    lines = [f"# {title}", "", f"{counts.capitalize()}." if found else "No changes."]
    lines += [line for note in notes for line in ("", note)]
    for name, listed in sections.items():
        lines += ["", f"## {name}", ""] * bool(listed)
        for change in listed:
            sort, _, declared = change.heading.partition(" ")
            subject = code(f"{change.library}.{declared}")
            lines.append(f"- {change.verb} {sort} {subject}, {link(change.place)}")
            for aspect, text, _, place in change.details:
                where = f", {link(place)}" if place and place != change.place else ""
                lines.append(f"  - {aspect}: {text}{where}")
    return "\n".join(lines)
