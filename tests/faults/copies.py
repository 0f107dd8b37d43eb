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


def plant(project, fault):
    path = project / fault.file
    text = path.read_text()
    assert fault.old in text, f"{fault.file} has changed: move this fault with the code"
    path.write_text(text.replace(fault.old, fault.new))
    if fault.file.startswith(("generator", "templates")):
        regenerate(project)


def regenerate(project):
    run = python(project, "cubind", "generate", "driver")
    assert run.returncode == 0, run.stdout
