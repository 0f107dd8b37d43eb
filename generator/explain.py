"""Show one declaration at every stage: in C, in its spec, resolved, and in Python."""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from cubind.generator import ctree, model
from cubind.generator.descriptions import meanings
from cubind.generator.ledger import Ledger
from cubind.generator.pipeline import Builder, Resolved
from cubind.generator.problems import Place, Problem, shown
from cubind.generator.render import render
from cubind.generator.spec import Item, Source


def explain(name: str, folders: Sequence[Path], builder: Builder) -> str:
    known: dict[str, str] = {}
    # Start with the library that is likeliest to have it, and the others need not be read.
    for folder in sorted(folders, key=lambda folder: name not in Ledger(folder).lines):
        resolved = builder.resolve(folder)
        headings = _headings(resolved.api)
        if name in headings:
            return "\n\n".join(_sections(headings[name], resolved))
        known |= {other.lower(): other for other in headings}
    close = [known[other] for other in get_close_matches(name.lower(), known, n=3)]
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise Problem(Place(shown(folders[0].parent)), f"no library has {name}.{hint}")


def _headings(api: model.Api) -> dict[str, str]:
    """Map each name that Python has to the declaration that explains it."""
    found = {heading.partition(" ")[2]: heading for heading in meanings(api)}
    for function in api.functions:
        found.setdefault(function.symbol, found[function.name])
    for declared in (*api.declarations, *api.handles):
        others = [*getattr(declared, "aliases", ()), *dict(getattr(declared, "members", ()))]
        for name in others:
            found.setdefault(name, found[declared.name])
        if getattr(declared, "home", None):
            found = {name: to for name, to in found.items() if name not in (declared.name, *others)}
    return found


def _section(title: str, text: str) -> str:
    return f"{title}\n{textwrap.indent(text, '    ')}"


def _sections(heading: str, resolved: Resolved) -> Iterator[str]:
    api, values = resolved
    sort, _, name = heading.partition(" ")
    yield f"{sort} {api.name}.{name}"
    key = next((k for k, r in values.names.records.items() if values.names.types[r] == name), name)
    if function := values.header.functions.get(name):
        yield _section(f"C, {_short(function.place)}", function.prototype + ";")
    elif record := values.names.records.get(key):
        members = [ctree.declare(member) for member in ctree.flatten(record)]
        yield _section(f"C, {_short(record.place)}", "\n".join(members))
    item: Item[Any] | None = getattr(values.spec, f"{sort}s", {}).get(key)
    if item:
        yield _section(f"Spec, {item.source.place}", _written(item.source))
    elif name in values.spec.library.handles:
        source = values.spec.source / "handles" / name
        yield _section(f"Spec, {source.place}", _written(source))
    parts = meanings(api)[heading].items()
    if lines := [f"{part}: {words}" if part else words for part, words in parts]:
        yield _section("Meaning", "\n".join(lines))
    for file, text in render(api, f"cubind.{api.name}").items():
        if file.endswith(".py") and (f"def {name}(" in text or f"class {name}(" in text):
            for node in ast.parse(text).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
                    source_text = ast.get_source_segment(text, node) or ""
                    yield _section(f"Python, {api.name}/{file}:{node.lineno}", source_text)


def _short(place: Place) -> Place:
    return Place(Path(place.file).name, place.line)


def _written(source: Source) -> str:
    """Return an entry as its file has it: its line, and the deeper ones that follow."""
    first, *rest = source.document.text.splitlines()[source.place.line - 1 :]
    margin, lines = len(first) - len(first.lstrip()), [first]
    for line in rest:
        if line[: margin + 1].strip() not in ("", ":"):
            break
        lines.append(line)
    return textwrap.dedent("\n".join(lines)).rstrip()
