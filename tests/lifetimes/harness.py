"""Put the simulated driver behind the bindings."""

import gc
import os
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

from cubind import driver as cu
from cubind import gpu
from cubind._support.core import contexts, finalizers, resources, timelines
from cubind._support.core.driver import cuda
from cubind._support.core.handles import all_resources
from cubind._support.lifetime import captures, graphs, loans, streams
from cubind.driver._library import _library
from tests.gpu.children import run_script
from tests.lifetimes.simulator import Driver

ROOT = Path(__file__).parents[2]
OWNED = "device", "ordered", "pinned", "stream", "module", "graph", "physical"
_TABLES = (
    contexts.known,
    timelines.holding,
    resources.awaited,
    streams.foreign,
    captures.begun,
    loans.postponed,
    graphs.given,
)


def install(stack, kind=Driver):
    """Return a new driver, whose primary context is current. `stack` takes it out again."""
    driver = kind()
    symbols = {symbol: partial(driver.dispatch, symbol) for symbol in _library.symbols}
    stack.enter_context(patch.dict(vars(_library.lib), symbols))
    stack.enter_context(patch.object(_library, "loaded", ("simulated", None)))
    stack.enter_context(patch.multiple(cuda, lib=_library.lib, library=_library))
    for table in _TABLES:
        stack.enter_context(patch.dict(table, clear=True))
    stack.enter_context(patch.dict(gpu.Device._known, clear=True))
    stack.callback(_forget, set(all_resources()))
    cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(0))
    return driver


def _forget(earlier):
    """Nothing that one simulation made may be released into the next."""
    for resource in set(all_resources()) - earlier:
        resource.vanish()
    finalizers.dropped.clear()
    loans.captures_begun.clear()


@contextmanager
def simulated(kind=Driver):
    """Afterwards there must have been no misuse."""
    with ExitStack() as stack:
        driver = install(stack, kind)
        try:
            yield driver
        finally:
            settle(driver)
        assert not driver.faults, driver.faults


def settle(driver):
    """Give the bindings every chance to release what was dropped."""
    for _ in range(4):
        gc.collect()
        driver.finish()
        resources.poll_all()
    driver.finish()


def run_simulated(script, **options):
    """Run a script in a child process, with `cu`, `driver` and `np` defined."""

    prologue = """
        import contextlib, numpy as np
        from cubind import driver as cu
        from tests.lifetimes.harness import install
        driver = install(contextlib.ExitStack())
    """
    path = os.pathsep.join(str(ROOT / folder) for folder in ("src", "generated", "."))
    env = {"PYTHONPATH": path, **options.pop("env", {})}
    return run_script(dedent(prologue) + dedent(script), env=env, **options)
