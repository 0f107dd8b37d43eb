"""Call a wrapper through the recorder, and check both sides of the call."""

from cubind.errors import CudaError
from cubind.generator import model
from tests.conformance import values
from tests.conformance.cells import Mismatch, same
from tests.conformance.draws import Mode
from tests.conformance.plans import Plan, keyword
from tests.conformance.samples import Exactly
from tests.conformance.workspaces import SizeQueries

_NEWER_STATUS = 54321


def check_function(draw, function):
    if draw.mode is Mode.FAILURE and function.result != "status":
        return
    for _ in draw.rounds():
        call = Call(draw, function)
        call.check_signature()
        if draw.mode is Mode.DISTINCT:
            call.check_refusals()
        call.run()


def must_refuse(attempt, value, error, where):
    try:
        attempt(value)
    except error:
        return
    raise Mismatch(f"{where} took {value!r}, but should raise {error.__name__}")


class Call(Plan):
    def __init__(self, draw, function):
        super().__init__(draw, function)
        self.given = {name: step.given for name, step in self.steps.items() if step.given}
        self.results = {name: step.result for name, step in self.steps.items() if step.result}
        self.heard, self.status, self.returned = [], self._choose_status(), None
        if function.false_on is not None:
            self.results = {"return": Exactly(not self.status)} | self.results
        elif not isinstance(function.result, str):
            with draw.scope(written=True):
                self.returned = values.sample(draw, function.result, self.shapes["return"], "")
            self.results = {"return": self.returned} | self.results
        self.fails_early = self.fails and self.probed and draw.pick("probe", [False, True])
        self.out = self._choose_out()
        self.size_queries = SizeQueries(self)

    def _choose_status(self):
        false_on = self.function.false_on
        if not self.fails:
            return 0 if false_on is None else self.draw.pick("answer", [0, false_on])
        known = [n for _, n in self.subject.declared[self.subject.api.status.enum].members]
        failures = [n for n in known if n not in (0, false_on)]
        return self.draw.pick(
            "status", [failures[self.draw.serial() % len(failures)], _NEWER_STATUS]
        )

    def _choose_out(self):
        """In some modes, offer a struct of the caller's own for the result."""
        kinds = values.Struct | values.Opaque
        found = [result for result in self.results.values() if isinstance(result, kinds)]
        if "out" in self.signature and len(found) == 1 and self.draw.mode is Mode.HIGHEST:
            return found[0].cls()
        return None

    def check_signature(self):
        names = [name for name, found in self.signature.items() if found.kind != found.KEYWORD_ONLY]
        same(names, [keyword(name) for name in self.given], "the signature")

    def _invoke(self, **replaced):
        arguments = {name: sample.python for name, sample in self.given.items()} | replaced
        out = {} if self.out is None else {"out": self.out}
        with self.stand_ins.in_place():
            if self.draw.mode is Mode.DEFAULTS:
                return self.wrapper(
                    **{keyword(n): v for n, v in arguments.items() if not self.omits(n)}
                )
            return self.wrapper(*arguments.values(), **out)

    def check_refusals(self):
        def answer(name, cells):
            if not self.size_queries.answer(name, cells) and name == self.function.name:
                raise Mismatch("C was called with an argument that should have been refused")

        with self.draw.recorder.answering(answer):
            for name, sample in self.given.items():
                for value, error in sample.refused:
                    must_refuse(lambda v, name=name: self._invoke(**{name: v}), value, error, name)
            self.size_queries.check_refusals(self._invoke)

    def run(self):
        result = error = None
        with self.draw.recorder.answering(self._answer):
            try:
                result = self._invoke()
            except CudaError as raised:
                error = raised
        self.draw.take_back()
        if self.status and (clear := self.subject.api.status.clear) and not self.fails_early:
            same(clear in self.heard, True, f"whether {clear} was called")
        calls, expected = self.heard.count(self.function.name), 1 + bool(self.probed)
        if self.fails:
            same(min(calls, 1), 1, f"the number of calls of {self.function.name}")
            self._check_error(error)
            return
        if error:
            raise error
        same(calls, expected, f"the number of calls of {self.function.name}")
        self.stand_ins.check_all_were_asked()
        self.size_queries.check_all_were_asked()
        self._check_results(result)

    def _answer(self, name, cells):
        if self.size_queries.answer(name, cells):
            return
        self.heard.append(name)
        if name in self.siblings:
            self._answer_sibling(name, cells)
        elif name != self.function.name:
            # After a failure the bindings clear it, and ask for its description and for logs.
            # A borrowed handle is asked for its stream.
            if not (
                name in self.subject.getters or (self.status and self.function.name in self.heard)
            ):
                raise Mismatch(f"{name} was called instead")
        elif self.probed and self.heard.count(name) == 1:
            self._answer_probe(cells)
        else:
            self._answer_call(cells)

    def _answer_sibling(self, name, cells):
        arguments, count = self.siblings[name]
        parameters = self.subject.functions[name].parameters
        inputs = [p.name for p in parameters if model.in_signature(p.role)]
        for theirs, ours in zip(inputs, arguments, strict=True):
            self.given[ours].verify(cells[theirs])
        (output,) = (p.name for p in parameters if isinstance(p.role, model.Output))
        cells[output][0].set(count)

    def _answer_probe(self, cells):
        for name, role in self.roles.items():
            if isinstance(role, model.ArrayOutput):
                cells[name].expect(0)
            elif isinstance(role, model.Input):
                self.steps[name].check(cells[name])
        cells[self.probed][0].set(self.count(self.probed))
        cells["return"].set(self.status if self.fails_early else 0)

    def _answer_call(self, cells):
        if self.fails_early:
            raise Mismatch("the call went on after the one for its size had failed")
        if self.returned:
            self.returned.write(cells["return"])
        elif "return" in cells:
            cells["return"].set(self.status)
        self.cells = cells = {name: cell.cast(self.shapes[name]) for name, cell in cells.items()}
        for name, step in self.steps.items():
            if step.check:
                step.check(cells[name])
        for name, step in self.steps.items():
            if step.write and (not self.fails or self.parameters[name].failure):
                step.write(cells[name])
            elif step.write and isinstance(self.roles[name], model.Output):
                # Rubbish, which must not be decoded.
                cells[name][0].fill(b"\xdd" * cells[name][0].shape.size)

    def _check_error(self, error):
        if error is None:
            raise Mismatch(f"the status {self.status} raised nothing")
        status = self.subject.api.status
        numbers = dict(self.subject.declared[status.enum].members)
        classes = {numbers[member]: name for member, name in status.classes}
        expected = self.subject[classes.get(self.status, status.base)]
        found = type(error), error.status, error.function
        same(found, (expected, self.status, self.function.name), "the error")
        for name, detail in {} if self.fails_early else self.details.items():
            detail.match(getattr(error, keyword(name)), f"error.{name}")

    def _check_results(self, result):
        if len(self.results) > 1:
            same(result._fields, tuple(map(keyword, self.results)), "the names of the results")
            found = dict(zip(self.results, result, strict=True))
        else:
            found = dict.fromkeys(self.results, result)
            same(None if found else result, None, "the result")
        for name, sample in self.results.items():
            sample.match(found[name], name)
        if self.out is not None and not any(item is self.out for item in found.values()):
            raise Mismatch("the result is not the struct that was given as `out`")
        for step in self.steps.values():
            if step.after:
                step.after()
        for name, role in self.roles.items():
            if isinstance(role, model.Output) and name in found:
                handle, sample = found[name], self.results[name]
                if role.field:
                    handle, sample = getattr(handle, role.field), sample.fields[role.field]
                self._check_extent(name, role, handle)
                self._check_release(name, role.ownership, handle, sample.raw)
            elif isinstance(role, model.ArrayOutput) and role.ownership:
                for handle, sample in zip(found[name], self.results[name].samples, strict=True):
                    self._check_release(name, role.ownership, handle, sample.raw)

    def _number(self, source):
        return source if isinstance(source, int) else (self.given | self.results)[source].raw

    def _check_extent(self, name, role, pointer):
        sources = [source for _, source in role.extent]
        if pointer and len(sources) == 1 and sources[0] in self.roles:
            same(pointer.nbytes, self._number(sources[0]), f"{name}.nbytes")

    def _check_release(self, name, ownership, handle, address):
        if not (ownership and handle):
            return
        heard = []

        def answer(function, cells):
            numbers = [cell for part, cell in cells.items() if part != "return"]
            if ownership.by_address:
                numbers[ownership.position] = numbers[ownership.position][0]
            heard.append((function, [cell.get() for cell in numbers]))

        with self.draw.recorder.answering(answer):
            handle.close()
        expected = [self._number(source) for source in ownership.arguments]
        if ownership.position is not None:
            expected.insert(ownership.position, address)
        if not ownership.ordered:  # which needs a live context, and so goes to the bookkeeping
            same(heard[-1:], [(ownership.function, expected)], f"the call to release {name}")
