"""Stand-ins for a math library's rules, which would read real descriptors and real dimensions.

Each checks that the wrapper gave it the arguments that the spec names, and gives a drawn answer.
"""

from array import array
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from importlib import import_module
from unittest import mock

from cubind import _support
from cubind.generator import model
from tests.conformance.cells import Mismatch

UNTOLD_STRIDE = 1 << 20
"""In elements. No step that is drawn has this value."""

_ELEMENTS = ("f4", "c16", "f2", "f8", "i4", "c8", "bfloat16")
_COMPARABLE = model.Number | model.Member | model.Handle | model.Memory


def _hooks_of(role):
    if isinstance(role, model.Batch):
        return [*_hooks_of(role.item), role.length]
    return [getattr(role, key, None) for key in ("element", "layout", "shape", "on_device")]


def _refuse_untold(layout, where):
    if layout.strides and layout.strides[0] == UNTOLD_STRIDE * layout.itemsize:
        raise ValueError(where)


class StandIns:
    def __init__(self, call):
        self.call, self._answers, self._waiting = call, {}, []
        # Two rules with equal arguments are told apart by their order, and scalars come last.
        roles = sorted(call.roles.values(), key=lambda role: isinstance(role, model.Scalar))
        asked = [hook for role in roles for hook in _hooks_of(role)]
        self.hooks = [hook for hook in asked if isinstance(hook, model.Hook)]
        if call.subject.checks_elements:
            self.hooks += call.function.hooks

    def answer(self, hook):
        """Return what a rule will say. Anything but a rule stands for itself."""
        if not isinstance(hook, model.Hook):
            return hook
        if hook not in self._answers:
            self._answers[hook] = self._draw(hook)
        return self._answers[hook]

    def _draw(self, hook):
        draw = self.call.draw
        match hook.when:
            case "element":
                return _ELEMENTS[draw.serial() % len(_ELEMENTS)]
            case "on_device":
                return draw.pick(hook, [False, True])
            case "shape" | "batch":
                return 2 + draw.serial() % 5
            case "layout":
                return _refuse_untold
            case "around":
                return nullcontext()
        return None

    def _agrees(self, name, value):
        if not isinstance(name, str):
            return value == name
        role, step = self.call.roles[name], self.call.steps[name]
        if isinstance(value, array):
            return list(value) == [sample.raw for sample in getattr(step.given, "samples", ())]
        plain = isinstance(role, model.Input | model.Output) and isinstance(role.value, _COMPARABLE)
        sample = step.given or step.result
        if not (plain or isinstance(role, model.Typed)) or value is None or sample is None:
            return True
        number = value.raw if isinstance(value, _support.Handle) else value
        return number in (sample.raw, step.result and step.result.raw)

    def _serve(self, name, *given):
        for hook in [*self._waiting, *self.hooks]:
            if hook.name == name and all(map(self._agrees, hook.arguments, given)):
                if hook in self._waiting:
                    self._waiting.remove(hook)
                self._heard.add(hook)
                return self.answer(hook)
        raise Mismatch(f"the rule {name} was given {given}, which its entry does not name")

    @contextmanager
    def in_place(self):
        self._waiting, self._heard = list(self.hooks), set()
        with ExitStack() as stack:
            for module, name in {(hook.module, hook.name) for hook in self.hooks}:
                rules = import_module(f"cubind._support.rules.{module}")
                stack.enter_context(mock.patch.object(rules, name, partial(self._serve, name)))
            yield

    def check_all_were_asked(self):
        """After a call that succeeded. An empty batch has nothing to ask about its layout."""
        for hook in self.hooks:
            if hook not in self._heard and hook.when != "layout":
                raise Mismatch(f"the rule {hook.name} was not asked about {hook.arguments}")
