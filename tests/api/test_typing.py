"""What strict mypy says about a user's code."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

PRELUDE = """\
from cubind import driver as cu, nvrtc, runtime as rt
stream, event, location = cu.cuStreamCreate(), cu.cuEventCreate(), cu.CUmemLocation()
"""

# A line, and the code of the error in it.
LINES = {
    "cu.cuEventRecord(event, stream)": None,
    "rt.cudaEventRecord(event, stream)": None,
    "free: int = cu.cuMemGetInfo().free": None,
    "ready: bool = cu.cuStreamQuery(stream)": None,
    "cu.cuCtxSetCurrent(None)": None,
    "cu.cuStreamSynchronize(event)": "arg-type",
    "rt.cudaEventSynchronize(stream)": "arg-type",
    "cu.cuEventSynchronize(None)": "arg-type",
    "cu.cuMemAlloc(5.7)": "arg-type",
    "cu.CUmemLocation(idd=0)": "call-arg",
    "cu.CUlaunchConfig(hStream=event)": "arg-type",
    "location.idd = 0": "attr-defined",
    "print(cu.CUmemAccessDesc().location.idd)": "attr-defined",
    "location.id = 'zero'": "assignment",
    "cu.cuMemAloc(1)": "attr-defined",
    "ptx: bytes = nvrtc.nvrtcGetPTX(nvrtc.nvrtcCreateProgram(''))": "assignment",
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    user = tmp_path_factory.mktemp("typing") / "user.py"
    user.write_text(PRELUDE + "\n".join(LINES))
    # PyTorch's decorators have no types where it is not installed.
    options = "--follow-imports=silent", "--allow-untyped-decorators"
    command = [sys.executable, "-m", "mypy", *options, user, "examples"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 1, run.stdout + run.stderr
    return [line for line in run.stdout.splitlines() if ": error: " in line]


@pytest.mark.parametrize("line", LINES)
def test_mypy_refuses_mistakes_and_nothing_else(report, line):
    number = PRELUDE.count("\n") + list(LINES).index(line) + 1
    codes = [error.rpartition("[")[2][:-1] for error in report if f"user.py:{number}:" in error]
    assert codes == ([LINES[line]] if LINES[line] else [])


def test_mypy_accepts_the_examples(report):
    assert [error for error in report if "user.py:" not in error] == []
