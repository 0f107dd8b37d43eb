"""The state of the simulated driver, whose streams advance only when they are made to.

It is stricter than CUDA: no release waits for queued work, and addresses are reused at once.
"""

import threading
import weakref
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import count

import cffi

ffi = cffi.FFI()

INVALID_VALUE, NO_CONTEXT, NOT_READY, DESTROYED, NOT_PERMITTED = 1, 201, 600, 709, 800
_GLOBAL, _RELAXED = 0, 2
identities = count(1 << 32)  # as in CUDA, never reused within a process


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
    tails: list = field(default_factory=list)
    """The nodes that a capturing stream's next work follows."""
    detail: object = None
    device: int = 0
    blocking: bool = False
    """Whether a stream is in order with its context's legacy stream."""
    timed: bool = False
    """Whether an event can be timed, as none of the bindings' own can."""


@dataclass(eq=False)
class Work:
    uses: list
    action: object = None
    stream: Thing | None = None
    done: bool = False
    after: list = field(default_factory=list)
    """The work on other streams that has to finish first."""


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
        thing = Thing(kind, address, context, next(identities), detail=detail)
        thing.device = context.device if context else 0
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

    def submit(self, address, uses, action=None, after=()):
        stream = self.stream(address)
        work = Work(uses, action, stream, after=[*after])
        if stream.capture:
            work.after, stream.tails = stream.tails, [work]
        else:
            work.after += [other.queue[-1] for other in self._in_order_with(stream) if other.queue]
        (stream.capture or stream).queue.append(work)
        return work

    def _in_order_with(self, stream):
        legacy = stream.context.detail
        if stream is not legacy:
            return [legacy] if stream.blocking else []
        return [
            other for other in self.streams if other.blocking and other.context.detail is legacy
        ]

    def step(self, stream):
        for earlier in stream.queue[0].after:
            self.reach(earlier)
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
