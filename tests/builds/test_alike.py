"""To a user who looks at them, the compiled build and the plain one are the same."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cubind._compiled.build import LIBRARIES
from tests.conformance.test_libraries import missing

PACKAGES = *LIBRARIES, "gpu"


def describe(pure):
    command = [sys.executable, Path(__file__).with_name("describe.py"), *PACKAGES]
    return json.loads(subprocess.check_output(command, env=os.environ | {"CUBIND_PURE": pure}))


@pytest.fixture(scope="module")
def builds():
    compiled, plain = describe("0"), describe("1")
    if not compiled["compiled"]:
        missing("nothing was compiled: run `make compile`")
    assert not plain["compiled"]
    return compiled, plain


@pytest.mark.parametrize("package", PACKAGES)
def test_signatures_and_docstrings(builds, package):
    compiled, plain = (build[package] for build in builds)
    assert compiled.keys() == plain.keys() and len(plain) > 20
    assert {
        name: (compiled[name], plain[name]) for name in plain if compiled[name] != plain[name]
    } == {}


def test_a_traceback_shows_the_same_lines(builds):
    compiled, plain = (build["frames"] for build in builds)
    assert compiled == plain
    assert plain[0][0] == "driver/device.py" and "cuDeviceGet(ordinal)" in plain[0][2]
