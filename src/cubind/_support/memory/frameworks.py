"""The current streams of PyTorch and CuPy, where the program has imported and started them."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from cubind._support.core.native import ask_stream
from cubind._support.core.timelines import LEGACY
from cubind._support.memory import dlpack

_modules = sys.modules


class CurrentStream(NamedTuple):
    address: int
    owner: object
    """The library's own object, which keeps the stream alive."""


class Framework:
    """A library whose allocator and whose operations follow its current stream."""

    def __init__(self, module: Any, array_type: type) -> None:
        self.module, self.array_type = module, array_type
        self.describe_function = self.stream_function = 0
        """The addresses of these two in its DLPack exchange table, if it has one."""

    def is_started(self) -> bool:
        return True

    def device_of(self, array: Any) -> int | None:
        """Return the device of an array that is in the device's own memory."""
        raise NotImplementedError

    def stream(self, device: int) -> CurrentStream:
        raise NotImplementedError

    def stream_address(self, device: int) -> Any:
        raise NotImplementedError


class Torch(Framework):
    def __init__(self, module: Any) -> None:
        super().__init__(module, module.Tensor)
        self.describe_function, self.stream_function = dlpack.exchange_functions(module.Tensor)
        self._started = False

    def is_started(self) -> bool:
        self._started = self._started or self.module.cuda.is_initialized()
        return self._started

    def device_of(self, array: Any) -> int | None:
        return int(array.get_device()) if array.is_cuda else None

    def stream(self, device: int) -> CurrentStream:
        stream = self.module.cuda.current_stream(device)
        return CurrentStream(stream.cuda_stream or LEGACY, stream)

    def stream_address(self, device: int) -> Any:
        if not self.stream_function:
            return self.stream(device).address
        return ask_stream(self.stream_function, dlpack.CUDA, device) or LEGACY


class CuPy(Framework):
    def __init__(self, module: Any) -> None:
        super().__init__(module, module.ndarray)

    def device_of(self, array: Any) -> int | None:
        return int(array.data.device_id)

    def stream(self, device: int) -> CurrentStream:
        stream = self.module.cuda.get_current_stream(device)
        return CurrentStream(stream.ptr or LEGACY, stream)

    def stream_address(self, device: int) -> Any:
        return self.module.cuda.get_current_stream(device).ptr or LEGACY


class _Imported:
    def __init__(self) -> None:
        self.torch: object = None
        self.cupy: object = None
        self.frameworks: list[Framework] = []


_imported = _Imported()


def imported() -> list[Framework]:
    torch, cupy = _modules.get("torch"), _modules.get("cupy")
    if torch is not _imported.torch or cupy is not _imported.cupy:
        found: list[Framework] = [Torch(torch)] if torch else []
        if cupy:
            found.append(CuPy(cupy))
        _imported.frameworks = found
        _imported.torch, _imported.cupy = torch, cupy
    return _imported.frameworks


def framework_of(array: Any) -> Framework | None:
    for framework in imported():
        if isinstance(array, framework.array_type):
            return framework
    return None


def current_streams(device: int) -> list[CurrentStream]:
    return [framework.stream(device) for framework in imported() if framework.is_started()]


def streams_in_sight(device: int) -> list[int]:
    """List the current streams, and the one on which PyTorch captures for any thread."""
    torch, addresses = _modules.get("torch"), [s.address for s in current_streams(device)]
    capturer = torch and torch.cuda.graph.default_capture_stream
    return [*addresses, capturer.cuda_stream] if capturer else addresses


def stream_for(array: Any, device: int) -> int | None:
    """Return the stream on which PyTorch or CuPy would work on its array."""
    framework = framework_of(array)
    if framework is None or not framework.is_started():
        return None
    address: int = framework.stream_address(device)
    return address
