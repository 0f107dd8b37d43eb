"""A pytest plugin: which functions of each library returned success inside a passing test.

A call counts if the body of a test, or a process that it started, made it. Calls from fixtures'
set-up, from cubind itself, or into a stand-in for the real library do not. Compiled code
has no frames, by which to tell cubind's own calls from a test's, so only the plain build counts.
"""

import re
from collections import defaultdict
from importlib import import_module, resources
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from cubind import _compiled
from tests.gpu import recorder

ROOT = Path(__file__).parents[2]
REPORTS = ROOT / "build" / "gpu-coverage"

_CALLS = pytest.StashKey()

_TYPE_LETTERS = re.compile(
    r"""(?<=^cublasI) [sdcz] (?=am)                         # cublasIsamax
      | (?<=^cublas) (Sc|Dz) (?=nrm2|asum)                  # a real result from complex numbers
      | (?<=^cublas) [CZ] [sd] (?=scal$|rot$)               # a real factor on complex numbers
      | (?<=^cusolverDn) [SDCZ] [A-Z] (?=gesv|gels)         # two precisions
      | (?<=^cufftExec) [RCDZ] 2 [RCDZ]
      | ((?<=^cublas) | (?<=^cusparse) | (?<=^cusolver[DS][np])) [SDCZH] (?=[a-z])
    """,
    re.VERBOSE,
)


def family(name):
    """Return what is left of a name without its type letters and `_64`."""
    return _TYPE_LETTERS.sub("?", name.removesuffix("_64"))


def exported(package):
    """Return the names of the bound functions that the installed library has."""
    library = import_module(f"{package}._library")._library
    names = set()
    for line in (resources.files(package) / "listing.txt").read_text().splitlines():
        if line.startswith("function "):
            name, symbol = line.split()[1], re.search(r"\bsymbol (\w+)", line)
            if library.exports(symbol[1] if symbol else name):
                names.add(name)
    return recorder.chosen_file(library), names


def share(called, everything, noun):
    return f"{len(called)} of {len(everything)} {noun} ({len(called) / len(everything):.1%})"


def summary(called, functions):
    text = share(called, functions, "exported functions")
    families = set(map(family, functions))
    if len(families) < len(functions):
        text += f", {share(set(map(family, called)), families, 'families')}"
    return text


class Coverage:
    def __init__(self):
        self.calls = defaultdict(set)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        # A file, so that child processes can add to it.
        with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
            path = Path(folder, "calls.txt")
            path.touch()
            patch.setenv(recorder.VARIABLE, str(path))
            result = yield
            item.stash[_CALLS] = path.read_text().splitlines()
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        report = yield
        # An attribute of a report travels from an xdist worker to the controller.
        report.cuda_calls = item.stash.get(_CALLS, [])
        return report

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and report.passed and not hasattr(report, "wasxfail"):
            for line in report.cuda_calls:
                package, name, path = line.split(maxsplit=2)
                self.calls[package].add((name, path))

    def pytest_terminal_summary(self, terminalreporter):
        if _compiled.modules_of(_compiled.CORE):
            return
        if self.calls:
            terminalreporter.section("functions that succeeded in a passing test")
            REPORTS.mkdir(parents=True, exist_ok=True)
        for package, calls in sorted(self.calls.items()):
            installed, functions = exported(package)
            called = {name for name, path in calls if path == installed} & functions
            rest = REPORTS / f"{package.rpartition('.')[2]}.txt"
            rest.write_text("".join(f"{name}\n" for name in sorted(functions - called)))
            terminalreporter.line(f"{package}: {summary(called, functions)}; the rest: {rest}")
