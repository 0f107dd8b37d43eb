"""Recognize the handles of other CUDA bindings, without importing any."""

from __future__ import annotations

import sys
from collections.abc import Collection
from typing import Any, Protocol


class SupportsStream(Protocol):
    """Another library's stream."""

    def __cuda_stream__(self) -> tuple[int, int]: ...


def is_from_bindings(value: object, names: Collection[str]) -> bool:
    """Return whether a value is of one of these types, as cuda.bindings defines them."""
    return any(
        cls.__name__ in names and cls.__module__.startswith("cuda.bindings")
        for cls in type(value).__mro__
    )


def is_member(value: object) -> bool:
    return isinstance(value, int) and type(value).__module__.startswith("cuda.bindings")


def handle_address(value: Any, names: Collection[str]) -> int | None:
    """Return the address in a handle of cuda.bindings, or in an object of cuda.core."""
    if type(value).__module__.startswith("cuda.core"):
        value = getattr(value, "handle", None)
    return int(value) if is_from_bindings(value, names) else None


def event_address(value: Any, where: str) -> int | None:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if cupy and isinstance(value, cupy.cuda.Event):
        return int(value.ptr)
    if not (torch and isinstance(value, (torch.cuda.Event, torch.Event))):
        return None
    address = value.cuda_event if isinstance(value, torch.cuda.Event) else value.event_id
    if not address:
        raise ValueError(f"{where} does not exist yet: PyTorch makes an event when it records it")
    return int(address)


def stream_address(value: Any, where: str) -> int | None:
    protocol = getattr(value, "__cuda_stream__", None)
    if protocol is not None:
        version, address = protocol() if callable(protocol) else protocol
        if version != 0:
            raise TypeError(f"{where} speaks version {version} of __cuda_stream__, not 0")
        return int(address)
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Stream) and value.device.type == "cuda":
        parts = {
            name: getattr(value, name) for name in ("stream_id", "device_index", "device_type")
        }
        return int(torch.cuda.Stream(**parts).cuda_stream)
    return None
