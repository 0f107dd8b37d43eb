"""Streams, events, and graphs that are captured from streams."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self

from cubind import driver as cu
from cubind._support import handle
from cubind._support.core import peers
from cubind._support.core.resources import RELEASED
from cubind.errors import CudaError, ReleasedError
from cubind.gpu.current import StreamLike, choose, entered
from cubind.gpu.handles import adopt, made_by

if TYPE_CHECKING:
    from cubind.gpu.device import Device

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.00005, 0.002


class Event(cu.CUevent, shares_registry=True):
    """A point in a stream, from `Stream.record`."""

    __slots__ = ("device",)

    device: Device

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Stream.record", "CUevent")

    def query(self) -> bool:
        """Return whether the stream has reached this point."""
        with self.device:
            return cu.cuEventQuery(self)

    def synchronize(self) -> None:
        with self.device:
            cu.cuEventSynchronize(self)

    def milliseconds_since(self, start: cu.CUevent) -> float:
        """Wait for both events, and return the time from `start` to this one."""
        with self.device:
            cu.cuEventSynchronize(start)
            cu.cuEventSynchronize(self)
            return cu.cuEventElapsedTime(start, self)


class Stream(cu.CUstream, shares_registry=True):
    """A queue of work, from `Device.stream`."""

    __slots__ = ("device",)

    device: Device

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Device.stream", "CUstream")

    @classmethod
    def _create(cls, device: Device, flags: int, priority: int = 0) -> Self:
        stream = adopt(cls, cu.cuStreamCreateWithPriority(flags, priority))
        stream.device = device
        return stream

    def query(self) -> bool:
        """Return whether all the queued work has finished."""
        with self.device:
            return cu.cuStreamQuery(self)

    def synchronize(self) -> None:
        with self.device:
            cu.cuStreamSynchronize(self)

    def record(self) -> Event:
        """Return an event after the work queued so far."""
        with self.device:
            event = adopt(Event, cu.cuEventCreate())
            cu.cuEventRecord(event, self)
        event.device = self.device
        return event

    def wait(self, other: cu.CUevent | StreamLike) -> None:
        """Make later work wait for an event, or for the work that another stream has now."""
        where = "Stream.wait(other)"
        if isinstance(other, Stream):
            other = other.record()
        with self.device:
            foreign = peers.event_address(other, where) or peers.handle_address(other, ["CUevent"])
            if isinstance(other, cu.CUevent) or foreign:
                cu.cuStreamWaitEvent(self, handle(cu.CUevent, other, where))
                return
            stream = choose(self.device, other, where)
            cu.cuCtxPushCurrent(cu.cuStreamGetCtx(stream))  # The event has to be from there.
            try:
                event = cu.cuEventCreate(cu.CU_EVENT_DISABLE_TIMING)
                cu.cuEventRecord(event, stream)
            finally:
                cu.cuCtxPopCurrent()
            cu.cuStreamWaitEvent(self, event)

    def callback(self, function: Callable[[], object]) -> None:
        """Call `function` on CUDA's thread after the work queued so far. It must not use CUDA."""
        with self.device:
            cu.cuLaunchHostFunc(self, function)

    async def done(self) -> None:
        """Wait for the work queued so far, without blocking the event loop."""
        import asyncio

        # A callback would need the GIL on CUDA's thread, for which another library may be waiting.
        reached, pause = self.record(), _FIRST_PAUSE_SECONDS
        while not reached.query():
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    @contextmanager
    def current(self) -> Iterator[Self]:
        """Inside the block, work of this thread or task that names no stream goes to this one."""
        outer = entered.get()
        try:
            entered.set((*outer, (self.device, self._live("Stream.current"))))
            yield self
        finally:
            entered.set(outer)

    @contextmanager
    def capture(self) -> Iterator[Graph]:
        """Record the block's work into a graph, instead of running it. The stream is current."""
        graph = Graph._wrap(0, RELEASED)
        with self.device:
            cu.cuStreamBeginCapture(self, cu.CU_STREAM_CAPTURE_MODE_RELAXED)
        try:
            with self.current():
                yield graph
        except BaseException:
            with suppress(CudaError), self.device:
                cu.cuStreamEndCapture(self)
            raise
        with self.device:
            graph.definition, graph._stream = cu.cuStreamEndCapture(self), self
            graph._become(cu.cuGraphInstantiate(graph.definition))


class Graph(cu.CUgraphExec, shares_registry=True):
    """Captured work that can be launched again and again. It keeps its arrays alive."""

    __slots__ = ("_stream", "definition")

    definition: cu.CUgraph
    """The graph that this executable was instantiated from."""
    _stream: Stream

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Stream.capture", "CUgraphExec")

    def _released(self, where: str) -> ReleasedError:
        if self.raw:
            return super()._released(where)
        return ReleasedError(f"{where}: the graph's capture has not ended, or failed")

    def launch(self, stream: StreamLike = None) -> None:
        """Queue the work. If no stream is named or current, use the one it was captured from."""
        device = self._live("Graph.launch")._stream.device
        with device:
            cu.cuGraphLaunch(self, choose(device, stream, "Graph.launch", (), self._stream))
