"""A simulated driver with two devices, which records every misuse."""

from functools import partial

from cubind import driver as cu
from cubind._support.core import contexts
from tests.lifetimes.machine import (
    INVALID_VALUE,
    NOT_READY,
    Machine,
    Thing,
    Work,
    ffi,
    identities,
)

DEVICES = 2
_NON_BLOCKING = 1


class _InCapture(Work):
    """Where an event was recorded on a capturing stream."""


class Driver(Machine):
    """One method for each function. Any other succeeds and does nothing."""

    def __init__(self):
        super().__init__()
        self.primaries, self.nodes = {}, {}

    def live(self, *kinds):
        """Leave out the stream that the bindings keep for freeing memory."""
        theirs = (context.timelines.get("releases") for context in list(contexts.known.values()))
        kept = {timeline.address for timeline in theirs if timeline}
        return [thing for thing in super().live(*kinds) if thing.address not in kept]

    def cuDeviceGetCount(self, cell):
        cell[0] = DEVICES

    def cuDeviceGet(self, cell, ordinal):
        cell[0] = ordinal

    def cuGetErrorString(self, status, cell):
        return INVALID_VALUE

    def _new_stream(self, stream):
        self.streams = [old for old in self.streams if old.alive or old.queue] + [stream]
        return stream

    def cuCtxCreate(self, cell, *_):
        self.thread.stack.append(self._new_context(cell).address)

    def _new_context(self, cell, address=None, device=0):
        context = self.create("context", cell, address=address)
        context.device = device
        legacy = Thing("stream", 1, context, next(identities), device=device)
        context.detail = self._new_stream(legacy)
        return context

    def cuCtxDestroy(self, address):
        context = self.find(address, "context")
        self.finish()
        for thing in [*self.things.values()]:
            if thing is context or thing.context is context:
                self.destroy(thing)
        if self.thread.stack[-1:] == [address] and context not in self.primaries.values():
            self.thread.stack.pop()

    def _active(self, device):
        return device in self.primaries and self.primaries[device].alive

    def cuDevicePrimaryCtxRetain(self, cell, device):
        if not self._active(device):
            self.primaries[device] = self._new_context(cell, (1 << 43) + (device << 32), device)
        cell[0] = self.primaries[device].address

    def cuDevicePrimaryCtxGetState(self, device, flags, active):
        active[0] = self._active(device)

    def cuDevicePrimaryCtxReset(self, device):
        self.cuCtxDestroy(self.primaries[device].address)
        self._freed["context"].remove(self.primaries[device].address)

    def cuCtxGetId(self, address, cell):
        cell[0] = (self.context_at(address) if address else self.current()).identity

    def cuCtxGetCurrent(self, cell):
        cell[0] = self.thread.stack[-1] if self.thread.stack else 0

    def cuCtxSetCurrent(self, address):
        self.thread.stack[-1:] = [address] if address else []

    def cuCtxPushCurrent(self, address):
        self.thread.stack.append(self.find(address, "context").address)

    def cuCtxPopCurrent(self, cell):
        popped = self.thread.stack.pop()
        if cell:
            cell[0] = popped

    def cuCtxGetDevice(self, cell):
        cell[0] = self.current().device

    def cuCtxSynchronize(self):
        self.finish()

    def cuThreadExchangeStreamCaptureMode(self, cell):
        cell[0], self.thread.mode = self.thread.mode, cell[0]

    def cuMemAlloc(self, cell, size):
        self.create("device", cell, self.current(), detail=range(size))

    def cuMemAllocAsync(self, cell, size, stream):
        device = self.stream(stream).device
        self.create("ordered", cell, detail=range(size)).device = device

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

    def cuPointerGetAttribute(self, cell, attribute, address):
        found = [thing for thing in self.memory(address) if thing.kind != "array"]
        if not found:
            return INVALID_VALUE
        cell[0] = self._pointer_attributes(found[0], address).get(attribute, 0)

    def cuPointerGetAttributes(self, count, attributes, cells, address):
        for index in range(count):
            cell = ffi.cast("uint64_t **", cells)[index]
            self.cuPointerGetAttribute(cell, ffi.cast("uint32_t *", attributes)[index], address)

    def _pointer_attributes(self, memory, address):
        space = cu.CU_MEMORYTYPE_HOST if memory.kind == "pinned" else cu.CU_MEMORYTYPE_DEVICE
        return {
            cu.CU_POINTER_ATTRIBUTE_CONTEXT: memory.context.address if memory.context else 0,
            cu.CU_POINTER_ATTRIBUTE_MEMORY_TYPE: space,
            cu.CU_POINTER_ATTRIBUTE_DEVICE_POINTER: address,
            cu.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: memory.device,
        }

    def cuMemHostAlloc(self, cell, size, flags):
        self.cuMemAllocHost(cell, size)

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
        stream = self._new_stream(self.create("stream", cell, self.current()))
        stream.blocking = not flags & _NON_BLOCKING

    def cuStreamCreateWithPriority(self, cell, flags, priority):
        self.cuStreamCreate(cell, flags)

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
        position, waiting = self.find(event, "event").detail, self.stream(stream)
        if isinstance(position, _InCapture):
            waiting.capture = position.stream.capture
            waiting.tails = [*waiting.tails, *position.after]
        elif waiting.capture:
            self.fault("a capturing stream waited for work outside its capture")
        else:
            self.submit(stream, [], after=filter(None, [position]))

    def cuEventCreate(self, cell, flags):
        self.create("event", cell, self.current()).timed = not flags & cu.CU_EVENT_DISABLE_TIMING

    def cuEventDestroy(self, address):
        self.destroy(self.find(address, "event"))

    def cuEventRecord(self, address, stream):
        event, queue = self.find(address, "event"), self.stream(stream)
        if (queue.capture and not event.timed) or event.context is not queue.context:
            self.fault("an event was captured, or recorded in another context")
        if queue.capture:
            event.detail = _InCapture([], stream=queue, after=queue.tails)
        else:
            event.detail = self.submit(stream, [])

    def _streams_of(self, context):
        if self.captures:
            self.fault("a whole context was fenced during a capture")
        return [each for each in self.streams if each.context is self.context_at(context)]

    def cuCtxRecordEvent(self, context, address):
        tails = [stream.queue[-1] for stream in self._streams_of(context) if stream.queue]
        aside = self._new_stream(Thing("stream", 0, self.context_at(context), 0, alive=False))
        aside.queue.append(work := Work([], stream=aside, after=tails))
        self.find(address, "event").detail = work

    def cuCtxWaitEvent(self, context, address):
        for stream in self._streams_of(context):
            stream.queue.append(Work([], stream=stream, after=[self.find(address, "event").detail]))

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
        graph, cell[0] = stream.capture, stream.capture.address
        for joined in self.streams:
            if joined.capture is graph:
                joined.capture, joined.tails = None, []
        self.captures.discard(stream)

    def cuStreamIsCapturing(self, address, cell):
        cell[0] = bool(self.stream(address).capture)

    def cuStreamGetCaptureInfo(self, address, status, identity, graph, nodes, edges, count):
        stream = self.stream(address)
        status[0], identity[0], graph[0] = 1, stream.capture.identity, stream.capture.address
        self.nodes.update({id(node): node for node in stream.tails})
        stream.detail = table = ffi.new("uint64_t[]", [*map(id, stream.tails)])
        nodes[0], count[0] = int(ffi.cast("uintptr_t", table)), len(table)

    def cuStreamUpdateCaptureDependencies(self, address, nodes, edges, count, flags):
        stream, table = self.stream(address), ffi.cast("uint64_t *", nodes)
        stream.tails = [*stream.tails, *(self.nodes[node] for node in table[0:count])]

    def cuGraphClone(self, cell, graph, *_):
        self.create("graph", cell).queue.extend(self.find(graph, "graph").queue)

    cuGraphInstantiateWithFlags = cuGraphClone

    def cuGraphDestroy(self, address):
        self.destroy(self.find(address, "graph"))

    cuGraphExecDestroy = cuGraphDestroy

    def cuGraphLaunch(self, graph, stream):
        """Of the nodes that may run, the last to be captured goes first."""
        left = list(self.find(graph, "graph").queue)
        while left:
            node = next(node for node in left[::-1] if not set(node.after) & set(left))
            left.remove(node)
            self.submit(stream, node.uses, node.action)
