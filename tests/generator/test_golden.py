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
from tests.generator.running import TOY, generate_from

GOLDEN = Path(__file__).with_name("golden")
TOPICS = sorted(path.stem for path in TOY.glob("*.yaml") if path.stem != "library")
FILES = [f"{name}.py" for name in (*TOPICS, "_library", "constants", "errors", "handles")]
FILES.append("listing.txt")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    result = generate_from(TOY, out)
    assert result.exit_code == 0, result.output
    return out / "toy"


@pytest.mark.parametrize("name", FILES)
def test_output_is_the_golden_file(package, name):
    text = (package / name).read_text()
    if os.environ.get("CUBIND_REFRESH"):
        (GOLDEN / name).write_text(text)
    assert text == (GOLDEN / name).read_text(), __doc__


def test_no_golden_file_is_left_over():
    assert {path.name for path in GOLDEN.glob("*.*")} == set(FILES)


def test_every_role_has_a_golden_example():
    api = pipeline.build_api(TOY, [TOY])
    structs = [found for found in api.declarations if isinstance(found, model.StructType)]
    parameters = {type(p.role) for function in api.functions for p in function.parameters}
    fields = {type(field.role) for struct in structs for field in struct.fields}
    assert parameters == set(get_args(model.Role))
    assert fields == set(get_args(model.FieldRole))


def test_a_package_outside_cubind_imports_in_full(package):
    code = "from toy import *; print(toyPaint is toyPaint_v2, TOY_LIMIT, hex(TOY_LOUD))"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=package.parent, text=True)
    assert output.split() == ["True", "64", "0x80000000"]
