"""The exceptions that every cubind library shares."""

from __future__ import annotations

from typing import Any

__all__ = ["CudaError", "LibraryNotFoundError", "ReleasedError", "UnavailableError"]


class CudaError(Exception):
    """A CUDA function returned a failing status.

    `status` is that status and `function` the function's name. Whatever CUDA wrote on failure
    is in `details`, and is also an attribute: `error.log`, `error.resultInfo`.
    """

    def __init__(self, message: str, status: int = 0, function: str = "", **details: Any) -> None:
        super().__init__(message)
        self.status = status
        self.function = function
        self.details = details

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["details"][name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        # A handle means nothing in another process, so a detail that holds one travels as text.
        import pickle

        details = {}
        for name, value in self.details.items():
            try:
                pickle.dumps(value)
            except TypeError:
                details[name] = repr(value)
            else:
                details[name] = value
        return type(self), self.args, {**self.__dict__, "details": details}


class ReleasedError(ValueError):
    """A handle or pointer was used after its resource was released."""


class LibraryNotFoundError(OSError):
    """A CUDA library could not be loaded."""


class UnavailableError(NotImplementedError):
    """The installed library, or this build of the bindings, lacks the function or the field."""
