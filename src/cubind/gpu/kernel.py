"""A kernel, and the configurations that it is launched in."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn, Self

from cubind import driver as cu
from cubind._support import UINT32, UINT64
from cubind._support.resources import RELEASED
from cubind._support.signatures import Parameter, parse
from cubind.gpu import shapes
from cubind.gpu.handles import adopt, made_by
from cubind.gpu.launch import Launch
from cubind.gpu.shortcut import Launcher, Signature

if TYPE_CHECKING:
    from cubind._support.blocks import Block
    from cubind._support.resources import Resource
    from cubind.gpu.device import Device
    from cubind.gpu.shapes import Shape, ShapeLike
    from cubind.gpu.streams import StreamLike

CONFIG = struct.Struct("=7I4xQQI4x")
"""CUlaunchConfig: grid, block, shared bytes, stream, attributes and their number."""

_LAUNCHERS_KEPT = 64
_OMITTED: dict[int, tuple[Any, ...]] = {2: (None, 0), 3: (0,), 4: ()}
_LARGEST_GRID = (1 << 31) - 1, 65535, 65535
_LARGEST_BLOCK = 1024, 1024, 64


class Kernel(cu.CUfunction, shares_registry=True):
    """From `Module.kernel`. Launch it as `kernel[grid, block, stream, shared_bytes](*arguments)`.

    The grid and the block are an integer, or up to three. The last two are optional.
    """

    __slots__ = (
        *("_attributes", "_function", "_last", "_launchers", "_most_threads", "_signature"),
        *("_fullest", "device", "name"),
    )

    device: Device
    name: str
    _function: cu.CUfunction
    """The same handle, for launchers. If they referred to this one, that would be a cycle."""
    _signature: Signature
    _attributes: Block | None
    _most_threads: int
    _fullest: tuple[int, int]
    """The shared bytes that `over` was last given, and the block size for them."""
    _launchers: dict[Any, tuple[Any, Launcher, Resource]]
    _last: tuple[Any, Launcher, Resource]

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Module.kernel", "CUfunction")

    @classmethod
    def _found(
        cls, device: Device, function: cu.CUfunction, name: str, types: Sequence[Parameter] | None
    ) -> Self:
        kernel = adopt(cls, function)
        kernel.device, kernel.name, kernel._function = device, name, function
        kernel._parameters = function._describe() if types is None else function._typed(types, name)
        kernel._signature = Signature(name, kernel._parameters)
        kernel._most_threads = kernel.attribute(cu.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        kernel._attributes, kernel._launchers, kernel._fullest = None, {}, (0, 0)
        kernel._last = None, cls.__call__, RELEASED
        return kernel

    @property
    def signature(self) -> str | None:
        """The parameter types, if they are known."""
        types = self._parameters.types
        return None if types is None else ", ".join(parameter.text for parameter in types)

    def with_signature(self, signature: str) -> Self:
        """Return the same kernel with these parameter types, such as "float *, int"."""
        with self.device:
            kernel = self._found(self.device, self._function, self.name, parse(signature))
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
            kernel = self._found(self.device, self._function, self.name, self._parameters.types)
        kernel._attributes = cu.CUlaunchAttribute._kind.pack(attributes, self.name)
        return kernel

    def attribute(self, attribute: cu.CUfunction_attribute) -> int:
        with self.device:
            return cu.cuFuncGetAttribute(attribute, self._function)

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
        asked, block = self._fullest
        if not block or asked != shared_bytes:
            self._fullest = _, block = shared_bytes, self.block_size(shared_bytes)
        if type(count) is not int or count < 0:
            count = UINT64.accept(count, f"{self.name}.over(count)")
        return self[max(-(-count // block), 1), block, stream, shared_bytes]

    def __call__(self, *arguments: object) -> NoReturn:
        raise TypeError(f"a launch needs a configuration: {self.name}[grid, block](…)")

    def __getitem__(self, config: tuple[Any, ...]) -> Launcher:
        # A new stream can have the address of a released one, and then compares equal to it.
        key, launcher, stream = self._last
        try:
            if key == config and stream.live:
                return launcher
            found = self._launchers.get(config)
        except (AttributeError, TypeError, ValueError):  # it cannot be compared, or hashed
            return self._configure(config)[1]
        if found is None or not found[2].live:
            found = self._configure(config)
            if found[2].timeline.foreign:  # an address may come to mean another stream
                return found[1]
            if len(self._launchers) >= _LAUNCHERS_KEPT:
                self._launchers.clear()
            self._launchers[config] = found
        self._last = found
        return found[1]

    def _configure(self, config: Any) -> tuple[Any, Launcher, Resource]:
        name = self._live(self.name).name
        if not isinstance(config, tuple) or not 2 <= len(config) <= 4:
            raise TypeError(f"{name}[…] takes a grid, a block, and perhaps a stream and a size")
        grid, block, given, shared_bytes = config + _OMITTED[len(config)]
        grid = _dimensions(grid, _LARGEST_GRID, name, "grid")
        block = _dimensions(block, _LARGEST_BLOCK, name, "block")
        if block[0] * block[1] * block[2] > self._most_threads:
            raise ValueError(f"{name}: block {block} has more than {self._most_threads} threads")
        if type(given) is int and 2 < given < 1 << 20:
            raise TypeError(f"{name}: {given} is no stream; shared_bytes comes after the stream")
        stream = self.device._stream(given, name)
        if shared_bytes or type(shared_bytes) is not int:
            shared_bytes = UINT32.accept(shared_bytes, f"{name}: shared_bytes")
            with self.device:
                self._allow(shared_bytes)
        attributes = self._attributes
        listed = (attributes.address, attributes.count) if attributes else (0, 0)
        packed = CONFIG.pack(*grid, *block, shared_bytes, stream._address, *listed)
        launch = Launch(self.device, self._function, self._signature, packed, attributes, stream)
        return config, launch.launcher(), stream._resource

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


def _dimensions(given: Any, largest: Shape, kernel: str, what: str) -> Shape:
    if type(given) is int and 0 < given <= largest[0]:
        return given, 1, 1
    lengths = shapes.lengths(given, where := f"{kernel}: {what}")
    if 1 <= len(lengths) <= 3:
        x, y, z = lengths = (*lengths, 1, 1)[:3]
        if 0 < x <= largest[0] and 0 < y <= largest[1] and 0 < z <= largest[2]:
            return lengths
    raise ValueError(f"{where} must be one to three lengths from 1 to {largest}, not {given}")
