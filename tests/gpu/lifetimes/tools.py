"""These tests need true asynchrony and could crash, so each runs in a process of its own."""

import threading
from contextlib import contextmanager
from functools import wraps
from importlib import import_module

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu import children

_PATIENCE_SECONDS = 20

SOURCE = """
extern "C" __global__ void store(float *target, float value) { *target = value; }
extern "C" __global__ void add(int *target, int index, int value) { target[index] += value; }
"""


def isolated(test):
    @pytest.mark.asynchronous
    @wraps(test)
    def in_child(**parameters):
        children.call(_run, test.__module__, test.__name__, parameters)

    return in_child


def _run(module, name, parameters):
    getattr(import_module(module), name).__wrapped__(**parameters)


def new_stream():
    return cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING)


def launch(function, stream, *arguments):
    cu.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments)


def read(memory, count=1, dtype=np.int32):
    values = np.empty(count, dtype)
    cu.cuMemcpyDtoH(values, memory)
    return values.tolist()


def zeros(nbytes):
    memory = cu.cuMemAlloc(nbytes)
    cu.cuMemsetD8(memory, 0, nbytes)
    cu.cuCtxSynchronize()
    return memory


def allocated(address):
    try:
        return bool(cu.cuMemGetAddressRange(address).psize)
    except (cu.NotFoundError, cu.InvalidValueError):
        return False


def churn():
    """Overwrite whatever host memory has been freed."""
    return [np.full(size, 0xEE, np.uint8) for size in (8, 64, 512, 4096) * 500]


@contextmanager
def held_back(stream):
    """What is queued inside cannot start until the end, so nothing inside may wait for it."""
    opened = threading.Event()
    cu.cuLaunchHostFunc(stream, lambda: opened.wait(_PATIENCE_SECONDS))
    try:
        yield
        assert not cu.cuStreamQuery(stream), "something waited for the stream"
    finally:
        opened.set()


@contextmanager
def capturing(stream, graphs):
    """Append the captured graph to `graphs`."""
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    yield
    graphs.append(cu.cuStreamEndCapture(stream))
