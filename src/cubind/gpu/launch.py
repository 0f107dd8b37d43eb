"""Launch a kernel in one configuration.

The usual launch, of numbers and arrays that the stream may already use, is a function of
straight-line code that calls the driver once. Its stream tells the driver which context to use.
Any other launch, and any failure, goes to `Launch.general`, which checks everything.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from cubind import driver as cu
from cubind._support import NULL, Handle, cuda
from cubind._support.arguments import Parameters
from cubind._support.library import TRACE
from cubind._support.operands import NUMBERS
from cubind._support.structs import Record
from cubind.driver._library import _library
from cubind.gpu import ordering
from cubind.gpu.array import Array, locate
from cubind.gpu.handles import check
from cubind.gpu.producers import ordinal_of

if TYPE_CHECKING:
    from cubind._support.blocks import Block
    from cubind._support.signatures import Parameter
    from cubind.gpu.device import Device

Launcher = Callable[..., None]

# With defaults rather than *values, which would be packed and unpacked again at each launch.
_SHORTCUT = """
def bind(config, function, module, lane, general):
    def launch({parameters} *more):
        try:
            if {guard} and module.live and not (more or lane.watched or lane.closed):
                {fill}
                status = lib.cuLaunchKernelEx(config, function, block.cdata, NULL)
                pool.append(block)
                if not status:
                    lane.dirty = True
                    return
        except (*MISFIT, AttributeError, ValueError):
            pass
        general(*[value for value in {names} if value is not ABSENT], *more)
    return launch
"""


def _launch(function: Handle, config: bytes, arguments: Any, stream: Handle) -> None:
    status = cuda.lib.cuLaunchKernelEx(config, function._address, arguments.cdata, NULL)
    check(status, "cuLaunchKernelEx")
    stream._resource.timeline.use(function, *arguments.things)
    arguments.recycle()


_launch.__name__ = "cuLaunchKernelEx"
_instrumented: dict[str, Any] = {"__name__": __name__, "__all__": [], "launch": _launch}
_library.instrument(_instrumented, ("launch",))


class Signature:
    """A kernel's parameters, and the shortcut for them."""

    def __init__(self, name: str, parameters: Parameters) -> None:
        self.parameters = parameters
        self.where = f"{name}: arguments"
        self.accepted: list[set[object]] = [set() for _ in parameters.sizes]
        """For each parameter, the element or record types that the general path has accepted."""
        types: Sequence[Parameter | None] = parameters.types or [None] * len(parameters.sizes)
        self.pointers = [bool(each and each.pointer) for each in types]
        self.written = [not (each and each.pointer and each.constant) for each in types]
        self.bind = None if parameters.types is None or TRACE else self._shortcut(parameters.types)

    def _shortcut(self, types: Sequence[Parameter]) -> Callable[..., Launcher] | None:
        scope: dict[str, Any] = {"lib": cuda.lib, "NULL": NULL, "void": np.void, "ABSENT": object()}
        codes, guards, values = [], [], []
        for at, (parameter, size) in enumerate(zip(types, self.parameters.sizes, strict=True)):
            name, number = f"a{at}", NUMBERS.get(parameter.scalar)
            scope[f"accepted{at}"], scope[f"plain{at}"] = (
                self.accepted[at],
                self.parameters.plain[at],
            )
            if parameter.pointer:
                code, value = "Q", f"{name}._address"
                scope[f"element{at}"] = sys.intern(parameter.typestr or "")
                guards += [
                    f"({name}._element is element{at} or {name}._element in accepted{at})",
                    f"{name}._access.{'reading' if parameter.constant else 'writing'} is lane",
                    f"{name}._resource.live",
                ]
                if parameter.lanes > 1 or not parameter.typestr or parameter.typestr[0] == "c":
                    guards.append(f"not {value} % {parameter.alignment}")
            elif parameter.scalar == "b1":
                code, value = "?", name
                guards.append(f"type({name}) in plain{at}")
            elif number:
                code, value = number.code, name
                if code in "efd":  # for an integer, `struct` itself takes nothing but integers
                    guards.append(f"(type({name}) is float or type({name}) in plain{at})")
            elif parameter.scalar:
                return None
            else:
                code, value = f"{size}s", f"{name}.tobytes()"
                guards.append(f"type({name}) is void and {name}.dtype in accepted{at}")
            codes.append(code)
            values.append(value)
        listed = "".join(f"a{at}=ABSENT, " for at in range(len(types))) + "/," * bool(types)
        bind: Callable[..., Launcher] = self.parameters.compile(
            _SHORTCUT, codes, guards, values, scope, parameters=listed
        )
        return bind


class Launch:
    """`attributes` is the memory that `config` points to."""

    def __init__(
        self,
        device: Device,
        function: cu.CUfunction,
        signature: Signature,
        config: bytes,
        attributes: Block | None,
        stream: cu.CUstream,
    ) -> None:
        self.device, self.function, self.signature = device, function, signature
        self.config, self.attributes, self.stream = config, attributes, stream

    def launcher(self) -> Launcher:
        lane, module = self.stream._resource.timeline, self.function._resource
        if self.signature.bind is None or lane.foreign or lane.context is None:
            return self.general
        if module.noted is not lane:
            module.note(lane, self.function)
        return self.signature.bind(self.config, self.function._address, module, lane, self.general)

    def general(self, *values: Any) -> None:
        signature, device, stream = self.signature, self.device, self.stream
        where = signature.where
        if not (stream._resource.live and self.function._resource.live):
            stream._live(f"the stream for {where}")
            self.function._live(where)
        for value in values:
            if isinstance(value, np.ndarray):
                values = tuple([_reachable(value) for value in values])
                break
        with device:
            arguments = signature.parameters.pack(values, where)
            producers = ordering.before(device, stream, self._uses(values))
            _instrumented["launch"](self.function, self.config, arguments, stream)
            ordering.after(device, stream, producers)

    def _uses(self, values: tuple[Any, ...]) -> list[ordering.Use]:
        """List the arrays among arguments that were packed, and check what only this layer can."""
        signature, uses = self.signature, []
        for index, value in enumerate(values):
            cls: Any = type(value)
            sort = _sort(cls)
            if sort is Array:
                if value._device is not self.device and not value._resource.host_visible:
                    self._require_device(value._device.ordinal, index)
                if value._gaps:
                    raise ValueError(f"{self._label(index)} must be C-contiguous")
                if value._element:
                    signature.accepted[index].add(value._element)
                for row in value._rows:
                    row._live(f"a row of {self._label(index)}")
                uses.append((value, signature.written[index]))
            elif sort is None:
                if hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__"):
                    self._require_device(ordinal_of(value), index)
                    uses.append((value, signature.written[index]))
            elif sort is int and signature.pointers[index]:
                raise TypeError(
                    f"{self._label(index)} must be an array, not an int. "
                    "For an address, pass CUdeviceptr(address)"
                )
            elif sort is np.void:
                signature.accepted[index].add(value.dtype)
            elif sort is Record:
                uses += [(array, True) for array in value._targets() if isinstance(array, Array)]
        return uses

    def _require_device(self, ordinal: int | None, index: int) -> None:
        if ordinal not in (None, self.device.ordinal):
            raise ValueError(
                f"{self._label(index)} is on device {ordinal}, "
                f"but the kernel is on device {self.device.ordinal}"
            )

    def _label(self, index: int) -> str:
        return self.signature.parameters.label(self.signature.where, index)


def _reachable(value: Any) -> Any:
    if isinstance(value, np.ndarray) and (pinned := locate(value)) is not None:
        return pinned
    return value


@lru_cache(256)
def _sort(cls: type) -> type | None:
    """Return the base class that decides how an argument is used, unless it may be foreign."""
    known = Array, int, float, np.void, np.generic, np.ndarray, Handle, Record
    return next((base for base in known if issubclass(cls, base)), None)
