"""Choose the stream for work that names none, so that it behaves like the framework around it."""

from __future__ import annotations

from collections.abc import Iterable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeAlias

from cubind import driver as cu
from cubind._support.core.handles import Handle, handle
from cubind._support.core.peers import SupportsStream
from cubind._support.lifetime.streams import is_capturing
from cubind._support.memory.arrays import is_foreign
from cubind._support.memory.frameworks import imported, stream_for

if TYPE_CHECKING:
    from cubind.gpu.device import Device

StreamLike: TypeAlias = cu.CUstream | SupportsStream | int | None
_CUstream = cu.CUstream

entered: ContextVar[tuple[tuple[Device, cu.CUstream], ...]] = ContextVar("streams", default=())
"""The streams of the `current` and `capture` blocks that this thread or task is in."""


def choose(
    device: Device,
    stream: StreamLike,
    where: str,
    things: Iterable[Any] = (),
    fallback: cu.CUstream | None = None,
) -> cu.CUstream:
    """Return the stream for work that uses `things`. The device's context must be current."""
    if stream is None:
        stream = _current(device, things)
    if stream is None:
        stream = device.default_stream if fallback is None else fallback
    if not (isinstance(stream, _CUstream) and _is_live(stream)):
        chosen = handle(_CUstream, stream, f"{where}: the stream")
        if type(stream) is int and not chosen._resource.references:
            device._borrowed = chosen
        return chosen
    owner = getattr(stream, "device", device)
    if owner is not device:
        raise ValueError(f"{where}: the stream belongs to {owner}, not to {device}")
    return stream


def _is_live(stream: Handle) -> bool:
    return stream._resource.live


def _current(device: Device, things: Iterable[Any]) -> StreamLike:
    blocks = entered.get()
    for owner, stream in reversed(blocks) if blocks else ():
        if owner is device:
            return stream
    ordinal = device.ordinal
    for framework in imported():
        if framework.is_started() and is_capturing(address := framework.stream_address(ordinal)):
            return int(address)
    for thing in things:
        if is_foreign(thing) and thing._layout.device == ordinal:
            return stream_for(thing._array, ordinal)
    return None
