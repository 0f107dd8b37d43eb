"""Each example checks its own result, so it only has to finish without complaint."""

import pytest

from tests.gpu.coverage import ROOT

EXAMPLES = ROOT / "examples"
SCRIPTS = sorted(path.relative_to(EXAMPLES).as_posix() for path in EXAMPLES.rglob("*.py"))


def test_the_examples_are_found():
    assert {"device_query.py", "vector_add.py"} <= set(SCRIPTS)


@pytest.mark.parametrize("script", SCRIPTS)
def test_example_runs(script, child, tmp_path):
    finished = child(EXAMPLES / script, cwd=tmp_path)
    assert finished.stdout
    assert "Traceback" not in finished.stderr
