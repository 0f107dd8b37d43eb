"""Random programs over several streams, and what they would do if run in sequence."""

import gc
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from cubind import cublas, gpu
from cubind import driver as cu
from tests.lifetimes.computer import Computer, load_mix, mix

STREAMS, LENGTH = 4, 12


class Observer(Computer):
    """It also has two functions of cuBLAS, and finds out which steps each piece of work follows."""

    def __init__(self):
        super().__init__()
        self.step_number, self.steps, self.streams_of_handles = None, {}, {}

    def submit(self, address, uses, action=None, after=()):
        queue = self.stream(address).queue
        work = super().submit(address, uses, action, [*after, *list(queue)[-1:]])
        if action and uses and not work.stream.capture:
            self.steps[work] = self.step_number
        return work

    def waits_of(self, number):
        """Return the unfinished steps that a step's work comes after."""
        found, left = set(), [work for work, step in self.steps.items() if step == number]
        while left:
            earlier = {work for work in left.pop().after if not work.done} - found
            found |= earlier
            left += earlier
        return {self.steps[work] for work in found if work in self.steps} - {number}

    def cublasCreate(self, cell):
        self.create("library", cell, self.current())

    def cublasSetStream(self, handle, stream):
        self.streams_of_handles[handle] = stream

    def cublasGetStream(self, handle, cell):
        cell[0] = self.streams_of_handles.get(handle, 0)

    def cublasScopy(self, handle, count, source, _, target, __):
        self.cuMemcpyAsync(target, source, 4 * count, self.streams_of_handles[handle])


@dataclass(eq=False)
class View:
    """Part of a device array, and the same part of its twin on the host."""

    array: gpu.Array
    whole: np.ndarray
    start: int

    def __post_init__(self):
        self.values = self.whole[self.start : self.start + len(self.array)]

    def part(self, start, length):
        return View(self.array[start : start + length], self.whole, self.start + start)


@dataclass(eq=False)
class Step:
    """`run` takes a stream. `apply` does the same to the twins."""

    reads: list
    writes: list
    run: object = None
    apply: object = None


@dataclass
class Dependencies:
    """The steps that each has to follow, by the program's own logic."""

    follows: list = field(default_factory=list)
    accesses: list = field(default_factory=list)
    behind: dict = field(default_factory=lambda: {index: set() for index in range(STREAMS)})
    """By stream, all the steps that its next one follows."""

    def add(self, stream, reads, writes, also=()):
        found = {*self.behind.get(stream, ()), *also}
        mine = [(view, False) for view in reads] + [(view, True) for view in writes]
        for number, values, written in self.accesses:
            if any((written or w) and np.shares_memory(values, v.values) for v, w in mine):
                found |= {number, *self.follows[number]}
        number = len(self.follows)
        self.follows.append(found)
        self.accesses += [(number, view.values, written) for view, written in mine]
        self.behind[stream] = {number, *found}
        return number


class Program:
    """Each public method is one thing that a program may do next."""

    def __init__(self, driver, random):
        self.driver, self.random, self.device = driver, random, gpu.Device(0)
        self.kernel, self.model = load_mix(self.device), Dependencies()
        self.streams = [self.device.stream() for _ in range(STREAMS - 2)]
        driver.cuStreamCreate(cell := [0], cu.CU_STREAM_NON_BLOCKING)
        self.streams += [cu.CU_STREAM_LEGACY, cell[0]]  # The last is other code's.
        self.handle = cublas.cublasCreate()
        self.views, self.loans, self.graphs, self.events = [], [], [], []
        self.compared = 0

    def _stream(self):
        return self.random.randrange(STREAMS)

    def _view(self):
        if not self.views:
            self.allocate()
        return self.random.choice(self.views)

    def _pair(self):
        """Return two views of one length that do not overlap."""
        while True:
            first, second = self._view(), self._view()
            length = self.random.randint(1, min(len(first.array), len(second.array)))
            first, second = (
                view.part(self.random.randint(0, len(view.array) - length), length)
                for view in (first, second)
            )
            if not np.shares_memory(first.values, second.values):
                return first, second
            self.allocate()

    def _queue(self, step, on=None):
        on = self._stream() if on is None else on
        used = [view.values for view in step.reads + step.writes]
        borrowers = {
            stream
            for view, stream, _ in self.loans
            if any(np.shares_memory(view, values) for values in used)
        }
        theirs = {number for stream in borrowers for number in self.model.behind[stream]}
        self.driver.step_number = number = self.model.add(on, step.reads, step.writes, theirs)
        for stream in borrowers:
            self.model.behind[stream] = self.model.behind[stream] | self.model.behind[on]
        step.run(self.streams[on])
        step.apply()
        needless = self.driver.waits_of(number) - self.model.follows[number]
        assert not needless, f"step {number} waits for {needless}, which it does not depend on"

    def _launch(self):
        (target, source), salt = self._pair(), self.random.randrange(1000)
        arguments = target.array, source.array, len(target.array), salt
        if self.random.random() < 0.5:
            run = partial(self._through_kernel, arguments)
        else:
            run = partial(
                cu.cuLaunchKernel, self.kernel, 1, 1, 1, 1, 1, 1, 0, kernelParams=arguments
            )
        return Step([source], [target], run, partial(mix, target.values, source.values, salt))

    def _through_kernel(self, arguments, stream):
        if isinstance(stream, gpu.Stream):
            with stream.current():
                self.kernel[1, 1](*arguments)
        else:
            self.kernel[1, 1, stream](*arguments)

    def _copy(self):
        target, source = self._pair()

        def through_library(stream):
            cublas.cublasSetStream(self.handle, stream)
            arrays = [view.array.view("f4") for view in (source, target)]
            cublas.cublasScopy(self.handle, len(source.array), arrays[0], 1, arrays[1], 1)

        whole = partial(target.array.copy_from, source.array)
        driver = partial(cu.cuMemcpyDtoDAsync, target.array, source.array, target.array.nbytes)
        run = self.random.choice([through_library, whole, driver])
        return Step([source], [target], run, partial(np.copyto, target.values, source.values))

    def _fill(self):
        target, value = self._pair()[0], self.random.randrange(1000)
        run = partial(cu.cuMemsetD32Async, target.array.pointer, value, len(target.array))
        return Step([], [target], run, partial(target.values.fill, value))

    def _work(self):
        return self.random.choice([self._launch, self._launch, self._copy, self._fill])()

    def work(self):
        self._queue(self._work())

    def allocate(self):
        on, values = self._stream(), np.zeros(LENGTH, "u4")
        self.driver.step_number = len(self.model.follows)
        self.views.append(View(self.device.zeros(LENGTH, "u4", self.streams[on]), values, 0))
        self.model.add(on, [], self.views[-1:])

    def take_view(self):
        self.views.append(self._pair()[0])

    def drop(self):
        if held := self.random.choice([self.views, self.views, self.graphs]):
            held.pop(self.random.randrange(len(held)))

    def record(self):
        on, event = self._stream(), cu.cuEventCreate()
        cu.cuEventRecord(event, self.streams[on])
        self.events.append((event, self.model.behind[on]))

    def wait(self):
        if self.events:
            on, (event, behind) = self._stream(), self.random.choice(self.events)
            cu.cuStreamWaitEvent(self.streams[on], event)
            self.model.behind[on] = self.model.behind[on] | behind

    def capture(self):
        """Capture work over two streams, with events between them only at the start and end."""
        steps = [self._work() for _ in range(self.random.randint(1, 4))]
        origin, branch = self.streams[:2]
        with origin.capture() as graph:
            branch.wait(origin)
            for step in steps:
                step.run(self.random.choice([origin, branch]))
            origin.wait(branch)
        reads, writes = (
            [v for s in steps for v in getattr(s, side)] for side in ("reads", "writes")
        )
        applied = [step.apply for step in steps]
        self.graphs.append(Step(reads, writes, graph.launch, lambda: [each() for each in applied]))

    def replay(self):
        if self.graphs:
            self._queue(self.random.choice(self.graphs))

    def export(self):
        view, on = self._view(), self.random.randrange(STREAMS - 1)
        capsules, address = [], self.streams[on].raw
        step = Step(
            [], [view], lambda _: capsules.append(view.array.__dlpack__(stream=address)), int
        )
        self._queue(step, on)
        self.loans.append((view.values, on, (capsules.pop(), view.array.address)))

    def borrower_works(self):
        """Another library writes to what it was lent, and the bindings see nothing of that."""
        if not self.loans:
            return
        loan = values, on, (_, address) = self.random.choice(self.loans)
        if any(np.shares_memory(values, other[0]) for other in self.loans if other is not loan):
            return  # Two borrowers have to agree between themselves.
        self.driver.step_number, value = self.model.add(on, [], []), self.random.randrange(1000)
        self.driver.cuMemsetD32Async(address, value, len(values), self.streams[on].raw)
        values.fill(value)

    def end_loan(self):
        """The borrower may have used any stream, so all work so far counts as a write."""
        if self.loans:
            values = self.loans.pop(self.random.randrange(len(self.loans)))[0]
            number = self.model.add(None, [], [], range(len(self.model.follows)))
            self.model.accesses.append((number, values, True))

    def run_some(self):
        for _ in range(self.random.randrange(8)):
            if busy := [stream for stream in self.driver.streams if stream.queue]:
                self.driver.step(self.random.choice(busy))

    def read(self):
        self._compare(self._view())

    def _compare(self, view):
        out = np.empty_like(view.values)
        self._queue(Step([view], [], partial(view.array.to_host, out), int))
        assert out.tolist() == view.values.tolist()
        self.compared += 1

    def finish(self):
        for view in self.views:
            self._compare(view)
        for held in (self.views, self.loans, self.graphs, self.events):
            held.clear()
        gc.collect()
