"""Have a library examined in a child process, and read its report."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.layout import compile_assertions

ROOT = Path(__file__).parents[2]


@dataclass
class Report:
    specs: Path
    folder: Path
    failures: dict
    functions: int
    functions_passed: int
    fields: int
    fields_passed: int
    not_generated: int
    facts: int
    flags: list
    compiled: bool
    """Whether the wrappers were compiled."""

    @property
    def library(self):
        return self.specs.name

    def layout_errors(self, compiler):
        return compile_assertions(compiler, self.folder / "layout.c", self.flags)

    def problems(self):
        return [f"{name}: {reason}" for name, reason in self.failures.items()]

    def counts(self):
        others = f" ({self.not_generated} more are not generated)" * bool(self.not_generated)
        return (
            f"{self.library}: {self.functions_passed} of {self.functions} functions{others} and "
            f"{self.fields_passed} of {self.fields} struct fields conform"
            f"{', compiled' * self.compiled}"
        )


def examine(specs, folder, include=(), generated=ROOT / "generated/cubind", release=None):
    """`specs` is one library's folder, and `generated` what the generator was given as `--out`."""
    generated, specs = generated.resolve(), specs.resolve()
    prefix, home = ("cubind.", generated.parent) if generated.name == "cubind" else ("", generated)
    if not (generated / specs.name).is_dir():
        raise FileNotFoundError(f"{generated} has no package {specs.name}")
    path = [home, ROOT / "src", ROOT / "generated", ROOT, *filter(None, [os.getenv("PYTHONPATH")])]
    arguments = [folder, specs, prefix, release or "", *(found.resolve() for found in include)]
    run = subprocess.run(
        [sys.executable, "-P", "-m", "tests.conformance.examine", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))},
        capture_output=True,
        text=True,
    )
    # An exception in a callback or a finalizer is only printed.
    if run.returncode or "Traceback" in run.stderr:
        progress = folder / "progress"
        at = progress.read_text() if progress.exists() else "the start"
        raise RuntimeError(
            f"{specs.name} ended with {run.returncode} at {at}:\n{run.stderr[-6000:]}"
        )
    return Report(specs, folder, **json.loads((folder / "report.json").read_text()))
