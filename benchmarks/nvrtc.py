"""NVRTC calls, which need no GPU. Each binding takes and returns text in its own form."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Samplers, Table, c_loops, checked, interleave, statements
from cubind import nvrtc

VERSION = "version"
CREATE = "create and destroy a program"
READ = "read the PTX"
COMPILE = "source to PTX"

SOURCE = 'extern "C" __global__ void scale(float *x, float a) { x[threadIdx.x] *= a; }'
_ENCODED = ctypes.create_string_buffer(SOURCE.encode())


def _samplers(names: dict[str, Any], rows: dict[str, str]) -> Samplers[float]:
    compile_row = {COMPILE: rows.pop(COMPILE)}
    return {**statements(names, rows), **statements(names, compile_row, batch=1)}


def _c(compiled: nvrtc.nvrtcProgram) -> Samplers[float]:
    rows = {VERSION: "version", CREATE: "create", READ: "read_ptx"}
    return c_loops("nvrtc.c", "nvrtc", rows, compiled.address, ctypes.addressof(_ENCODED))


def _cubind(compiled: nvrtc.nvrtcProgram) -> Samplers[float]:
    rows = {
        VERSION: "nvrtc.nvrtcVersion()",
        CREATE: 'nvrtc.nvrtcDestroyProgram(nvrtc.nvrtcCreateProgram(source, "scale.cu"))',
        READ: "nvrtc.nvrtcGetPTX(compiled)",
        COMPILE: """
with nvrtc.nvrtcCreateProgram(source, "scale.cu") as program:
    nvrtc.nvrtcCompileProgram(program, ["--gpu-architecture=compute_80"])
    nvrtc.nvrtcGetPTX(program)""",
    }
    return _samplers({"nvrtc": nvrtc, "source": SOURCE, "compiled": compiled}, rows)


def _bindings(compiled: nvrtc.nvrtcProgram) -> Samplers[float]:
    from cuda.bindings import nvrtc as peer

    create = 'error, program = nvrtc.nvrtcCreateProgram(source, b"scale.cu", 0, [], [])'
    build = 'error, = nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=compute_80"])'
    size = "error, size = nvrtc.nvrtcGetPTXSize({})"
    read = 'error, = nvrtc.nvrtcGetPTX({}, b" " * size)'
    destroy = "error, = nvrtc.nvrtcDestroyProgram(program)"
    steps = {
        VERSION: ["error, major, minor = nvrtc.nvrtcVersion()"],
        CREATE: [create, destroy],
        READ: [size.format("compiled"), read.format("compiled")],
        COMPILE: [create, build, size.format("program"), read.format("program"), destroy],
    }
    names = {
        "nvrtc": peer,
        "source": SOURCE.encode(),
        "compiled": peer.nvrtcProgram(compiled.address),
    }
    return _samplers(names, {row: checked(*calls) for row, calls in steps.items()})


def _preview(compiled: nvrtc.nvrtcProgram) -> Samplers[float]:
    from cuda.bindings._v2 import nvrtc as peer

    rows = {
        VERSION: "nvrtc.version()",
        CREATE: 'nvrtc.destroy_program(nvrtc.create_program(source, b"scale.cu"))',
        READ: "nvrtc.get_ptx(compiled)",
        COMPILE: """
program = nvrtc.create_program(source, b"scale.cu")
nvrtc.compile_program(program, [b"--gpu-architecture=compute_80"])
nvrtc.get_ptx(program)
nvrtc.destroy_program(program)""",
    }
    names = {"nvrtc": peer, "source": SOURCE.encode(), "compiled": compiled.address}
    return _samplers(names, rows)


def tables() -> Iterator[Table]:
    contestants = {"C": _c, "cuda.bindings": _bindings, "_v2": _preview, "cubind": _cubind}
    with nvrtc.nvrtcCreateProgram(SOURCE) as compiled:
        nvrtc.nvrtcCompileProgram(compiled)
        readings = interleave(contestants, compiled, rounds=31)
    # A compile varies by more than any binding's overhead, so its row compares whole times.
    yield Table(f"NVRTC, in nanoseconds (the ratio for {COMPILE} is of whole times)", readings)
