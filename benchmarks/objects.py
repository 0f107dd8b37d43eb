"""cubind.gpu beside C, cuda.bindings, cuda.core and CuPy.

Launches share one stream and each passes its arguments in its library's cheapest documented
form. What a program would do once, such as building a launch configuration, is not timed, except
that cubind's `kernel[grid, block, stream]` is. cuda.bindings and cuda.core take other libraries'
arrays as bare addresses.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from importlib import import_module
from itertools import cycle
from typing import Any

import numpy as np

from benchmarks.driver import LAUNCH_4, LAUNCH_16, LAUNCH_EX
from benchmarks.harness import Samplers, Table, c_loops, checked, interleave, statements
from cubind import driver as cu
from cubind import gpu

ALLOCATE = "allocate and drop 256 bytes"

NEW_GRID = "launch, another grid each time"
ON_TORCH = "launch on PyTorch tensors"
ON_CUPY = "launch on CuPy arrays"
HOISTED = "cubind, configured once"

_GROUP = "const float *, float *, float, int"
_SOURCE = f"""
extern "C" __global__ void four({_GROUP}) {{}}
extern "C" __global__ void sixteen({", ".join([_GROUP] * 4)}) {{}}
"""
_4 = "x, y, a, n"
_16 = ", ".join([_4] * 4)
_NUMBERS = {"a": 2.0, "n": 256}
_NUMPY_SCALARS = {"a": np.float32(2), "n": np.int32(256)}


class Scene:
    def __init__(self) -> None:
        self.device = gpu.Device(0)
        self.module = self.device.compile(_SOURCE)
        self.four, self.sixteen = self.module.kernel("four"), self.module.kernel("sixteen")
        self.stream = self.device.stream()
        self.foreign: dict[str, Any] = {}
        """By row, an array of another library, whose current stream is this one."""
        self.grid = cycle(range(1, 132)).__next__
        self.x, self.y = (self.device.zeros(256, "f4", self.stream) for _ in range(2))

    def lend_stream(self, stack: ExitStack) -> None:
        address = self.addresses()["stream"]
        with suppress(ModuleNotFoundError):
            import cupy

            stack.enter_context(cupy.cuda.ExternalStream(address))
            self.foreign[ON_CUPY] = cupy.zeros(256, "f4")
        with suppress(ModuleNotFoundError):
            import torch

            stack.enter_context(torch.cuda.stream(torch.cuda.ExternalStream(address)))
            self.foreign[ON_TORCH] = torch.zeros(256, device="cuda")

    def on_foreign(self, launch: str, addresses: bool = False) -> dict[str, str]:
        """Return the rows that call `launch` with the arguments of the first."""
        ways = {ON_TORCH: ".data_ptr()", ON_CUPY: ".data.ptr"}
        arrays = {row: f"foreign[{row!r}]{ways[row] * addresses}" for row in self.foreign}
        return {row: launch.replace("x, y", f"{x}, {x}") for row, x in arrays.items()}

    def addresses(self) -> dict[str, int]:
        # Not `stream.address`, after which cubind would have to look for captures at each launch.
        handles = {name: getattr(self, name).raw for name in ("stream", "four", "sixteen")}
        return {**handles, "x": self.x.address, "y": self.y.address}


def _c(given: Scene) -> Samplers[float]:
    stream, *rest = given.addresses().values()
    rows = {LAUNCH_4: "launch_four", LAUNCH_16: "launch_sixteen", LAUNCH_EX: "launch_attribute"}
    rows |= {ALLOCATE: "allocate", **dict.fromkeys([NEW_GRID, *given.foreign], "launch_four")}
    return c_loops("driver.c", "driver", rows, stream, 0, *rest, 0)


def _cubind(given: Scene) -> Samplers[float]:
    names = {**vars(given), "ranked": given.four.with_options(priority=0)}
    rows = {
        LAUNCH_4: f"four[1, 32, stream]({_4})",
        LAUNCH_16: f"sixteen[1, 32, stream]({_16})",
        LAUNCH_EX: f"ranked[1, 32, stream]({_4})",
        ALLOCATE: "device.empty(64, f4, stream)",
        NEW_GRID: f"four[grid(), 32, stream]({_4})",
    }
    rows |= given.on_foreign(rows[LAUNCH_4])
    return statements({**names, **_NUMBERS, "f4": np.float32}, rows)


def _configured(given: Scene, launchers: dict[str, Any]) -> Samplers[float]:
    rows = {LAUNCH_4: f"four({_4})", LAUNCH_16: f"sixteen({_16})"}
    rows |= {LAUNCH_EX: f"ranked({_4})"} if "ranked" in launchers else {}
    return statements({**vars(given), **launchers, **_NUMBERS}, rows)


def _hoisted(given: Scene) -> Samplers[float]:
    ranked = given.four.with_options(priority=0)
    kernels = {"four": given.four, "sixteen": given.sixteen, "ranked": ranked}
    return _configured(given, {name: each[1, 32, given.stream] for name, each in kernels.items()})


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
        **vars(given),
        **at,
        "cu": driver,
        "config": config,
        **_NUMBERS,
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
        NEW_GRID: checked(launch("four", _4, "t4").replace("four, 1", "four, grid()")),
    }
    rows |= given.on_foreign(rows[LAUNCH_4], addresses=True)
    return statements({**names, "stream": driver.CUstream(at["stream"])}, rows)


def _core(given: Scene) -> Samplers[float]:
    core = import_module("cuda.core")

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
        NEW_GRID: f"launch(stream, Config(grid=grid(), block=32), four, {_4})",
    }
    rows |= given.on_foreign(rows[LAUNCH_4], addresses=True)
    shared = {
        "launch": core.launch,
        "Config": core.LaunchConfig,
        "device": device,
        "stream": stream,
    }
    return statements({**vars(given), **names, **shared, **_NUMPY_SCALARS}, rows)


def _cupy(given: Scene) -> Samplers[float]:
    import cupy

    names = {
        **{name: cupy.RawKernel(_SOURCE, name) for name in ("four", "sixteen")},
        **{name: cupy.zeros(256, "f4") for name in "xy"},
    }
    rows = {
        LAUNCH_4: f"four((1,), (32,), ({_4}))",
        LAUNCH_16: f"sixteen((1,), (32,), ({_16}))",
        ALLOCATE: "cupy.empty(64, f4)",
        NEW_GRID: f"four((grid(),), (32,), ({_4}))",
    }
    rows[ON_CUPY] = given.on_foreign(rows[LAUNCH_4])[ON_CUPY]
    return statements(
        {**vars(given), **names, **_NUMPY_SCALARS, "cupy": cupy, "f4": np.float32}, rows
    )


def tables() -> Iterator[Table]:
    given = Scene()
    # Otherwise every synchronization empties the pool that C and two of the peers use.
    threshold = cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
    cu.cuMemPoolSetAttribute(cu.cuDeviceGetDefaultMemPool(0), threshold, 1 << 32)
    peers = {"C": _c, "cuda.bindings": _bindings, "cuda.core": _core, "CuPy": _cupy}
    contestants = {**peers, HOISTED: _hoisted, "cubind": _cubind}
    with given.device, ExitStack() as stack:
        given.lend_stream(stack)
        readings = interleave(contestants, given, rounds=201, settle=given.stream.synchronize)
    yield Table("cubind.gpu calls, in nanoseconds", readings, best=True, aside=(HOISTED,))
