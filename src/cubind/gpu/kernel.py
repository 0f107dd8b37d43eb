"""A kernel, and the configurations that it is launched in."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, Self

from cubind import driver as cu
from cubind._support import UINT64
from cubind._support.kernels.signatures import Parameter, parse
from cubind.gpu.current import StreamLike
from cubind.gpu.handles import adopt, made_by
from cubind.gpu.launches import LARGEST_GRID, Plan, configure, dimensions

if TYPE_CHECKING:
    from cubind.gpu.device import Device
    from cubind.gpu.shapes import ShapeLike

Launcher = Callable[..., None]


class Kernel(cu.CUfunction, shares_registry=True):
    """From `Module.kernel`. Launch it as `kernel[grid, block, stream, shared_bytes](*arguments)`.

    The grid and the block are an integer, or up to three. The last two are optional.
    """

    __slots__ = ("_fullest", "_plan", "device", "name")

    device: Device
    name: str
    _plan: Plan
    _fullest: tuple[int, int]
    """The shared bytes that `over` was last given, and the block size for them."""

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Module.kernel", "CUfunction")

    @classmethod
    def _found(
        cls, device: Device, function: cu.CUfunction, name: str, types: Sequence[Parameter] | None
    ) -> Self:
        kernel = adopt(cls, function)
        kernel.device, kernel.name = device, name
        kernel._parameters = function._describe() if types is None else function._typed(types, name)
        most_threads = kernel.attribute(cu.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        kernel._plan = Plan(device, name, kernel._parameters, most_threads)
        kernel._fullest = 0, 0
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
        kernel._plan.options = self._plan.options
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
            lengths = dimensions(cluster, LARGEST_GRID, self.name, ": cluster")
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
        kernel._plan.options = cu.CUlaunchConfig(attrs=attributes) if attributes else None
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
        return _untraced(Kernel._over, self, (count, stream, shared_bytes))

    def _over(self, given: tuple[int, StreamLike, int]) -> Launcher:
        count, stream, shared_bytes = given
        asked, block = self._fullest
        if not block or asked != shared_bytes:
            self._fullest = _, block = shared_bytes, self.block_size(shared_bytes)
        count = UINT64.accept(count, f"{self.name}.over(count)")
        return configure(self, (max(-(-count // block), 1), block, stream, shared_bytes))

    def __call__(self, *arguments: object) -> NoReturn:
        raise TypeError(f"a launch needs a configuration: {self.name}[grid, block](…)")

    def __getitem__(self, config: tuple[Any, ...]) -> Launcher:
        if "torch" not in sys.modules:
            return configure(self, config)
        return _untraced(configure, self, config)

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


def _untraced(make: Callable[[Any, Any], Launcher], kernel: Kernel, given: Any) -> Launcher:
    """Under torch.compile, configure and launch between two of the compiled graphs.

    This module is not compiled, since PyTorch has to trace this function to take that branch.
    """
    torch = sys.modules.get("torch")
    if torch and torch.compiler.is_compiling():
        launcher = torch.compiler.disable(make)(kernel, given)
        return torch.compiler.disable(launcher.__call__)  # type: ignore[no-any-return]
    return make(kernel, given)
