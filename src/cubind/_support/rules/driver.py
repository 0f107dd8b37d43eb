"""The driver's rules about contexts, streams, graphs and user objects."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from cubind import _facts
from cubind._support.core import contexts, resources
from cubind._support.core.blocks import Block
from cubind._support.core.driver import cuda, this_thread
from cubind._support.core.handles import Handle
from cubind._support.core.pointers import CUdeviceptr
from cubind._support.core.resources import Resource
from cubind._support.core.timelines import LEGACY, holding
from cubind._support.lifetime import captures, graphs, streams
from cubind._support.lifetime.counted import ending_context, retained_primary
from cubind._support.lifetime.streams import EventResource, stream_is_capturing, timeline_of
from cubind._support.lifetime.work import order
from cubind._support.values.callbacks import Callback


def waited() -> None:
    """Queued work has finished, so some of what it held can go."""
    resources.poll_all()


def event_waited() -> None:
    for timeline in list(holding)[:4]:
        timeline.poll()
    resources.poll_some()


def stream_waited(stream: Handle) -> None:
    if holding and not stream_is_capturing(stream):
        if timeline := timeline_of(stream):
            if timeline.foreign and timeline.held:
                timeline.mark(True)  # Only an interrupted call leaves it without one.
            timeline.poll()
    event_waited()


class _Recording:
    """The event carries the stream's count, so that a wait for it makes cubind's own needless."""

    event: EventResource | None
    position: Any

    def begin(self, event: Handle, stream: Handle) -> None:
        self.event = self.position = None
        if isinstance(event._resource, EventResource) and not this_thread().in_callback:
            self.event = event._resource
            self.event.position = None
            if self.event.tracked and self.event.references and not stream_is_capturing(stream):
                if (timeline := timeline_of(stream)) is not None:
                    self.position = timeline, timeline.position()

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if kind is None and self.event is not None:
            self.event.position = self.position


def recording_event(event: Handle, stream: Handle, where: str) -> AbstractContextManager[None]:
    recording = _Recording()
    recording.begin(event, stream)
    return recording


def recorded_elsewhere(event: Handle) -> None:
    event._resource.lose_track()


@contextmanager
def _entering_capture(stream: Handle) -> Iterator[None]:
    settled = this_thread().in_callback or stream.raw <= LEGACY or stream_is_capturing(stream)
    timeline = None if settled else timeline_of(stream)
    try:
        if timeline:
            timeline.expect_capture()
        yield
    finally:
        if timeline:
            timeline.entering_capture = False


@contextmanager
def waiting_for_event(stream: Handle, event: Handle, where: str) -> Iterator[None]:
    """An event from a capture makes the stream join that."""
    position = getattr(event._resource, "position", None)
    if position and not stream_is_capturing(stream):
        yield
        if timeline := timeline_of(stream):
            timeline.learn(*position)
        return
    with _entering_capture(stream):
        yield
    if stream_is_capturing(stream):
        if capture := captures.begun.get(captures.capture_info(stream.raw)[0]):
            capture.streams.append(stream)


@contextmanager
def beginning_capture(stream: Handle, graph: Handle | None, where: str) -> Iterator[None]:
    if not this_thread().in_callback and (context := contexts.context_at()):
        streams.legacy_timeline(context).mark()  # A blocking stream puts it out of reach too.
    with _entering_capture(stream):
        yield
    if stream_is_capturing(stream):
        captures.began(stream, graph)


@contextmanager
def beginning_recapture(
    stream: Handle, graph: Handle, callback: Callback, where: str
) -> Iterator[None]:
    with beginning_capture(stream, graph, where):
        yield
    graphs.loosen(graph)
    if capture := captures.begun.get(captures.capture_info(stream.raw)[0]):
        capture.callback = callback


@contextmanager
def ending_capture(stream: Handle, where: str) -> Iterator[None]:
    try:
        yield
    finally:
        if not stream_is_capturing(stream):
            captures.ended(stream)
            resources.poll_all()


@contextmanager
def resetting_primary(device: int, where: str) -> Iterator[None]:
    with ending_context(contexts.primary_context(device), where):
        yield


@contextmanager
def releasing_primary(device: int, where: str) -> Iterator[None]:
    resource = retained_primary(device)
    last = resource is None or resource.references <= 1
    with ending_context(contexts.primary_context(device) if last else None, where):
        yield
    if resource:
        with cuda.lock:
            resource.references -= resource.references > 0
        resource.after_release()


def loaded_in_context(handle: Handle) -> None:
    """A library outlives contexts, but what it loaded into one does not."""
    if handle:
        handle._resource.belong_to(None, contexts.context_at())


def launched_on_each(launches: Block) -> None:
    size = launches.size // max(launches.count, 1)
    for index in range(launches.count):
        things = launches.targets(index * size, size)
        stream = next((thing for thing in things if isinstance(thing, streams.Stream)), None)
        order(stream, "a launch", writes=tuple(things)).queued()


def unmapped_graphics(graphics: Block) -> None:
    """What a mapping gave out is valid only until it ends."""
    for handle in graphics.targets():
        for part in list(handle._resource.children):
            part.vanish()


def copied_graph(copy: Handle, graph: Handle) -> None:
    graphs.inherit(copy, graph)


def toggled_node(executable: Handle) -> None:
    graphs.loosen(executable)


def allocation_node_added(parameters: Any) -> None:
    """The address belongs to every launch of the graph, and can outlive the graph."""
    if pointer := parameters.dptr:
        pointer._refer_to(resource := Resource(CUdeviceptr, pointer.raw))
        pointer._nbytes = resource.nbytes = parameters.bytesize
        resource.reusable = True
        resource.register()


def node_added(node: Handle, parameters: Any) -> None:
    members, moved = parameters._values(), _facts.CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE
    if "alloc" in members:
        allocation_node_added(members["alloc"])
    elif "graph" in members and members["graph"].ownership == moved:
        child = members["graph"].graph
        resource, child._owns = child._resource, None
        resource.references, resource.release = 0, None
        resource.table().clear()
        resource.belong_to(node._resource)
        graphs.loosen(node)  # The child's nodes are not known by their own keys here.


def object_created(handle: Handle, references: int, destructor: Callback) -> None:
    if not handle:
        return
    resource, function = handle._resource, destructor.function

    def destroy() -> None:
        resource.references = 0
        resource.retire()
        if function:
            function()

    destructor.function = destroy
    object_retained(handle, references - 1)


def object_retained(handle: Handle, references: int) -> None:
    if handle._resource.release:
        with cuda.lock:
            handle._resource.references += references


@contextmanager
def releasing_object(handle: Handle, references: int, where: str) -> Iterator[None]:
    resource = handle._resource
    if resource.release and not resource.escaped and references > resource.references:
        raise ValueError(
            f"{where}: {references} reference(s) given up, but {resource.references} held"
        )
    given = min(references, resource.references)
    object_retained(handle, -given)
    try:
        yield
    except BaseException:
        object_retained(handle, given)
        raise


@contextmanager
def moving_object(handle: Handle, references: int, flags: int, where: str) -> Iterator[None]:
    with releasing_object(
        handle, references if flags & _facts.CU_GRAPH_USER_OBJECT_MOVE else 0, where
    ):
        yield
