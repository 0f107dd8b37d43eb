"""Check workspaces against the library's size queries, and arrays that only some calls need.

Wrappers call the first three functions for a spec's `workspace` key. The others are rules.
"""

from __future__ import annotations

from threading import get_ident
from typing import Any

from cubind._support.core.handles import Handle
from cubind._support.core.library import Library
from cubind._support.core.numbers import UINT64, new_cell
from cubind._support.core.pointers import Pointer
from cubind._support.lifetime.descriptors import may_be_stale, remember, setting
from cubind.errors import UnavailableError

_scratch_handles: dict[tuple[Library, str, int], int] = {}


def ask_size(library: Library, function: str, query: str, *arguments: Any) -> None:
    """Run the size query of `function`. It has the same arguments, so a failure is that call's."""
    try:
        status = getattr(library.lib, query)(*arguments)
    except UnavailableError:
        # The sizes stay zero. If the library lacks the function too, its call will say so.
        return
    if status:
        raise library.error(status, function)


def scratch_handle(library: Library, create: str) -> int:
    """Return a spare info for a size query, which would overwrite the analysis in the caller's.

    Each thread has one of each type, which only ever holds sizes. It is never destroyed, since
    cuSPARSE then makes calls that invalidate a graph capture.
    """
    key = library, create, get_ident()
    if key not in _scratch_handles:
        cell = new_cell(UINT64)
        ask_size(library, create, create, cell.address)
        _scratch_handles[key] = cell.get()
    return _scratch_handles[key]


def require_workspace(
    buffer: Pointer, needed: int, where: str, unit: int = 1, told: int | None = None
) -> None:
    """`needed` is the query's answer and `told` the size that the call gets, in `unit` bytes."""
    if needed < 0:
        raise ValueError(
            f"{where}: the problem is too large for this function, "
            f"whose workspace size overflows to {needed}"
        )
    nbytes = needed * unit
    if nbytes and not buffer.raw:
        raise ValueError(f"{where}: the workspace is None, but the call needs {nbytes} bytes")
    if told and not buffer.raw:
        raise ValueError(f"{where}: the workspace is None, but its size is given as {told}")
    if needed and told is not None and told < needed:
        raise ValueError(
            f"{where}: the workspace is said to have {told} "
            f"{'bytes' if unit == 1 else 'elements'}, but the call needs {needed}"
        )
    buffer._require(nbytes, f"{where}: the workspace")


def buffer_measured(info: Handle, nbytes: int) -> None:
    """Note the answer of a size query that also prepares its `info` for the later calls."""
    remember(info, "buffer size", nbytes)


def buffer_as_measured(buffer: Pointer, info: Handle, where: str) -> None:
    if may_be_stale(info):
        return
    nbytes = setting(info, "buffer size")
    if nbytes is None:
        raise ValueError(
            f"{where}: its size query must be called first, with this {type(info).__name__}"
        )
    require_workspace(buffer, nbytes, where)


def buffer_held(holder: Handle, *things: Any) -> None:
    """Keep alive what the library may go on using. Freeing it leaves `holder` usable."""
    remember(holder, "held", things)


def buffer_given(*arrays_and_needs: Any) -> None:
    """Each array may be None only if the size or the job that follows it is zero."""
    *pairs, where = arrays_and_needs
    for array, needed in zip(pairs[::2], pairs[1::2], strict=True):
        if needed and not array:
            raise ValueError(f"{where}: an array is None, but its size or job asks for it")
