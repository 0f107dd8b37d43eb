"""The generator from end to end: a folder of specs in, a package out."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cubind.generator import model
from cubind.generator.fetch import fetch
from cubind.generator.header import read_header
from cubind.generator.problems import GenerationError, Place, Problem, Problems, did_you_mean, shown
from cubind.generator.resolve import resolve
from cubind.generator.spec import Spec, load_spec
from cubind.generator.values import Values

SPECS = Path(__file__).with_name("specs")
"""The specs that come with cubind."""

Package = Mapping[str, str]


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


def include_folders(spec: Spec, include: Sequence[Path] = ()) -> list[Path]:
    """Return where a library's headers are, and those of the libraries that it uses."""
    if include:
        return list(include)
    folders = fetch(spec.library.wheels, (spec.source / "wheels").place)
    return folders + [folder for used in spec.used.values() for folder in include_folders(used)]


class Resolved(NamedTuple):
    api: model.Api
    values: Values
    """The header and the specs that it came from."""


class Builder:
    """Resolves libraries, each once however many others use it."""

    def __init__(self, include: Sequence[Path] = ()) -> None:
        self.include = include
        self._done: dict[Path, Resolved | GenerationError] = {}

    def resolve(self, folder: Path) -> Resolved:
        """Resolve one library, or raise a `GenerationError` with every problem found."""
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

    def _resolve(self, folder: Path) -> Resolved:
        problems = Problems()
        used: dict[str, Values] = {}

        def use(name: str) -> Spec:
            beside = folder.resolve().with_name(name)
            used[name] = self.resolve(beside if beside.is_dir() else SPECS / name).values
            return used[name].spec

        with problems.collect():
            spec = load_spec(folder, problems, use)
            place = (spec.source / "headers").place
            header = read_header(spec.library, include_folders(spec, self.include), place)
            values = Values(header, spec, problems, used)
            return Resolved(resolve(values), values)
        raise GenerationError(problems.found)


def build_api(folder: Path, include: Sequence[Path] = ()) -> model.Api:
    return Builder(include).resolve(folder).api


def differences(folder: Path, package: Package) -> list[Path]:
    """List the files of a package on disk that are missing, outdated or left over."""
    present = {path.name: path for path in folder.glob("*") if path.is_file()}
    return [
        folder / name
        for name in sorted(present.keys() | package.keys())
        if name not in present
        or name not in package
        or present[name].read_bytes() != package[name].encode()
    ]


def write(folder: Path, package: Package) -> None:
    """Replace a generated package as a whole, so that it is never half written."""
    if (
        any(p.name != "__pycache__" for p in folder.glob("*"))
        and not (folder / "listing.txt").exists()
    ):
        raise GenerationError(
            [Problem(Place(str(folder)), "holds files that cubind did not generate")]
        )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        for name, text in package.items():
            (new / name).write_bytes(text.encode())
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                shutil.move(old, folder)
