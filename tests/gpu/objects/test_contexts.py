"""Copies and waits across contexts. A second context of one GPU stands in for another GPU."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import driver as cu
from tests.gpu.compiler import load_kernel
from tests.gpu.driver.support import current, launch
from tests.gpu.objects.kernels import SLOW_FILL

SIZE = 1 << 22


@pytest.fixture
def other(dev):
    """The second context, with memory that `fill` writes after a long pause."""
    with cu.cuCtxCreate(None, 0, dev.ordinal) as context:
        kernel, memory = load_kernel(SLOW_FILL, "slow_fill"), cu.cuMemAlloc(4 * SIZE)
        stream = cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING)

        def fill(value, queue):
            with current(context):
                launch(
                    kernel, memory, np.float32(value), np.int32(SIZE), stream=queue, threads=1024
                )

        fill(0, None)
        cu.cuCtxSynchronize()
        cu.cuCtxPopCurrent()
        yield SimpleNamespace(context=context, memory=memory, stream=stream, fill=fill)
        with current(context):
            cu.cuCtxSynchronize()


@pytest.mark.parametrize("legacy", [False, True], ids=["a stream", "the legacy stream"])
@pytest.mark.parametrize("strides", [None, (8192, 4)], ids=["dense", "strided"])
def test_an_array_of_another_context_is_copied_in_order(dev, other, legacy, strides):
    queue = None if legacy else other.stream
    interface = {
        "version": 3,
        "shape": (SIZE // 2048, 1024),
        "strides": strides,
        "typestr": "<f4",
        "data": (other.memory.address, False),
        "stream": 1 if legacy else queue.address,
    }
    other.fill(3, queue)
    copy = dev.to_device(SimpleNamespace(__cuda_array_interface__=interface), dev.stream())
    with current(other.context):
        cu.cuMemsetD8Async(other.memory, 0, 4 * SIZE, queue)
    assert_array_equal(copy.to_host(), 3)


def test_a_stream_waits_for_one_of_another_context(dev, other):
    ours, x = dev.stream(), dev.empty(SIZE, "f4")
    other.fill(5, other.stream)
    ours.wait(other.stream)
    with dev:
        cu.cuMemcpyAsync(x, other.memory, x.nbytes, ours)
    assert_array_equal(x.to_host(stream=ours), 5)
