"""Kernels, and ways to make a race certain.

Loading a kernel waits for the whole device, which would hide a race. So a test that uses another
library's kernels goes through its steps once for each of `ROUNDS`.
"""

import gc
from contextlib import contextmanager
from functools import cache, wraps
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from cubind import gpu
from tests.gpu import children

MIB = 1 << 20
ROUNDS = 1.0, 2.0

_CHILD_SECONDS = 60
_CHILD_ENVIRONMENT = {
    "CUDA_DEVICE_MAX_CONNECTIONS": "32",  # Streams that share a connection can block each other.
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
}

_SOURCE = """
#define EACH(i, n) \\
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)

__device__ inline unsigned long long now() {
    unsigned long long t;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(t));
    return t;
}
__device__ inline void spin() { for (auto start = now(); now() - start < 200000000;) {} }

__global__ void nothing() {}
__global__ void delay() { spin(); }
__global__ void look(const float *x) {}
__global__ void fill(float *x, float value, int n) { EACH(i, n) x[i] = value; }
__global__ void increment(float *x, int n) { EACH(i, n) x[i] += 1; }
__global__ void add_one(const float *x, float *y, int n) { EACH(i, n) y[i] = x[i] + 1; }
__global__ void slow_fill(float *x, float value, int n) { spin(); EACH(i, n) x[i] = value; }
__global__ void slow_copy(const float *x, float *y, int n) { spin(); EACH(i, n) y[i] = x[i]; }

// The host sets flags[0] to open the gate. After ten seconds it gives up, and sets flags[1].
__global__ void gate(volatile int *flags) {
    for (auto start = now(); !flags[0];) {
        if (now() - start > 10000000000ull) { flags[1] = 1; return; }
    }
}
"""
_NAMES = "nothing delay look fill increment add_one slow_fill slow_copy gate"


@cache
def kernels():
    module = gpu.Device(0).compile(_SOURCE)
    return SimpleNamespace(**{name: module.kernel(name) for name in _NAMES.split()})


def delay(stream):
    """Make what is queued next on a stream start late."""
    kernels().delay[1, 1, stream]()


@cache
def _flags():
    return gpu.Device(0).pinned(2, "i4")


@contextmanager
def held_back(stream):
    """What is queued on the stream cannot start until the end, so nothing may wait for it."""
    device, flags, gate = gpu.Device(0), _flags(), kernels().gate
    gc.collect()  # Releasing what other tests left may wait for the device.
    device.synchronize()
    flags[:] = 0
    gate[1, 1, stream](flags)
    try:
        yield
    finally:
        flags[0] = 1
    assert not flags[1], "something waited for the stream that was held back"


def operator(library, stream=None):
    """Return a function that gives `x + 1` in a new array of PyTorch or CuPy."""
    add_one = kernels().add_one

    def op(x):
        y = library.empty_like(x)
        add_one[64, 256, stream](x, y, x.shape[0])
        return y

    return op


def assert_all(array, value):
    """Check every element of any library's array. The message survives a child process."""
    if isinstance(array, gpu.Array):
        array = array.to_host()
    found = float(array.min()), float(array.max())
    assert found == (value, value), f"the elements range over {found}, but should be {value}"


def isolated(*packages):
    """Run a test in a process of its own, if these are installed. It cannot take fixtures."""

    def decorate(test):
        @wraps(test)
        def in_child(**parameters):
            for package in packages:
                if not find_spec(package):
                    pytest.skip(f"{package} is not installed")
            names = test.__module__, test.__name__
            children.call(_run, *names, parameters, timeout=_CHILD_SECONDS, env=_CHILD_ENVIRONMENT)

        return in_child

    return decorate


def _run(module, name, parameters):
    getattr(import_module(module), name).__wrapped__(**parameters)
