"""The count of functions that GPU tests reach, tried on NVRTC, which needs no GPU."""

import os
import subprocess
import sys

import pytest

from tests.gpu.coverage import ROOT, family, summary

CONFTEST = """
from pathlib import Path
from tests.gpu import coverage
from tests.gpu.conftest import child_path, in_child, pytest_configure

coverage.REPORTS = Path(__file__).parent
"""
TESTS = """
import pytest
from cubind import nvrtc

@pytest.fixture
def prepared():
    return nvrtc.nvrtcCreateProgram("not C++")

def test_passes(prepared, in_child):
    nvrtc.nvrtcVersion()
    in_child(nvrtc.nvrtcGetSupportedArchs, context=False)
    with pytest.raises(nvrtc.CompilationError):
        nvrtc.nvrtcCompileProgram(prepared, [])  # cubind itself reads the log

def test_fails():
    assert nvrtc.nvrtcGetNumSupportedArchs() < 0
"""


@pytest.mark.parametrize("workers", ["0", "2"])
def test_only_what_a_passing_test_or_its_child_called_successfully_counts(tmp_path, workers):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "test_sample.py").write_text(TESTS)
    path = os.pathsep.join(str(ROOT / folder) for folder in (".", "src", "generated"))
    printed = subprocess.run(
        [sys.executable, "-m", "pytest", "-n", workers],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": path, "CUBIND_PURE": "1"},
        capture_output=True,
        text=True,
    ).stdout
    assert "1 failed, 1 passed" in printed
    rest = (tmp_path / "nvrtc.txt").read_text().split()
    assert f"cubind.nvrtc: 2 of {len(rest) + 2} exported functions" in printed
    assert not {"nvrtcVersion", "nvrtcGetSupportedArchs"} & set(rest)


def test_a_family_is_the_names_that_differ_in_type_letters_and_width():
    families = [
        "cublasSgemm cublasZgemm_64 cublasHgemm",
        "cublasSgemv",
        "cublasSgemmBatched",
        "cublasIsamax cublasIzamax_64",
        "cublasSnrm2 cublasScnrm2 cublasDznrm2",
        "cublasSscal cublasCscal cublasCsscal cublasZdscal",
        "cusparseSgtsv2 cusparseCgtsv2",
        "cusolverDnSgetrf cusolverDnZgetrf",
        "cusolverDnXgetrf",
        "cusolverDnDSgesv cusolverDnZZgesv",
        "cufftExecC2C cufftExecD2Z",
        "cuMemsetD8",
        "cuMemsetD16",
    ]
    found = [set(map(family, names.split())) for names in families]
    assert [len(each) for each in found] == [1] * len(families)
    assert len(set.union(*found)) == len(families)


def test_families_are_reported_only_where_there_are_some():
    typed = {"cublasSaxpy", "cublasDaxpy", "cublasSdot", "cublasSdot_64"}
    expected = "1 of 4 exported functions (25.0%), 1 of 2 families (50.0%)"
    assert summary({"cublasSaxpy"}, typed) == expected
    assert summary({"cuInit"}, {"cuInit"}) == "1 of 1 exported functions (100.0%)"
