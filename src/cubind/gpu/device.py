"""A GPU, through its primary context: where code and arrays come from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from threading import RLock
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from cubind import driver as cu
from cubind._support import INT32, Pointer, keep
from cubind._support.core import contexts
from cubind._support.core.driver import calls, check, relaxed
from cubind._support.core.kinds import mismatch, sequence
from cubind._support.lifetime.pools import keep_in_order
from cubind._support.lifetime.streams import stream_is_capturing
from cubind._support.memory.arrays import ROWS, ArrayPointer
from cubind.errors import LibraryNotFoundError
from cubind.gpu import shapes
from cubind.gpu.array import Array, element_type, read
from cubind.gpu.building import build
from cubind.gpu.current import StreamLike, choose
from cubind.gpu.hosts import Backing
from cubind.gpu.module import Module
from cubind.gpu.pool import Pool, no_memory
from cubind.gpu.program import Program
from cubind.gpu.streams import Stream

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from cubind.gpu.shapes import Shape, ShapeLike

_lock = RLock()


def devices() -> list[Device]:
    """List the GPUs. There are none on a machine without a driver."""
    try:
        cu.cuInit()
    except (LibraryNotFoundError, cu.NoDeviceError, cu.StubLibraryError):
        return []
    return [Device(ordinal) for ordinal in range(cu.cuDeviceGetCount())]


class Device:
    """A GPU. Its methods work on any thread, and leave the current context as it was.

    `with device:` makes its primary context current, for calls to the generated API.
    """

    _known: ClassVar[dict[int, Device]] = {}

    ordinal: int
    _default: Stream | None
    _borrowed: cu.CUstream | None
    """The last stream of other code that was used. Holding it keeps its record for the next."""
    _context: contexts.Context
    _pool: Pool | None
    _aside: Stream | None
    """For what has to happen at once, while the current stream is capturing."""

    def __new__(cls, ordinal: int = 0) -> Device:
        ordinal = INT32.accept(ordinal, "Device(ordinal)")
        if ordinal not in cls._known:
            cu.cuInit()
            if not 0 <= ordinal < (count := cu.cuDeviceGetCount()):
                raise ValueError(f"there is no device {ordinal}: this machine has {count}")
            device = super().__new__(cls)
            device.ordinal, device._context = ordinal, contexts.Context(0, 0)
            device._default = device._borrowed = None
            cls._known.setdefault(ordinal, device)
        return cls._known[ordinal]

    def __reduce__(self) -> tuple[type[Device], tuple[int]]:
        return Device, (self.ordinal,)

    def __index__(self) -> int:
        return self.ordinal

    def __repr__(self) -> str:
        return f"<Device {self.ordinal}: {self.name}>"

    def __enter__(self) -> Self:
        if contexts.known.get(self._context.identity) is not self._context:
            self._open()
        check(calls.cuCtxPushCurrent_v2(self._context.address), "cuCtxPushCurrent")
        return self

    def __exit__(self, *exception: object) -> None:
        calls.cuCtxPopCurrent_v2(0)

    def _open(self) -> None:
        """Start to use the primary context: at first, and again after it was reset."""
        with _lock:
            context = contexts.context_at(cu.cuDevicePrimaryCtxRetain(self.ordinal).raw)
            assert context
            if context is not self._context:
                pooled = self.attribute(cu.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)
                with contexts.Current(context):
                    self._pool = relaxed(Pool, context, self.total_memory) if pooled else None
                self._context, self._aside = context, None

    def attribute(self, attribute: cu.CUdevice_attribute) -> int:
        return int(cu.cuDeviceGetAttribute(attribute, self.ordinal))

    @cached_property
    def name(self) -> str:
        return cu.cuDeviceGetName(self.ordinal)

    @cached_property
    def compute_capability(self) -> tuple[int, int]:
        return (
            self.attribute(cu.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
            self.attribute(cu.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        )

    @cached_property
    def multiprocessors(self) -> int:
        return self.attribute(cu.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)

    @cached_property
    def total_memory(self) -> int:
        return cu.cuDeviceTotalMem(self.ordinal)

    @property
    def free_memory(self) -> int:
        """The bytes that nobody has. Those that the pool keeps count as taken, until `trim`."""
        with self:
            return cu.cuMemGetInfo().free

    @property
    def cache_config(self) -> cu.CUfunc_cache:
        """Whether kernels prefer a larger L1 cache or more shared memory."""
        with self:
            return cu.cuCtxGetCacheConfig()

    @cache_config.setter
    def cache_config(self, config: cu.CUfunc_cache) -> None:
        with self:
            cu.cuCtxSetCacheConfig(config)

    def synchronize(self) -> None:
        with self:
            cu.cuCtxSynchronize()

    def trim(self) -> None:
        """Wait for all work, and give back the memory that no array is using."""
        with self:
            for _ in range(2):  # The first wait queues the releases that were put off.
                cu.cuCtxSynchronize()
            if self._pool:
                cu.cuMemPoolTrimTo(self._pool.handle, 0)

    @property
    def default_stream(self) -> Stream:
        """Where work goes if no stream is named or current. It is in order with the legacy one."""
        if self._default is None or not self._default._resource.live:
            with _lock, self:
                if self._default is None or not self._default._resource.live:
                    self._default = relaxed(Stream._create, self, cu.CU_STREAM_DEFAULT)
        return self._default

    def stream(self, priority: int = 0) -> Stream:
        """Create a stream that runs beside all others. A lower number is a higher priority."""
        with self:
            return Stream._create(self, cu.CU_STREAM_NON_BLOCKING, priority)

    def _outside_capture(self, queue: cu.CUstream) -> cu.CUstream:
        if not stream_is_capturing(queue):
            return queue
        self._aside = self._aside or self.stream()
        return self._aside

    def compile(
        self,
        source: str | os.PathLike[str],
        options: Sequence[str] = (),
        names: Sequence[str] = (),
    ) -> Module:
        """Compile CUDA C++, given as text or as a `Path`, or find it in the cache on disk.

        `options` are NVRTC's. `names` are templates to instantiate, such as "fill<float>".
        """
        name = "source.cu"
        if isinstance(source, os.PathLike):
            with open(name := os.path.abspath(source), encoding="utf-8") as file:
                source = file.read()
        elif not isinstance(source, str):
            raise mismatch("Device.compile(source)", "text or a Path", source)
        major, minor = self.compute_capability
        flags = tuple(sequence(options, "Device.compile(options)"))
        templates = tuple(sequence(names, "Device.compile(names)"))
        program = Program(source, name, flags, 10 * major + minor, templates)
        return Module._compiled(self, program, build(program))

    def load(self, code: bytes | str | os.PathLike[str]) -> Module:
        """Load PTX, a cubin or a fatbin: bytes, the text of PTX, or the path of a file."""
        if isinstance(code, os.PathLike) or (isinstance(code, str) and ".version " not in code):
            with open(code, "rb") as file:
                code = file.read()
        with self:
            return Module._loaded(self, cu.cuModuleLoadDataEx(code))

    def empty(self, shape: ShapeLike, dtype: DTypeLike, stream: StreamLike = None) -> Array:
        """Allocate an array, in stream order, and leave its contents as they happen to be."""
        with self:
            return self._empty(shape, dtype, choose(self, stream, "Device.empty"))

    def _empty(self, shape: ShapeLike, dtype: DTypeLike, queue: cu.CUstream) -> Array:
        shape, dtype, nbytes = _measure(shape, dtype, "Device.empty")
        if not nbytes:
            return Array._over(self, no_memory(), shape, dtype)
        if self._pool is None:
            memory = relaxed(cu.cuMemAlloc, nbytes)
        else:  # In a capture it is allocated once, rather than at each launch of the graph.
            memory = relaxed(self._pool.allocate, nbytes, self._outside_capture(queue))
        keep_in_order(memory._resource)
        return Array._over(self, memory, shape, dtype)

    def zeros(self, shape: ShapeLike, dtype: DTypeLike, stream: StreamLike = None) -> Array:
        with self:
            queue = choose(self, stream, "Device.zeros")
            array = self._empty(shape, dtype, queue)
            if array.nbytes:
                cu.cuMemsetD8Async(array, 0, array.nbytes, queue)
        return array

    def to_device(self, source: Any, stream: StreamLike = None) -> Array:
        """Copy a NumPy array, a device array, or whatever NumPy makes an array of."""
        where = "Device.to_device"
        with self:
            found, dtype = read(source, None, f"{where}(source)")
            queue = choose(self, stream, where, [found])
            if isinstance(found, ArrayPointer):
                array = self._empty(found._layout.shape, dtype, queue)
            else:
                if stream is None:  # Pageable memory cannot be captured, so it is copied now.
                    queue = self._outside_capture(queue)
                array = self._empty(found.shape, dtype, queue)
            relaxed(array._fill, found, dtype, queue, stream is None, where)
        return array

    def pointer_table(self, rows: Iterable[Array], stream: StreamLike = None) -> Array:
        """Return the rows' addresses, for a `T **` parameter. It keeps the rows alive.

        `rows` is a matrix, or arrays of one element type and of any lengths.
        """
        listed = tuple(sequence(rows, "Device.pointer_table(rows)"))
        for index, row in enumerate(listed):
            where = f"Device.pointer_table(rows)[{index}]"
            if not isinstance(row, Array):
                raise mismatch(where, "an Array", row)
            layout = row._pointer._live(where)._layout
            if layout.strides or row.device is not self:
                raise ValueError(f"{where} must be C-contiguous, and on {self}")
            if layout.typestr != listed[0]._pointer._layout.typestr:
                raise TypeError(f"{where} has elements of type {row.dtype}, unlike the first row")
        with self:
            queue = self._outside_capture(choose(self, stream, "Device.pointer_table"))
        table = self.to_device(np.array([row.address for row in listed], np.uint64), queue)
        if listed:
            pointer = table._pointer
            pointer._layout.typestr = f"{layout.typestr}*"
            keep(pointer, ROWS, *(row._pointer for row in listed))
        return table

    def pinned(self, shape: ShapeLike, dtype: DTypeLike) -> NDArray[Any]:
        """Return an uninitialised NumPy array that kernels and asynchronous copies can use."""
        flags = cu.CU_MEMHOSTALLOC_PORTABLE | cu.CU_MEMHOSTALLOC_DEVICEMAP
        return self._shared(shape, dtype, lambda size: cu.cuMemHostAlloc(size, flags), "pinned")

    def managed(self, shape: ShapeLike, dtype: DTypeLike) -> NDArray[Any]:
        """Return an uninitialised NumPy array that moves to whichever processor uses it."""
        flags = cu.CU_MEM_ATTACH_GLOBAL
        return self._shared(shape, dtype, lambda size: cu.cuMemAllocManaged(size, flags), "managed")

    def _shared(
        self, shape: ShapeLike, dtype: DTypeLike, allocate: Callable[[int], Pointer], method: str
    ) -> NDArray[Any]:
        shape, dtype, nbytes = _measure(shape, dtype, f"Device.{method}")
        with self:
            memory = relaxed(allocate, max(nbytes, 1))
        keep_in_order(memory._resource)
        return np.ndarray(shape, dtype, np.asarray(Backing(memory, dtype)))


def _measure(shape: Any, dtype: Any, where: str) -> tuple[Shape, np.dtype[Any], int]:
    lengths = shapes.lengths(shape, where, "(shape)")
    found = np.dtype(dtype)
    if found.kind not in "biufc":
        if found.subdtype:
            lengths, found = lengths + found.shape, found.base
        element_type(found, where)
    nbytes = found.itemsize
    for length in lengths:
        if length < 0:
            raise ValueError(f"{where}(shape) must not be negative, but is {shape}")
        nbytes *= length
    return lengths, found, nbytes
