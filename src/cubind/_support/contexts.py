"""Which CUDA contexts exist, and what lives in each.

A new context can reuse the address of a destroyed one, and hands out the same addresses again,
so contexts are told apart by their id, which CUDA never reuses.
"""

from __future__ import annotations

import threading
from collections.abc import Callable

from cubind._support.blocks import ffi
from cubind._support.numbers import UINT64
from cubind._support.state import NOT_PERMITTED, cuda, query, thread
from cubind._typing import TYPE_CHECKING, Any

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
        self.threads = threading.local()
        """Holds the lane of each thread's default stream."""
        self.spare_events: list[int] = []

    def call(self, function: Callable[..., int], *arguments: Any) -> int:
        """Call a function that returns a status, with this context current."""
        if thread.context == self.identity:
            return function(*arguments)
        status: int = cuda.lib.cuCtxPushCurrent_v2(self.address)
        if status:
            return status
        try:
            return function(*arguments)
        finally:
            query(cuda.lib.cuCtxPopCurrent_v2)

    def alive(self) -> bool:
        """Ask CUDA, since other code can destroy a context too. If it is gone, so is all in it."""
        if self.identity not in known:
            return False
        if thread.context == self.identity:
            return True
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

    address = 0

    def __init__(self, context: Context) -> None:
        self.context = context
        try:
            self.address = context.spare_events.pop()
        except IndexError:
            cell = ffi.new(UINT64.cell)
            if not context.call(cuda.lib.cuEventCreate, cell, _EVENT_DISABLE_TIMING):
                self.address = cell[0]

    def __del__(self) -> None:
        if self.address:
            self.context.spare_events.append(self.address)


def context_at(address: int = 0) -> Context | None:
    """Return the context with this handle, or the current one, if there is one."""
    cell = ffi.new(UINT64.cell)
    if cuda.lib.cuCtxGetId(address, cell):
        return None
    return known.get(cell[0]) or _meet(cell[0], address)


def _meet(identity: int, address: int) -> Context:
    sweep()
    context = Context(identity, address or query(cuda.lib.cuCtxGetCurrent)[1])
    green, device = ffi.new(UINT64.cell), ffi.new(UINT64.cell)
    context.call(cuda.lib.cuStreamGetGreenCtx, 0, green)
    if green[0] and not context.call(cuda.lib.cuCtxGetDevice, device):
        context.home = primary_context(device[0]) or context
    return known.setdefault(identity, context)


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
