"""Long runs, side by side. `python -m tests.gpu.lifetimes.soak COUNT` prints a JSON report."""

import json
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np

from cubind import driver as cu

_PARTS, _THREADS, _PATIENCE_SECONDS = 10, 8, 280


def start():
    cu.cuInit()
    cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(0))
    return cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING)


def callbacks(size):
    stream, calls = start(), count()
    for _ in range(_PARTS):
        for _ in range(size):
            cu.cuLaunchHostFunc(stream, lambda: next(calls))
        yield
    cu.cuStreamSynchronize(stream)
    assert next(calls) == _PARTS * size


def copies(size):
    """Each copy has a buffer of its own, on a stream that is never synchronized."""
    stream, memory = start(), cu.cuMemAlloc(256)
    for _ in range(_PARTS):
        for index in range(size):
            cu.cuMemcpyHtoDAsync(memory, np.array([index] * 8), hStream=stream)
        yield
    last = np.empty(8, int)
    cu.cuMemcpyDtoHAsync(last, memory, hStream=stream)
    cu.cuStreamSynchronize(stream)
    assert last[0] == size - 1


def cycles(size):
    def work(stream):
        for index in range(size // _THREADS):
            if index % 64 == 0:
                cu.cuMemsetD8Async(cu.cuMemAlloc(4096), 0, 4096, stream)
            elif index % 64 == 1:
                cu.cuStreamCreate()
            elif index % 2:
                cu.cuEventCreate()
            else:
                cu.cuMemAllocAsync(4096, stream)

    streams = [start() for _ in range(_THREADS)]
    anchor = cu.cuMemAlloc(4096)  # so that CUDA does not unmap its block at each free
    with anchor, ThreadPoolExecutor(_THREADS, initializer=start) as pool:
        for _ in range(_PARTS):
            list(pool.map(work, streams))
            yield


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def soak(workload, total, barrier):
    """Measure after the first part and after the last, when the parent measures the device."""
    size, seconds, memory = total // _PARTS, [], []
    began = time.perf_counter()
    for part, _ in enumerate(workload(size)):
        seconds.append(time.perf_counter() - began)
        if part in (0, _PARTS - 1):
            memory.append((resident_bytes(), sys.getallocatedblocks()))
            barrier.wait(_PATIENCE_SECONDS)
            barrier.wait(_PATIENCE_SECONDS)
        began = time.perf_counter()
    return {
        "host bytes gained": memory[1][0] - memory[0][0],
        "Python blocks gained": memory[1][1] - memory[0][1],
        # The first part also starts CUDA.
        "microseconds per call": [round(each / size * 1e6, 1) for each in seconds[1:]],
    }


def main(total):
    start()
    workloads, spawn, free = (callbacks, copies, cycles), multiprocessing.get_context("spawn"), []
    with spawn.Manager() as manager, ProcessPoolExecutor(len(workloads), spawn) as pool:
        barrier = manager.Barrier(len(workloads) + 1)
        runs = {each.__name__: pool.submit(soak, each, total, barrier) for each in workloads}
        for run in runs.values():
            run.add_done_callback(lambda run: run.exception() and barrier.abort())
        try:
            for _ in range(2):
                barrier.wait(_PATIENCE_SECONDS)
                free.append(cu.cuMemGetInfo().free)
                barrier.wait(_PATIENCE_SECONDS)
        finally:
            report = {name: run.result() for name, run in runs.items()}
    print(json.dumps({"device bytes gained": free[0] - free[1], "workloads": report}))


if __name__ == "__main__":
    main(int(sys.argv[1]))
