"""Runtime calls, on the same terms as the driver group's."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.driver import ALLOCATE, ATTRIBUTE, COPY, RECORD, ROUNDS, Scene, scene
from benchmarks.harness import Samplers, Table, c_loops, checked, interleave, statements
from cubind import runtime

CURRENT = "current device"


def _c(given: Scene) -> Samplers[float]:
    rows = {
        CURRENT: "current",
        ATTRIBUTE: "attribute",
        RECORD: "record",
        COPY: "copy",
        ALLOCATE: "allocate",
    }
    used = map(given.addresses().get, ("stream", "event", "x", "pinned"))
    return c_loops("runtime.c", "runtime", rows, *used)


def _names(module: Any) -> dict[str, Any]:
    return {
        "rt": module,
        "COUNT": module.cudaDeviceAttr.cudaDevAttrMultiProcessorCount,
        "UP": module.cudaMemcpyKind.cudaMemcpyHostToDevice,
    }


def _cubind(given: Scene) -> Samplers[float]:
    rows = {
        CURRENT: "rt.cudaGetDevice()",
        ATTRIBUTE: "rt.cudaDeviceGetAttribute(COUNT, 0)",
        RECORD: "rt.cudaEventRecord(event, stream)",
        COPY: "rt.cudaMemcpyAsync(x, pinned, 256, UP, stream)",
        ALLOCATE: "rt.cudaFreeAsync(rt.cudaMallocAsync(256, stream), stream)",
    }
    return statements({**given._asdict(), **_names(runtime)}, rows)


def _bindings(given: Scene) -> Samplers[float]:
    from cuda.bindings import runtime as peer

    handles = {
        "stream": peer.cudaStream_t(given.stream.raw),
        "event": peer.cudaEvent_t(given.event.address),
    }
    rows = {
        CURRENT: checked("error, device = rt.cudaGetDevice()"),
        ATTRIBUTE: checked("error, value = rt.cudaDeviceGetAttribute(COUNT, 0)"),
        RECORD: checked("error, = rt.cudaEventRecord(event, stream)"),
        COPY: checked("error, = rt.cudaMemcpyAsync(x, pinned, 256, UP, stream)"),
        ALLOCATE: checked(
            "error, pointer = rt.cudaMallocAsync(256, stream)",
            "error, = rt.cudaFreeAsync(pointer, stream)",
        ),
    }
    return statements({**given.addresses(), **handles, **_names(peer)}, rows)


def tables() -> Iterator[Table]:
    given = scene()
    contestants = {"C": _c, "cuda.bindings": _bindings, "cubind": _cubind}
    settle = partial(runtime.cudaStreamSynchronize, given.stream)
    readings = interleave(contestants, given, rounds=ROUNDS, settle=settle)
    yield Table("Runtime calls, in nanoseconds", readings)
