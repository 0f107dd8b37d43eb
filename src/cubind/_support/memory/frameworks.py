"""The current streams of PyTorch and CuPy, where the program has imported and started them."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from cubind._support.core.timelines import LEGACY


class CurrentStream(NamedTuple):
    address: int
    owner: object
    """The library's own object, which keeps the stream alive."""


def _of_torch(torch: Any, device: int) -> CurrentStream:
    stream = torch.cuda.current_stream(device)
    return CurrentStream(stream.cuda_stream or LEGACY, stream)


def _of_cupy(cupy: Any, device: int) -> CurrentStream:
    stream = cupy.cuda.get_current_stream(device)
    return CurrentStream(stream.ptr or LEGACY, stream)


def any_imported() -> bool:
    return "torch" in sys.modules or "cupy" in sys.modules


def current_streams(device: int) -> list[CurrentStream]:
    torch, cupy, streams = sys.modules.get("torch"), sys.modules.get("cupy"), []
    if torch and torch.cuda.is_initialized():
        streams.append(_of_torch(torch, device))
    if cupy:
        streams.append(_of_cupy(cupy, device))
    return streams


def streams_in_sight(device: int) -> list[int]:
    """List the current streams, and the one on which PyTorch captures for any thread."""
    torch, addresses = sys.modules.get("torch"), [s.address for s in current_streams(device)]
    capturer = torch and torch.cuda.graph.default_capture_stream
    return [*addresses, capturer.cuda_stream] if capturer else addresses


def device_of(array: Any) -> int | None:
    """Return the device of a PyTorch or CuPy array that is in the device's own memory."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor) and array.is_cuda:
        return int(array.get_device())
    if cupy and isinstance(array, cupy.ndarray):
        return int(array.data.device_id)
    return None


def stream_of(array: Any, device: int) -> CurrentStream | None:
    """Return the stream on which PyTorch or CuPy would work on its array."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor) and torch.cuda.is_initialized():
        return _of_torch(torch, device)
    if cupy and isinstance(array, cupy.ndarray):
        return _of_cupy(cupy, device)
    return None
