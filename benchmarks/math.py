"""Three small library calls, from C, nvmath-python's bindings, CuPy and cubind.

All write into an existing array on a stream that does not block. cubind and CuPy are given their
own arrays, and C and nvmath's bindings the addresses of cubind's.
CuPy is timed through `cupy.cublas` and a prepared plan, which cost less than `cupy.matmul` and
`cupy.fft`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Samplers, Table, c_loops, interleave, statements
from cubind import cublas, cufft, gpu

ROUNDS = 101

GEMM = "GEMM, 16 by 16"
AXPY = "AXPY, 256 floats"
FFT = "FFT, 256 points"


class Scene(NamedTuple):
    """In the order of `struct given`."""

    handle: cublas.cublasHandle_t
    plan: cufft.cufftHandle
    a: gpu.Array
    b: gpu.Array
    c: gpu.Array
    signal: gpu.Array
    spectrum: gpu.Array

    def addresses(self) -> dict[str, int]:
        return {name: value.address for name, value in self._asdict().items()}


def _c(given: Scene) -> Samplers[float]:
    values = given.addresses().values()
    return {
        **c_loops("blas.c", "cublas", {GEMM: "gemm", AXPY: "axpy"}, *values),
        **c_loops("fft.c", "cufft", {FFT: "fft"}, *values),
    }


def _cubind(given: Scene) -> Samplers[float]:
    names = {"cublas": cublas, "cufft": cufft, "N": cublas.CUBLAS_OP_N, **given._asdict()}
    rows = {
        GEMM: "cublas.cublasSgemm(handle, N, N, 16, 16, 16, 1.0, a, 16, b, 16, 0.0, c, 16)",
        AXPY: "cublas.cublasSaxpy(handle, 256, 1.0, a, 1, c, 1)",
        FFT: "cufft.cufftExecC2C(plan, signal, spectrum, FORWARD)",
    }
    return statements(names | {"FORWARD": cufft.CUFFT_FORWARD}, rows)


def _nvmath(given: Scene) -> Samplers[float]:
    from nvmath.bindings import cublas as blas
    from nvmath.bindings import cufft as fft

    factors = np.array([1, 0], np.float32)
    names = {"blas": blas, "fft": fft, "factors": factors, **given.addresses()}
    names |= {"one": factors.ctypes.data, "zero": factors.ctypes.data + 4}
    rows = {
        GEMM: "blas.sgemm(handle, 0, 0, 16, 16, 16, one, a, 16, b, 16, zero, c, 16)",
        AXPY: "blas.saxpy(handle, 256, one, a, 1, c, 1)",
        FFT: "fft.exec_c2c(plan, signal, spectrum, -1)",
    }
    return statements(names, rows)


def _cupy(given: Scene) -> Samplers[float]:
    import cupy
    import cupy.cublas
    import cupy.cuda.cufft

    stream = cupy.cuda.Stream(non_blocking=True)
    stream.use()
    a, b, c, signal, spectrum = (cupy.zeros(array.shape, array.dtype) for array in given[2:])
    names = {"blas": cupy.cublas, "plan": cupy.cuda.cufft.Plan1d(256, int(cufft.CUFFT_C2C), 1)}
    names |= {"a": a.T, "b": b.T, "c": c.T, "x": a.ravel(), "y": c.ravel()}
    rows = {
        GEMM: 'blas.gemm("N", "N", a, b, out=c)',
        AXPY: "blas.axpy(1.0, x, y)",
        FFT: "plan.fft(signal, spectrum, -1)",
    }
    return statements(names | {"signal": signal, "spectrum": spectrum, "stream": stream}, rows)


def tables() -> Iterator[Table]:
    with gpu.Device(0) as device, cublas.cublasCreate() as handle:
        stream, plan = device.stream(), cufft.cufftPlan1d(256, cufft.CUFFT_C2C, 1)
        cublas.cublasSetStream(handle, stream)
        cufft.cufftSetStream(plan, stream)
        matrices = [device.zeros((16, 16), np.float32, stream) for _ in range(3)]
        signals = [device.zeros(256, np.complex64, stream) for _ in range(2)]
        given = Scene(handle, plan, *matrices, *signals)
        contestants = {"C": _c, "nvmath.bindings": _nvmath, "CuPy": _cupy, "cubind": _cubind}
        readings = interleave(contestants, given, rounds=ROUNDS, settle=device.synchronize)
    yield Table("Math libraries, in nanoseconds", readings)
