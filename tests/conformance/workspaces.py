"""Answer the size queries that a wrapper asks for its workspaces, and check their arguments."""

from cubind.generator import model
from tests.conformance.cells import WORD, Mismatch, same

_SCRATCH = 0x5C4A7C0
"""The address of every spare handle, which the bindings keep from call to call."""


class SizeQueries:
    def __init__(self, call):
        self.call = call
        self.workspaces = {
            name: parameter.workspace
            for name, parameter in call.parameters.items()
            if parameter.workspace
        }
        self.queries = {found.query.name: found.query for found in self.workspaces.values()}
        self.unasked = set(self.queries)
        self.has_buffers = any(call.steps[name].given.raw for name in self.workspaces)
        if not self.has_buffers:
            self.unasked.discard(call.function.name)  # the call is itself the query
        self.sizes = {}
        """The answers that are not zero, by the name of the query's output."""

    def answer(self, name, cells):
        """Serve a call if it is part of a size query, and return whether it was."""
        symbol = self.call.subject.functions[name].symbol
        for query in self.queries.values():
            for _, source in query.arguments:
                if isinstance(source, model.Scratch) and symbol == source.create:
                    next(iter(cells.values())).to(WORD)[0].set(_SCRATCH)
                    return True
        if name not in self.queries:
            return False
        if name == self.call.function.name:
            if not self.has_buffers or any(cells[buffer].get() for buffer in self.workspaces):
                return False
        self._serve_query(self.queries[name], cells)
        return True

    def _serve_query(self, query, cells):
        for name, source in query.arguments:
            match source:
                case str():
                    if check := self.call.steps[source].check:
                        check(cells[name].cast(self.call.shapes[source]))
                case model.Number():
                    same(cells[name][0].shape.size, source.size, f"the size of *{name}")
                    cells[name][0].set(self.sizes.get(name, 0))
                case model.Null():
                    cells[name].expect(0)
                case model.Scratch():
                    cells[name].expect(_SCRATCH)
        if not self.sizes:
            self.unasked.discard(query.name)

    def check_refusals(self, invoke):
        """No drawn workspace is as large as this answer."""
        for name, workspace in self.workspaces.items():
            self.sizes = {workspace.result: (1 << 31) - 1}
            try:
                invoke()
            except ValueError:
                continue
            finally:
                self.sizes = {}
            raise Mismatch(f"{name} was accepted, though {workspace.query.name} asks for more")

    def check_all_were_asked(self):
        same(self.unasked, set(), "the size queries that were not asked")
