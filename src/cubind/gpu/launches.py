"""Check a launch's configuration and its arguments, and queue it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cubind import driver as cu
from cubind._support.core import spaces
from cubind._support.core.contexts import Context, Current
from cubind._support.core.handles import Handle, live
from cubind._support.core.numbers import UINT32
from cubind._support.core.pointers import Pointer
from cubind._support.kernels.arguments import Arguments, Parameters, Slot
from cubind._support.memory import dlpack
from cubind.gpu import shapes
from cubind.gpu.current import choose

if TYPE_CHECKING:
    from cubind.gpu.device import Device
    from cubind.gpu.shapes import Shape

LARGEST_GRID = (1 << 31) - 1, 65535, 65535
_LARGEST_BLOCK = 1024, 1024, 64


class Plan:
    """What all the launches of one kernel have in common."""

    def __init__(
        self, device: Device, name: str, parameters: Parameters, most_threads: int
    ) -> None:
        self.device, self.ordinal = device, device.ordinal
        self.context: Context = device._context
        self.name, self.parameters, self.most_threads = name, parameters, most_threads
        self.where, self.shared_where = f"{name}: arguments", f"{name}: shared_bytes"
        self.shared_bytes = 0
        """How much dynamic shared memory the kernel is known to be allowed."""
        self.options: cu.CUlaunchConfig | None = None
        """If it has launch attributes, a configuration that holds only those."""


def configure(kernel: Any, config: Any) -> Launcher:
    plan: Plan = kernel._plan
    name = plan.name
    live(kernel, name)
    if not isinstance(config, tuple) or not 2 <= len(config) <= 4:
        raise TypeError(f"{name}[…] takes a grid, a block, and perhaps a stream and a size")
    grid = dimensions(config[0], LARGEST_GRID, name, ": grid")
    block = dimensions(config[1], _LARGEST_BLOCK, name, ": block")
    stream = config[2] if len(config) > 2 else None
    if type(stream) is int and 2 < stream < 1 << 20:
        raise TypeError(f"{name}: {stream} is no stream; shared_bytes comes after the stream")
    if stream is not None:
        stream = choose(plan.device, stream, name)
    shared_bytes = UINT32.accept(config[3], plan.shared_where) if len(config) > 3 else 0
    if block[0] * block[1] * block[2] > plan.most_threads:
        raise ValueError(f"{name}: block {block} has more than {plan.most_threads} threads")
    if shared_bytes > plan.shared_bytes:
        with plan.device:
            kernel._allow(shared_bytes)
        plan.shared_bytes = shared_bytes
    return Launcher(kernel, plan, grid, block, stream, shared_bytes)


class Launcher:
    """A kernel with its configuration. Calling it with the arguments queues one launch."""

    __slots__ = ("_block", "_grid", "_kernel", "_plan", "_shared_bytes", "_stream")

    def __init__(
        self,
        kernel: Handle,
        plan: Plan,
        grid: Shape,
        block: Shape,
        stream: cu.CUstream | None,
        shared_bytes: int,
    ) -> None:
        self._kernel, self._plan, self._grid, self._block = kernel, plan, grid, block
        self._stream, self._shared_bytes = stream, shared_bytes

    def __call__(self, *values: Any) -> None:
        plan = self._plan
        live(self._kernel, plan.where)
        with Current(plan.context):
            arguments = plan.parameters.pack(values, plan.where)
            _check_places(plan, arguments)
            stream = self._stream
            if stream is None:
                stream = choose(plan.device, None, plan.name, arguments.things)
            self._queue(stream, arguments)

    def _queue(self, stream: cu.CUstream, arguments: Any) -> None:
        kernel: Any = self._kernel
        (x, y, z), (width, height, depth) = self._grid, self._block
        shared_bytes = self._shared_bytes
        if self._plan.options is None:
            cu.cuLaunchKernel(
                kernel, x, y, z, width, height, depth, shared_bytes, stream, arguments
            )
            return
        config = self._plan.options.__copy__()
        config.gridDimX, config.gridDimY, config.gridDimZ = x, y, z
        config.blockDimX, config.blockDimY, config.blockDimZ = width, height, depth
        config.sharedMemBytes, config.hStream = shared_bytes, stream
        cu.cuLaunchKernelEx(config, kernel, arguments)


def _check_places(plan: Plan, arguments: Arguments) -> None:
    """Refuse addresses and memory of another device, and have other libraries' arrays ordered."""
    slot: Slot
    for slot in plan.parameters.slots:
        if slot.is_pointer and isinstance(arguments.values[slot.index], int):
            raise TypeError(
                f"{slot.label(plan.where)} must be an array, not an int. "
                "For an address, pass CUdeviceptr(address)"
            )
    for index, thing in enumerate(arguments.things):
        ordinal = _place(thing) if isinstance(thing, Pointer) else None
        if ordinal is not None and ordinal != plan.ordinal:
            raise ValueError(
                f"{arguments.slots[index].label(plan.where)} is on device {ordinal}, "
                f"but the kernel is on device {plan.ordinal}"
            )


def _place(pointer: Pointer) -> int | None:
    ordinal = None if pointer._layout is None else pointer._layout.device
    if pointer._array is None:
        return ordinal
    pointer._meets_producer = True
    return _device_of(pointer) if ordinal is None else ordinal


def _device_of(pointer: Pointer) -> int | None:
    """Return the device that holds another library's array, or None if all can reach it."""
    if hasattr(pointer._array, "__dlpack_device__"):
        kind, ordinal = pointer._array.__dlpack_device__()
        return ordinal if kind == dlpack.CUDA else None
    context = spaces.context_of(pointer.raw)
    return context.device if context else None


def dimensions(given: Any, largest: Shape, kernel: str, what: str) -> Shape:
    if type(given) is int and 0 < given <= largest[0]:
        return given, 1, 1
    lengths = shapes.lengths(given, kernel, what)
    if 1 <= len(lengths) <= 3:
        lengths += (1,) * (3 - len(lengths))
        x, y, z = lengths
        if 0 < x <= largest[0] and 0 < y <= largest[1] and 0 < z <= largest[2]:
            return lengths
    raise ValueError(
        f"{kernel}{what} must be one to three lengths from 1 to {largest}, not {given}"
    )
