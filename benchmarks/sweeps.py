"""How cubind's cost grows with arguments, array lengths, live allocations and threads.

Each figure is for one unit of work, so a row that rises to the right is superlinear.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier
from time import perf_counter_ns
from typing import Any

from benchmarks.driver import empty_kernel, scene
from benchmarks.harness import Samplers, Table, interleave, statements
from cubind import driver as cu

ROUNDS = 7
_THREAD_BATCH = 800  # long enough for the threads to overlap


def _per(count: int, samplers: Samplers[float]) -> Samplers[float]:
    def sample(whole: Callable[[], float]) -> float:
        return whole() / count

    return {row: partial(sample, whole) for row, whole in samplers.items()}


def _arguments(count: int, names: Mapping[str, Any]) -> Samplers[float]:
    x, y = names["x"], names["y"]
    groups = count // 4
    given = {
        "kernel": empty_kernel(groups),
        "usual": (x, y, 2.0, 256) * groups,
        "other": (x.address, y, 2, True) * groups,
        "distinct": [value for at in range(groups) for value in (x + at * 4, y + at * 4, 0.5, at)],
    }
    launch = "cu.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream, {})\n".format
    rows = {
        "launch": launch("usual"),
        "launch, from a list of distinct pointers": launch("distinct"),
        "two launches, with other types in each": launch("usual") + launch("other"),
    }
    return _per(count, statements({**names, **given}, rows, batch=50))


def _lengths(count: int, names: Mapping[str, Any]) -> Samplers[float]:
    graph = cu.cuGraphCreate()
    nodes = [cu.cuGraphAddEmptyNode(graph, None) for _ in range(count)]
    attribute = cu.CUlaunchAttribute()
    attribute.value.accessPolicyWindow = cu.CUaccessPolicyWindow(base_ptr=names["x"], num_bytes=256)
    given = {
        "graph": graph,
        "nodes": nodes,
        "attributes": [attribute] * count,
        "config": cu.CUlaunchConfig(attrs=[attribute] * count),
        "questions": [cu.CU_POINTER_ATTRIBUTE_MEMORY_TYPE] * count,
    }
    rows = {
        "structs with a pointer, into a field": "cu.CUlaunchConfig(attrs=attributes)",
        "the same, read back": "[each.id for each in config.attrs]",
        "the same, assigned one by one": "for at, each in enumerate(attributes):\n"
        "    config.attrs[at] = each",
        "handles in": "cu.cuGraphDestroyNode(cu.cuGraphAddEmptyNode(graph, nodes))",
        "handles out": "cu.cuGraphGetNodes(graph)",
        "attributes out": "cu.cuPointerGetAttributes(questions, x)",
    }
    return _per(count, statements({**names, **given}, rows, batch=max(1, 64 // count)))


def _population(names: Mapping[str, Any]) -> Iterator[Table]:
    rows = {
        "allocate and free": "cu.cuMemFreeAsync(cu.cuMemAllocAsync(256, stream), stream)",
        "allocate and drop": "cu.cuMemAllocAsync(256, stream)",
        "set memory at a raw address": "cu.cuMemsetD8Async(address, 0, 4, stream)",
        "copy from a buffer": "cu.cuMemcpyHtoDAsync(x, data, 256, stream)",
    }
    samplers = statements({**names, "address": names["x"].address + 4, "data": bytes(256)}, rows)
    settle = partial(cu.cuStreamSynchronize, names["stream"])
    readings, alive = {}, list[Any]()
    for count in (10, 1000, 30000):
        alive += [cu.cuMemAllocAsync(256, names["stream"]) for _ in range(count - len(alive))]
        readings |= interleave({str(count): lambda: samplers}, rounds=ROUNDS, settle=settle)
    yield Table("By live allocations, in nanoseconds a call", readings, ratios=False)


def _threads(count: int, names: Mapping[str, Any]) -> Samplers[float]:
    """Each thread has its own stream, and all share the kernel and the memory."""
    context = cu.cuCtxGetCurrent()
    pool = ThreadPoolExecutor(count, initializer=cu.cuCtxSetCurrent, initargs=(context,))
    rows = {
        "a call that shares nothing but the GIL": "cu.cuDriverGetVersion()",
        "launch": "cu.cuLaunchKernel(four, 1, 1, 1, 32, 1, 1, 0, stream, (x, y, 2.0, 256))",
        "copy": "cu.cuMemcpyHtoDAsync(x, pinned, 256, stream)",
        "allocate and free": "cu.cuMemFreeAsync(cu.cuMemAllocAsync(256, stream), stream)",
    }
    streams = [cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING) for _ in range(count)]
    workers = [statements({**names, "stream": stream}, rows, _THREAD_BATCH) for stream in streams]
    together = Barrier(count)

    def work(sampler: Callable[[], float]) -> tuple[int, int]:
        together.wait()
        start = perf_counter_ns()
        sampler()
        return start, perf_counter_ns()

    def sample(row: str) -> float:
        starts, ends = zip(*pool.map(work, [worker[row] for worker in workers]), strict=True)
        return float(max(ends) - min(starts)) / (count * _THREAD_BATCH)

    return {row: partial(sample, row) for row in rows}


def tables() -> Iterator[Table]:
    names = {"cu": cu, **scene()._asdict()}
    for title, prepare, counts in (
        ("By kernel arguments, in nanoseconds an argument", _arguments, (4, 12, 48, 200)),
        ("By array length, in nanoseconds an item", _lengths, (1, 10, 100, 3000)),
        ("By threads, in nanoseconds a call over all of them", _threads, (1, 2, 4, 8)),
    ):
        contestants = {str(count): partial(prepare, count) for count in counts}
        readings = interleave(contestants, names, rounds=ROUNDS, settle=cu.cuCtxSynchronize)
        yield Table(title, readings, ratios=False)
    yield from _population(names)
