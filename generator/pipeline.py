"""The generator from end to end: a folder of specs in, a package out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from cffi import CDefError, FFIError, VerificationError

from cubind.generator import model, toolkit
from cubind.generator.ctree import Header
from cubind.generator.facts import facts_of
from cubind.generator.fetch import fetch
from cubind.generator.header import read_header
from cubind.generator.ledger import Ledger
from cubind.generator.migration import migrate_library
from cubind.generator.output import Package, not_ours
from cubind.generator.problems import (
    GenerationError,
    Place,
    Problem,
    Problems,
    Unreviewed,
    did_you_mean,
    shown,
)
from cubind.generator.releases import Release
from cubind.generator.render import render, render_facts
from cubind.generator.resolve import resolve, version_of
from cubind.generator.spec import Spec, load_library, load_topics
from cubind.generator.toolkit import Toolkit
from cubind.generator.unreviewed import signatures, to_leave_out
from cubind.generator.values import Values

SPECS = Path(__file__).with_name("specs")
"""The specs that come with cubind."""


def spec_folders(specs: Path, names: Sequence[str] = ()) -> list[Path]:
    """Return the folders of these libraries, or of all. `specs` may be one library's own."""
    paths = sorted([*specs.glob("library.yaml"), *specs.glob("*/library.yaml")])
    found = {path.parent.resolve().name: path.parent for path in paths}
    unknown = [
        f"has no library {name}.{did_you_mean(name, found)}" for name in names if name not in found
    ]
    if unknown or not found:
        raise GenerationError(
            Problem(Place(str(specs)), text) for text in unknown or ["has no library.yaml"]
        )
    return [found[name] for name in names or found]


def chosen_folders(specs: Path, names: Sequence[str], builder: Builder) -> list[Path]:
    """Return the folders of these libraries, or of all that serve the builder's release."""
    kit = builder.toolkit(specs)
    if kit and builder.release and not names and Release.parse(builder.release) < kit.pinned:
        names = kit.spec.libraries
    return spec_folders(specs, names)


def include_folders(spec: Spec, include: Sequence[Path] = ()) -> list[Path]:
    """Return where a library's headers are, and those of the libraries that it uses."""
    if include:
        return list(include)
    folders = fetch(spec.wheels, (spec.source / "wheels").place)
    return folders + [folder for used in spec.used.values() for folder in include_folders(used)]


class Resolved(NamedTuple):
    api: model.Api
    values: Values
    """The header and the specs that it came from."""


class Builder:
    """Resolves libraries, each once however many others use it.

    `release` picks the wheels to read or, with `include`, says which release that holds.
    """

    def __init__(
        self,
        include: Sequence[Path] = (),
        release: str | None = None,
        skip_unreviewed: bool = False,
    ) -> None:
        self.include, self.release, self.skip_unreviewed = include, release, skip_unreviewed
        self.unreviewed: dict[Path, list[Unreviewed]] = {}
        self._done: dict[Path, Resolved | GenerationError] = {}
        self._toolkits: dict[Path, Toolkit] = {}

    def resolve(self, folder: Path) -> Resolved:
        """Resolve one library, or raise a `GenerationError` with every problem found."""
        resolved = self._without_unreviewed(folder)
        folders = [spec.folder.resolve() for spec in with_used(resolved.values.spec)]
        unreviewed = [problem for key in folders for problem in self.unreviewed[key]]
        if unreviewed and not self.skip_unreviewed:
            raise GenerationError(unreviewed)
        return resolved

    def resolve_all(self, folders: Sequence[Path]) -> list[Resolved]:
        resolved, problems = [], []
        for folder in folders:
            try:
                resolved.append(self.resolve(folder))
            except GenerationError as error:
                problems += error.found
        if problems:
            raise GenerationError(problems)
        return resolved

    def new_ledger(self, values: Values) -> list[tuple[Path, str]]:
        """Return signatures.txt if it needs updating, which only the specs' own headers can do."""
        spec = values.spec
        foreign = self.release or (self.include and spec.library.wheels)
        if foreign or self.unreviewed[spec.folder.resolve()]:
            return []
        ledger = Ledger(spec.folder)
        declared = {name: text for name, text, _ in signatures(values)}
        text = ledger.updated(declared, filter(values.names.is_absent, ledger.lines))
        if text == ledger.text:
            return []
        if ledger.is_foreign:
            raise not_ours(ledger.path)
        return [(ledger.path, text)]

    def toolkit(self, specs: Path) -> Toolkit | None:
        """Return the toolkit of the libraries in the folder `specs`."""
        key = specs.resolve()
        if key not in self._toolkits and (key / toolkit.FILE).exists():
            self._toolkits[key] = Toolkit(key, self.release)
        return self._toolkits.get(key)

    def _without_unreviewed(self, folder: Path) -> Resolved:
        key = folder.resolve()
        if key not in self._done:
            self._done[key] = GenerationError([Problem(Place(shown(folder)), "it uses itself")])
            try:
                self._done[key] = self._resolve(folder)
            except GenerationError as error:
                self._done[key] = error
        result = self._done[key]
        if isinstance(result, GenerationError):
            raise result
        return result

    def read(
        self, folder: Path, problems: Problems, used: Callable[[Path], Spec]
    ) -> tuple[Spec, Header]:
        """Read a library's header, and the specs for its release."""
        spec = load_library(folder, problems)
        migrate_library(spec, SPECS / "driver", problems)
        for name in spec.library.uses:
            beside = folder.resolve().with_name(name)
            spec.used[name] = used(beside if beside.is_dir() else SPECS / name)
        kit = self.toolkit(folder.resolve().parent)
        if kit and not self.include:
            spec.wheels = kit.wheels(spec.wheels)
        elif self.release and not self.include:
            message = f"has no {toolkit.FILE} to say where release {self.release} is"
            raise Problem(Place(shown(folder.resolve().parent)), message)
        place = (spec.source / "headers").place
        header = read_header(spec.library, include_folders(spec, self.include), place)
        stated = version_of(spec, header)
        if kit is None or spec.name in kit.spec.libraries:
            spec.supported = kit.releases if kit else []
            pinned = kit.pinned if kit and not self.include else None
            asked = Release.parse(self.release) if self.release else None
            spec.release = asked or stated or pinned
        load_topics(spec, problems)
        return spec, header

    def _resolve(self, folder: Path) -> Resolved:
        problems = Problems()
        with problems.collect():
            spec, header = self.read(
                folder, problems, lambda other: self._without_unreviewed(other).values.spec
            )
            used = {n: self._without_unreviewed(s.folder).values for n, s in spec.used.items()}
            values = Values(header, spec, problems, used)
            api = resolve(values)
            self.unreviewed[folder.resolve()] = problems.unreviewed
            # Leaving one thing out can expose another, such as a union that it was the tag of.
            while missing := to_leave_out(values) - values.left_out:
                missing |= values.left_out
                values = Values(header, spec, Problems(), used)
                values.left_out = missing
                try:
                    api = resolve(values)
                except GenerationError as error:
                    raise GenerationError([*problems.unreviewed, *error.found]) from None
            return Resolved(api, values)
        raise GenerationError([*problems.found, *problems.unreviewed])


def with_used(spec: Spec) -> list[Spec]:
    """List a library and, after it, those that it builds on."""
    return [spec, *(inner for used in spec.used.values() for inner in with_used(used))]


def build_api(folder: Path, include: Sequence[Path] = ()) -> model.Api:
    return Builder(include).resolve(folder).api


def facts_package(resolved: Resolved) -> Package:
    spec = resolved.values.spec
    return render_facts(facts_of(resolved.api, spec.library.facts, (spec.source / "facts").place))


def package_of(resolved: Resolved, prefix: str) -> Package:
    try:
        return render(resolved.api, prefix + resolved.api.name)
    except (CDefError, FFIError, VerificationError, NotImplementedError) as error:
        message = f"cffi cannot declare these headers: {' '.join(str(error).split())[:300]}"
        raise Problem((resolved.values.spec.source / "headers").place, message) from None
