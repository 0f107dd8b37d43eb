"""Nine driver calls, from C, cuda.bindings, its `_v2` preview and cubind.

All use the same stream, event, kernels and memory. Each checks every status, starts every
call from plain numbers, and builds its structs and arrays anew. What a program would do once,
such as naming a kernel's parameter types or looking up an enum member, is not timed.
"""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from benchmarks.harness import Samplers, Table, c_loops, checked, interleave, statements
from cubind import driver as cu

ROUNDS = 101

ATTRIBUTE = "device attribute"
RECORD = "event record"
LAUNCH_4 = "launch, 4 arguments"
LAUNCH_16 = "launch, 16 arguments"
LAUNCH_EX = "launch with an attribute"
COPY = "256-byte async copy"
ALLOCATE = "async allocate and free"
NESTED = "build a nested struct, call"
TENSOR_MAP = "encode a tensor map"

# The kernels take this group of parameters once and four times.
_SIGNATURE = ["float *", "float *", "float", "int"]
_CTYPES = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_float, ctypes.c_int)
_4 = "(x, y, 2.0, 256)"
_16 = f"({', '.join([_4[1:-1]] * 4)})"
_SHAPE = "1, 1, 1, 32, 1, 1, 0"


class Scene(NamedTuple):
    """In the order of `struct given`."""

    stream: cu.CUstream
    event: cu.CUevent
    four: cu.CUfunction
    sixteen: cu.CUfunction
    x: cu.CUdeviceptr
    y: cu.CUdeviceptr
    pinned: cu.HostPointer

    def addresses(self) -> dict[str, int]:
        # Not `.address`: after that, cubind has to ask at each call whether a peer is capturing.
        return {name: value.raw for name, value in self._asdict().items()}


def empty_kernel(groups: int) -> cu.CUfunction:
    types = ["u64", "u64", "f32", "s32"] * groups
    parameters = ", ".join(f".param .{kind} p{at}" for at, kind in enumerate(types))
    ptx = f".version 7.0\n.target sm_75\n.address_size 64\n.entry empty({parameters}) {{ ret; }}"
    kernel = cu.cuModuleGetFunction(cu.cuModuleLoadData(ptx), "empty")
    return kernel.with_signature(", ".join(_SIGNATURE * groups))


def scene() -> Scene:
    cu.cuInit()
    cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(0))
    # Otherwise every synchronization empties the pool, and each reading times a fresh mapping.
    threshold = cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
    cu.cuMemPoolSetAttribute(cu.cuDeviceGetDefaultMemPool(0), threshold, 1 << 30)
    return Scene(
        cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING),
        cu.cuEventCreate(cu.CU_EVENT_DISABLE_TIMING),
        empty_kernel(1),
        empty_kernel(4),
        cu.cuMemAlloc(64 * 256),
        cu.cuMemAlloc(64 * 256),
        cu.cuMemAllocHost(256),
    )


def _c(given: Scene) -> Samplers[float]:
    rows = {
        ATTRIBUTE: "attribute",
        RECORD: "record",
        LAUNCH_4: "launch_four",
        LAUNCH_16: "launch_sixteen",
        LAUNCH_EX: "launch_attribute",
        COPY: "copy",
        ALLOCATE: "allocate",
        NESTED: "nested",
        TENSOR_MAP: "tensor_map",
    }
    return c_loops("driver.c", "driver", rows, *given.addresses().values())


def _constants(module: Any) -> dict[str, Any]:
    """Look up the enum members that the rows use, in a module that keeps C's names."""
    return {
        "COUNT": module.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
        "PRIORITY": module.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_PRIORITY,
        "PINNED": module.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED,
        "DEVICE": module.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE,
        "MINIMUM": module.CUmemAllocationGranularity_flags.CU_MEM_ALLOC_GRANULARITY_MINIMUM,
        "FLOAT32": module.CUtensorMapDataType.CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
        "INTERLEAVE": module.CUtensorMapInterleave(0),
        "SWIZZLE": module.CUtensorMapSwizzle(0),
        "PROMOTION": module.CUtensorMapL2promotion(0),
        "FILL": module.CUtensorMapFloatOOBfill(0),
    }


def _cubind(given: Scene) -> Samplers[float]:
    rows = {
        ATTRIBUTE: "cu.cuDeviceGetAttribute(COUNT, 0)",
        RECORD: "cu.cuEventRecord(event, stream)",
        LAUNCH_4: f"cu.cuLaunchKernel(four, {_SHAPE}, stream, {_4})",
        LAUNCH_16: f"cu.cuLaunchKernel(sixteen, {_SHAPE}, stream, {_16})",
        LAUNCH_EX: f"""
attribute = cu.CUlaunchAttribute()
attribute.value.priority = 0
config = cu.CUlaunchConfig(
    gridDimX=1, gridDimY=1, gridDimZ=1, blockDimX=32, blockDimY=1, blockDimZ=1,
    hStream=stream, attrs=[attribute])
cu.cuLaunchKernelEx(config, four, {_4})""",
        COPY: "cu.cuMemcpyHtoDAsync(x, pinned, 256, stream)",
        ALLOCATE: "cu.cuMemFreeAsync(cu.cuMemAllocAsync(256, stream), stream)",
        NESTED: """
properties = cu.CUmemAllocationProp(type=PINNED, location=cu.CUmemLocation(type=DEVICE, id=0))
cu.cuMemGetAllocationGranularity(properties, MINIMUM)""",
        TENSOR_MAP: """
cu.cuTensorMapEncodeTiled(
    FLOAT32, x, (64, 64), (256,), (16, 16), (1, 1), INTERLEAVE, SWIZZLE, PROMOTION, FILL)""",
    }
    return statements({"cu": cu, **given._asdict(), **_constants(cu)}, rows)


def _bindings(given: Scene) -> Samplers[float]:
    from cuda.bindings import driver

    names = {
        **given.addresses(),
        **_constants(driver),
        "cu": driver,
        "stream": driver.CUstream(given.stream.raw),
        "event": driver.CUevent(given.event.address),
        "four": driver.CUfunction(given.four.address),
        "sixteen": driver.CUfunction(given.sixteen.address),
        "target": driver.CUdeviceptr(given.x.address),
        "device": driver.CUdevice(0),
        "u32": driver.cuuint32_t,
        "u64": driver.cuuint64_t,
        "types4": _CTYPES,
        "types16": _CTYPES * 4,
    }
    rows = {
        ATTRIBUTE: "error, value = cu.cuDeviceGetAttribute(COUNT, device)",
        RECORD: "error, = cu.cuEventRecord(event, stream)",
        LAUNCH_4: f"error, = cu.cuLaunchKernel(four, {_SHAPE}, stream, ({_4}, types4), 0)",
        LAUNCH_16: f"error, = cu.cuLaunchKernel(sixteen, {_SHAPE}, stream, ({_16}, types16), 0)",
        LAUNCH_EX: f"""
attribute = cu.CUlaunchAttribute()
attribute.id = PRIORITY
attribute.value.priority = 0
config = cu.CUlaunchConfig()
config.gridDimX = config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1
config.blockDimX = 32
config.hStream = stream
config.attrs = [attribute]
config.numAttrs = 1
error, = cu.cuLaunchKernelEx(config, four, ({_4}, types4), 0)""",
        COPY: "error, = cu.cuMemcpyHtoDAsync(target, pinned, 256, stream)",
        ALLOCATE: """
error, pointer = cu.cuMemAllocAsync(256, stream)
assert not error, error
error, = cu.cuMemFreeAsync(pointer, stream)""",
        NESTED: """
properties = cu.CUmemAllocationProp()
properties.type = PINNED
properties.location.type = DEVICE
properties.location.id = 0
error, value = cu.cuMemGetAllocationGranularity(properties, MINIMUM)""",
        TENSOR_MAP: """
error, value = cu.cuTensorMapEncodeTiled(
    FLOAT32, 2, x, (u64(64), u64(64)), (u64(256),), (u32(16), u32(16)), (u32(1), u32(1)),
    INTERLEAVE, SWIZZLE, PROMOTION, FILL)""",
    }
    return statements(names, {row: checked(code) for row, code in rows.items()})


def _preview(given: Scene) -> Samplers[float]:
    from cuda.bindings._v2 import driver

    names = {
        **given.addresses(),
        **{name: int(member) for name, member in _constants(cu).items()},
        "cu": driver,
        "array": array,
        "types4": _CTYPES,
        "types16": _CTYPES * 4,
    }
    rows = {
        ATTRIBUTE: "cu.device_get_attribute(COUNT, 0)",
        RECORD: "cu.event_record(event, stream)",
        LAUNCH_4: f"cu.launch_kernel(four, {_SHAPE}, stream, ({_4}, types4), 0)",
        LAUNCH_16: f"cu.launch_kernel(sixteen, {_SHAPE}, stream, ({_16}, types16), 0)",
        LAUNCH_EX: f"""
attribute = cu.LaunchAttribute()
attribute.id = PRIORITY
attribute.value.priority = 0
config = cu.LaunchConfig()
config.grid_dim_x = config.grid_dim_y = config.grid_dim_z = 1
config.block_dim_y = config.block_dim_z = 1
config.block_dim_x = 32
config.h_stream = stream
config.attrs = attribute.ptr
config.num_attrs = 1
cu.launch_kernel_ex(config, four, ({_4}, types4), 0)""",
        COPY: "cu.memcpy_htod_async_v2(x, pinned, 256, stream)",
        ALLOCATE: "cu.mem_free_async(cu.mem_alloc_async(256, stream), stream)",
        NESTED: """
properties = cu.MemAllocationProp_v1()
properties.type = PINNED
properties.location.type = DEVICE
properties.location.id = 0
cu.mem_get_allocation_granularity(properties, MINIMUM)""",
        # It takes bare addresses here, so the caller packs: one array for each width.
        TENSOR_MAP: """
wide, narrow = array("Q", (64, 64, 256)), array("I", (16, 16, 1, 1))
shape, box = wide.buffer_info()[0], narrow.buffer_info()[0]
cu.tensor_map_encode_tiled(
    FLOAT32, 2, x, shape, shape + 16, box, box + 8, INTERLEAVE, SWIZZLE, PROMOTION, FILL)""",
    }
    return statements(names, rows)


def tables() -> Iterator[Table]:
    given = scene()
    peers = {"cuda.bindings": _bindings, "_v2": _preview}
    contestants = {"C": _c, **peers, "cubind": _cubind}
    settle = partial(cu.cuStreamSynchronize, given.stream)
    readings = interleave(contestants, given, rounds=ROUNDS, settle=settle)
    yield Table("Driver calls, in nanoseconds", readings)
