"""A simulated driver that records every misuse, and whose streams advance only when told to.

It is stricter than CUDA: no release waits for queued work, and addresses are reused at once.
"""

import threading
import weakref
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import cffi

ffi = cffi.FFI()

INVALID_VALUE, NO_CONTEXT, NOT_READY, DESTROYED, NOT_PERMITTED = 1, 201, 600, 709, 800
_GLOBAL, _RELAXED = 0, 2
_identities = count(1 << 32)  # as in CUDA, never reused within a process


@dataclass(eq=False)
class Thing:
    kind: str
    address: int
    context: "Thing | None"
    identity: int
    alive: bool = True
    references: int = 1
    queue: deque = field(default_factory=deque)
    """A stream's work, or a graph's."""
    capture: "Thing | None" = None
    detail: object = None


@dataclass(eq=False)
class Work:
    uses: list
    action: object = None
    stream: Thing | None = None
    done: bool = False


class Refused(Exception):
    """Carries the status that a simulated function returns."""


class _Thread(threading.local):
    mode = _GLOBAL
    in_callback = False

    def __init__(self):
        self.stack = []


class Machine:
    """The state behind the simulated functions."""

    def __init__(self):
        self.things, self.faults, self.calls, self.failures = {}, [], [], {}
        self.streams, self.captures = [], set()
        self.thread, self.lock = _Thread(), threading.RLock()
        self._buffers = {}
        self._addresses, self._freed = count(1 << 44, 1 << 32), defaultdict(list)

    def dispatch(self, symbol, *arguments):
        name = symbol.partition("_")[0]
        with self.lock:
            self.calls.append(name)
            if self.thread.in_callback:
                return NOT_PERMITTED
            if name in self.failures:
                return self.failures.pop(name)
            try:
                return getattr(self, name, lambda *_: 0)(*arguments) or 0
            except Refused as refusal:
                return refusal.args[0]

    def fault(self, message):
        self.faults.append(message)
        raise Refused(INVALID_VALUE)

    def live(self, *kinds):
        return [thing for thing in list(self.things.values()) if thing.kind in kinds]

    def create(self, kind, cell, context=None, address=None, detail=None):
        freed = self._freed[kind]
        address = address or (freed.pop() if freed else next(self._addresses))
        thing = Thing(kind, address, context, next(_identities), detail=detail)
        self.things[address], cell[0] = thing, address
        return thing

    def find(self, address, *kinds):
        thing = self.things.get(address)
        if thing is None or thing.kind not in kinds:
            self.fault(f"{address:#x} is no live {kinds[0]}")
        return thing

    def destroy(self, thing):
        thing.alive = False
        del self.things[thing.address]
        self._freed[thing.kind].append(thing.address)

    def current(self):
        if not self.thread.stack:
            raise Refused(NO_CONTEXT)
        return self.context_at(self.thread.stack[-1])

    def context_at(self, address):
        if address not in self.things:
            raise Refused(DESTROYED)
        return self.things[address]

    def stream(self, address):
        return self.find(address, "stream") if address > 2 else self.current().detail

    def unsafe(self):
        if self.captures and self.thread.mode != _RELAXED:
            self.fault("a capture was invalidated")

    def watch(self, array):
        """Have work that touches this NumPy array check that it still exists."""
        thing = Thing("array", array.ctypes.data, None, 0)
        weakref.finalize(array, setattr, thing, "alive", False)
        self._buffers[thing.address] = thing
        return array

    def memory(self, address):
        for thing in self.live("device", "ordered", "pinned"):
            if 0 <= address - thing.address < len(thing.detail):
                return [thing]
        return [self._buffers[address]] if address in self._buffers else []

    def submit(self, address, uses, action=None):
        stream = self.stream(address)
        work = Work(uses, action, stream)
        (stream.capture or stream).queue.append(work)
        return work

    def step(self, stream):
        work = stream.queue.popleft()
        self.faults += [f"work used a released {used.kind}" for used in work.uses if not used.alive]
        if work.action:
            work.action()
        work.done = True

    def reach(self, work):
        while work and not work.done and work.stream.queue:
            self.step(work.stream)

    def finish(self):
        """Run all the queued work, without telling the bindings."""
        with self.lock:
            for stream in list(self.streams):
                while stream.queue:
                    self.step(stream)

    def call_back(self, signature, function, *arguments):
        self.thread.in_callback = True
        try:
            return ffi.cast(signature, function)(*arguments)
        finally:
            self.thread.in_callback = False


class Driver(Machine):
    """One method for each function. Any other succeeds and does nothing."""

    primary = None

    def cuGetErrorString(self, status, cell):
        return INVALID_VALUE

    def _new_stream(self, stream):
        self.streams = [old for old in self.streams if old.alive or old.queue] + [stream]
        return stream

    def cuCtxCreate(self, cell, *_):
        self.thread.stack.append(self._new_context(cell).address)

    def _new_context(self, cell, address=None):
        context = self.create("context", cell, address=address)
        context.detail = self._new_stream(Thing("stream", 1, context, next(_identities)))
        return context

    def cuCtxDestroy(self, address):
        context = self.find(address, "context")
        self.finish()
        for thing in [*self.things.values()]:
            if thing is context or thing.context is context:
                self.destroy(thing)
        if self.thread.stack[-1:] == [address] and context is not self.primary:
            self.thread.stack.pop()

    def cuDevicePrimaryCtxRetain(self, cell, device):
        if not (self.primary and self.primary.alive):
            self.primary = self._new_context(cell, 1 << 43)
        cell[0] = self.primary.address

    def cuDevicePrimaryCtxGetState(self, device, flags, active):
        active[0] = bool(self.primary and self.primary.alive)

    def cuDevicePrimaryCtxReset(self, device):
        self.cuCtxDestroy(self.primary.address)
        self._freed["context"].remove(self.primary.address)

    def cuCtxGetId(self, address, cell):
        cell[0] = (self.context_at(address) if address else self.current()).identity

    def cuCtxGetCurrent(self, cell):
        cell[0] = self.thread.stack[-1] if self.thread.stack else 0

    def cuCtxSetCurrent(self, address):
        self.thread.stack[-1:] = [address] if address else []

    def cuCtxPushCurrent(self, address):
        self.thread.stack.append(self.find(address, "context").address)

    def cuCtxPopCurrent(self, cell):
        cell[0] = self.thread.stack.pop()

    def cuCtxSynchronize(self):
        self.finish()

    def cuThreadExchangeStreamCaptureMode(self, cell):
        cell[0], self.thread.mode = self.thread.mode, cell[0]

    def cuMemAlloc(self, cell, size):
        self.create("device", cell, self.current(), detail=range(size))

    def cuMemAllocAsync(self, cell, size, stream):
        self.stream(stream)
        self.create("ordered", cell, detail=range(size))

    def cuMemAllocHost(self, cell, size):
        data = ffi.new("char[]", size)
        self.create("pinned", cell, self.current(), int(ffi.cast("uintptr_t", data)), data)

    def cuMemFree(self, address):
        self.unsafe()
        self._release_once(address, "device", "ordered")
        self.destroy(self.things[address])

    def _release_once(self, address, *kinds):
        thing = self.find(address, *kinds)
        thing.references -= 1
        if thing.references < 0:
            self.fault(f"the {thing.kind} was released twice")
        return thing

    def cuMemFreeAsync(self, address, stream):
        if self.stream(stream).capture:
            self.fault("a release was captured")
        thing = self._release_once(address, "ordered", "device")
        self.submit(stream, [], lambda: thing.alive and self.destroy(thing))

    def cuMemFreeHost(self, address):
        self.unsafe()
        self.destroy(self.find(address, "pinned"))

    def cuMemHostGetDevicePointer(self, cell, address, flags):
        cell[0] = address

    def cuMemCreate(self, cell, *_):
        self.create("physical", cell)

    def cuMemRetainAllocationHandle(self, cell, address):
        """The argument stands for an address that the handle is mapped at."""
        self.find(address, "physical").references += 1
        cell[0] = address

    def cuMemRelease(self, address):
        if not (thing := self._release_once(address, "physical")).references:
            self.destroy(thing)

    def cuMemcpyAsync(self, target, source, size, stream):
        self.last_copy = target, source, size
        self.submit(stream, self.memory(target) + self.memory(source))

    cuMemcpyHtoDAsync = cuMemcpyDtoHAsync = cuMemcpyAsync

    def cuMemsetD8Async(self, target, value, size, stream):
        self.submit(stream, self.memory(target) or self.fault("a memset of no memory"))

    def cuStreamCreate(self, cell, flags):
        self._new_stream(self.create("stream", cell, self.current()))

    def cuStreamDestroy(self, address):
        self.destroy(self.find(address, "stream"))

    def cuStreamGetCtx(self, address, cell):
        cell[0] = self.stream(address).context.address

    def cuStreamGetId(self, address, cell):
        cell[0] = self.stream(address).identity

    def cuStreamQuery(self, address):
        self.unsafe()
        if self.stream(address).capture:
            self.fault("a capturing stream was queried")
        return NOT_READY if self.stream(address).queue else 0

    def cuStreamSynchronize(self, address):
        self.cuStreamQuery(address)
        self.reach(self.submit(address, []))

    def cuStreamWaitEvent(self, stream, event, flags):
        self.submit(stream, [], partial(self.reach, self.find(event, "event").detail))

    def cuEventCreate(self, cell, flags):
        self.create("event", cell, self.current())

    def cuEventDestroy(self, address):
        self.destroy(self.find(address, "event"))

    def cuEventRecord(self, address, stream):
        event = self.find(address, "event")
        if self.stream(stream).capture or event.context is not self.stream(stream).context:
            self.fault("an event was captured, or recorded in another context")
        event.detail = self.submit(stream, [])

    def cuEventQuery(self, address):
        self.unsafe()
        work = self.find(address, "event").detail
        return NOT_READY if work and not work.done else 0

    def cuEventSynchronize(self, address):
        self.unsafe()
        self.reach(self.find(address, "event").detail)

    def cuLaunchHostFunc(self, stream, function, data):
        self.submit(stream, [], partial(self.call_back, "void(*)(uint64_t)", function, data))

    def cuModuleLoadData(self, cell, image):
        self.create("module", cell, self.current())

    def cuModuleGetFunction(self, cell, module, name):
        cell[0] = self.find(module, "module").address + 1

    def cuModuleUnload(self, address):
        self.unsafe()
        self.destroy(self.find(address, "module"))

    def cuFuncGetParamInfo(self, *_):
        return INVALID_VALUE

    def cuLaunchKernel(self, function, *arguments):
        self.submit(arguments[7], [self.find(function - 1, "module")])

    def cuStreamBeginCapture(self, address, mode):
        stream = self.stream(address)
        stream.capture = self.create("graph", [0])
        self.captures.add(stream)

    def cuStreamEndCapture(self, address, cell):
        stream = self.stream(address)
        cell[0], stream.capture = stream.capture.address, None
        self.captures.discard(stream)

    def cuStreamIsCapturing(self, address, cell):
        cell[0] = bool(self.stream(address).capture)

    def cuStreamGetCaptureInfo(self, address, status, identity, graph, *_):
        capture = self.stream(address).capture
        status[0], identity[0], graph[0] = 1, capture.identity, capture.address

    def cuGraphClone(self, cell, graph, *_):
        self.create("graph", cell).queue.extend(self.find(graph, "graph").queue)

    cuGraphInstantiateWithFlags = cuGraphClone

    def cuGraphDestroy(self, address):
        self.destroy(self.find(address, "graph"))

    cuGraphExecDestroy = cuGraphDestroy

    def cuGraphLaunch(self, graph, stream):
        for work in self.find(graph, "graph").queue:
            self.submit(stream, work.uses, work.action)
