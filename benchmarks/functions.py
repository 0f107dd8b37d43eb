"""Every generated function against a library of empty C functions, to find the slowest.

It needs gcc and the generator's dependencies, but no GPU. The arguments are the conformance
suite's: every struct field and array is filled, and every handle is borrowed, which costs most.
`python -m benchmarks.functions LIBRARY FUNCTION...` profiles functions instead.
"""

from __future__ import annotations

import cProfile
import ctypes
import gc
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter_ns
from typing import Any
from unittest.mock import patch

from benchmarks import empty_driver
from benchmarks.harness import Table
from cubind._support.core.calls import redirect
from cubind._support.core.driver import calls
from cubind.driver._ffi import ffi as driver_ffi
from cubind.generator import pipeline
from tests.conformance import examine
from tests.conformance.calls import Call
from tests.conformance.cells import Mismatch
from tests.conformance.draws import Draw, Mode
from tests.conformance.recorder import Recorder
from tests.conformance.subject import Subject

CALLS = 41
SLOWEST = 20


def _load(library: str, folder: Path) -> Draw:
    subject = Subject(pipeline.SPECS / library, [], "cubind.")
    recorder = Recorder(subject, folder)
    examine.load(subject, recorder)
    # The calls that cubind makes on its own account go to a driver that does nothing.
    empty_driver.build(folder)
    empty = driver_ffi.dlopen(str(folder / "libcuda.so.1"))
    # Only the conformance suite knows the parameters of the kernels that it draws.
    drawn = redirect(calls, lambda name: drawn(name) if "Param" in name else getattr(empty, name))
    # Each function only calls the listener, so give it one that returns at once.
    listener = ctypes.c_void_p.in_dll(ctypes.CDLL(str(recorder.path)), "recorder_listener")
    listener.value = ctypes.cast(ctypes.CDLL(None).abs, ctypes.c_void_p).value
    return Draw(subject, recorder, Mode.DISTINCT, set())


def _releases(function: Any) -> bool:
    return any(getattr(parameter.role, "releases", False) for parameter in function.parameters)


def _prepare(draw: Draw, function: Any, patches: ExitStack) -> tuple[Callable[[], Any], bool]:
    """Return a call, and whether its real rules refuse the drawn arguments and were replaced."""
    call = Call(draw, function)
    ready = partial(call.wrapper, *(sample.python for sample in call.given.values()))
    if _releases(function) or not call.stand_ins.hooks:
        return ready, False
    with suppress(Exception):
        ready()
        return ready, False
    hooks = call.stand_ins.hooks
    rules = {(import_module(f"cubind._support.rules.{hook.module}"), hook.name) for hook in hooks}
    answers: dict[tuple[Any, str], list[Any]] = {rule: [] for rule in rules}
    # The stand-ins are slow, so record their answers and play those back.
    with call.stand_ins.in_place(), ExitStack() as recording:
        for rule, heard in answers.items():
            recording.enter_context(patch.object(*rule, partial(_record, getattr(*rule), heard)))
        ready()
    for rule, heard in answers.items():
        replay = cycle(heard).__next__
        patches.enter_context(patch.object(*rule, lambda *_, replay=replay: replay()))
    return ready, True


def _record(rule: Callable[..., Any], heard: list[Any], *arguments: Any) -> Any:
    try:
        heard.append(rule(*arguments))
    except Mismatch:  # a rule that is told of a result, which empty functions leave at zero
        heard.append(None)
    return heard[-1]


def _time(draw: Draw, function: Any) -> tuple[float, bool]:
    taken = []
    draws = CALLS if _releases(function) else 1
    for _ in range(draws):
        with ExitStack() as patches:
            ready, replaced = _prepare(draw, function, patches)
            for _ in range(CALLS // draws):
                start = perf_counter_ns()
                result = ready()
                taken.append(perf_counter_ns() - start)
                del result
    return median(taken), replaced


def _main(library: str, *names: str) -> None:
    with TemporaryDirectory() as folder:
        draw = _load(library, Path(folder))
    gc.freeze()  # the generator's model is no part of a user's process
    for name in names:
        with ExitStack() as patches:
            ready, _ = _prepare(draw, draw.subject.functions[name], patches)
            profile = cProfile.Profile()
            for _ in range(1000):
                profile.runcall(ready)
        profile.print_stats("tottime")
    if not names:
        print(json.dumps({f.name: _time(draw, f) for f in draw.subject.generated}))


def tables() -> Iterator[Table]:
    summary: dict[str, dict[str, list[float]]] = {}
    everything: dict[str, float] = {}
    for folder in pipeline.spec_folders(pipeline.SPECS):
        found = json.loads(subprocess.check_output([sys.executable, "-m", __name__, folder.name]))
        times = {name: nanoseconds for name, (nanoseconds, _) in found.items()}
        everything |= times
        columns = {
            "functions": len(times),
            "without their rules": sum(replaced for _, replaced in found.values()),
            "median": median(times.values()),
            "90th percentile": quantiles(times.values(), n=10)[-1],
            "slowest": max(times.values()),
        }
        for column, value in columns.items():
            summary.setdefault(column, {})[folder.name] = [value]
    yield Table("Every function against empty C functions, in nanoseconds", summary, ratios=False)
    slowest = sorted(everything, key=everything.__getitem__, reverse=True)[:SLOWEST]
    rows = {name: [everything[name]] for name in slowest}
    yield Table("The slowest functions, in nanoseconds", {"cubind": rows})


if __name__ == "__main__":
    _main(*sys.argv[1:])
