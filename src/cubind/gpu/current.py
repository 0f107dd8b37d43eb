"""Choose the stream for work that names none, so that it behaves like the framework around it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from cubind import driver as cu
from cubind._support import SupportsStream, handle
from cubind._support.lifetime.streams import is_capturing
from cubind._support.memory import frameworks
from cubind._support.memory.arrays import ArrayPointer

if TYPE_CHECKING:
    from cubind.gpu.device import Device

StreamLike: TypeAlias = cu.CUstream | SupportsStream | int | None

_Function = TypeVar("_Function", bound=Callable[..., Any])

entered: ContextVar[tuple[tuple[Device, cu.CUstream], ...]] = ContextVar("streams", default=())
"""The streams of the `current` and `capture` blocks that this thread or task is in."""


def choose(
    device: Device,
    stream: StreamLike,
    where: str,
    things: Iterable[object] = (),
    fallback: cu.CUstream | None = None,
) -> cu.CUstream:
    """Return the stream for work that uses `things`. The device's context must be current."""
    if stream is None:
        stream = _current(device, things)
    if stream is None:
        stream = device.default_stream if fallback is None else fallback
    chosen = handle(cu.CUstream, stream, f"{where}: the stream")
    owner = getattr(chosen, "device", device)
    if owner is not device:
        raise ValueError(f"{where}: the stream belongs to {owner}, not to {device}")
    return chosen


def _current(device: Device, things: Iterable[object]) -> StreamLike:
    for owner, stream in reversed(entered.get()):
        if owner is device:
            return stream
    for current in frameworks.current_streams(device.ordinal):
        if is_capturing(current.address):
            return current.address
    for thing in things:
        if isinstance(thing, ArrayPointer) and frameworks.device_of(thing._array) == device.ordinal:
            theirs = frameworks.stream_of(thing._array, device.ordinal)
            return theirs and theirs.address
    return None


def untraced(function: _Function) -> _Function:
    """Under torch.compile, have a function run as it is, between two of the compiled graphs."""
    torch = sys.modules.get("torch")
    if torch and torch.compiler.is_compiling():
        return torch.compiler.disable(function)  # type: ignore[no-any-return]
    return function
