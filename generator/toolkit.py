"""Find the wheels of any release, from the requirements of the toolkit's own package."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from packaging.metadata import parse_email
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from cubind.generator import fetch
from cubind.generator.problems import Problem, Problems
from cubind.generator.releases import Release
from cubind.generator.schema import ToolkitSpec, Wheel
from cubind.generator.spec import Source, validate
from cubind.generator.yamlfile import read_yaml

FILE = "toolkit.yaml"


class Toolkit:
    """The toolkit.yaml beside the libraries. `asked` is a release, such as 13.2 or 13.2.1."""

    def __init__(self, folder: Path, asked: str | None = None) -> None:
        problems = Problems()
        with problems.collect():
            self.source = Source(read_yaml(folder / FILE, problems))
            data = self.source.document.data
            self.spec: ToolkitSpec = validate(ToolkitSpec, data, self.source, problems)
        problems.raise_if_any()
        self.asked = asked
        self.releases = [Release.parse(text) for text in self.spec.releases]
        self.pinned = self.releases[-1]
        self._found: dict[str, Wheel] = {}

    def published(self) -> dict[Version, str]:
        """Return the address of each final version of the toolkit's package."""
        with fetch.failing_as(self.spec.package, self.source.place):
            files = fetch.wheels_on_index(self.spec.package)
        return {version: url for version, url in files.items() if not version.is_prerelease}

    @cached_property
    def _requirements(self) -> dict[str, SpecifierSet]:
        published, place = self.published(), (self.source / "package").place
        wanted = SpecifierSet(f"=={self.asked}.*")
        matching = list(wanted.filter(published))
        if not matching:
            known = ", ".join(map(str, sorted({Release(v.major, v.minor) for v in published})))
            raise Problem(place, f"{self.spec.package} has no release {self.asked}, only {known}")
        with (
            fetch.failing_as(f"{self.spec.package} {self.asked}", place),
            fetch.open_wheel(published[max(matching)]) as archive,
        ):
            texts = [archive.read(n) for n in archive.namelist() if n.endswith("-info/METADATA")]
        listed = parse_email(b"".join(texts))[0].get("requires_dist", [])
        return {canonicalize_name(r.name): r.specifier for r in map(Requirement, listed)}

    def wheels(self, pinned: Sequence[Wheel]) -> list[Wheel]:
        """Return what the asked release has in place of these wheels."""
        for wheel in pinned if self.asked else ():
            if wheel.name not in self._found:
                self._found[wheel.name] = self._counterpart(wheel)
        found = [self._found.get(wheel.name, wheel) for wheel in pinned]
        return [
            old if (old.name, old.version) == (new.name, new.version) else new
            for old, new in zip(pinned, found, strict=True)
        ]

    def _counterpart(self, wheel: Wheel) -> Wheel:
        assert self.asked
        suffix = self.spec.suffix.replace("{major}", str(Release.parse(self.asked).major))
        stems = [wheel.name, self.spec.formerly.get(wheel.name, wheel.name)]
        names = [name for stem in stems for name in (stem, stem + suffix)]
        name = next((name for name in names if name in self._requirements), None)
        if name is None:  # it has releases of its own
            return wheel
        wanted, place = self._requirements[name], self.source.place
        with fetch.failing_as(name, place):
            versions = list(wanted.filter(fetch.wheels_on_index(name)))
        if not versions:
            raise Problem(place, f"the package index has no Linux wheel of {name}{wanted}")
        # A range starts at the version that came with the release.
        return Wheel(name=name, version=str(min(versions)), headers={})
