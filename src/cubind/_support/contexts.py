"""Which CUDA contexts exist, and what lives in each.

A new context can reuse the address of a destroyed one, and hands out the same addresses again,
so contexts are told apart by their id, which CUDA never reuses.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cubind._support.blocks import ffi
from cubind._support.numbers import UINT64
from cubind._support.state import NOT_PERMITTED, cuda, query

if TYPE_CHECKING:
    from weakref import ref

    from cubind._support.lanes import Lane
    from cubind._support.resources import Resource

_EVENT_DISABLE_TIMING = 2

known: dict[int, Context] = {}


class Context:
    def __init__(self, identity: int, address: int) -> None:
        self.identity = identity
        self.address = address
        self.home = self
        """Where resources created here live: for a green context, the primary one."""
        self.residents: dict[int, ref[Resource]] = {}
        self.legacy: Lane | None = None
        self.spare_events: list[int] = []

    def __enter__(self) -> None:
        cuda.lib.cuCtxPushCurrent_v2(self.address)

    def __exit__(self, *exception: object) -> None:
        query(cuda.lib.cuCtxPopCurrent_v2)

    def alive(self) -> bool:
        """Ask CUDA, since other code can destroy a context too. If it is gone, so is all in it."""
        if self.identity not in known:
            return False
        status, identity = query(cuda.lib.cuCtxGetId, self.address)
        if status == NOT_PERMITTED or (not status and identity == self.identity):
            return True
        known.pop(self.identity, None)
        for resource in self.resources():
            resource.vanish()
        return False

    def resources(self) -> list[Resource]:
        return [resource for held in list(self.residents.values()) if (resource := held())]


class Event:
    """An event from a context's pool, which it rejoins when nothing refers to it."""

    def __init__(self, context: Context) -> None:
        self._pool = context.spare_events
        try:
            self.address = self._pool.pop()
        except IndexError:
            cell = ffi.new(UINT64.cell)
            with context:
                cuda.lib.cuEventCreate(cell, _EVENT_DISABLE_TIMING)
            self.address = cell[0]

    def __del__(self) -> None:
        if self.address:
            self._pool.append(self.address)


def context_at(address: int = 0) -> Context | None:
    """Return the context with this handle, or the current one, if there is one."""
    cell = ffi.new(UINT64.cell)
    if cuda.lib.cuCtxGetId(address, cell):
        return None
    return known.get(cell[0]) or _meet(cell[0], address)


def _meet(identity: int, address: int) -> Context:
    sweep()
    context = Context(identity, address or query(cuda.lib.cuCtxGetCurrent)[1])
    green = ffi.new(UINT64.cell)
    with context:
        cuda.lib.cuStreamGetGreenCtx(0, green)
        device = query(cuda.lib.cuCtxGetDevice)[1]
    context = known.setdefault(identity, context)
    if green[0]:
        context.home = primary_context(device) or context
    return context


def primary_context(device: int) -> Context | None:
    """Return a device's primary context if it is active, without activating it."""
    cell = ffi.new(UINT64.cell)
    status, active = query(cuda.lib.cuDevicePrimaryCtxGetState, device, cell)
    if status or not active or cuda.lib.cuDevicePrimaryCtxRetain(cell, device):
        return None
    try:
        return context_at(cell[0])
    finally:
        cuda.lib.cuDevicePrimaryCtxRelease_v2(device)


def sweep() -> None:
    """Notice every context that has been destroyed."""
    for context in list(known.values()):
        context.alive()
