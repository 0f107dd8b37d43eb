"""Resolve the two sides of a review: specs now, and at a git revision, a folder or a release."""

from __future__ import annotations

import io
import re
import subprocess
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from cubind.generator import review
from cubind.generator.pipeline import Builder, chosen_folders, spec_folders
from cubind.generator.problems import GenerationError, Place, Problem, shown
from cubind.generator.releases import ASKED


def compare(
    specs: Path,
    base: str,
    libraries: Sequence[str],
    include: Sequence[Path],
    release: str | None,
    url: str,
) -> str:
    """Return the review of `specs` against `base`."""
    base_release = base if re.fullmatch(ASKED, base) else None
    new = Builder(include, release, skip_unreviewed=True)
    old = Builder(include, base_release or release, skip_unreviewed=True)
    specs = specs.resolve()
    with TemporaryDirectory() as scratch:
        if base_release:
            before = specs
        elif Path(base).is_dir() and any(Path(base).glob("**/library.yaml")):
            before = Path(base).resolve()
        else:
            before = _checked_out(specs, base, Path(scratch).resolve() / specs.name)
        ours = {f.name: f for f in chosen_folders(specs, libraries, old if base_release else new)}
        present = {folder.name for folder in spec_folders(specs)}
        theirs = {path.parent.name: path.parent for path in before.glob("**/library.yaml")}
        removed = [] if libraries else sorted(theirs.keys() - present)
        found, notes = [], []
        for name in [*ours, *removed]:
            after = new.resolve(ours[name]) if name in ours else None
            if after and (names := {p.name for p in new.unreviewed[ours[name].resolve()]}):
                listed = ", ".join(map(review.code, sorted(names)))
                notes.append(f"**Not reviewed, and left out of {name}:** {listed}")
            try:
                found += review.changes(
                    name, old.resolve(theirs[name]) if name in theirs else None, after
                )
            except GenerationError as error:
                if base_release:
                    raise
                cause = review.code(error.problems[0].splitlines()[0].replace(f"{scratch}/", ""))
                notes.append(
                    f"**Not compared:** {name}, whose earlier specs do not resolve: {cause}"
                )
    title = f"Changes from {review.code(base)}" + f" to {review.code(release)}" * bool(release)
    return review.markdown(title, found, notes, review.Links([specs, before], shown(specs), url))


def _checked_out(specs: Path, revision: str, folder: Path) -> Path:
    """Unpack the specs as they were where this branch left `revision`."""

    def git(*arguments: str) -> bytes:
        try:
            run = subprocess.run(["git", *arguments], cwd=specs, capture_output=True)
        except OSError as error:
            raise Problem(Place(shown(specs)), f"cannot run git: {error}") from None
        if run.returncode:
            cause = run.stderr.decode(errors="replace").strip() or "no common ancestor"
            message = f"{revision} is not a release, a folder of specs or a git revision ({cause})"
            raise Problem(Place(shown(specs)), message)
        return run.stdout

    commit = git("merge-base", "--end-of-options", revision, "HEAD").decode().strip()
    if git("ls-tree", commit):
        with zipfile.ZipFile(io.BytesIO(git("archive", "--format=zip", commit))) as archive:
            archive.extractall(folder)
    return folder
