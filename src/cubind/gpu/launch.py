"""Launch a kernel in one configuration: by its shortcut, or by the path that checks everything."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from cubind import driver as cu
from cubind._support import NULL, Handle, cuda
from cubind._support.foreign import layout_of, require_unmasked
from cubind._support.structs import Record
from cubind.driver._library import _library
from cubind.gpu import ordering
from cubind.gpu.array import Array, locate
from cubind.gpu.handles import check
from cubind.gpu.producers import ordinal_of
from cubind.gpu.shortcut import ABSENT, Launcher, Lent, Signature

if TYPE_CHECKING:
    from cubind._support.blocks import Block
    from cubind._support.lanes import Lane
    from cubind.gpu.device import Device


def _launch(function: Handle, config: bytes, arguments: Any, stream: Handle) -> None:
    status = cuda.lib.cuLaunchKernelEx(config, function._address, arguments.cdata, NULL)
    check(status, "cuLaunchKernelEx")
    stream._resource.timeline.use(function, *arguments.things)
    arguments.recycle()


_launch.__name__ = "cuLaunchKernelEx"
_instrumented: dict[str, Any] = {"__name__": __name__, "__all__": [], "launch": _launch}
_library.instrument(_instrumented, ("launch",))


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
        self._second: tuple[Callable[..., object], ordering.Access] | None = None

    def launcher(self) -> Launcher:
        lane, module = self.stream._resource.timeline, self.function._resource
        if self.signature.bind is None or lane.foreign or lane.context is None:
            return self.general
        if module.noted is not lane:
            module.note(lane, self.function)
        return self._shortcut(self._declined)

    def _shortcut(self, declined: Callable[..., object]) -> Launcher:
        assert self.signature.bind
        function, lane = self.function, self.stream._resource.timeline
        return self.signature.bind(
            self.config, function._address, function._resource, lane, declined
        )

    def _declined(self, *values: Any) -> None:
        lane = self.stream._resource.timeline
        while values and values[-1] is ABSENT:
            values = values[:-1]
        if self.signature.lenders and not (lane.watched or lane.closed):
            with self.device:
                if self._borrowing(values, lane):
                    return
        self.general(*values)

    def _borrowing(self, values: tuple[Any, ...], lane: Lane) -> bool:
        """Try the shortcut again, with a stand-in for each plain array of another library."""
        signature, device = self.signature, self.device
        if self._second is None:
            self._second = self._shortcut(lambda *_: True), ordering.Access(lane, 0, 0, True)
        launch, access = self._second
        given, arrays, sources, nbytes = list(values), [], [], 0
        for index, value in enumerate(values):
            if type(value) in signature.lenders:
                try:
                    layout = layout_of(value, "")
                except (TypeError, ValueError):  # the general path names the argument
                    return False
                if not layout or layout.address % (layout.itemsize or 1) or not layout.contiguous():
                    return False
                if ordinal_of(value) not in (None, device.ordinal):
                    return False
                given[index] = Lent(layout, access)
                arrays.append(layout.stream or value)
                sources.append(layout.source)
                nbytes += layout.span()
        if not arrays:
            return False
        producers = ordering.follow(device, lane, arrays)
        if launch(*given):
            return False
        lane.hold(sources, nbytes)
        ordering.after(device, self.stream, producers)
        return True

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
                    if signature.pointers[index] and not self.stream._resource.timeline.watched:
                        signature.lent(index, value)
            elif sort is int and signature.pointers[index]:
                raise TypeError(
                    f"{self._label(index)} must be an array, not an int. "
                    "For an address, pass CUdeviceptr(address)"
                )
            elif sort is np.void:
                signature.accepted[index].add(value.dtype)
            elif sort is Record:
                sources = (getattr(target, "_source", None) for target in value._targets())
                uses += [(array, True) for array in sources if isinstance(array, Array)]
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
        require_unmasked(value, "a kernel's argument")
        return pinned
    return value


@lru_cache(256)
def _sort(cls: type) -> type | None:
    """Return the base class that decides how an argument is used, unless it may be foreign."""
    known = Array, int, float, np.void, np.generic, np.ndarray, Handle, Record
    return next((base for base in known if issubclass(cls, base)), None)
