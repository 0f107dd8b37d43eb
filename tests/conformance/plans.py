"""Plan one call: settle what its parameters must agree on, then let each role draw its step."""

import inspect

from cubind.generator import model
from tests.conformance.cells import pointer_to, same
from tests.conformance.draws import Mode
from tests.conformance.roles import ROLES
from tests.conformance.samples import Exactly
from tests.conformance.stand_ins import StandIns
from tests.conformance.subject import python_name
from tests.conformance.values import measures, shape_of


def keyword(name):
    return "out_" if name == "out" else python_name(name)


class Plan:
    def __init__(self, draw, function):
        self.draw, self.subject, self.function = draw, draw.subject, function
        self.wrapper = self.subject[function.name]
        self.signature = inspect.signature(self.wrapper).parameters
        self.shapes = dict(draw.recorder.signature(function.name))
        self.parameters = {parameter.name: parameter for parameter in function.parameters}
        self.roles = {name: parameter.role for name, parameter in self.parameters.items()}
        same(list(self.roles), [name for name in self.shapes if name != "return"], "the parameters")
        for name, role in self.roles.items():
            if isinstance(role, model.Output) and self.shapes[name].item is None:  # a `void *`
                self.shapes[name] = pointer_to(shape_of(draw, role.value))
        self.fails = draw.mode is Mode.FAILURE
        self.decided = {}
        """The samples of parameters that count or select for others."""
        self.cases = {}
        """The type of value that each selector chose."""
        self.parts, self.consulted = {}, set()
        """The `Supplied` parts whose values are known, and those that a role has looked into."""
        self.keeps = set()
        """Optional arguments that cannot be left out here."""
        self.siblings = {}
        """The functions that the wrapper has to ask for a size: their arguments and the answer."""
        self.details = {}
        """What the exception of a failure has to carry."""
        self.stand_ins = StandIns(self)
        real = [hook for hook in function.hooks if hook not in self.stand_ins.hooks]
        self.hooked = {name for hook in real for name in hook.arguments}
        for hook in real:
            if hook.name == "fill_byte":  # an int that has to fit a byte
                self.decided[hook.arguments[0]] = Exactly(0xA5, 0xA5)
        for name, parameter in self.parameters.items():
            size = parameter.workspace and parameter.workspace.size
            if isinstance(self.roles.get(size), model.Input) and self.is_null(name):
                self.decided[size] = Exactly(0, 0)
        self.cells = {}
        self._counts = {}
        self.probed = next((name for name in self.roles if self._asks_first(name)), None)
        for role in self.roles.values():
            self._decide(role)
        self.steps = self._draw_steps()

    def _asks_first(self, name):
        role = self.roles[name]
        source = isinstance(role, model.Capacity) and role.source
        return source == "query" or (source == "caller" and self.draw.mode is not Mode.DISTINCT)

    def _decide(self, role):
        for name in (getattr(role, key, None) for key in ("length", "per", "count")):
            if isinstance(self.roles.get(name), model.Input | model.Output):
                self.decided[name] = Exactly(self.count(name), self.count(name))
                self.keeps.add(name)
        if filled := getattr(role, "filled", None):
            count = min(self.count(role.length), 3)
            self.decided[filled], self._counts[filled] = Exactly(count, count), count
        if (selector := getattr(role, "selector", None)) and selector not in self.cases:
            cases = list(self.table(role.table).items())
            number, self.cases[selector] = self.draw.pick(selector, cases)
            self.decided[selector] = Exactly(number, number)
            self.keeps.add(selector)

    def _draw_steps(self):
        sizes = measures(self.roles.values()) | self.hooked
        for role in self.roles.values():
            sizes.update(getattr(getattr(role, "item", role), "steps", ()))
        steps = {}
        for name, role in self.roles.items():
            if type(role) not in ROLES:
                raise NotImplementedError(f"{name}: conformance does not know the role {role}")
            with self.draw.scope(bounded=name in sizes):
                steps[name] = ROLES[type(role)](self, name, role, self.shapes[name])
        return steps

    def table(self, name):
        """Return the type of value for each number of a table's enum."""
        table = self.subject.declared[name]
        numbers = dict(self.subject.declared[table.enum].members)
        return {numbers[member]: value for member, value in table.cases}

    def omits(self, name):
        found = self.signature.get(keyword(name))
        optional = found and found.default is not found.empty and name not in self.keeps
        return self.draw.mode is Mode.DEFAULTS and bool(optional)

    def is_null(self, name):
        nullable = getattr(self.roles[name], "nullable", False)
        return nullable and (self.draw.mode is Mode.NULL or self.omits(name))

    def count(self, source):
        """Return the number of items that a parameter, or a plain number, stands for."""
        if isinstance(source, int):
            return source
        if source not in self._counts:
            self._counts[source] = self._choose_count(source, self.roles.get(source))
        return self._counts[source]

    def _choose_count(self, name, role):
        if isinstance(role, model.Capacity) and isinstance(role.source, int):
            return role.source
        users = [other for other in self.roles.values() if getattr(other, "length", None) == name]
        if isinstance(role, model.Length) and self.is_null(role.array):
            return role.plus
        if users and self.draw.mode is Mode.LOWEST:
            return max(getattr(user, "less", 0) for user in users)
        return 5 - len(self._counts) % 3

    def filled(self, source):
        """Return how many items C writes: where it can say so, fewer than there is room for."""
        role, room = self.roles.get(source), self.count(source)
        short = isinstance(role, model.Capacity) and role.by_address
        return room - 1 if short and self.draw.mode is Mode.DISTINCT else room

    def measure(self, function, arguments, count=7):
        return self.siblings.setdefault(function, (arguments, count))[1]

    def supplied(self, by, part):
        """Return the cell of one part of a parameter, if C has such a part."""
        self.consulted.add((by, part))
        for name, role in self.roles.items():
            if isinstance(role, model.Supplied) and (role.by, role.part) == (by, part):
                return self.cells[name]
        return None
