"""cubind.gpu beside C, cuda.bindings, cuda.core, CuPy and PyTorch.

Launches share one stream and each passes its arguments in its library's cheapest documented
form. What a program would do once, such as building a launch configuration, is not timed, except
that cubind's `kernel[grid, block, stream]` is.
"""

from __future__ import annotations

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.driver import LAUNCH_4, LAUNCH_16, LAUNCH_EX
from benchmarks.harness import Samplers, Table, c_loops, checked, interleave, statements
from cubind import driver as cu
from cubind import gpu

ALLOCATE = "allocate and drop 256 bytes"

SIZES = {"4 B": 4, "64 KiB": 1 << 16, **{f"{n} MiB": n << 20 for n in (1, 12, 65, 128, 1024)}}

_GROUP = "const float *, float *, float, int"
_SOURCE = f"""
extern "C" __global__ void four({_GROUP}) {{}}
extern "C" __global__ void sixteen({", ".join([_GROUP] * 4)}) {{}}
"""
_4 = "x, y, a, n"
_16 = ", ".join([_4] * 4)
_NUMPY_SCALARS = {"a": np.float32(2), "n": np.int32(256)}


class Scene:
    def __init__(self) -> None:
        self.device = gpu.Device(0)
        self.module = self.device.compile(_SOURCE)
        self.four, self.sixteen = self.module.kernel("four"), self.module.kernel("sixteen")
        self.stream = self.device.stream()
        self.x, self.y = (self.device.zeros(256, "f4", self.stream) for _ in range(2))

    def addresses(self) -> dict[str, int]:
        # Not `stream.address`, after which cubind would have to look for captures at each launch.
        names = "stream", "four", "sixteen", "x", "y"
        return {name: getattr(self, name)._address for name in names}


def _c(given: Scene) -> Samplers[float]:
    stream, *rest = given.addresses().values()
    rows = {LAUNCH_4: "launch_four", LAUNCH_16: "launch_sixteen", LAUNCH_EX: "launch_attribute"}
    return c_loops("driver.c", "driver", {**rows, ALLOCATE: "allocate"}, stream, 0, *rest, 0)


def _cubind(given: Scene) -> Samplers[float]:
    names = {**vars(given), "ranked": given.four.with_options(priority=0)}
    rows = {
        LAUNCH_4: f"four[1, 32, stream]({_4})",
        LAUNCH_16: f"sixteen[1, 32, stream]({_16})",
        LAUNCH_EX: f"ranked[1, 32, stream]({_4})",
        ALLOCATE: "device.empty(64, f4, stream)",
    }
    return statements({**names, "a": 2.0, "n": 256, "f4": np.float32}, rows)


def _bindings(given: Scene) -> Samplers[float]:
    from cuda.bindings import driver

    at = given.addresses()
    attribute = driver.CUlaunchAttribute()
    attribute.id = driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_PRIORITY
    attribute.value.priority = 0
    config = driver.CUlaunchConfig()
    config.gridDimX = config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1
    config.blockDimX, config.hStream = 32, at["stream"]
    config.attrs, config.numAttrs = [attribute], 1
    types = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_float, ctypes.c_int
    names = {
        **at,
        "cu": driver,
        "config": config,
        "a": 2.0,
        "n": 256,
        "t4": types,
        "t16": types * 4,
    }
    names |= {name: driver.CUfunction(at[name]) for name in ("four", "sixteen")}
    launch = "error, = cu.cuLaunchKernel({}, 1, 1, 1, 32, 1, 1, 0, stream, (({}), {}), 0)".format
    rows = {
        LAUNCH_4: checked(launch("four", _4, "t4")),
        LAUNCH_16: checked(launch("sixteen", _16, "t16")),
        LAUNCH_EX: checked(f"error, = cu.cuLaunchKernelEx(config, four, (({_4}), t4), 0)"),
        ALLOCATE: checked(
            "error, pointer = cu.cuMemAllocAsync(256, stream)",
            "error, = cu.cuMemFreeAsync(pointer, stream)",
        ),
    }
    return statements({**names, "stream": driver.CUstream(at["stream"])}, rows)


def _core(given: Scene) -> Samplers[float]:
    from cuda import core

    device = core.Device(0)
    device.set_current()
    options = core.ProgramOptions(arch=f"sm_{device.arch}")
    code = core.Program(_SOURCE, "c++", options).compile("cubin")
    stream = core.Stream.from_handle(given.addresses()["stream"])
    names = {
        **{name: code.get_kernel(name) for name in ("four", "sixteen")},
        **{name: device.allocate(1024, stream=stream) for name in "xy"},
        "plain": core.LaunchConfig(grid=1, block=32),
        "ranked": core.LaunchConfig(grid=1, block=32, priority=-1),  # it drops a zero
    }
    rows = {
        LAUNCH_4: f"launch(stream, plain, four, {_4})",
        LAUNCH_16: f"launch(stream, plain, sixteen, {_16})",
        LAUNCH_EX: f"launch(stream, ranked, four, {_4})",
        ALLOCATE: "device.allocate(256, stream=stream)",
    }
    shared = {"launch": core.launch, "device": device, "stream": stream}
    return statements({**names, **shared, **_NUMPY_SCALARS}, rows)


def _cupy(given: Scene) -> Samplers[float]:
    import cupy

    cupy.cuda.ExternalStream(given.addresses()["stream"]).use()
    names = {
        **{name: cupy.RawKernel(_SOURCE, name) for name in ("four", "sixteen")},
        **{name: cupy.zeros(256, "f4") for name in "xy"},
    }
    rows = {
        LAUNCH_4: f"four((1,), (32,), ({_4}))",
        LAUNCH_16: f"sixteen((1,), (32,), ({_16}))",
        ALLOCATE: "cupy.empty(64, f4)",
    }
    return statements({**names, **_NUMPY_SCALARS, "cupy": cupy, "f4": np.float32}, rows)


def calls() -> Iterator[Table]:
    given = Scene()
    # Otherwise every synchronization empties the pool that C and two of the peers use.
    threshold = cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
    cu.cuMemPoolSetAttribute(cu.cuDeviceGetDefaultMemPool(0), threshold, 1 << 32)
    peers = {"C": _c, "cuda.bindings": _bindings, "cuda.core": _core, "CuPy": _cupy}
    with given.device:
        settle = given.stream.synchronize
        readings = interleave({**peers, "cubind": _cubind}, given, rounds=201, settle=settle)
        if "cupy" in sys.modules:
            sys.modules["cupy"].cuda.Stream.null.use()
    yield Table("cubind.gpu calls, in nanoseconds", readings, best=True)


Copier = tuple[Callable[[Any], Any], Callable[[Any], Any]]
"""Copies a NumPy array to a new device array, and that to a new NumPy array."""


def _driver_copier() -> Copier:
    """The plain driver calls through ctypes, to and from memory that is already allocated."""
    cuda, room = ctypes.CDLL("libcuda.so.1"), cu.cuMemAlloc(max(SIZES.values()))
    cuda.cuMemcpyHtoD_v2.argtypes = cuda.cuMemcpyDtoH_v2.argtypes = [ctypes.c_uint64] * 3
    address = room.address

    def up(host: Any) -> Any:
        assert not cuda.cuMemcpyHtoD_v2(address, host.ctypes.data, host.nbytes)
        return room, host.nbytes

    def down(array: Any) -> Any:
        host = np.empty(array[1], "u1")
        assert not cuda.cuMemcpyDtoH_v2(host.ctypes.data, address, host.nbytes)
        return host

    return up, down


def _cupy_copier() -> Copier:
    import cupy

    return cupy.asarray, cupy.asnumpy


def _torch_copier() -> Copier:
    import torch

    return lambda host: torch.from_numpy(host).cuda(), lambda tensor: tensor.cpu().numpy()


def _copies(copier: Callable[[], Copier], hosts: dict[str, Any]) -> Samplers[float]:
    def microseconds(copy: Callable[[Any], Any], source: Any, repeats: int) -> float:
        start = perf_counter()
        for _ in range(repeats):
            result = copy(source)
        cu.cuCtxSynchronize()
        elapsed = perf_counter() - start
        del result  # giving a large array back to the system is no part of the copy
        return elapsed / repeats * 1e6

    (up, down), rows = copier(), {}
    for size, host in hosts.items():
        array, repeats = up(host), 20 if host.nbytes <= 1 << 20 else 1
        assert np.array_equal(down(array)[-4096:], host[-4096:])
        rows[f"to_device, {size}"] = partial(microseconds, up, host, repeats)
        rows[f"to_host, {size}"] = partial(microseconds, down, array, repeats)
    return dict(sorted(rows.items(), key=lambda row: row[0].partition(",")[0]))


def copies() -> Iterator[Table]:
    copiers = {"driver": _driver_copier, "CuPy": _cupy_copier, "PyTorch": _torch_copier}
    with gpu.Device(0) as device:
        copiers["cubind"] = lambda: (device.to_device, gpu.Array.to_host)
        hosts = {
            label: np.arange(size // 4, dtype="u4").view("u1") for label, size in SIZES.items()
        }
        contestants = {name: partial(_copies, copier) for name, copier in copiers.items()}
        readings = interleave(contestants, hosts, rounds=3)
    yield Table("Copies of pageable arrays, in microseconds", readings, best=True)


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

_FIRST_RESULT = {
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


def first_result() -> Iterator[Table]:
    contestants = {
        name.replace("cupy", "CuPy"): partial(_first_result, name) for name in _FIRST_RESULT
    }
    with TemporaryDirectory() as folder:
        readings = interleave(contestants, folder, rounds=3)
    yield Table("With a warm cache, less context creation, in milliseconds", readings, best=True)


def tables() -> Iterator[Table]:
    yield from calls()
    yield from copies()
    yield from first_result()
