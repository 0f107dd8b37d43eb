"""Which CUDA contexts exist, and what lives in each.

A new context can reuse the address of a destroyed one, and hands out the same addresses again,
so contexts are told apart by their id, which CUDA never reuses.
"""

from __future__ import annotations

from typing import Any, Protocol

from cubind import _facts
from cubind._support.core.driver import calls, query
from cubind._support.core.native import recycled
from cubind._support.core.numbers import UINT64, new_cell

known: dict[int, Context] = {}


class Resident(Protocol):
    def vanish(self) -> None: ...
    def refuse_if_viewed(self, where: str) -> None: ...


class Context:
    def __init__(self, identity: int, address: int) -> None:
        self.identity = identity
        self.address = address
        self.device = 0
        self.owner = self
        """The context that owns what is created here: for a green one, the primary one."""
        self.residents: dict[Resident, None] = {}
        self.timelines: dict[str, Any] = {}
        """Those of its legacy stream, and of the streams that cubind makes for itself."""
        self._spare_events: list[Any] = []

    def alive(self) -> bool:
        """Ask CUDA, since other code can destroy a context too. If it is gone, so is all in it."""
        if self.identity not in known:
            return False
        identity = new_cell(UINT64)
        status = calls.cuCtxGetId(self.address, identity.address)
        unchanged = not status and identity.get() == self.identity
        if unchanged or status == _facts.CUDA_ERROR_NOT_PERMITTED:
            return True
        known.pop(self.identity, None)
        for resident in list(self.residents):
            resident.vanish()
        return False

    def event(self) -> Any:
        """Return an event, or None. `int` gives its address, and dropping it lets it be reused."""
        try:
            event = self._spare_events.pop()
        except IndexError:
            cell = new_cell(UINT64)
            with Current(self):
                if calls.cuEventCreate(cell.address, _facts.CU_EVENT_DISABLE_TIMING):
                    return None
            event = cell.get()
        return recycled(int(event), self._spare_events)

    def refuse_if_viewed(self, where: str) -> None:
        for resident in list(self.residents):
            resident.refuse_if_viewed(where)


class Current:
    """Makes a context current for a block. With None it does nothing."""

    __slots__ = ("_context", "_pushed")

    def __init__(self, context: Context | None) -> None:
        self._context, self._pushed = context, False

    def __enter__(self) -> None:
        if self._context is not None and _current_address() != self._context.address:
            self._pushed = not calls.cuCtxPushCurrent_v2(self._context.address)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._pushed:
            calls.cuCtxPopCurrent_v2(0)


def _current_address() -> Any:
    cell = new_cell(UINT64)
    calls.cuCtxGetCurrent(cell.address)
    return cell.get()


def context_at(address: int = 0) -> Context | None:
    """Return the context with this handle, or the current one, if there is one."""
    cell = new_cell(UINT64)
    if calls.cuCtxGetId(address, cell.address):
        return None
    return known.get(cell.get()) or _meet(cell.get(), address)


def _meet(identity: int, address: int) -> Context:
    sweep()
    context = Context(identity, address or _current_address())
    with Current(context):
        context.device = query(calls.cuCtxGetDevice)[1]
        if query(calls.cuStreamGetGreenCtx, 0)[1]:
            context.owner = primary_context(context.device) or context
    return known.setdefault(identity, context)


def primary_context(device: int) -> Context | None:
    """Return a device's primary context if it is active, without activating it."""
    cell = new_cell(UINT64)
    status, active = query(calls.cuDevicePrimaryCtxGetState, device, cell.address)
    if status or not active or calls.cuDevicePrimaryCtxRetain(cell.address, device):
        return None
    try:
        return context_at(cell.get())
    finally:
        calls.cuDevicePrimaryCtxRelease_v2(device)


def stream_context(address: int) -> Context | None:
    context = new_cell(UINT64)
    return None if calls.cuStreamGetCtx(address, context.address) else context_at(context.get())


def sweep() -> None:
    """Notice every context that has been destroyed."""
    for context in list(known.values()):
        context.alive()
