"""Streams, events, and graphs that are captured from streams."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self, TypeAlias

from cubind import driver as cu
from cubind._support import SupportsStream
from cubind._support.resources import RELEASED
from cubind.errors import CudaError, ReleasedError
from cubind.gpu import ordering
from cubind.gpu.handles import adopt, check, made_by

if TYPE_CHECKING:
    from cubind.gpu.device import Device

StreamLike: TypeAlias = cu.CUstream | SupportsStream | int | None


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
        if isinstance(other, Stream):
            other = other.record()
        with self.device:
            if not isinstance(other, cu.CUevent):
                stream = self.device._stream(other, "Stream.wait(other)")
                cu.cuCtxPushCurrent(cu.cuStreamGetCtx(stream))  # the event has to be from there
                try:
                    other = cu.cuEventCreate(cu.CU_EVENT_DISABLE_TIMING)
                    cu.cuEventRecord(other, stream)
                finally:
                    cu.cuCtxPopCurrent()
            cu.cuStreamWaitEvent(self, other)

    def callback(self, function: Callable[[], object]) -> None:
        """Call `function` on CUDA's thread after the work queued so far. It must not use CUDA."""
        with self.device:
            cu.cuLaunchHostFunc(self, function)

    async def done(self) -> None:
        """Wait for the work queued so far, without blocking the event loop."""
        import asyncio

        loop = asyncio.get_running_loop()
        finished: asyncio.Future[int] = loop.create_future()

        def settle(status: int) -> None:
            if not finished.done():
                finished.set_result(status)

        def notify(stream: object, status: int) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(settle, status)

        # Unlike a host function, this sort of callback is also called after a failure.
        with self.device:
            cu.cuStreamAddCallback(self, notify)
        check(await finished, "Stream.done")

    @contextmanager
    def capture(self) -> Iterator[Graph]:
        """Record the work that is queued inside the block into a graph, instead of running it."""
        if self == self.device.default_stream:
            raise ValueError("the default stream cannot be captured: use device.stream()")
        graph = Graph._wrap(0, RELEASED)
        uses: list[ordering.Use] = []
        with self.device:
            cu.cuStreamBeginCapture(self, cu.CU_STREAM_CAPTURE_MODE_RELAXED)
            identity = ordering.capturing(self) or 0
        ordering.captured[identity] = uses
        try:
            yield graph
        except BaseException:
            with suppress(CudaError), self.device:
                cu.cuStreamEndCapture(self)
            raise
        finally:
            del ordering.captured[identity]
        with self.device:
            graph._complete(self, cu.cuStreamEndCapture(self), uses)


class Graph(cu.CUgraphExec, shares_registry=True):
    """Captured work that can be launched again and again. It keeps its arrays alive."""

    __slots__ = ("_stream", "_uses", "definition")

    definition: cu.CUgraph
    """The graph that this executable was instantiated from."""
    _stream: Stream
    _uses: list[ordering.Use]

    def __init__(self, *arguments: object) -> None:
        raise made_by(self, "Stream.capture", "CUgraphExec")

    def _complete(self, stream: Stream, definition: cu.CUgraph, uses: list[ordering.Use]) -> None:
        executable = cu.cuGraphInstantiate(definition)
        self._address, self._resource = executable._address, executable._resource
        self._owns = executable._owns
        self._stream, self.definition = stream, definition
        self._uses = list({(id(use[0]), use[1]): use for use in uses}.values())

    def _released(self, where: str) -> ReleasedError:
        if self._address:
            return super()._released(where)
        return ReleasedError(f"{where}: the graph's capture has not ended, or failed")

    def launch(self, stream: StreamLike = None) -> None:
        """Queue the work, by default on the stream that it was captured from."""
        device = self._live("Graph.launch")._stream.device
        with device:
            queue = device._stream(self._stream if stream is None else stream, "Graph.launch")
            producers = ordering.before(device, queue, self._uses)
            cu.cuGraphLaunch(self, queue)
            ordering.after(device, queue, producers)
