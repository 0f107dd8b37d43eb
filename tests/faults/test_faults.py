"""Plant each fault in a copy of the project, regenerate, and see that the suite catches it."""

import re

import pytest

from tests.faults.copies import plant, python, regenerate
from tests.faults.planted import FAULTS

_CHOSEN = "driver and not (aarch64 or mingw or plain_build)"
_SUITE = ("tests/conformance/test_libraries.py", "-k", _CHOSEN)


def test_the_copy_passes_without_a_fault(project):
    regenerate(project)
    run = python(project, "pytest", *_SUITE)
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_planted_fault_is_caught(project, fault):
    plant(project, fault)
    run = python(project, "pytest", *_SUITE)
    assert run.returncode == pytest.ExitCode.TESTS_FAILED, run.stdout
    assert re.search(fault.report, run.stdout), run.stdout
