"""Plant each fault in a copy of the project, regenerate, and see that the suite catches it."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.conformance.reports import ROOT
from tests.faults.planted import FAULTS

_COPIED = ("src", "generator", "templates", "specs", "generated", "tests/conformance")
_CHOSEN = "driver and not (aarch64 or mingw or compiled_path)"
_SUITE = ("tests/conformance/test_libraries.py", "-k", _CHOSEN)


@pytest.fixture
def project(tmp_path):
    built = shutil.ignore_patterns("__pycache__", "*.so")
    for name in _COPIED:
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True, ignore=built)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    return tmp_path


def python(project, *arguments):
    path = [project / "src", project / "generated", *filter(None, [os.getenv("PYTHONPATH")])]
    return subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=project,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def regenerate(project):
    run = python(project, "cubind", "generate", "driver")
    assert run.returncode == 0, run.stdout


def test_the_copy_passes_without_a_fault(project):
    regenerate(project)
    run = python(project, "pytest", *_SUITE)
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_planted_fault_is_caught(project, fault):
    path = project / fault.file
    text = path.read_text()
    assert fault.old in text, f"{fault.file} has changed: move this fault with the code"
    path.write_text(text.replace(fault.old, fault.new))
    if fault.file.startswith(("generator", "templates")):
        regenerate(project)
    run = python(project, "pytest", *_SUITE)
    assert run.returncode == pytest.ExitCode.TESTS_FAILED, run.stdout
    assert re.search(fault.report, run.stdout), run.stdout
