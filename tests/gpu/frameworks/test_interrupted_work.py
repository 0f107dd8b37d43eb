"""Ctrl-C is always raised and leaks nothing, and waiting in asyncio never needs CUDA's thread."""

import asyncio
import gc
import random
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind import driver as cu
from cubind import gpu
from tests.gpu.frameworks.support import assert_all, delay, isolated, kernels

pytestmark = pytest.mark.asynchronous

COUNT = 4096


def step(stream):
    """Allocate, launch and copy. The result is all twos."""
    dev = stream.device
    x, y = dev.to_device(np.ones(COUNT, "f4"), stream), dev.empty(COUNT, "f4", stream)
    kernels().add_one[16, 256, stream](x, y, COUNT)
    return dev.to_device(y)


def bytes_in_use(dev):
    gc.collect()
    dev.trim()
    return cu.cuMemPoolGetAttribute(dev._pool.handle, cu.CU_MEMPOOL_ATTR_USED_MEM_CURRENT)


def is_interrupted(stream, seconds, downloads):
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        while signal.getitimer(signal.ITIMER_REAL)[0]:
            if downloads:
                step(stream).to_host()
            else:
                step(stream)
        for _ in range(1000):  # The signal may have gone to a thread that is not running yet.
            time.sleep(0.001)
    except KeyboardInterrupt:
        return True
    return False


def interrupt_often(stream):
    for number in (signal.SIGALRM, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    moments = random.Random(0)
    for index in range(500):
        # Most rounds download nothing, or nearly every signal would arrive during that wait.
        raised = is_interrupted(stream, moments.uniform(0.00002, 0.003), index % 8 == 0)
        assert raised, f"interrupt {index} was swallowed"


@pytest.mark.parametrize("threads", [0, 8])
@isolated()
def test_each_interrupt_is_raised_and_nothing_leaks(threads):
    dev, stop, unraisable = gpu.Device(0), threading.Event(), []
    stream, *others = [dev.stream() for _ in range(1 + threads)]
    assert_all(step(stream), 2)
    before = bytes_in_use(dev)
    sys.unraisablehook = lambda event: unraisable.append(f"{event.exc_value!r} in {event.object}")
    sys.setswitchinterval(0.00001)

    def work(stream):
        while not stop.is_set():
            assert_all(step(stream), 2)

    with ThreadPoolExecutor(8) as pool:
        workers = [pool.submit(work, other) for other in others]
        try:
            interrupt_often(stream)
        finally:
            stop.set()
    for worker in workers:
        worker.result()
    assert_all(step(stream), 2)
    leaked = bytes_in_use(dev) - before
    assert not leaked, f"{leaked} bytes leaked"
    assert not unraisable, unraisable


@isolated("torch")
def test_torch_makes_its_first_stream_while_a_task_waits():
    import torch

    dev = gpu.Device(0)
    x, stream = dev.zeros(32, "f4"), dev.stream()
    torch.zeros(1, device="cuda")

    async def main():
        for _ in range(4):
            delay(stream)
        kernels().slow_fill[1, 32, stream](x, 3.0, 32)
        waiting = asyncio.create_task(stream.done())
        await asyncio.sleep(0)
        assert not waiting.done()
        torch.cuda.Stream()
        await waiting
        assert stream.query()

    asyncio.run(main())
    assert_all(x, 3)
