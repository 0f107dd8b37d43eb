"""`cubind doctor`: what the bindings are for, and what is installed."""

from __future__ import annotations

import pkgutil
import platform
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec

import cubind
from cubind import driver
from cubind._support import Library
from cubind.errors import CudaError, LibraryNotFoundError


def libraries() -> list[Library]:
    """Return every generated library, the driver first."""
    packages = [found.name for found in pkgutil.iter_modules(cubind.__path__) if found.ispkg]
    names = [
        name for name in packages if name != "generator" and find_spec(f"cubind.{name}._library")
    ]
    names.sort(key=lambda name: (name != "driver", name))
    return [import_module(f"cubind.{name}._library")._library for name in names]


def _library_lines(library: Library) -> Iterator[str]:
    try:
        path = library.path
    except LibraryNotFoundError as error:
        yield f"{library.package}: not available"
        yield f"  {str(error).splitlines()[0]}"
        return
    yield f"{library.package}: {path}"
    try:
        version = (
            driver.cuDriverGetVersion() if library.package == driver.__name__ else library.version()
        )
    except CudaError as error:
        version = f"unknown ({error.function} failed)"
    if isinstance(version, tuple):
        version = ".".join(map(str, version))
    missing = sum(not library.exports(symbol) for symbol in library.symbols)
    yield f"  version {version}; lacks {missing} of the {len(library.symbols)} functions"
    yield f"  called through {'compiled code' if library.compiled else 'libffi'}"


def _device_lines() -> Iterator[str]:
    try:
        driver.cuInit()
        for device in map(driver.cuDeviceGet, range(driver.cuDeviceGetCount())):
            major, minor = driver.cuDeviceComputeCapability(device)
            name, memory = driver.cuDeviceGetName(device), driver.cuDeviceTotalMem(device) >> 20
            yield f"device {device}: {name}, compute capability {major}.{minor}, {memory} MiB"
    except LibraryNotFoundError:
        yield "devices: none, since there is no driver"
    except CudaError as error:
        yield f"devices: none. {error}"


def report() -> Iterator[str]:
    system = f"Python {platform.python_version()}, {platform.platform()}"
    yield f"cubind for {driver.RELEASE}, on {system}"
    for library in libraries():
        yield from _library_lines(library)
    yield from _device_lines()
