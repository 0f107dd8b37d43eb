"""A library is loaded once in a process, so tests of loading each need a process of their own."""

import os
import subprocess
import sys
from textwrap import dedent

PRELUDE = """
def failure(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return error
    raise AssertionError("it did not fail")
"""


def python(code, **variables):
    """Run `code`, which may call `failure`, with these environment variables. Return its output."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    command = [sys.executable, "-c", PRELUDE + dedent(code)]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, ""), run.stderr
    return run.stdout.strip()


def stand_in(folder, source, name="stand_in.so"):
    """Build a shared library that has only what `source` defines."""
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", folder / name]
    subprocess.run(command, input=source, text=True, check=True)
    return folder / name
