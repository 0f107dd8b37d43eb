"""CUBIND_TRACE and CUBIND_DEBUG. When they are off, no function is wrapped."""

from __future__ import annotations

import reprlib
from collections.abc import Callable
from functools import wraps
from time import perf_counter
from typing import Any

from cubind._compiled import enabled
from cubind._support.core.blocks import DEBUG, guarded
from cubind._support.core.driver import calls, check, relaxed, this_thread

Function = Callable[..., Any]

TRACE = enabled("CUBIND_TRACE")

if TRACE:
    import logging  # It is slow to import.

    logger, _stderr = logging.getLogger("cubind"), logging.StreamHandler()
    logger.setLevel(logging.DEBUG)
_short = reprlib.Repr()
_short.maxother = 200
_short.maxtuple = _short.maxlist = 32


def instrument(namespace: dict[str, Any], launches: tuple[str, ...]) -> None:
    wrapped: dict[Function, Function] = {}
    for name, function in list(namespace.items()):
        if hasattr(function, "__code__") and function.__module__ == namespace["__name__"]:
            if function not in wrapped:
                checked = _debugged(function, name in launches) if DEBUG else function
                wrapped[function] = _traced(checked) if TRACE else checked
            namespace[name] = wrapped[function]


def _traced(function: Function) -> Function:
    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        shown = [_short.repr(value) for value in arguments]
        shown += [f"{name}={_short.repr(value)}" for name, value in keywords.items()]
        start = perf_counter()
        try:
            result = function(*arguments, **keywords)
        except BaseException as error:
            _log(function, shown, perf_counter() - start, f"raised {type(error).__name__}")
            raise
        _log(function, shown, perf_counter() - start, f"-> {_short.repr(result)}")
        return result

    return call


def _log(function: Function, shown: list[str], seconds: float, outcome: str) -> None:
    message = f"{function.__name__}({', '.join(shown)}) {outcome} in {seconds * 1e6:.1f} us"
    if logger.hasHandlers():
        logger.debug("%s", message)
    else:
        _stderr.handle(logging.makeLogRecord({"msg": message}))


def _debugged(function: Function, launches: bool) -> Function:
    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        outer, guarded.blocks = guarded.blocks, []
        thread = this_thread()
        thread.queued_on = None
        try:
            result = function(*arguments, **keywords)
        finally:
            blocks, guarded.blocks = guarded.blocks, outer
            for block in blocks:
                if block.overrun():
                    raise SystemError(
                        f"{function.__name__} wrote past a buffer of {block.size} bytes "
                        "that cubind allocated for it: its spec is wrong"
                    )
        if launches and thread.queued_on is not None:
            check(relaxed(calls.cuStreamSynchronize, thread.queued_on), function.__name__)
        return result

    return call
