"""From the start of a process to its first kernel result, beside cuda.core and CuPy."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.harness import Samplers, Table, interleave

# The context comes first, through ctypes, and its time is taken off.
_START = """
from ctypes import CDLL, byref, c_void_p
from time import perf_counter
start, cuda = perf_counter(), CDLL("libcuda.so.1")
assert not cuda.cuInit(0) and not cuda.cuDevicePrimaryCtxRetain(byref(c_void_p()), 0)
context = perf_counter() - start
import numpy as np
source = 'extern "C" __global__ void twice(float *x) {{ x[threadIdx.x] *= 2; }}'
xs = np.arange(32, dtype="f4")
{work}
assert (result == 2 * xs).all()
print(perf_counter() - context)
"""

_BASE = "Python and NumPy alone"

_FIRST_RESULT = {
    "numpy": "result = 2 * xs",
    "cuda.core": """
from cuda import core
from cuda.core.utils import FileStreamProgramCache
device = core.Device(0)
device.set_current()
stream, options = device.create_stream(), core.ProgramOptions(arch=f"sm_{device.arch}")
code = core.Program(source, "c++", options).compile("cubin", cache=FileStreamProgramCache())
host = core.LegacyPinnedMemoryResource().allocate(xs.nbytes)
result = np.from_dlpack(host).view("f4")
result[:] = xs
core.launch(stream, core.LaunchConfig(grid=1, block=32), code.get_kernel("twice"), host)
stream.sync()""",
    "cupy": """
import cupy
x = cupy.asarray(xs)
cupy.RawKernel(source, "twice")((1,), (32,), (x,))
result = x.get()""",
    "cubind": """
from cubind import gpu
device = gpu.Device(0)
x = device.to_device(xs)
device.compile(source).kernel("twice")[1, 32](x)
result = x.to_host()""",
}


def _first_result(package: str, folder: str) -> Samplers[float]:
    if find_spec(package) is None:
        raise ModuleNotFoundError(package)
    caches = dict.fromkeys(["PYTHONPYCACHEPREFIX", "XDG_CACHE_HOME", "CUPY_CACHE_DIR"], folder)
    environment = {**os.environ, **caches, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", _START.format(work=_FIRST_RESULT[package])]

    def milliseconds() -> float:
        start = perf_counter()  # on Linux, the same clock in every process
        return (float(subprocess.check_output(command, env=environment)) - start) * 1e3

    return {"process start to first result": milliseconds}


def tables() -> Iterator[Table]:
    labels = {"numpy": _BASE, "cupy": "CuPy"}
    contestants = {labels.get(name, name): partial(_first_result, name) for name in _FIRST_RESULT}
    with TemporaryDirectory() as folder:
        readings = interleave(contestants, folder, rounds=7)
    yield Table(
        "With a warm cache, less context creation, in milliseconds",
        readings,
        best=True,
        aside=(_BASE,),
    )
