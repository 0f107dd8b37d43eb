"""Release resources exactly once and at a safe moment: on request, or when they are collected."""

from __future__ import annotations

import gc
import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from cubind._support import contexts
from cubind._support.lanes import Deferred, Lane, holding
from cubind._support.resources import RELEASED, Resource, pinned
from cubind._support.state import NOT_PERMITTED, OUT_OF_MEMORY, cuda, housekeeping, thread
from cubind._typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from cubind._support.handles import Handle
    from cubind._support.library import Library

_LANES_POLLED_AT_ONCE = 4

ready: deque[Resource] = deque()
"""Retired resources that only wait for a thread that may call CUDA."""

chores: list[Callable[[], None]] = []
"""Further clean-up, done when the whole device has been waited for or memory runs out."""

caches: list[Callable[[], None]] = []
"""Each queues its spare memory for release. They are called when memory is measured or runs out."""

pauses: set[object] = set()
"""While a context is being destroyed, nothing is released: it might be inside that context."""

_working: set[int] = set()
"""The threads that are releasing collected resources."""


class Release:
    """How the resources that one function creates are released."""

    disposals = 0
    """On the class. It changes whenever a collected resource is released."""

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
        self.plain = collect and not (context or counted)
        """Whether a resource needs nothing but its own record."""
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
        if status:
            self.library.clear()
        return status

    def collected(self, resource: Resource) -> None:
        ready.append(resource)
        tidy()

    def close(self, handle: Handle, arguments: tuple[int, ...]) -> None:
        """Release an owner's reference now, or as soon as CUDA allows."""
        resource, where = handle._resource, f"{type(handle).__name__}.close()"
        last = resource.references == 1 and resource.ends_with_last_reference
        can_be_queued = last and not resource.reusable
        # Stream-ordered memory needs no waiting: it is freed as if it had been collected.
        if can_be_queued and (resource.home or thread.occupied):
            self._queue(resource, where)
        else:
            with housekeeping() as allowed:
                if can_be_queued and not allowed:
                    self._queue(resource, where)
                elif not resource.context or resource.context.alive():
                    self._close_now(handle, arguments, where)
        if ready:
            tidy()

    def _queue(self, resource: Resource, where: str) -> None:
        resource.refuse_if_viewed(where)
        with cuda.lock:
            taken, resource.live = resource.live, False
        if taken:
            resource.retire()
            ready.append(resource)

    def _close_now(self, handle: Handle, arguments: tuple[int, ...], where: str) -> None:
        resource = handle._resource
        if claimed := claim(handle, where, closing=True):
            if resource.home:
                arguments = (0 if resource.home.closed else resource.home.address,)
            settle(claimed, status := self._call_in_context(resource, arguments))
            if status:
                raise self.library.error(status, self.function)

    def _call_in_context(self, resource: Resource, arguments: tuple[int, ...]) -> int:
        while resource.mappings:
            cuda.lib.cuMemUnmap(*resource.mappings.popitem())
        if resource.context is None:
            return self.call(resource, arguments)
        return resource.context.call(self.call, resource, arguments)

    def dispose(self, resource: Resource) -> None:
        """Release a retired resource, or leave it with the lanes that still use it."""
        context, parent, home = resource.context, resource.parent, resource.home
        if (context and not context.alive()) or (parent and not parent.live):
            resource.vanish()
            return
        if home and not home.usable():
            home = None
        if resource.lanes and resource.lanes != {home} and resource.kind._waits:
            if busy := [lane for lane in resource.used_by() if not (lane is home or lane.idle())]:
                resource.lanes = {home} if home else None
                waiting = _Waiting(resource)
                for lane in busy:
                    lane.defer(waiting)
                return
        stream = home or getattr(resource, "timeline", None)
        if stream is None or not (home or stream.usable()):
            status = self._release(resource, None)
        else:
            with stream.lock:  # so no capture can begin, and nobody can destroy the stream
                if stream.closed:
                    ready.append(resource)
                    return
                if stream.capturing():
                    stream.hold(_Waiting(resource))
                    return
                status = self._release(resource, home)
        resource.finish()
        Release.disposals += 1
        if status:  # there is no caller to raise it to
            name = f"{resource.kind.__name__} {resource.address:#x}"
            message = f"{self.function} failed with status {status} for the dropped {name}"
            with suppress(ResourceWarning):
                warnings.warn(message, ResourceWarning, stacklevel=1)

    def _release(self, resource: Resource, home: Lane | None) -> int:
        if home and home.context:
            return home.context.call(self.call, resource, (home.address,))
        if resource.home:
            return int(cuda.lib.cuMemFree_v2(resource.address))
        resource.before_release()
        try:
            status = 0
            for _ in range(resource.references):
                status = self._call_in_context(resource, resource.arguments) or status
            return status
        finally:
            resource.after_release()


class _Waiting(Deferred):
    """Held by each lane that still uses a resource. The last to drop it makes that ready."""

    _ready = ready

    def __del__(self) -> None:
        super().__del__()
        self._ready.append(self.things)


Claim: TypeAlias = "tuple[Handle, Resource, bool, Sequence[Resource]] | None"
"""An explicit release in progress: whether it took a counted reference, and what it retired."""


def claim(handle: Handle, where: str, after: Lane | None = None, closing: bool = False) -> Claim:
    """Begin a release. Wait for the resource's users, or have the lane `after` wait for them."""
    resource = handle._resource
    if not resource.address:
        # It may be an allocation all the same, seen through one of its views.
        found = resource.live and handle._lookup(handle._address)
        if not found:
            if not (resource.live or closing):
                raise handle._released(where)
            return None
        handle, resource = handle._wrap(found.address, found), found
    if handle._address != resource.address:
        offset = handle._address - resource.address
        raise ValueError(f"{where} is {offset} bytes into an allocation, not at its start")
    if resource.references <= 1:
        resource.check_release(where)
        lanes = resource.lanes
        if lanes and (after not in lanes or len(lanes) > 1) and resource.kind._waits:
            _wait_for_users(resource, after, where)
    with cuda.lock:
        if not handle._resource.live:
            if closing:
                return None
            raise handle._released(where)
        if counted := resource.references > 0:
            resource.references -= 1
        if not (resource.reusable or resource.references) and resource.ends_with_last_reference:
            resource.live = False
        elif handle._owns and (closing or not resource.reusable):
            handle._resource = RELEASED
    retired = () if resource.live else resource.retire()
    resource.before_release()
    return handle, resource, counted, retired


def settle(claimed: Claim, status: int) -> None:
    """Complete a release with the status of its C call, or undo it."""
    if claimed is None:
        return
    handle, resource, counted, retired = claimed
    if status:
        with cuda.lock:
            resource.references += counted
        handle._resource = resource
        for each in retired:
            each.revive()
    else:
        for each in retired:
            each.finish()
    resource.after_release()
    if ready:
        tidy()


def _wait_for_users(resource: Resource, after: Lane | None, where: str) -> None:
    after = after and after.resolve()
    lanes = [lane for lane in resource.used_by() if lane is not after]
    if not lanes or (after and resource.reusable):
        return
    with housekeeping() as allowed:
        if not allowed:
            raise cuda.library.error(NOT_PERMITTED, where)
        for lane in lanes:
            if after is None:
                lane.wait()
                continue
            for event in lane.events():
                if cuda.lib.cuStreamWaitEvent(after.address, event.address, 0):
                    lane.wait()


def _poll(lanes: Iterable[Lane]) -> None:
    if thread.occupied or cuda.exiting:
        return
    me = threading.get_ident()
    with housekeeping() as allowed:
        if not allowed:
            return
        _working.add(me)
        try:
            for lane in () if pauses else lanes:
                lane.poll()
            while ready and not pauses:
                try:
                    resource = ready.popleft()
                except IndexError:  # another thread took it
                    break
                if resource.release:
                    resource.release.dispose(resource)
        finally:
            _working.discard(me)


def _next_in_turn() -> Iterator[Lane]:
    for _ in range(min(len(holding), _LANES_POLLED_AT_ONCE)):
        try:
            lane, _ = holding.popitem(last=False)
        except KeyError:
            return
        holding[lane] = None
        yield lane


def tidy(*lanes: Lane) -> None:
    """Release what has become free on these lanes and a few others, without waiting for any."""
    if holding:
        _poll(dict.fromkeys((*lanes, *_next_in_turn())))
    elif ready:
        _poll(())


def tidy_all() -> None:
    for chore in chores:
        chore()
    if ready or holding:
        _poll(list(holding))


def empty_caches() -> None:
    for empty in caches:
        empty()
    tidy_all()


def wait_for_all() -> None:
    """Wait for every lane that holds something, and release what that frees."""
    for lane in list(holding):
        lane.wait()
    tidy_all()


def reclaim(status: int) -> bool:
    """After a failed allocation, free what was dropped but in use. Return whether to try again."""
    if status != OUT_OF_MEMORY:
        return False
    disposals, held = Release.disposals, bool(holding)
    gc.collect()
    wait_for_all()
    empty_caches()
    return held or Release.disposals != disposals


def pause(token: object) -> None:
    """Stop other threads from releasing what is collected, until `token` leaves `pauses`."""
    pauses.add(token)
    while _working - {threading.get_ident()}:
        time.sleep(0.0001)


@contextmanager
def ending_contexts() -> Iterator[None]:
    """Surround a call that may destroy a context."""
    token = object()
    try:
        pause(token)
        yield
        contexts.sweep()
    finally:
        pauses.discard(token)
    tidy_all()


_inherited: list[object] = []


def _needs_no_driver(resource: Resource) -> bool:
    """Whether it is another library's, and in no context, as a compiler's program is."""
    release = resource.release
    if release is None or resource.context or resource.home:
        return False
    return release.library.lib is not cuda.lib


def _disown_after_fork() -> None:
    """In a child process nothing inherited is released, and what needs a GPU cannot be used."""
    from cubind._support.handles import Handle

    cuda.lock = threading.RLock()
    resources = [*ready, *pinned, *Handle._all_resources()]
    _inherited.append((resources, list(holding)))
    for resource in resources:
        resource.live &= _needs_no_driver(resource.root)
        resource.references = 0
    for table in (ready, holding, pauses, _working, contexts.known):
        table.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_after_fork)
