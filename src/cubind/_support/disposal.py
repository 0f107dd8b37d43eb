"""Release resources exactly once and at a safe moment: on request, or when they are collected."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

from cubind._support import contexts
from cubind._support.lanes import Lane, holding
from cubind._support.resources import RELEASED, Resource, pinned
from cubind._support.state import (
    NOT_PERMITTED,
    OUT_OF_MEMORY,
    cuda,
    query,
    relaxed_capture,
    thread,
)

if TYPE_CHECKING:
    from cubind._support.handles import Handle
    from cubind._support.library import Library

_LANES_POLLED_AT_ONCE = 4

ready: deque[Resource] = deque()
"""Retired resources that only wait for a thread that may call CUDA."""

chores: list[Callable[[], None]] = []
"""Further clean-up, done when the whole device has been waited for or memory runs out."""


class Release:
    """How the resources that one function creates are released."""

    def __init__(
        self,
        library: Library,
        function: str,
        symbol: str,
        position: int | None = 0,
        *,
        context: bool = False,
        collect: bool = True,
        counted: bool = False,
        by_address: bool = False,
    ) -> None:
        self.library = library
        self.function = function
        self.symbol = symbol
        self.position = position
        """Where the handle goes among the arguments, if anywhere."""
        self.context = context
        self.collect = collect
        self.counted = counted
        self.by_address = by_address
        """Whether the function takes a pointer to the handle."""

    def call(self, resource: Resource, arguments: tuple[int, ...]) -> int:
        values: list[Any] = list(arguments)
        if self.position is not None:
            handle: Any = resource.address
            if self.by_address:
                handle = self.library.ffi.new("uintptr_t *", handle)
            values.insert(self.position, handle)
        status: int = getattr(self.library.lib, self.symbol)(*values)
        return status

    def collected(self, resource: Resource) -> None:
        ready.append(resource)
        tidy()

    def close(self, handle: Handle, arguments: tuple[int, ...]) -> None:
        """Release an owner's reference now, or as soon as CUDA allows."""
        resource = handle._resource
        if resource.context and not thread.occupied and not resource.context.alive():
            return
        where = f"{type(handle).__name__}.close()"
        if not self.counted and not resource.reusable and (resource.home or not _may_call_cuda()):
            # Stream-ordered memory needs no waiting: it is freed as if it had been collected.
            resource.refuse_if_viewed(where)
            with cuda.lock:
                retired = resource.retire() if resource.live else None
            if retired:
                self.collected(resource)
            return
        with relaxed_capture():
            claim = Claim(handle, where, closing=True)
            if claim.taken:
                if resource.home:
                    arguments = (resource.home.address if not resource.home.closed else 0,)
                status = claim.settle(self._call_in_context(resource, arguments))
                if status:
                    raise self.library.error(status, self.function)

    def _call_in_context(self, resource: Resource, arguments: tuple[int, ...]) -> int:
        for address, size in list((resource.mappings or {}).items()):
            cuda.lib.cuMemUnmap(address, size)
        if resource.context is None:
            return self.call(resource, arguments)
        with resource.context:
            return self.call(resource, arguments)

    def dispose(self, resource: Resource) -> None:
        """Release a retired resource without blocking, or leave it with the lanes that use it."""
        if resource.context and not resource.context.alive():
            resource.vanish()
            return
        home = resource.home
        ordered = home is not None and _accepts_work(home)
        lanes = resource.used_by() if resource.kind._waits else []
        busy = [lane for lane in lanes if not (ordered and lane is home) and not lane.idle()]
        stream = home if ordered else getattr(resource, "timeline", None)
        if stream and stream.context and stream.context.alive():
            with stream.context:
                if stream.capturing():
                    busy.append(stream)
        if busy:
            if resource.lanes:
                resource.lanes = {home} if home and ordered else None
            waiting = _Waiting(resource)
            for lane in busy:
                lane.hold_until_idle(waiting)
            return
        resource.before_release()
        # A failure here has no caller to report to, and CUDA reports a lost context again.
        if home and home.context and ordered:
            with home.context:
                self.call(resource, (home.address,))
        elif home:
            cuda.lib.cuMemFree_v2(resource.address)
        else:
            for _ in range(resource.references):
                self._call_in_context(resource, resource.arguments)
        resource.references = 0
        resource.finish()


def _accepts_work(lane: Lane) -> bool:
    return not (lane.closed or lane.foreign) and lane.context is not None and lane.context.alive()


class _Waiting:
    """Held by each lane that still uses a resource. The last to drop it makes that ready."""

    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self.ready = ready

    def __del__(self) -> None:
        if self.resource.references:
            self.ready.append(self.resource)


class Claim:
    """An explicit release in progress: made before the C call, and settled with its status."""

    __slots__ = ("_handle", "_resource", "_retired", "_settled", "_was", "taken")

    def __init__(
        self, handle: Handle, where: str, after: Lane | None = None, closing: bool = False
    ) -> None:
        """Wait for the resource's users, or have the lane `after` wait for them."""
        self._handle = handle
        self._resource = resource = handle._resource
        self._retired: list[Resource] = []
        self._settled, self.taken = True, False
        if not resource.address:
            self.taken = resource.live
            return
        if handle._address != resource.address:
            offset = handle._address - resource.address
            raise ValueError(f"{where} is {offset} bytes into an allocation, not at its start")
        last = resource.references <= 1
        if last:
            resource.check_release(where)
            if resource.lanes and resource.kind._waits:
                _wait_for_users(resource, after)
        with cuda.lock:
            if not handle._resource.live:
                if closing:
                    return
                raise handle._released(where)
            resource.before_release()
            self._was = resource.references
            resource.references = max(self._was - 1, 0)
            ends = resource.ends_with_last_reference and not resource.reusable
            if ends and not resource.references:
                self._retired = resource.retire()
            elif handle._owns and (closing or not resource.reusable):
                handle._resource = RELEASED
        self._settled, self.taken = False, True

    def settle(self, status: int) -> int:
        if self._settled:
            return status
        self._settled = True
        if status:
            self._resource.references += min(self._was, 1)
            self._handle._resource = self._resource
            for resource in self._retired:
                resource.revive()
            return status
        for resource in reversed(self._retired):
            resource.references = 0
            resource.finish()
        self._resource.after_release()
        if ready:
            tidy()
        return status


def _wait_for_users(resource: Resource, after: Lane | None) -> None:
    after = after and after.resolve()
    for lane in resource.used_by():
        if after is None:
            lane.wait()
        elif lane is not after and not resource.reusable:
            with relaxed_capture():
                if event := lane.last_event():
                    cuda.lib.cuStreamWaitEvent(after.address, event.address, 0)


def _may_call_cuda() -> bool:
    if thread.occupied or cuda.exiting:
        return False
    # CUDA's own answer covers the callbacks of other libraries.
    return not cuda.loaded or query(cuda.lib.cuCtxGetId, 0)[0] != NOT_PERMITTED


def _poll(lanes: Iterable[Lane]) -> None:
    if not _may_call_cuda():
        return
    thread.occupied = True
    try:
        with relaxed_capture():
            for lane in lanes:
                lane.idle()
            while ready:
                try:
                    resource = ready.popleft()
                except IndexError:  # another thread took it
                    break
                if resource.release:
                    resource.release.dispose(resource)
    finally:
        thread.occupied = False


def tidy(*lanes: Lane) -> None:
    """Release what has become free on these lanes and a few others. It never waits."""
    if lanes or ready or holding:
        _poll([*lanes, *tuple(islice(holding, _LANES_POLLED_AT_ONCE))])


def tidy_all() -> None:
    for chore in chores:
        chore()
    if ready or holding:
        _poll(list(holding))


def wait_for_all() -> None:
    """Wait for every lane that holds something, and release what that frees."""
    if _may_call_cuda():
        for lane in list(holding):
            lane.wait()
        tidy_all()


def reclaim(status: int) -> bool:
    """After a failed allocation, free what was dropped but in use. Return whether to try again."""
    if status != OUT_OF_MEMORY or not (holding or ready or chores):
        return False
    wait_for_all()
    return True


_inherited: list[object] = []


def _disown_after_fork() -> None:
    """In a child process nothing inherited may be released, or used: CUDA forbids both."""
    from cubind._support.handles import Handle

    cuda.lock = threading.RLock()
    resources = [*ready, *pinned, *Handle._all_resources()]
    _inherited.append((resources, list(holding)))
    for resource in resources:
        resource.live, resource.references = False, 0
    for table in (ready, holding, contexts.known):
        table.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_after_fork)
