"""A kernel, and the configurations that it is launched in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, Self

from cubind import driver as cu
from cubind._support import UINT32, UINT64
from cubind._support.core import spaces
from cubind._support.kernels.arguments import Arguments
from cubind._support.kernels.signatures import Parameter, parse
from cubind._support.memory import dlpack, frameworks
from cubind._support.memory.arrays import ArrayPointer
from cubind.gpu import shapes
from cubind.gpu.array import Array
from cubind.gpu.current import StreamLike, choose, untraced
from cubind.gpu.handles import adopt, made_by

if TYPE_CHECKING:
    from cubind.gpu.device import Device
    from cubind.gpu.shapes import Shape, ShapeLike

Launcher = Callable[..., None]

_CONFIGS_KEPT = 64
_OMITTED: dict[int, tuple[Any, ...]] = {2: (None, 0), 3: (0,), 4: ()}
_LARGEST_GRID = (1 << 31) - 1, 65535, 65535
_LARGEST_BLOCK = 1024, 1024, 64


class Kernel(cu.CUfunction, shares_registry=True):
    """From `Module.kernel`. Launch it as `kernel[grid, block, stream, shared_bytes](*arguments)`.

    The grid and the block are an integer, or up to three. The last two are optional.
    """

    __slots__ = ("_attributes", "_configs", "_fullest", "_most_threads", "device", "name")

    device: Device
    name: str
    _attributes: list[cu.CUlaunchAttribute]
    _most_threads: int
    _fullest: tuple[int, int]
    """The shared bytes that `over` was last given, and the block size for them."""
    _configs: dict[tuple[Shape, Shape, int], cu.CUlaunchConfig]
    """Each lacks only its stream."""

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Module.kernel", "CUfunction")

    @classmethod
    def _found(
        cls, device: Device, function: cu.CUfunction, name: str, types: Sequence[Parameter] | None
    ) -> Self:
        kernel = adopt(cls, function)
        kernel.device, kernel.name = device, name
        kernel._parameters = function._describe() if types is None else function._typed(types, name)
        kernel._most_threads = kernel.attribute(cu.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        kernel._attributes, kernel._configs, kernel._fullest = [], {}, (0, 0)
        return kernel

    @property
    def signature(self) -> str | None:
        """The parameter types, if they are known."""
        types = self._parameters.types
        return None if types is None else ", ".join(parameter.text for parameter in types)

    def with_signature(self, signature: str) -> Self:
        """Return the same kernel with these parameter types, such as "float *, int"."""
        with self.device:
            kernel = self._found(self.device, self, self.name, parse(signature))
        kernel._attributes = self._attributes
        return kernel

    def with_options(
        self,
        *,
        cluster: ShapeLike | None = None,
        cooperative: bool = False,
        priority: int | None = None,
    ) -> Self:
        """Return the same kernel, to be launched with these options and no others.

        `cluster` is the number of blocks in a cluster. A `cooperative` grid can synchronize.
        """
        values: dict[str, Any] = {}
        if cluster is not None:
            lengths = _dimensions(cluster, _LARGEST_GRID, self.name, "cluster")
            values["clusterDim"] = dict(zip("xyz", lengths, strict=True))
        if cooperative:
            values["cooperative"] = True
        if priority is not None:
            values["priority"] = priority
        attributes = [cu.CUlaunchAttribute() for _ in values]
        for attribute, (name, value) in zip(attributes, values.items(), strict=True):
            setattr(attribute.value, name, value)
        with self.device:
            kernel = self._found(self.device, self, self.name, self._parameters.types)
        kernel._attributes = attributes
        return kernel

    def attribute(self, attribute: cu.CUfunction_attribute) -> int:
        with self.device:
            return cu.cuFuncGetAttribute(attribute, self)

    def block_size(self, shared_bytes: int = 0) -> int:
        """Return the number of threads in a block that keeps the device fullest."""
        with self.device:
            self._allow(shared_bytes)
            return cu.cuOccupancyMaxPotentialBlockSize(self, None, shared_bytes, 0).blockSize

    def resident_blocks(self, block_size: int, shared_bytes: int = 0) -> int:
        """Return how many blocks can run at once, which is the largest cooperative grid."""
        with self.device as device:
            self._allow(shared_bytes)
            each = cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(self, block_size, shared_bytes)
            return each * device.multiprocessors

    def over(self, count: int, stream: StreamLike = None, shared_bytes: int = 0) -> Launcher:
        """Configure a launch of at least `count` threads, in blocks of `block_size`."""
        return untraced(untraced(self._over)(count, stream, shared_bytes))

    def _over(self, count: int, stream: StreamLike, shared_bytes: int) -> Launcher:
        asked, block = self._fullest
        if not block or asked != shared_bytes:
            self._fullest = _, block = shared_bytes, self.block_size(shared_bytes)
        count = UINT64.accept(count, f"{self.name}.over(count)")
        return self[max(-(-count // block), 1), block, stream, shared_bytes]

    def __call__(self, *arguments: object) -> NoReturn:
        raise TypeError(f"a launch needs a configuration: {self.name}[grid, block](…)")

    def __getitem__(self, config: tuple[Any, ...]) -> Launcher:
        return untraced(untraced(self._configure)(config))

    def _configure(self, config: Any) -> Launcher:
        name = self._live(self.name).name
        if not isinstance(config, tuple) or not 2 <= len(config) <= 4:
            raise TypeError(f"{name}[…] takes a grid, a block, and perhaps a stream and a size")
        grid, block, stream, shared_bytes = config + _OMITTED[len(config)]
        grid = _dimensions(grid, _LARGEST_GRID, name, "grid")
        block = _dimensions(block, _LARGEST_BLOCK, name, "block")
        if type(stream) is int and 2 < stream < 1 << 20:
            raise TypeError(f"{name}: {stream} is no stream; shared_bytes comes after the stream")
        if stream is not None:
            stream = choose(self.device, stream, name)
        key = grid, block, UINT32.accept(shared_bytes, f"{name}: shared_bytes")
        return partial(self._launch, self._configs.get(key) or self._new_config(*key), stream)

    def _new_config(self, grid: Shape, block: Shape, shared_bytes: int) -> cu.CUlaunchConfig:
        if block[0] * block[1] * block[2] > self._most_threads:
            raise ValueError(
                f"{self.name}: block {block} has more than {self._most_threads} threads"
            )
        if shared_bytes:
            with self.device:
                self._allow(shared_bytes)
        config = cu.CUlaunchConfig(sharedMemBytes=shared_bytes, attrs=self._attributes)
        config.gridDimX, config.gridDimY, config.gridDimZ = grid
        config.blockDimX, config.blockDimY, config.blockDimZ = block
        if len(self._configs) >= _CONFIGS_KEPT:
            self._configs.clear()
        self._configs[grid, block, shared_bytes] = config
        return config

    def _launch(self, config: cu.CUlaunchConfig, stream: StreamLike, *values: Any) -> None:
        where = f"{self.name}: arguments"
        self._live(where)
        with self.device as device:
            arguments = self._parameters.pack(values, where)
            self._check_places(values, arguments, where)
            config = copy(config)
            config.hStream = choose(device, stream, self.name, arguments.targets())
            cu.cuLaunchKernelEx(config, self, arguments)  # type: ignore[arg-type]

    def _check_places(self, values: tuple[Any, ...], arguments: Arguments, where: str) -> None:
        """Refuse memory of another device, and have other libraries' arrays ordered."""
        types = self._parameters.types
        for index, (value, things) in enumerate(zip(values, arguments.things, strict=True)):
            ordinal = None
            if isinstance(value, Array):
                ordinal = value.device.ordinal
            elif isinstance(value, int) and types and types[index].pointer:
                raise TypeError(
                    f"{self._parameters.label(where, index)} must be an array, not an int. "
                    "For an address, pass CUdeviceptr(address)"
                )
            for thing in things:
                if isinstance(thing, ArrayPointer) and thing._array is not None:
                    thing._meets_producer, ordinal = True, _device_of(thing)
            if ordinal not in (None, self.device.ordinal):
                raise ValueError(
                    f"{self._parameters.label(where, index)} is on device {ordinal}, "
                    f"but the kernel is on device {self.device.ordinal}"
                )

    def _allow(self, shared_bytes: int) -> None:
        """Opt in to more shared memory than a kernel gets unasked."""
        limit = cu.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        if shared_bytes and shared_bytes > self.attribute(limit):
            most = self.device.attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
            most -= self.attribute(cu.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
            if shared_bytes > most:
                raise ValueError(f"{self.name}: shared_bytes is {shared_bytes}, but {most} fit")
            cu.cuFuncSetAttribute(self, limit, shared_bytes)

    def _details(self) -> str:
        return f"{self.name}({'…' if self.signature is None else self.signature}), "


def _device_of(pointer: ArrayPointer) -> int | None:
    """Return the device that holds another library's array, or None if all can reach it."""
    array, ordinal = pointer._array, frameworks.device_of(pointer._array)
    if ordinal is not None:
        return ordinal
    if hasattr(array, "__dlpack_device__"):
        kind, ordinal = array.__dlpack_device__()
        return ordinal if kind == dlpack.CUDA else None
    context = spaces.context_of(pointer.raw)
    return context.device if context else None


def _dimensions(given: Any, largest: Shape, kernel: str, what: str) -> Shape:
    if type(given) is int and 0 < given <= largest[0]:
        return given, 1, 1
    lengths = shapes.lengths(given, where := f"{kernel}: {what}")
    if 1 <= len(lengths) <= 3:
        x, y, z = lengths = (*lengths, 1, 1)[:3]
        if 0 < x <= largest[0] and 0 < y <= largest[1] and 0 < z <= largest[2]:
            return lengths
    raise ValueError(f"{where} must be one to three lengths from 1 to {largest}, not {given}")
