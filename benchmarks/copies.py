"""Copies of pageable arrays through cubind.gpu, beside the driver, CuPy and PyTorch."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import BATCH, Samplers, Table, interleave
from cubind import driver as cu
from cubind import gpu

SMALL = {"4 B": 4, **{f"{n} KiB": n << 10 for n in (3, 64, 300)}}
SMALL |= {f"{n} MiB": n << 20 for n in (1, 5, 20)}
LARGE = {f"{n} MiB": n << 20 for n in (33, 128, 300)}
HUGE = {f"{n} GiB": n << 30 for n in (1, 4)}


class Copier(NamedTuple):
    to_device: Callable[[Any], Any]
    """Returns a new device array."""
    copy_from: Callable[[Any, Any], Any]
    """Fills the one that it is given first."""
    to_host: Callable[[Any], Any]
    """Returns a new NumPy array."""


def _driver(most: int) -> Copier:
    """The plain driver calls through ctypes, to and from memory that is already allocated."""
    cuda, room = ctypes.CDLL("libcuda.so.1"), cu.cuMemAlloc(most)
    cuda.cuMemcpyHtoD_v2.argtypes = cuda.cuMemcpyDtoH_v2.argtypes = [ctypes.c_uint64] * 3
    address = room.address

    def fill(array: Any, host: Any) -> Any:
        assert not cuda.cuMemcpyHtoD_v2(address, host.ctypes.data, host.nbytes)
        return array, host.nbytes

    def down(array: Any) -> Any:
        host = np.empty(array[1], "u1")
        assert not cuda.cuMemcpyDtoH_v2(host.ctypes.data, address, host.nbytes)
        return host

    return Copier(partial(fill, room), fill, down)


def _cupy(most: int) -> Copier:
    import cupy

    return Copier(cupy.asarray, cupy.ndarray.set, cupy.asnumpy)


def _torch(most: int) -> Copier:
    import torch

    return Copier(
        lambda host: torch.from_numpy(host).cuda(),
        lambda tensor, host: tensor.copy_(torch.from_numpy(host)),
        lambda tensor: tensor.cpu().numpy(),
    )


def _cubind(most: int) -> Copier:
    return Copier(gpu.Device(0).to_device, gpu.Array.copy_from, gpu.Array.to_host)


def _microseconds(repeats: int, copy: Callable[..., Any], *arguments: Any) -> float:
    start = perf_counter()
    for _ in range(repeats):
        result = copy(*arguments)
    cu.cuCtxSynchronize()
    elapsed = perf_counter() - start
    del result  # giving a large array back to the system is no part of the copy
    return elapsed / repeats * 1e6


def _rows(prepare: Callable[[int], Copier], hosts: dict[str, Any]) -> Samplers[float]:
    copier, rows = prepare(max(host.nbytes for host in hosts.values())), {}
    for size, host in hosts.items():
        array = copier.to_device(host)
        assert np.array_equal(copier.to_host(array)[-4096:], host[-4096:])
        sample = partial(_microseconds, min(max((16 << 20) // host.nbytes, 1), BATCH))
        rows[f"to_device, {size}"] = partial(sample, copier.to_device, host)
        rows[f"to_host, {size}"] = partial(sample, copier.to_host, array)
        if size in SMALL:  # where allocating is a part of the time worth showing
            rows[f"copy_from, {size}"] = partial(sample, copier.copy_from, array, host)
    return dict(sorted(rows.items(), key=lambda row: row[0].partition(",")[0]))


def tables() -> Iterator[Table]:
    copiers = {"driver": _driver, "CuPy": _cupy, "PyTorch": _torch, "cubind": _cubind}
    contestants = {name: partial(_rows, copier) for name, copier in copiers.items()}
    for title, sizes, rounds in ("Small", SMALL, 15), ("Large", LARGE, 11), ("Huge", HUGE, 3):
        hosts = {name: np.arange(size // 4, dtype="u4").view("u1") for name, size in sizes.items()}
        with gpu.Device(0):
            readings = interleave(contestants, hosts, rounds=rounds)
        yield Table(f"{title} pageable arrays, in microseconds", readings, decimals=1, best=True)
