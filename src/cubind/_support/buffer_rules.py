"""Check workspaces whose size a call is not told, and arrays that only some calls need."""

from __future__ import annotations

import re
from functools import cache

from cubind._support.handles import Handle
from cubind._support.pointers import Pointer
from cubind._support.settings import bindings_of, may_be_stale, remember, setting
from cubind._typing import Any

_STAGE = re.compile(r"(_preprocess|_analysis|_convert|ByRow|ByColumn|Host)$")


@cache
def _sizer_names(function: str) -> list[str]:
    return [f"{_STAGE.sub('', function)}_bufferSize{ending}" for ending in ("", "Ext", "Host")]


def _require(buffer: Pointer, nbytes: int, where: str) -> None:
    if nbytes and not buffer:
        raise ValueError(f"{where}: the workspace is None, but the call needs {nbytes} bytes")
    buffer._require(nbytes, f"{where}: the workspace")


def buffer_fits(buffer: Pointer, unit: int, handle: Handle, *arguments: Any) -> None:
    """Ask the call's `_bufferSize` function, which takes `arguments` and counts in `unit` bytes."""
    *given, where = arguments
    if not buffer or buffer.nbytes is not None:
        bindings = bindings_of(handle)
        sizer = next(filter(None, (getattr(bindings, name, None) for name in _sizer_names(where))))
        _require(buffer, unit * sizer(handle, *given), where)


def buffer_measured(info: Handle, nbytes: int) -> None:
    """For a `_bufferSize` function that may change its `info`, and so cannot be asked again."""
    remember(info, "buffer size", nbytes)


def buffer_as_measured(buffer: Pointer, info: Handle, where: str) -> None:
    if not may_be_stale(info):
        _require(buffer, setting(info, "buffer size", 0), where)


def buffer_held(holder: Handle, *things: Any) -> None:
    """Keep alive what the library may go on using. Freeing it leaves `holder` usable."""
    remember(holder, "held", things)


def buffer_given(*arrays_and_needs: Any) -> None:
    """Each array may be None only if the size or the job that follows it is zero."""
    *pairs, where = arrays_and_needs
    for array, needed in zip(pairs[::2], pairs[1::2], strict=True):
        if needed and not array:
            raise ValueError(f"{where}: an array is None, but its size or job asks for it")
