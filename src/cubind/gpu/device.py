"""A GPU, through its primary context: where code and arrays come from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from threading import RLock
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from cubind import driver as cu
from cubind._support import INT32, NULL, Pointer, cuda, disposal, keep
from cubind._support.foreign import Layout
from cubind._support.kinds import mismatch, sequence
from cubind._support.resources import RELEASED, Resource
from cubind.errors import LibraryNotFoundError
from cubind.gpu import ordering, shapes
from cubind.gpu.array import Array, Backing, element_type, over, place, read
from cubind.gpu.bounce import Bounce
from cubind.gpu.module import Module
from cubind.gpu.pool import NO_MEMORY, Pool
from cubind.gpu.program import Program
from cubind.gpu.streams import Stream

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from cubind._support.contexts import Context
    from cubind.gpu.shapes import Shape, ShapeLike
    from cubind.gpu.streams import StreamLike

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
    _context: int
    _bookkeeping: Context
    _default: Stream
    _pool: Pool | None
    _bounce: Bounce

    def __new__(cls, ordinal: int = 0) -> Device:
        ordinal = INT32.accept(ordinal, "Device(ordinal)")
        if ordinal not in cls._known:
            cu.cuInit()
            if not 0 <= ordinal < (count := cu.cuDeviceGetCount()):
                raise ValueError(f"there is no device {ordinal}: this machine has {count}")
            device = super().__new__(cls)
            device.ordinal, device._default = ordinal, Stream._wrap(0, RELEASED)
            cls._known.setdefault(ordinal, device)
        return cls._known[ordinal]

    def __reduce__(self) -> tuple[type[Device], tuple[int]]:
        return Device, (self.ordinal,)

    def __index__(self) -> int:
        return self.ordinal

    def __repr__(self) -> str:
        return f"<Device {self.ordinal}: {self.name}>"

    def __enter__(self) -> Self:
        if not self._default._resource.live:
            self._open()
        if status := cuda.lib.cuCtxPushCurrent_v2(self._context):
            raise cuda.library.error(status, "cuCtxPushCurrent")
        return self

    def __exit__(self, *exception: object) -> None:
        cuda.lib.cuCtxPopCurrent_v2(NULL)

    def _open(self) -> None:
        """Start to use the primary context: at first, and again after it was reset."""
        with _lock:
            if self._default._resource.live:
                return
            disposal.empty_caches()  # the pool from before a reset
            context = cu.cuDevicePrimaryCtxRetain(self.ordinal)
            cu.cuCtxPushCurrent(context)
            try:
                # It is a blocking stream, and so in order with other libraries' default streams.
                stream = Stream._create(self, 0)
                pooled = self.attribute(cu.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)
                self._pool = Pool(self, stream) if pooled else None
            finally:
                cu.cuCtxPopCurrent()
            assert stream._resource.timeline.context
            self._context, self._bookkeeping = context._address, stream._resource.timeline.context
            self._bounce = Bounce()
            stream._owns, self._default = None, stream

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
            disposal.empty_caches()
            for _ in range(2):  # the first wait queues the releases that were put off
                cu.cuCtxSynchronize()
            if self._pool:
                cu.cuMemPoolTrimTo(self._pool.handle, 0)

    @property
    def default_stream(self) -> Stream:
        """Where work goes that names no stream. It is in order with CUDA's legacy stream."""
        if not self._default._resource.live:
            self._open()
        return self._default

    def stream(self, priority: int = 0) -> Stream:
        """Create a stream that runs beside all others. A lower number is a higher priority."""
        with self:
            return Stream._create(self, cu.CU_STREAM_NON_BLOCKING, priority)

    def _stream(self, stream: Any, where: str) -> cu.CUstream:
        if not self._default._resource.live:
            self._open()
        if stream is None:
            return self._default
        if type(stream) is Stream and stream._resource.live:
            if stream.device is not self:
                raise ValueError(f"{where}: the stream belongs to {stream.device}, not to {self}")
            return stream
        return cu.CUstream._accept(stream, f"{where}: the stream")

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
        return Module._compiled(self, program, program.compile())

    def load(self, code: bytes | str | os.PathLike[str]) -> Module:
        """Load PTX, a cubin or a fatbin: bytes, the text of PTX, or the path of a file."""
        if isinstance(code, os.PathLike) or (isinstance(code, str) and ".version " not in code):
            with open(code, "rb") as file:
                code = file.read()
        with self:
            return Module._loaded(self, cu.cuModuleLoadDataEx(code))

    def empty(self, shape: ShapeLike, dtype: DTypeLike, stream: StreamLike = None) -> Array:
        """Allocate an array, in stream order, and leave its contents as they happen to be."""
        shape, dtype, nbytes = _measure(shape, dtype, "Device.empty")
        if not nbytes:
            array = place(self, Resource(cu.CUdeviceptr, 0, NO_MEMORY), 0, shape, dtype, 0)
            array._owns = NO_MEMORY, ()
            return array
        queue = self._stream(stream, "Device.empty")
        if (pool := self._pool) is None:
            with self:
                return over(self, cu.cuMemAlloc(nbytes), shape, dtype)
        memory = pool.allocate(nbytes, queue)
        array = place(self, memory, start := memory.address, shape, dtype, nbytes)
        array._owns = pool, ()
        if lane := memory.home:
            array._access = ordering.Access(lane, start, start + nbytes, True)
            array._history.append(array._access)
        return array

    def zeros(self, shape: ShapeLike, dtype: DTypeLike, stream: StreamLike = None) -> Array:
        array = self.empty(shape, dtype, stream)
        if array._nbytes:
            with self:
                queue = self._stream(stream, "Device.zeros")
                ordering.before(self, queue, [(array, True)])
                cu.cuMemsetD8Async(array, 0, array._nbytes, queue)
        return array

    def to_device(self, source: Any, stream: StreamLike = None) -> Array:
        """Copy a NumPy array, a device array, or whatever NumPy makes an array of."""
        found = read(source, None, "Device.to_device(source)")
        dtype = found.typestr if isinstance(found, Layout) else found.dtype
        array = self.empty(found.shape, dtype, stream)
        if isinstance(found, np.ndarray):
            array._upload(found, stream, "Device.to_device")
        else:
            array._fill(found, stream, "Device.to_device")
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
            if row._live(where)._gaps or row.device is not self:
                raise ValueError(f"{where} must be C-contiguous, and on {self}")
            if row._typestr != listed[0]._typestr:
                raise TypeError(f"{where} has elements of type {row.dtype}, unlike the first row")
        if stream is not None and ordering.capturing(self._stream(stream, "pointer_table")):
            stream = None
        table = self.to_device(np.array([row._address for row in listed], np.uint64), stream)
        if listed:
            table._rows, table._typestr, table._element = listed, f"{listed[0]._typestr}*", None
            keep(table, "rows", *listed)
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
            backing = Backing(self, allocate(max(nbytes, 1)), dtype)
        return np.ndarray(shape, dtype, np.asarray(backing))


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
