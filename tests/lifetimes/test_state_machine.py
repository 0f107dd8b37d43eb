"""Any order of creating, borrowing, using, closing and dropping is safe, whatever fails."""

import gc
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from cubind import driver as cu
from cubind.errors import CudaError, ReleasedError
from tests.lifetimes.harness import OWNED, settle, simulated

CREATE = {
    "device": lambda stream: cu.cuMemAlloc(64),
    "ordered": lambda stream: cu.cuMemAllocAsync(64, stream),
    "pinned": lambda stream: cu.cuMemAllocHost(64),
    "stream": lambda stream: cu.cuStreamCreate(),
    "module": lambda stream: cu.cuModuleLoadData("ptx"),
    "physical": lambda stream: cu.cuMemCreate(64, {}),
}
DESTROY = {
    "device": cu.cuMemFree,
    "ordered": cu.cuMemFreeAsync,
    "pinned": cu.cuMemFreeHost,
    "stream": cu.cuStreamDestroy,
    "module": cu.cuModuleUnload,
    "physical": cu.cuMemRelease,
}
FALLIBLE = (
    "cuMemAlloc cuMemAllocAsync cuStreamCreate cuEventCreate cuEventRecord cuMemcpyAsync "
    "cuLaunchHostFunc cuGraphLaunch cuGraphInstantiateWithFlags"
)
MEMORY = "device", "ordered", "pinned"

index = st.integers(0, 11)


@dataclass(eq=False)
class Entry:
    """A handle that the program has, and the driver's own record of what it refers to."""

    handle: object
    thing: object
    owner: bool = False
    offset: bool = False


class Program(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.driver = self.stack.enter_context(simulated())
        self.entries, self.ended, self.escaped = [], set(), set()
        self.callbacks = {"queued": 0, "called": 0}
        self.foreign = None

    def pick(self, at, *kinds):
        fitting = [entry for entry in self.entries if entry.thing.kind in (kinds or OWNED)]
        return fitting[at % len(fitting)] if fitting else None

    def stream(self, at):
        if at == 1:
            if not (self.foreign and self.foreign.alive):
                self.driver.cuStreamCreate(cell := [0], 0)
                self.foreign = self.driver.things[cell[0]]
            return self.foreign.address
        entry = at and self.pick(at, "stream")
        return entry.handle if entry else None

    def own(self, handle):
        self.entries.append(Entry(handle, self.driver.things[handle.address], owner=True))

    def release(self, entry, call, failing):
        """A release that fails must leave everything as it was."""
        name = getattr(DESTROY.get(entry.thing.kind), "__name__", "")
        if failing and entry.thing.kind != "ordered":  # whose close() has nobody to report to
            self.driver.failures[name] = 1
        was = entry.thing.references
        try:
            call()
        except (CudaError, ReleasedError):
            return
        finally:
            self.driver.failures.pop(name, None)
        if entry.thing.kind != "physical" or not entry.thing.references:
            self.ended.add(entry.thing)
        elif entry.thing.references < was and entry.owner:
            self.entries.remove(entry)

    def work(self, stream, first, second):
        memories = [self.pick(at, *MEMORY) for at in (first, second)]
        if first % 4 == 0 and (module := self.pick(second, "module")):
            function = cu.cuModuleGetFunction(module.handle, "f")
            cu.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream)
        elif memories[0]:
            source = memories[1].handle if second % 2 else self.driver.watch(np.zeros(8, np.uint8))
            cu.cuMemcpyAsync(memories[0].handle, source, 1, stream)

    @rule(kinds=st.lists(st.sampled_from([*CREATE]), min_size=1, max_size=3), on=index)
    def create(self, kinds, on):
        for kind in kinds:
            with suppress(CudaError, ReleasedError):
                self.own(CREATE[kind](self.stream(on)))

    @rule(at=index, offset=st.booleans())
    def borrow(self, at, offset):
        if (entry := self.pick(at, *CREATE)) and entry.thing not in self.ended:
            handle, thing = entry.handle, entry.thing
            if thing.kind == "physical":
                self.own(cu.cuMemRetainAllocationHandle(handle.address))
            elif thing.kind in MEMORY:
                self.entries.append(Entry(handle + offset, thing, offset=offset or entry.offset))
            else:
                self.entries.append(Entry(type(handle)(handle.address), thing))

    @rule(at=index)
    def give_out_address(self, at):
        if (entry := self.pick(at, *MEMORY)) and entry.thing not in self.ended:
            int(entry.handle)
            self.escaped.add(entry.thing)

    @rule(on=index, first=index, second=index)
    def use(self, on, first, second):
        with suppress(CudaError, ReleasedError):
            self.work(self.stream(on), first, second)

    @rule(on=index, first=index, second=index, dropping=index)
    def capture(self, on, first, second, dropping):
        if not self.pick(on, "stream"):
            self.create(["stream"], 0)
        if entry := self.pick(on, "stream"):
            with suppress(CudaError, ReleasedError):
                cu.cuStreamBeginCapture(entry.handle, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
                try:
                    self.work(entry.handle, first, second)
                    self.drop(dropping, False)
                finally:
                    graph = cu.cuStreamEndCapture(entry.handle)
                self.own(executable := cu.cuGraphInstantiate(graph))
                if on % 2:
                    cu.cuGraphLaunch(executable, self.stream(dropping))

    @rule(at=index, on=index)
    def launch_graph(self, at, on):
        if entry := self.pick(at, "graph"):
            with suppress(CudaError, ReleasedError):
                cu.cuGraphLaunch(entry.handle, self.stream(on))

    @rule(at=index, failing=st.booleans())
    def close(self, at, failing):
        if (entry := self.pick(at)) and entry.owner:
            self.release(entry, entry.handle.close, failing)

    @rule(at=index, by_address=st.booleans(), failing=st.booleans())
    def destroy(self, at, by_address, failing):
        if (entry := self.pick(at, *DESTROY)) and not entry.offset:
            by_address &= entry.thing not in self.ended
            argument = entry.thing.address if by_address else entry.handle
            if by_address and entry.thing.kind == "physical":
                argument = entry.handle  # an address does not say whose reference it is
            self.release(entry, lambda: DESTROY[entry.thing.kind](argument), failing)

    @rule(at=index, in_cycle=st.booleans())
    def drop(self, at, in_cycle):
        if entry := self.pick(at):
            self.entries.remove(entry)
            entry.cycle = entry if in_cycle else None

    @rule(at=index, on=index)
    def drop_in_callback(self, at, on):
        if entry := self.pick(at):
            held, counts = [entry], self.callbacks

            def callback():
                held.clear()
                counts["called"] += 1

            with suppress(CudaError, ReleasedError):
                cu.cuLaunchHostFunc(self.stream(on), callback)
                counts["queued"] += 1
                self.entries.remove(entry)

    @rule()
    def collect(self):
        gc.collect()

    @rule(at=index)
    def let_one_stream_run(self, at):
        stream = self.driver.streams[at % len(self.driver.streams)]
        while stream.queue:
            self.driver.step(stream)

    @rule(on=index)
    def synchronize(self, on):
        with suppress(ReleasedError):
            cu.cuStreamSynchronize(self.stream(on))

    @rule()
    def destroy_foreign_stream(self):
        if self.foreign and self.foreign.alive:
            self.driver.destroy(self.foreign)

    @rule(name=st.sampled_from(FALLIBLE.split()), status=st.sampled_from([1, 2]))
    def fail_next(self, name, status):
        self.driver.failures[name] = status

    @rule(at=index)
    def reset_context(self, at):
        if at == 0:
            cu.cuDevicePrimaryCtxReset(0)
            cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(0))
            things = self.escaped | {entry.thing for entry in self.entries}
            self.ended.update(thing for thing in things if thing.context)

    @invariant()
    def nothing_was_misused(self):
        assert self.driver.faults == []

    @invariant()
    def a_handle_works_exactly_until_its_resource_is_released(self):
        for entry in self.entries:
            if entry.thing in self.ended:
                with pytest.raises(ReleasedError):
                    _ = entry.handle.address
            else:
                assert entry.handle.address and entry.thing.alive

    def teardown(self):
        with self.stack:
            self.entries.clear()
            self.driver.failures.clear()
            self.destroy_foreign_stream()
            settle(self.driver)
            assert set(self.driver.live(*OWNED)) == self.escaped - self.ended
            assert self.callbacks["called"] == self.callbacks["queued"]


@pytest.mark.filterwarnings("ignore:.*was dropped after its address:ResourceWarning")
def test_no_program_releases_twice_uses_after_release_or_leaks():
    options = settings(
        max_examples=200,
        stateful_step_count=80,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(3)(Program), settings=options)
