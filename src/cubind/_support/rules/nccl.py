"""NCCL's counts, and the lives of buffers whose work it has accepted but not yet queued."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from cubind._support.core.contexts import Current
from cubind._support.core.finalizers import sweeps
from cubind._support.core.handles import Handle, keep
from cubind._support.core.pointers import Pointer
from cubind._support.core.resources import Resource, View
from cubind._support.lifetime.descriptors import bindings_of, remember, setting
from cubind._support.lifetime.streams import Stream
from cubind._support.lifetime.work import order
from cubind._support.memory import converters
from cubind._support.values.structs import Struct

IN_PROGRESS = 7
_DATA_TYPES = ("i1", "u1", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "bfloat16")
_DATA_TYPES_BY_MEMBER = dict(enumerate((*_DATA_TYPES, "float8_e4m3fn", "float8_e5m2")))
_SCALAR_ON_DEVICE = 0

Action = Callable[[], None]


class _Group(threading.local):
    def __init__(self) -> None:
        self.depth = 0
        self.waiting: list[tuple[Handle, Action]] = []


_group = _Group()
_in_progress: dict[Resource, tuple[Handle, list[Action]]] = {}
"""For each non-blocking communicator that is behind, what to do once it has caught up."""


def nccl_type(member: int) -> str | None:
    return _DATA_TYPES_BY_MEMBER.get(member)


def nccl_moved_type(member: int) -> str | None:
    """Where NCCL only moves data, bytes can stand for any type."""
    element = nccl_type(member)
    return None if element in ("i1", "u1") else element


def _asked(comm: Handle, getter: str) -> int:
    number: int | None = setting(comm, getter)
    if number is None or not comm._resource.references:  # other code may have remade it
        number = int(getattr(bindings_of(comm), getter)(comm))
        remember(comm, getter, number)
    return number


def nccl_parts(comm: Handle, count: int) -> int:
    return count * _asked(comm, "ncclCommCount")


def nccl_at_root(comm: Handle, root: int, count: int) -> int:
    return count if _asked(comm, "ncclCommUserRank") == root else 0


def nccl_parts_at_root(comm: Handle, root: int, count: int) -> int:
    return nccl_parts(comm, nccl_at_root(comm, root, count))


def nccl_root_gives(comm: Handle, root: int, count: int, buffer: Pointer, where: str) -> None:
    if not buffer and nccl_at_root(comm, root, count):
        raise TypeError(f"{where}: a buffer can be None only on ranks other than the root")


def _when_started(comm: Handle, action: Action) -> None:
    """Run `action` once NCCL has carried out the last call on `comm`."""
    if _group.depth:
        _group.waiting.append((comm, action))
    else:
        _in_progress.setdefault(comm._resource, (comm, []))[1].append(action)
        _poll(comm)


def _poll(comm: Handle) -> None:
    if comm and comm._resource.live:
        bindings_of(comm).ncclCommGetAsyncError(comm)  # which calls nccl_polled
    else:
        nccl_ended(comm)


def _poll_all() -> None:
    for comm, _ in list(_in_progress.values()):
        _poll(comm)


sweeps.append(_poll_all)


def nccl_polled(comm: Handle, state: int) -> None:
    if state != IN_PROGRESS:
        nccl_ended(comm)


def nccl_ended(comm: Handle) -> None:
    for action in _in_progress.pop(comm._resource, (comm, ()))[1]:
        action()


def nccl_group_started() -> None:
    _group.depth += 1


@contextmanager
def nccl_ending_group(where: str) -> Iterator[None]:
    try:
        yield
    finally:  # a group that fails ends too, and may have queued some of its work
        _group.depth = max(_group.depth - 1, 0)
        if not _group.depth:
            waiting, _group.waiting = _group.waiting, []
            for comm, action in waiting:
                _when_started(comm, action)


@contextmanager
def nccl_queuing(comm: Handle, stream: Handle, *arguments: Any) -> Iterator[None]:
    """`arguments` are the call's buffers, window and config, then its name."""
    *given, where = arguments
    things = [comm, *(thing for thing in given if isinstance(thing, Handle))]
    things += [t for config in given if isinstance(config, Struct) for t in config._targets()]
    work = order(stream, where, writes=tuple(things))
    yield
    # Until NCCL has queued the work, these cannot be released, as if they had views.
    views = [
        View(each._resource) for each in (stream, *things) if isinstance(each, Pointer | Stream)
    ]

    def queued(alive: object = (given, views)) -> None:
        with Current(work.timeline.context if work.timeline else None):
            order(stream, where, writes=tuple(things)).queued()
        views.clear()

    work.queued()
    _when_started(comm, queued)


def nccl_late_result(handle: Handle, read: Callable[[], Handle | None], comm: Handle) -> None:
    """Have a NULL `handle` become what `read` finds, now or once `comm` has caught up."""

    def adopt() -> None:
        if not handle and (made := read()):
            handle._become(made)

    adopt()
    _when_started(comm or handle, adopt)


def _recount(comm: Handle, registration: int, change: Callable[[list[Any]], list[Any]]) -> None:
    key = f"registration {registration}"
    buffers = change(setting(comm, key, []))
    remember(comm, key, buffers)
    if buffers:
        keep(comm, key, *buffers, replaces=True)
    else:
        comm._resource.forget(key)


def nccl_registered(comm: Handle, registration: int, buffer: Pointer) -> None:
    """NCCL gives the same handle each time that a range is registered, and counts."""
    _recount(comm, registration, lambda buffers: [*buffers, buffer])


def nccl_deregistered(comm: Handle, registration: int) -> None:
    _recount(comm, registration, lambda buffers: buffers[:-1])


def nccl_resides_on_device(residence: int) -> bool:
    return residence == _SCALAR_ON_DEVICE


def nccl_operator_made(comm: Handle, operator: int, scalar: Any, residence: int) -> None:
    if nccl_resides_on_device(residence):
        keep(comm, f"operator {operator:d}", converters.either(scalar, "scalar"), replaces=True)


def nccl_operator_destroyed(comm: Handle, operator: int) -> None:
    """A group may still use the scalar, and a new operator take the same number before it ends."""
    key = f"operator {operator:d}"
    scalars = comm._resource.kept.get(key)
    keep(comm, key, replaces=True)
    _when_started(comm, lambda: comm._resource.let_go(scalars))
