"""One set of specs serves every release: `make test-releases`, or with CUDA="12.9 13.0" those."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from cubind.generator import pipeline
from cubind.generator.toolkit import Toolkit
from tests.conformance.layout import COMPILERS
from tests.conformance.reports import ROOT, examine
from tests.generator.running import generate

TOOLKIT = Toolkit(pipeline.SPECS)
RELEASES = os.environ.get("CUBIND_RELEASES", "").split() or [*map(str, TOOLKIT.releases)]


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def out(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp(release) / "cubind"
    result = generate("--cuda", release, "--out", folder, *TOOLKIT.spec.libraries)
    assert result.exit_code == 0, result.stderr
    return folder


@pytest.mark.parametrize("library", TOOLKIT.spec.libraries)
def test_every_function_field_and_layout_conforms(release, out, library, tmp_path):
    assert f'RELEASE = "CUDA {release}"' in (out / library / "__init__.py").read_text()
    report = examine(pipeline.SPECS / library, tmp_path, generated=out, release=release)
    assert report.problems() == []
    assert report.functions_passed == report.functions > 20
    compilers = COMPILERS if os.environ.get("CI") else filter(shutil.which, COMPILERS)
    assert [error for compiler in compilers for error in report.layout_errors(compiler)] == []


def test_the_other_libraries_import_beside_an_older_runtime(release, out):
    if release.partition(".")[0] != str(TOOLKIT.releases[-1]).partition(".")[0]:
        pytest.skip("the math libraries are bound for one major release")
    committed = ROOT / "generated/cubind"
    files = [p for p in committed.glob("*/*.py") if p.parent.name not in TOOLKIT.spec.libraries]
    modules = [f"cubind.{path.parent.name}.{path.stem}" for path in files]
    code = f"import {', '.join(modules)}, cubind.runtime as rt; print(rt.RELEASE)"
    path = os.pathsep.join(map(str, [out.parent, ROOT / "src", committed.parent]))
    printed = subprocess.check_output([sys.executable, "-c", code], env={"PYTHONPATH": path})
    assert printed.decode().strip() == f"CUDA {release}"


def test_the_symbols_that_hand_written_code_calls_are_the_same_in_every_release(release):
    sources = [
        *(ROOT / "src/cubind/_support").rglob("*.py"),
        *(ROOT / "src/cubind/gpu").glob("*.py"),
    ]
    called = {
        name for path in sources for name in re.findall(r"calls\.(cu[A-Z]\w*)", path.read_text())
    }
    assert {"cuStreamGetCaptureInfo_v3", "cuCtxGetId"} <= called

    def parameters(builder):
        api, values = builder.resolve(pipeline.SPECS / "driver")
        bound = [values.header.functions[f.name] for f in api.functions if not f.skip]
        return {f.symbol: f.parameters for f in bound if f.symbol in called}

    found = parameters(pipeline.Builder(release=release))
    assert found.keys() == called
    assert found == parameters(pipeline.Builder())
