import shutil

import pytest

from tests.conformance.reports import ROOT

_COPIED = ("src", "generator", "templates", "specs", "generated", "tests")


@pytest.fixture
def project(tmp_path):
    built = shutil.ignore_patterns("__pycache__", "built.*")
    for name in _COPIED:
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True, ignore=built)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    return tmp_path
