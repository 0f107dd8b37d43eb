"""Import, and import with the first use of ten common functions, in fresh processes.

Bytecode is cached. For the second row the driver is loaded and has a context before the clock
starts, since that costs every binding the same and would drown the rest.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from tempfile import TemporaryDirectory

from benchmarks.harness import Samplers, Table, interleave

ROUNDS = 7  # each reading of the second row creates a context, which is slow

_MEASURE = """
from time import perf_counter
def resident():
    with open("/proc/self/statm", "rb") as file:
        return int(file.read().split()[1])
{setup}
pages, start = resident(), perf_counter()
{work}
print(perf_counter() - start, resident() - pages)
"""

# The same calls from C, so that the driver's own first-use costs are paid too.
_CONTEXT = """
from ctypes import CDLL, byref, c_size_t, c_void_p
cuda, size = CDLL("libcuda.so.1"), c_size_t(256)
context, stream, pointer, data = c_void_p(), c_void_p(), c_void_p(), bytearray(256)
assert not any([
    cuda.cuInit(0), cuda.cuDevicePrimaryCtxRetain(byref(context), 0), cuda.cuCtxSetCurrent(context),
    cuda.cuStreamCreate(byref(stream), 0), cuda.cuMemAlloc_v2(byref(pointer), size),
    cuda.cuMemcpyHtoD_v2(pointer, bytes(256), size),
    cuda.cuMemcpyDtoH_v2(bytes(256), pointer, size), cuda.cuStreamDestroy_v2(stream)])
"""

_CUBIND = """
cu.cuInit(0)
cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(cu.cuDeviceGet(0)))
stream, pointer = cu.cuStreamCreate(0), cu.cuMemAlloc(256)
cu.cuMemcpyHtoD(pointer, data, 256)
cu.cuMemcpyDtoH(data, pointer, 256)
cu.cuStreamSynchronize(stream)
cu.cuMemFree(pointer)
"""

_BINDINGS = """
def ok(result):
    assert not result[0], result
    return result[-1]
ok(cu.cuInit(0))
ok(cu.cuCtxSetCurrent(ok(cu.cuDevicePrimaryCtxRetain(ok(cu.cuDeviceGet(0))))))
stream, pointer = ok(cu.cuStreamCreate(0)), ok(cu.cuMemAlloc(256))
ok(cu.cuMemcpyHtoD(pointer, data, 256))
ok(cu.cuMemcpyDtoH(data, pointer, 256))
ok(cu.cuStreamSynchronize(stream))
ok(cu.cuMemFree(pointer))
"""

_PREVIEW = """
cu.init(0)
cu.ctx_set_current(cu.device_primary_ctx_retain(cu.device_get(0)))
stream, pointer = cu.stream_create(0), cu.mem_alloc_v2(256)
cu.memcpy_htod_v2(pointer, data, 256)
cu.memcpy_dtoh_v2(data, pointer, 256)
cu.stream_synchronize(stream)
cu.mem_free_v2(pointer)
"""

_CONTESTANTS = {
    "cuda.bindings": ("cuda.bindings.driver", _BINDINGS),
    "_v2": ("cuda.bindings._v2.driver", _PREVIEW),
    "cubind": ("cubind.driver", _CUBIND),
}


def fresh(cache: str, setup: str, work: str) -> tuple[float, float]:
    """Return the milliseconds and the MiB that `work` adds, in a new process."""
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", _MEASURE.format(setup=setup, work=work)]
    seconds, pages = subprocess.check_output(command, env=environment).split()
    return float(seconds) * 1e3, int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20


def _rows(cache: str, gpu: bool, module: str, use: str) -> Samplers[tuple[float, float]]:
    if find_spec(module) is None:
        raise ModuleNotFoundError(module)
    load = f"import {module} as cu"
    rows = {"import": partial(fresh, cache, "", load)}
    if gpu:
        rows["import and use ten functions"] = partial(fresh, cache, _CONTEXT, load + use)
    return rows


def tables() -> Iterator[Table]:
    gpu = not subprocess.run([sys.executable, "-c", _CONTEXT], capture_output=True).returncode
    with TemporaryDirectory() as cache:
        readings = interleave(
            {name: partial(_rows, cache, gpu, *code) for name, code in _CONTESTANTS.items()},
            rounds=ROUNDS,
        )
    note = "" if gpu else " (first use needs a GPU)"
    for at, title in enumerate(["Import, in milliseconds", "Import, in MiB of added memory"]):
        part = {
            name: {row: [pair[at] for pair in rows[row]] for row in rows} if rows else None
            for name, rows in readings.items()
        }
        yield Table(title + note, part, decimals=1)
