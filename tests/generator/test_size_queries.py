"""A `workspace` whose query does not fit its function, or is missing from the library."""

import os
import subprocess
import sys

import pytest

from tests.generator.messages import assert_refused
from tests.generator.running import LIBRARY, generate_from, write_library

HEADER = """\
Status sort_size(Box box, int n, int *bytes, int *spare);
Status sort(Box box, int count, void *work, int size);
"""
TOPIC = """\
functions:
  sort_size: {bytes: out, spare: out}
  sort: {work: {memory: device, workspace: {%s}}}"""
FITTING = "query: '*_size', arguments: {n: count}"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("query: '*_sise'", "its `query`, sort_sise, is not bound. Did you mean sort_size"),
        ("query: sort_size", "sort_size takes n, which `arguments` must give"),
        ("query: sort_size, arguments: {n: cont}", "`arguments` names cont, which is not there"),
        ("query: sort_size, arguments: {m: count}", "`arguments` names m, which is not there"),
        (FITTING, "`result` must be an output of sort_size: bytes, spare"),
        (f"{FITTING}, result: n", "`result` must be an output of sort_size: bytes, spare"),
        (f"{FITTING}, result: bytes, size: sise", "`size` names sise, which is not there"),
        (f"{FITTING}, result: bytes, scratch: box", "needs a function that only makes a Box"),
    ],
)
def test_a_query_that_does_not_fit_is_refused(tmp_path, keys, message):
    tiny = write_library(tmp_path, HEADER, TOPIC % keys, LIBRARY + "elements: {}\n")
    assert_refused(tiny, message)


def test_a_function_runs_in_a_library_that_lacks_its_query(tmp_path):
    topic = TOPIC % f"{FITTING}, result: bytes"
    tiny = write_library(tmp_path, HEADER, topic, LIBRARY + "elements: {}\n")
    assert generate_from(tiny, tmp_path / "out").exit_code == 0
    source = '#include <stdio.h>\nint sort(void *b, int n) { return printf("%d", n) < 0; }'
    built = tmp_path / "libtiny.so"
    compiler = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", built]
    subprocess.run(compiler, input=source, text=True, check=True)
    code = "import tiny; tiny.sort(tiny.Box(1), 7, 256, 0)"
    variables = os.environ | {"CUBIND_TINY_LIBRARY": str(built)}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path / "out", env=variables
    )
    assert printed == b"7"
