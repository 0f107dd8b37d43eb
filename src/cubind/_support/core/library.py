"""Load a C library on first use, symbol by symbol, and turn its statuses into exceptions."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from threading import RLock
from typing import Any, NamedTuple

from cubind._support.core.blocks import DEBUG
from cubind._support.core.calls import Calls, redirect
from cubind._support.core.tracing import TRACE, instrument
from cubind.errors import CudaError, LibraryNotFoundError, UnavailableError


class Installed(NamedTuple):
    """The call that gives a library's version, and the major version that the bindings need."""

    function: str
    arguments: tuple[int, ...]
    scale: int
    major: int


class Library:
    """One shared library. `lib` has its functions."""

    def __init__(
        self,
        package: str,
        ffi: Any,
        *,
        title: str,
        install: str,
        symbols: Mapping[str, str],
        files: Mapping[str, str] | None = None,
        pathfinder: str | None = None,
        installed: Installed | None = None,
        release_function: str | None = None,
        describe: str | None = None,
        clear: str | None = None,
        release: str = "",
    ) -> None:
        self.package = package
        self.ffi = ffi
        self.title = title
        self.files = files or {}
        self.pathfinder = pathfinder
        self.installed = installed
        self.release_function = release_function
        self.loaded: tuple[str, Any] | None = None
        self._lock = RLock()
        self.install = install
        self.symbols = symbols
        self.describe = describe
        self.release = release
        self._clear = clear
        self.variable = f"CUBIND_{package.rpartition('.')[2].upper()}_LIBRARY"
        self.lib = Calls(package.partition("cubind.")[2], self._symbol)

    @property
    def _opened(self) -> tuple[str, Any]:
        with self._lock:
            if self.loaded is None:
                self.loaded = self._open()
                self._refuse_other_major(self.loaded[0])
            return self.loaded

    def _open(self) -> tuple[str, Any]:
        path = os.environ.get(self.variable)
        tried = f"{path!r}, named by {self.variable}"
        try:
            if not path and self.pathfinder:
                tried = "NVIDIA's wheels, conda, the system loader and CUDA_PATH"
                path = _find(self.pathfinder)
            elif not path:
                path = self.files["windows" if sys.platform == "win32" else "linux"]
                tried = f"{path!r}, on the system loader's path"
            return path, self.ffi.dlopen(path)
        except OSError as error:
            raise self._not_found(f"tried {tried}", f"\n{error}") from None

    def _not_found(self, cause: str, detail: str = "") -> LibraryNotFoundError:
        advice = f"{self.install} To use a particular file, set {self.variable}."
        return LibraryNotFoundError(f"Cannot load {self.title}: {cause}. {advice}{detail}")

    def version(self) -> Any:
        """Ask the library for its version: a number, or a tuple."""
        asked = self.installed
        return asked and getattr(import_module(self.package), asked.function)(*asked.arguments)

    @cached_property
    def loaded_release(self) -> tuple[int, int]:
        """Load the library and ask for its release. It answers 13020 for 13.2."""
        assert self.release_function
        number = getattr(import_module(self.package), self.release_function)()
        return number // 1000, number % 1000 // 10

    def _refuse_other_major(self, path: str) -> None:
        if self.installed is None:
            return
        try:
            version = self.version()
            major = version[0] if isinstance(version, tuple) else version // self.installed.scale
        except UnavailableError:
            major = "unknown"
        except CudaError:
            return  # it cannot work at all, which the next call will report
        if major != self.installed.major:
            self.loaded = None
            redirect(self.lib, self._symbol)
            raise self._not_found(
                f"{path} is version {major}, but these bindings are for {self.installed.major}"
            )

    @property
    def compiled(self) -> bool:
        """Whether its wrappers are compiled, and call it directly."""
        return self.lib._table is not None

    @property
    def path(self) -> str:
        """The file that was loaded."""
        return self._opened[0]

    def exports(self, symbol: str) -> bool:
        try:
            return hasattr(self._opened[1], symbol)
        except self.ffi.error:
            return False

    def _symbol(self, symbol: str) -> Any:
        if not self.exports(symbol):
            release = self.symbols[symbol] or self.release
            needs = f"{release} or later" if release else "a newer version"
            raise UnavailableError(
                f"{symbol} needs {needs}: {self.title} in use ({self.path}) does not export it"
            )
        return getattr(self._opened[1], symbol)

    def clear(self) -> None:
        """Forget the last error, which would otherwise resurface in the library's other users."""
        if self._clear:
            getattr(self.lib, self._clear)()

    def bytes_of(self, struct: Any) -> bytes:
        return bytes(self.ffi.buffer(self.ffi.addressof(struct)))

    def error(self, status: int, function: str, /, **details: Any) -> CudaError:
        """Build the exception for a failing status."""
        errors = import_module(f"{self.package}.errors")
        known = errors.STATUS(status)
        lines = [f"{function} failed with {known.name}{self._meaning(status, function)}"]
        lines += filter(None, [errors.HINTS.get(status)])
        lines += [f"{name}: {value}" for name, value in details.items() if value not in (None, "")]
        error: CudaError = errors.CLASSES.get(status, errors.BASE)(
            "\n".join(lines), known, function, **details
        )
        return error

    def _meaning(self, status: int, function: str) -> str:
        if self.describe in (None, function):
            return ""
        try:
            return f" ({getattr(import_module(self.package), self.describe)(status)})"
        except (CudaError, UnavailableError):
            return ""

    def instrument(self, namespace: dict[str, Any], launches: tuple[str, ...] = ()) -> None:
        """Wrap a module's functions for CUBIND_TRACE and CUBIND_DEBUG, if either is set."""
        if TRACE or DEBUG:
            instrument(namespace, launches)


def _find(name: str) -> str:
    from cuda.pathfinder import DynamicLibNotFoundError, load_nvidia_dynamic_lib

    try:
        return load_nvidia_dynamic_lib(name).abs_path or name
    except DynamicLibNotFoundError as error:
        raise OSError(error) from None


def log_from(function: Callable[..., str], *arguments: Any) -> str:
    """Read a log for an error message, which must not fail in its turn."""
    try:
        return function(*arguments).strip()
    except CudaError:
        return ""


def unavailable(name: str, reason: str) -> Callable[..., Any]:
    """Stand in for a function that the bindings leave out."""

    def function(*arguments: Any, **keywords: Any) -> Any:
        raise UnavailableError(f"cubind does not bind {name}: {reason}")

    function.__name__ = function.__qualname__ = name
    return function
