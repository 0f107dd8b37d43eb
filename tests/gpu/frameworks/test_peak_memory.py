"""A kernel needs no more memory than the framework's own operation, however late the GPU is."""

import time

import pytest

from cubind import cublas, gpu
from tests.gpu.frameworks.support import (
    MIB,
    assert_all,
    delay,
    held_back,
    isolated,
    kernels,
    operator,
)

STEPS = 60
SIDE = 2048
COUNT = SIDE * SIDE


def chain(torch, step):
    """Return the result of many steps, the most bytes they took, and the bytes still taken."""
    step(torch.ones(COUNT, device="cuda"))  # This loads the kernels.
    with held_back(torch.cuda.current_stream()):
        before = torch.cuda.memory_allocated()
        torch.cuda.reset_peak_memory_stats()
        y = torch.ones(COUNT, device="cuda")
        for _ in range(STEPS):
            y = step(y)
    torch.cuda.synchronize()
    return y, torch.cuda.max_memory_allocated() - before, torch.cuda.memory_allocated() - before


def assert_two_arrays_then_one(peak, kept):
    slack = 2 * MIB  # PyTorch hands out a block whole if little of it would be left.
    assert peak <= 2 * (4 * COUNT + slack)
    assert kept <= 4 * COUNT + slack


@pytest.mark.asynchronous
@pytest.mark.parametrize("named", [False, True], ids=["no stream", "cubind's stream"])
@pytest.mark.parametrize("side", [False, True], ids=["default", "side"])
def test_a_chain_of_kernels_takes_two_tensors(dev, torch, side, named):
    with torch.cuda.stream(torch.cuda.Stream() if side else None):
        y, peak, kept = chain(torch, operator(torch, dev.stream() if named else None))
        assert_all(y, STEPS + 1)
    assert_two_arrays_then_one(peak, kept)


@pytest.mark.asynchronous
@pytest.mark.parametrize("side", [False, True], ids=["default", "side"])
def test_a_chain_of_products_takes_two_tensors(torch, side):
    with torch.cuda.stream(torch.cuda.Stream() if side else None), cublas.cublasCreate() as handle:
        cublas.cublasSetStream(handle, torch.cuda.current_stream())
        twice, plain, n = 2 * torch.eye(SIDE, device="cuda"), cublas.CUBLAS_OP_N, SIDE

        def double(x):
            y = torch.empty_like(x)
            cublas.cublasSgemm(handle, plain, plain, n, n, n, 1.0, twice, n, x, n, 0.0, y, n)
            return y

        y, peak, kept = chain(torch, double)
        assert_all(y, 2.0**STEPS)
    assert_two_arrays_then_one(peak, kept)


@pytest.mark.asynchronous
@pytest.mark.parametrize("side", [False, True], ids=["default", "side"])
def test_a_chain_of_kernels_takes_two_cupy_arrays(cupy, side):
    op, pool = operator(cupy), cupy.cuda.MemoryPool()
    stream = cupy.cuda.Stream(non_blocking=True) if side else cupy.cuda.Stream.null
    with stream, cupy.cuda.using_allocator(pool.malloc):
        y = op(cupy.zeros(COUNT, "f4"))
        with held_back(stream):
            for _ in range(STEPS):
                y = op(y)
        stream.synchronize()
        assert (pool.total_bytes(), pool.used_bytes()) == (2 * y.nbytes, y.nbytes)
        assert_all(y.get(), STEPS + 1)


@pytest.mark.alone
@pytest.mark.parametrize("parts", [1, 60])
@pytest.mark.parametrize("busy", [False, True], ids=["idle", "in use"])
@isolated("torch")
def test_torch_can_have_the_memory_of_dropped_arrays(busy, parts):
    import torch

    dev = gpu.Device(0)
    torch.zeros(1, device="cuda")
    count, stream = int(0.6 * dev.total_memory) // 4, dev.stream()
    with dev.empty(count, "f4", stream):  # What was freed earlier must not count as in use.
        stream.synchronize()
    arrays = [dev.empty(count // parts, "f4", stream) for _ in range(parts)]
    delay(stream)
    for index in range(parts):
        kernels().fill[1, 32, stream](arrays[index], 1.0, 32)
    if not busy:
        stream.synchronize()
    arrays.clear()
    # Nobody waits for the work, so the memory has to come back by itself.
    deadline = time.monotonic() + 10 * busy
    while torch.cuda.mem_get_info()[0] < 4.2 * count and time.monotonic() < deadline:
        time.sleep(0.01)
    assert_all(torch.ones(count, device="cuda")[-32:], 1)
