"""Put the simulated driver behind the bindings."""

import _thread
import gc
import os
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

from cubind import driver as cu
from cubind import gpu
from cubind._support.core import contexts, finalizers, resources, timelines
from cubind._support.core.driver import calls, cuda
from cubind._support.core.handles import all_resources
from cubind._support.lifetime import captures, graphs, loans, streams
from cubind.driver._library import _library
from tests.gpu.children import run_script
from tests.lifetimes.simulator import Driver
from tests.substitutes import finder, redirected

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
    find = finder("driver", driver.dispatch, driver.faults)
    stack.enter_context(redirected(_library.lib, find))
    stack.enter_context(redirected(calls, find))
    stack.enter_context(patch.object(_library, "loaded", ("simulated", None)))
    stack.enter_context(_attached())
    for table in _TABLES:
        stack.enter_context(patch.dict(table, clear=True))
    stack.enter_context(patch.dict(gpu.Device._known, clear=True))
    stack.callback(_forget, set(all_resources()))
    cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(0))
    return driver


@contextmanager
def _attached():
    """Another test may have attached a driver that it generated."""
    old, cuda.library = cuda.library, _library
    yield
    cuda.library = old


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
        driver, threads = install(stack, kind), _thread._count()
        try:
            yield driver
        finally:
            _let_threads_end(threads)
            settle(driver)
        assert not driver.faults, driver.faults


def _let_threads_end(count):
    """A pool trims itself on a thread, which must not go on into the next simulation."""
    for _ in range(1000):
        time.sleep(0.001)  # One that has only just been started is not counted yet.
        if _thread._count() <= count:
            return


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
        driver = install(_stack := contextlib.ExitStack())
    """
    path = os.pathsep.join(str(ROOT / folder) for folder in ("src", "generated", "."))
    env = {"PYTHONPATH": path, **options.pop("env", {})}
    return run_script(dedent(prologue) + dedent(script), env=env, **options)
