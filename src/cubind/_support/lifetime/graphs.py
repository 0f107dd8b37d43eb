"""Keep alive what a graph's nodes refer to, for as long as any copy of the graph can run."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Hashable, Iterable
from typing import Any, ClassVar

from cubind import _facts
from cubind._support.core import finalizers
from cubind._support.core.contexts import context_at
from cubind._support.core.driver import calls
from cubind._support.core.handles import Handle
from cubind._support.core.numbers import UINT64, new_cell
from cubind._support.core.pointers import Pointer
from cubind._support.core.ranges import Range
from cubind._support.core.resources import Resource, Thing, Uses, require_live
from cubind._support.core.timelines import LEGACY
from cubind._support.lifetime.loans import lend
from cubind._support.memory.arrays import ArrayPointer
from cubind._support.memory.frameworks import CurrentStream

_MOST_RANGES = 8
"""With more separate parts of one allocation, a graph counts as using all between them too."""


class ReadOnly:
    """A key for things that a graph only reads. It may write to any others."""


class _Summary(Thing):
    """What each launch of a graph uses. The launch holds it, and so all that the graph keeps."""

    def __init__(self, table: dict[Hashable, list[Any]]) -> None:
        self.uses = uses = Uses("", deep=False)
        for key, things in list(table.items()):
            uses.add(things, not isinstance(key, ReadOnly))
        uses.ranges, uses.resources = _merged(uses.ranges), list(dict.fromkeys(uses.resources))
        lent = (thing for thing in uses.objects if isinstance(thing, ArrayPointer))
        self.to_meet = [pointer for pointer in lent if pointer._meets_producer]


def _merged(ranges: list[Range]) -> list[Range]:
    groups: dict[tuple[Resource, bool], list[list[int]]] = {}
    for resource, start, end, writes in sorted(map(Range.key, ranges), key=lambda each: each[1]):
        runs = groups.setdefault((resource, writes), [])
        if runs and (start <= runs[-1][1] or len(runs) == _MOST_RANGES):
            runs[-1][1] = max(runs[-1][1], end)
        else:
            runs.append([start, end])
    return [
        Range(resource, resource.history, start, end, writes)
        for (resource, writes), runs in groups.items()
        for start, end in runs
    ]


class Runnable(Resource):
    """A graph or an executable graph.

    What it keeps is on its lease. A callback often leads back to its graph, and that cycle could
    not be collected if the registry held it.
    """

    exact = True
    """Whether its nodes use all that it keeps. It may keep more, but never less."""

    def table(self) -> dict[Hashable, list[Any]]:
        lease = self.lease()
        if lease is None or self.escaped:
            return self.kept
        if lease.kept is None:
            lease.kept = {}
        table: dict[Hashable, list[Any]] = lease.kept
        return table

    def _changed(self) -> None:
        if lease := self.lease():
            lease.summary = None

    def keep(self, key: Hashable, things: Iterable[Any], replaces: bool = False) -> None:
        uses = Uses("a graph")
        listed = uses.listing()
        uses.add(things, True)
        if replaces and key not in self.table():
            self.exact = False
        for source in uses.resources:
            source.lose_track()
            if isinstance(source, Runnable) and (source.parent or not source.exact):
                self.exact = False
        self.keep_as_given(key, [thing for thing, _ in listed if thing._kept_by_graphs])

    def keep_as_given(self, key: Hashable, things: list[Any]) -> None:
        super().keep(key, things)
        self._changed()

    def forget(self, key: Hashable) -> None:
        self.exact = False
        super().forget(key)
        self._changed()

    def escape(self) -> None:
        self.kept = self.table()
        super().escape()


class GraphResource(Runnable):
    awaits_owner = False
    """Whether it is being captured, and will belong to whoever ends the capture."""

    def keep_as_given(self, key: Hashable, things: list[Any]) -> None:
        if self.escaped or not (self.references or self.awaits_owner):
            give_to_cuda(self.address).extend(lent(things))
        if self.references or self.awaits_owner:
            super().keep_as_given(key, things)

    def takes_owner(self) -> bool:
        awaited, self.awaits_owner = self.awaits_owner, False
        return awaited  # Otherwise the capture went into a graph that the program gave it.

    def outlive_handles(self) -> None:
        if not self.awaits_owner:
            super().outlive_handles()

    def add_to(self, uses: Uses, writes: bool) -> None:
        uses.resources.append(self)
        uses.add(self.root.holdings(), True)  # CUDA copies a child graph.

    def escape(self) -> None:
        if not self.escaped and (held := self.holdings()):
            give_to_cuda(self.address).extend(lent(held))
        super().escape()


class _ExecutableResource(Runnable):
    def add_to(self, uses: Uses, writes: bool) -> None:
        lease = self.lease()
        assert lease
        if lease.summary is None:
            lease.summary = _Summary(self.table())
        summary: _Summary = lease.summary
        for resource in summary.uses.resources if self.exact else ():
            require_live(resource, uses.where, "graph")
        uses.resources += summary.uses.resources
        uses.ranges += summary.uses.ranges
        uses.objects += summary, *summary.to_meet


class Graph(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = GraphResource
    _waits = _kept_by_graphs = False


class Executable(Handle):
    __slots__ = ()

    _record: ClassVar[type[Resource]] = _ExecutableResource
    _waits = False


def inherit(copy: Handle, graph: Handle) -> None:
    """Have a clone or an executable keep what `graph` keeps now, and nothing else."""
    target, source = copy._resource, graph._resource.root
    if not isinstance(target, Runnable):
        return
    for key in list(target.table()):
        target.forget(key)
    for key, things in list(source.table().items()):
        # An executable is updated through the original's nodes. A clone has nodes of its own.
        is_node = isinstance(key, int) and not isinstance(copy, Executable)
        target.keep_as_given(object() if is_node else key, things)
    target.exact = source is graph._resource and getattr(source, "exact", False)


def loosen(graph: Handle) -> None:
    """Record that some of what a graph keeps may no longer be in use."""
    if isinstance(root := graph._resource.root, Runnable):
        root.exact = False


def lent(things: list[Any]) -> list[Any]:
    """Add a loan for each array, since other code will launch the graph that uses it."""
    context, loans = context_at(), []
    for thing in things:
        if context and isinstance(thing, Pointer) and thing._resource.history:
            loans.append(lend(thing, context, [CurrentStream(LEGACY, None)]))
    return [*things, *loans]


given: dict[Any, list[Any]] = {}
"""What to keep, by a flag that CUDA sets when a graph and its copies are gone."""
_sweep_at = 0

# C's time() writes through its one argument, which is all that a destructor has to do here.
# Unlike a Python callback it needs no GIL, and is safe after the interpreter has gone.
_TIME = ctypes.cdll.ucrtbase._time64 if sys.platform == "win32" else ctypes.CDLL(None).time


def give_to_cuda(graph: int) -> list[Any]:
    """Return a list that lives until CUDA has destroyed a graph, and all its copies."""
    if len(given) > _sweep_at:
        _sweep_given()
    destroyed, holder = new_cell(UINT64), new_cell(UINT64)
    held = given[destroyed] = []
    # If either call fails, the flag is never set: better a leak than a dangling graph.
    destructor = ctypes.cast(_TIME, ctypes.c_void_p).value
    flags = _facts.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC
    if not calls.cuUserObjectCreate(holder.address, destroyed.address, destructor, 1, flags):
        calls.cuGraphRetainUserObject(graph, holder.get(), 1, _facts.CU_GRAPH_USER_OBJECT_MOVE)
    return held


def _sweep_given() -> None:
    global _sweep_at
    for destroyed in list(given):
        if destroyed.get():
            given.pop(destroyed, None)
    _sweep_at = 2 * len(given)


finalizers.sweeps.insert(0, _sweep_given)
