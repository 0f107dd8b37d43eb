"""Paste the generator's suggestions, as a person would after checking them."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from cubind.generator import pipeline
from cubind.generator.problems import GenerationError, Unreviewed


def unreviewed(specs, libraries=(), **options):
    """Return what stops generation, which must be nothing but unreviewed declarations."""
    with pytest.raises(GenerationError) as caught:
        pipeline.Builder(**options).resolve_all(pipeline.spec_folders(specs, libraries))
    assert [str(p) for p in caught.value.found if not isinstance(p, Unreviewed)] == []
    return caught.value.found


def load(path):
    return (YAML().load(path.read_text()) if path.exists() else None) or {}


def paste(problems):
    for piece in dict.fromkeys(piece for problem in problems for piece in problem.pastes):
        path = Path(piece.file)
        if path.suffix != ".yaml":
            path.write_text(f"{path.read_text()}{piece.text}\n")
            continue
        new, parent = YAML().load(piece.text), (data := load(path))
        *steps, last = piece.path
        for step in steps:
            parent = parent[step] if isinstance(step, int) else parent.setdefault(step, {})
        if isinstance(new, list):
            parent.setdefault(last, []).extend(new)
        else:
            old = parent.get(last) or {}
            # Two suggestions may each start the entry of the same struct.
            parent[last] = {**old, **{key: _joined(old.get(key), new[key]) for key in new}}
        YAML().dump(data, path)


def _joined(old, new):
    return {**old, **new} if isinstance(old, dict) and isinstance(new, dict) else new
