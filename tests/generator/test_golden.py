"""What each role renders as. To accept a change, and then review it with `git diff`:

CUBIND_REFRESH=1 make test ARGS="-k golden"
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from cubind.generator import model, pipeline
from tests.generator.running import TOY, contents, generate_from

GOLDEN = Path(__file__).with_name("golden")
SUMS = TOY.with_name("sums")
TOPICS = sorted(path.stem for path in TOY.glob("*.yaml") if path.stem != "library")
FILES = [f"{name}.py" for name in (*TOPICS, "_library", "constants", "errors", "handles")]
FILES.append("listing.txt")
FILES = [*(f"toy/{name}" for name in FILES), "sums/numeric.py", "sums/listing.txt"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    for library in TOY, SUMS:
        result = generate_from(library, out, "--include", TOY)
        assert result.exit_code == 0, result.output
    return out


@pytest.mark.parametrize("name", FILES)
def test_output_is_the_golden_file(out, name):
    text = (out / name).read_text()
    if os.environ.get("CUBIND_REFRESH"):
        (GOLDEN / name).write_text(text)
    assert text == (GOLDEN / name).read_text(), __doc__


def test_no_golden_file_is_left_over():
    assert contents(GOLDEN).keys() == set(FILES)


def test_every_role_has_a_golden_example():
    api, sums = (pipeline.build_api(library, [TOY, SUMS]) for library in (TOY, SUMS))
    structs = [found for found in api.declarations if isinstance(found, model.StructType)]
    parameters = {type(p.role) for f in (*api.functions, *sums.functions) for p in f.parameters}
    fields = {type(field.role) for struct in structs for field in struct.fields}
    assert parameters == set(get_args(model.Role))
    assert fields == set(get_args(model.FieldRole))


def test_a_package_outside_cubind_imports_in_full(out):
    (out / "toy_manual.py").write_text("toyPrint = print")
    code = """
from sums import *
from toy import *
toyPrint(toyPaint is toyPaint_v2, TOY_LIMIT, hex(TOY_LOUD))"""
    output = subprocess.check_output([sys.executable, "-c", code], cwd=out, text=True)
    assert output.split() == ["True", "64", "0x80000000"]
