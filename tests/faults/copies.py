"""Run commands in the project, or in a copy of it."""

import os
import subprocess
import sys


def python(project, *arguments):
    path = [project / "src", project / "generated", *filter(None, [os.getenv("PYTHONPATH")])]
    return subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=project,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def regenerate(project):
    run = python(project, "cubind", "generate", "driver")
    assert run.returncode == 0, run.stdout
