"""Time contestants against each other, and tabulate the result.

A group is a module of this package whose `tables()` yields `Table`s. A contestant is a function
that sets itself up and returns a sampler for each row that it can do. It imports its library
itself, so that one which is not installed is reported as missing.
"""

from __future__ import annotations

import ctypes
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from timeit import Timer
from typing import Any, TypeVar

T = TypeVar("T")

Samplers = Mapping[str, Callable[[], T]]
"""For each row, a function that takes one reading."""

Readings = Mapping[str, Mapping[str, list[T]] | None]
"""By contestant, then by row. A contestant that is not installed has None."""

BATCH = 200
"""Calls per reading: few enough that a stream's queue never fills and makes a launch wait."""


def statements(
    names: Mapping[str, Any], rows: Mapping[str, str], batch: int = BATCH
) -> Samplers[float]:
    """Sample Python statements, in nanoseconds. They are inlined in the loop, and see `names`."""
    # timeit turns the collector off, which would hide the cost of making garbage.
    setup = "import gc; gc.enable()"
    timers = {row: Timer(code, setup, globals=dict(names)) for row, code in rows.items()}
    return {row: partial(_nanoseconds, timer, batch) for row, timer in timers.items()}


def _nanoseconds(timer: Timer, batch: int) -> float:
    return timer.timeit(batch) / batch * 1e9


def checked(*calls: str) -> str:
    """Follow each statement by the test of `error` that cuda.bindings leaves to its caller."""
    return "".join(f"{call}\nassert not error, error\n" for call in calls)


def c_loops(
    source: str, library: str, rows: Mapping[str, str], *values: int, batch: int = BATCH
) -> Samplers[float]:
    """Sample the `ROW`s of a C file of this folder, which is given `values` as an array.

    It calls the same file as the bindings `cubind.<library>` do.
    """
    ctypes.CDLL(import_module(f"cubind.{library}._library")._library.path, ctypes.RTLD_GLOBAL)
    with TemporaryDirectory() as folder:
        built = Path(folder, Path(source).stem + ".so")
        command = ["gcc", "-O2", "-Wall", "-shared", "-fPIC", "-o", str(built)]
        subprocess.run([*command, Path(__file__).with_name(source)], check=True)
        loops = ctypes.CDLL(str(built))
    given = (ctypes.c_uint64 * len(values))(*values)

    def sample(name: str) -> float:
        nanoseconds = ctypes.c_double()
        if status := loops[name](given, batch, ctypes.byref(nanoseconds)):
            raise RuntimeError(f"{name} in {source} failed with status {status}")
        return nanoseconds.value

    return {row: partial(sample, name) for row, name in rows.items()}


def interleave(
    contestants: Mapping[str, Callable[..., Samplers[T]]],
    *given: Any,
    rounds: int,
    settle: Callable[[], object] = lambda: None,
) -> Readings[T]:
    """Take `rounds` readings of everything, after one round to warm up.

    Contestants take turns within each row, and the first turn rotates, so that drift in the
    machine falls on all alike. Each is set up with `given`. `settle` runs, untimed, after each
    reading.
    """
    ready = {}
    for name, prepare in contestants.items():
        try:
            ready[name] = prepare(*given)
        except ModuleNotFoundError:
            if name == "cubind":
                raise
    taken: dict[str, dict[str, list[T]]] = {name: {} for name in ready}
    for row in dict.fromkeys(row for samplers in ready.values() for row in samplers):
        names = [name for name in ready if row in ready[name]]
        for turn in range(rounds + 1):
            first = turn % len(names)
            for name in names[first:] + names[:first]:
                reading = ready[name][row]()
                settle()
                if turn:
                    taken[name].setdefault(row, []).append(reading)
    return {name: taken.get(name) for name in contestants}


@dataclass
class Table:
    """Medians, and cubind's ratio to each peer, or with `best` to each row's best peer.

    Where a contestant is named "C", the ratios are of overheads: a reading minus C's.
    """

    title: str
    readings: Readings[float]
    decimals: int = 0
    best: bool = False
    ratios: bool = True
    aside: tuple[str, ...] = ()
    """Contestants that are shown, but are no peers."""

    def value(self, name: str, row: str) -> float | None:
        taken = (self.readings.get(name) or {}).get(row)
        return median(taken) if taken else None

    def ratio(self, peers: list[str], row: str) -> float | None:
        """Return None if nobody can be compared, or if noise exceeds an overhead."""
        floor, ours = self.value("C", row) or 0, self.value("cubind", row)
        theirs = [value for peer in peers if (value := self.value(peer, row)) is not None]
        if ours is None or not theirs or min(ours, *theirs) <= floor:
            return None
        return (ours - floor) / (min(theirs) - floor)

    def __str__(self) -> str:
        names = [name for name, taken in self.readings.items() if taken is not None]
        rows = list(dict.fromkeys(row for name in names for row in self.readings[name] or ()))
        peers = [name for name in names if self.ratios and name not in ("C", "cubind", *self.aside)]
        rivals = {"best peer": peers} if self.best and peers else {peer: [peer] for peer in peers}
        columns = {"": [*rows, "geometric mean"]}
        for name in names:
            columns[name] = [*(_show(self.value(name, row), self.decimals) for row in rows), ""]
        for label, group in rivals.items():
            ratios = [self.ratio(group, row) for row in rows]
            heading = f"{'overhead' if 'C' in names else 'cubind'} ÷ {label}"
            columns[heading] = [*(_show(ratio, 2) for ratio in ratios), _mean(ratios)]
        body = list(zip(*columns.values(), strict=True))
        cells = [list(columns), ["---", *["--:"] * (len(columns) - 1)]]
        cells += map(list, body if rivals and len(rows) > 1 else body[:-1])
        lines = [f"### {self.title}", "", *(f"| {' | '.join(line)} |" for line in cells)]
        if missing := [name for name in self.readings if name not in names]:
            lines += ["", f"Not installed: {', '.join(missing)}."]
        return "\n".join(lines)


def _show(value: float | None, decimals: int) -> str:
    return "n/a" if value is None else f"{value:.{decimals}f}"


def _mean(ratios: list[float | None]) -> str:
    known = [ratio for ratio in ratios if ratio is not None]
    if not known:
        return "n/a"
    part = f" ({len(known)} of {len(ratios)} rows)" if len(known) < len(ratios) else ""
    return f"{geometric_mean(known):.2f}{part}"
