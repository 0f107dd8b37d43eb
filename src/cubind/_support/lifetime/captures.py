"""Work that is captured into a graph, by cubind's calls or by another library's."""

from __future__ import annotations

from functools import partial
from typing import Any
from weakref import ref

from cubind import _facts
from cubind._support.core.driver import calls, check
from cubind._support.core.handles import Handle
from cubind._support.core.history import History, visit
from cubind._support.core.numbers import UINT64, new_cell
from cubind._support.core.ranges import Range
from cubind._support.core.resources import Resource, Uses
from cubind._support.lifetime import graphs
from cubind._support.lifetime.loans import captures_begun
from cubind._support.memory import frameworks
from cubind._support.memory.arrays import ArrayPointer
from cubind._support.values.callbacks import Callback


def capture_info(stream: int) -> tuple[int, int, list[int]]:
    """Return the id and the graph of a stream's capture, and the nodes that its work follows."""
    cells = _, identity, graph, nodes, _, count = [new_cell(UINT64) for _ in range(6)]
    calls.cuStreamGetCaptureInfo_v3(stream, *[cell.address for cell in cells])
    return identity.get(), graph.get(), UINT64.lent(nodes.get(), count.get())


class Branch:
    """One stream's part in a capture. Where a timeline has marks, it has nodes."""

    finished = 0

    def __init__(self, address: int) -> None:
        self.address = address
        self.nodes: list[list[int]] = [[]]
        """By count, the nodes that follow all the work up to it."""

    def is_done(self, count: int) -> bool:
        return False

    def queued(self) -> None:
        self.nodes[-1] = capture_info(self.address)[2]


class Capture:
    """`graph` is None if other code began it. Otherwise it keeps its streams until it ends."""

    def __init__(self, graph: Handle | None) -> None:
        self.graph = graph
        self.streams: list[Handle] = []
        self.callback: Callback | None = None
        self.held: list[Any] = []
        self._branches: dict[int, Branch] = {}
        self._histories: dict[Resource, History] = {}

    def add(self, stream: int, uses: Uses) -> Branch | None:
        """Have the graph keep what a call uses, and order the call. Return what has to note it."""
        things = [(thing, writes) for thing, writes in uses.listing() if thing._kept_by_graphs]
        for resource in uses.resources:
            resource.lose_track()
        root = self.graph and self.graph._resource.root
        if isinstance(root, graphs.Runnable):
            for key, written in ((graphs.ReadOnly(), False), (object(), True)):
                if chosen := [thing for thing, writes in things if writes == written]:
                    root.keep_as_given(key, chosen)
        else:
            self._keep_for_other_code(stream, [thing for thing, _ in things], uses)
        return self._order(stream, uses)

    def _keep_for_other_code(self, stream: int, things: list[Any], uses: Uses) -> None:
        # Its launches cannot be ordered behind the work so far, so that has to finish now.
        uses.wait_on_host()
        self.held += graphs.lent([thing for thing in things if not _is_its_own(thing, stream)])

    def _order(self, stream: int, uses: Uses) -> Branch | None:
        ranges = [self._shadow(used) for used in uses.ranges if used.history]
        if not ranges:
            return None
        branch, needed = self._branches.setdefault(stream, Branch(stream)), set[int]()
        for other, count in visit(ranges, None, 0):
            needed.update(() if other is branch else other.nodes[count])
        if needed and (nodes := needed.difference(capture_info(stream)[2])):
            table, add = UINT64.pack(list(nodes), ""), _facts.CU_STREAM_ADD_CAPTURE_DEPENDENCIES
            update = calls.cuStreamUpdateCaptureDependencies_v2
            check(update(stream, table.address, 0, len(nodes), add), uses.where)
        branch.nodes.append([])
        visit(ranges, branch, len(branch.nodes) - 1, True)
        return branch

    def _shadow(self, used: Range) -> Range:
        """Within a capture, each array has a history of its own."""
        history = self._histories.setdefault(used.resource, History(used.history.size))
        return Range(used.resource, history, used.start, used.end, used.writes)


def _is_its_own(thing: Any, stream: int) -> bool:
    """Return whether this is an array of the library that is capturing, which manages it."""
    device = thing._layout.device if isinstance(thing, ArrayPointer) else None
    return device is not None and frameworks.stream_for(thing._array, device) == stream


begun: dict[int, Capture] = {}
_of_other_code: dict[int, ref[Capture]] = {}


def capture_on(stream: int) -> Capture | None:
    """Return the capture of a capturing stream, unless it has been invalidated."""
    identity, graph, _ = capture_info(stream)
    if identity in begun or not graph:
        return begun.get(identity)
    capture = _of_other_code[identity]() if identity in _of_other_code else None
    if capture is None:
        graphs.give_to_cuda(graph).append(capture := Capture(None))
        _of_other_code[identity] = ref(capture, partial(_of_other_code.pop, identity))
    return capture


def began(stream: Handle, graph: Handle | None) -> Capture:
    identity, address, _ = capture_info(stream.raw)
    for key, known in list(begun.items()):
        if not known.streams[0]._resource.live:  # It was destroyed in mid-capture.
            _forget(key)
    if graph is None:
        graph = graphs.Graph.__subclasses__()[0]._borrow(address)
        assert isinstance(graph._resource, graphs.GraphResource)
        graph._resource.awaits_owner = True
    capture = begun[identity] = Capture(graph)
    capture.streams.append(stream)
    captures_begun.add(identity)
    return capture


def _forget(identity: int) -> Capture | None:
    captures_begun.discard(identity)
    return begun.pop(identity, None)


def ended(stream: Handle) -> None:
    for identity, known in list(begun.items()):
        if known.streams[0] == stream and _forget(identity) and known.graph:
            if getattr(known.graph._resource, "awaits_owner", False):  # The capture failed.
                known.graph._resource.vanish()
            if known.callback:
                known.callback.reraise()
