"""Python callables that CUDA calls, from any thread."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from itertools import count
from typing import Any
from weakref import ref

from cubind._support.core.blocks import Block, address_of, ffi
from cubind._support.core.driver import cuda, this_thread
from cubind._support.core.handles import Handle
from cubind._support.core.kinds import Kind, mismatch
from cubind._support.core.numbers import UINT64
from cubind._support.core.resources import Resource, Thing

alive: dict[int, ref[Callback]] = {}
"""Callbacks by the token that CUDA carries as user data. Their scope is what keeps them."""

_until_called: set[Callback] = set()
_tokens = count(1)


class Callback(Thing):
    """One callable, as given to one call. `raw` is its C function."""

    __slots__ = ("__weakref__", "_closure", "error", "function", "raw", "token")

    def __init__(self, function: Callable[..., Any] | None) -> None:
        self.function = function
        self.error: BaseException | None = None
        self.token = self.raw = 0
        self._closure: Any = None

    def keep_until_called(self) -> None:
        _until_called.add(self)

    def reraise(self) -> None:
        """Raise what the callable raised while CUDA waited for its result."""
        error, self.error = self.error, None
        if error:
            raise error


def _with_token(token: int) -> Callback | None:
    held = alive.get(token)
    return held() if held else None


class _Unraisable:
    """Hands an exception to `sys.unraisablehook`, for which Python has no direct call."""

    def __init__(self, error: BaseException) -> None:
        self.error = error

    def __del__(self) -> None:
        raise self.error


class CallbackType:
    """A C function pointer type.

    `convert` calls a Python callable with the C arguments. `closure` is the position of the user
    data among them, and `failure` what C receives when the callable raises.
    """

    def __init__(
        self,
        signature: str,
        convert: Callable[..., Any],
        closure: int | None = None,
        failure: int | None = None,
    ) -> None:
        self.signature = signature
        self.convert = convert
        self.closure = closure
        self.failure = failure

    @cached_property
    def _shared(self) -> Any:
        """One C function for all callables of this type: closures are a limited resource."""
        position = self.closure or 0
        return ffi.callback(self.signature, lambda *raw: self._run(raw[position], raw))

    def _run(self, token: int, raw: tuple[Any, ...]) -> Any:
        thread = this_thread()
        was, thread.in_callback = thread.in_callback, True
        callback = _with_token(token)
        try:
            if callback is None or cuda.exiting:
                return self.failure
            _until_called.discard(callback)
            return self.convert(callback.function, *raw)
        except BaseException as error:
            if callback is None or self.failure is None:
                _Unraisable(error)
            else:
                callback.error = callback.error or error
            return self.failure
        finally:
            callback = None  # if this is the last reference, what it frees must still be deferred
            thread.in_callback = was

    def accept(self, function: Any, where: str, nullable: bool = False) -> Callback:
        if function is None and nullable:
            return Callback(None)
        if not callable(function):
            raise mismatch(where, "callable", function)
        callback = Callback(function)
        token = callback.token = next(_tokens)
        alive[token] = ref(callback, partial(alive.pop, token))
        if self.closure is None:
            callback._closure = ffi.callback(self.signature, lambda *raw: self._run(token, raw))
        else:
            callback._closure = self._shared
        callback.raw = address_of(callback._closure)
        return callback


class CallbackField(Kind):
    """A function pointer in a struct, with its user data `distance` bytes after it."""

    def __init__(self, signature: CallbackType, distance: int) -> None:
        super().__init__()
        self.signature = signature
        self.distance = distance

    def store(self, block: Block, offset: int, value: Any, where: str) -> None:
        callback = block.kept[offset] = self.signature.accept(value, where, nullable=True)
        block.write(offset, "Q", callback.raw)
        block.write(offset + self.distance, "Q", callback.token)

    def load(self, block: Block, offset: int) -> Any:
        """Return the callable, or the address of a function that other code installed."""
        callback = block.kept.get(offset)
        return callback.function if callback else UINT64.load(block, offset) or None

    def adopt(self, block: Block, offset: int, owner: Resource | None, written: bool) -> None:
        callback = _with_token(UINT64.load(block, offset + self.distance))
        if written and callback and callback.raw == UINT64.load(block, offset):
            block.kept[offset] = callback


def reraise_kept(handle: Handle) -> None:
    """Raise what a callback that is registered on `handle` raised during the call."""
    for held in handle._resource.holdings():
        if isinstance(held, Callback):
            held.reraise()
