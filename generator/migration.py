"""Rewrite, in memory, what the first release's specs said in ways that have since changed.

Those specs are format 1 as well, so each old form is known by its own shape. An entry keeps its
source, and what is wrong with an old rule is reported here, at that rule's line.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

from cubind.generator import ctree
from cubind.generator.problems import Problem, Problems, did_you_mean
from cubind.generator.schema import FunctionSpec, HandleSpec
from cubind.generator.spec import Item, Source, Spec, load_library
from cubind.generator.values import Values

# The generator now asks for `single` on these outputs, since their types suggest an array.
_SINGLE = {
    "curandGetDirectionVectors32": "vectors",
    "curandGetDirectionVectors64": "vectors",
    "ncclParamGetI8": "out",
    "ncclParamGetU8": "out",
}

# An `Event` knows where it was last recorded, so every function that records one has to tell it.
_RECORDING = {
    "cuEventRecord": ("around", "recording_event", ["hEvent", "hStream"]),
    "cuEventRecordWithFlags": ("around", "recording_event", ["hEvent", "hStream"]),
    "cuCtxRecordEvent": ("after", "recorded_elsewhere", ["hEvent"]),
    "cuGreenCtxRecordEvent": ("after", "recorded_elsewhere", ["hEvent"]),
    "cudaExecutionCtxRecordEvent": ("after", "recorded_elsewhere", ["event"]),
}

_STAGE = re.compile(r"(_preprocess|_analysis|_convert|ByRow|ByColumn|Host)$")


def migrate_library(spec: Spec, own_driver: Path, problems: Problems) -> None:
    """Give a driver without `facts` those of cubind's own, and make its events `Event`s."""
    library = spec.library
    if not library.provides_driver or "facts" in library.model_fields_set:
        return
    handles = dict(library.handles)
    if "CUevent" in handles and handles["CUevent"].base == "Handle":
        handles["CUevent"] = HandleSpec(base="Event")
    facts = load_library(own_driver, problems).library.facts
    spec.library = library.model_copy(update={"facts": facts, "handles": handles})


def migrate_functions(values: Values) -> None:
    """Migrate the functions that will be bound. If that fails, the entry becomes invalid."""
    functions = values.spec.functions
    for name, item in functions.items():
        if name in values.header.functions and name not in values.left_out:
            functions[name] = replace(item, value=None)
            with values.problems.collect():
                functions[name] = migrated(values, name, item)


def migrated(values: Values, name: str, item: Item[FunctionSpec]) -> Item[FunctionSpec]:
    """Return a function's entry in today's form."""
    value = item.value
    if value is None or value.skip or value.manual:
        return item
    if name in _SINGLE or name in _RECORDING or _OLD_RULES.keys() & {*value.before, *value.after}:
        return replace(item, value=_Migration(values, name, item.source).run(value))
    return item


class _Migration:
    """One function's entry, as plain data. Each old rule has a method that takes its arguments."""

    def __init__(self, values: Values, name: str, source: Source) -> None:
        self.values, self.header, self.name, self.source = values, values.header, name, source
        self.types = {p.name: p.type for p in self.header.functions[name].signature.parameters}
        self.data: dict[str, Any] = {}
        self.when = self.rule = ""

    def run(self, value: FunctionSpec) -> FunctionSpec:
        self.data = value.model_dump(exclude_unset=True)
        for when in ("before", "after"):
            for rule, arguments in getattr(value, when).items():
                if rule in _OLD_RULES:
                    self.when, self.rule = when, rule
                    self.convert(arguments)
        output = self.data.get(_SINGLE.get(self.name, ""), {})
        if output.get("direction") == "out" and not output.keys() & {"length", "capacity"}:
            output.setdefault("single", True)
        if self.name in _RECORDING and not value.twin:
            when, rule, arguments = _RECORDING[self.name]
            self.data.setdefault(when, {}).setdefault(rule, arguments)
        return FunctionSpec.model_validate(self.data)

    def convert(self, arguments: list[Any]) -> None:
        if self.rule == "fft_executing" and len(arguments) != 1:
            return  # The rule still exists, with a second argument.
        method = _OLD_RULES[self.rule]
        try:
            signature(method).bind(self, *arguments)
        except TypeError as error:
            raise self.problem(f"cannot be used so: {error}") from None
        for name in arguments:
            if isinstance(name, str) and name not in self.types:
                hint = did_you_mean(name, self.types)
                raise self.problem(f"names {name}, which is not a parameter.{hint}")
        method(self, *arguments)

    def problem(self, message: str) -> Problem:
        place = (self.source / self.when / self.rule).place
        return Problem(place, f"{self.name}: the rule {self.rule} {message}")

    def drop(self) -> None:
        del self.data[self.when][self.rule]

    def rename(self, rule: str, *arguments: Any) -> None:
        """Replace the old rule, keeping the order in which the rules run."""
        self.data[self.when] = dict(
            (rule, list(arguments)) if name == self.rule else (name, given)
            for name, given in self.data[self.when].items()
        )

    def around(self) -> dict[str, Any]:
        rules: dict[str, Any] = self.data.setdefault("around", {})
        return rules

    def entry(self, name: Any) -> dict[str, Any]:
        if name not in self.types:
            raise self.problem(f"needs a parameter, not {name}")
        entry: dict[str, Any] = self.data.setdefault(
            name + "_" * (name in FunctionSpec.model_fields), {}
        )
        return entry

    def may_join_capture(self, stream: Any) -> None:
        events = [
            name
            for name, ctype in self.types.items()
            if {"CUevent", "cudaEvent_t"}.intersection(ctree.typedef_names(ctype))
        ]
        if len(events) != 1:
            raise self.problem("is now waiting_for_event, which needs one event among the inputs")
        self.drop()
        self.around()["waiting_for_event"] = [stream, events[0]]

    def launching_graph(self, executable: Any, stream: Any) -> None:
        """Queuing a graph now checks it."""
        self.drop()
        self.entry(stream)["queue"] = True

    def sp_plan_usable(self, plan: Any) -> None:
        """The plan stands in for the buffer, unless `sp_plan_queued` names one."""
        self.drop()
        self.around().setdefault("sp_plan_running", [plan, plan])

    def sp_plan_queued(self, plan: Any, buffer: Any) -> None:
        self.drop()
        self.around()["sp_plan_running"] = [plan, buffer]

    def fft_executing(self, plan: Any) -> None:
        """The old rule took the type of transform from the end of the function's name."""
        kind = self.header.values.get(f"CUFFT_{self.name[-3:]}")
        if kind is None:
            raise self.problem("needs the number of the function's cufftType after the plan")
        self.rename("fft_executing", plan, kind)

    def lt_vectors_fit(self, descriptor: Any, alpha: Any, beta: Any, a: Any, d: Any) -> None:
        """A function without a layout of C has that of D for both."""
        c = "Cdesc" if "Cdesc" in self.types else d
        self.rename("lt_operands_fit", descriptor, alpha, beta, a, c, d)

    def buffer_fits(self, buffer: Any, unit: Any, handle: Any, *rest: Any) -> None:
        """A `workspace` counts in the buffer's elements, so that must be the unit."""
        pointer = ctree.bare(self.types.get(buffer, ctree.VOID))
        if isinstance(pointer, ctree.Pointer) and unit != ctree.size_of(pointer.target):
            raise self.problem(f"is now `workspace`, whose unit is an element of {buffer}")
        self.workspace(buffer, handle, *rest)

    def workspace(self, buffer: Any, handle: Any, *rest: Any) -> None:
        """The old rules found the query by its name, and gave it their arguments in order."""
        stem = f"{_STAGE.sub('', self.name)}_bufferSize"
        for query in (stem, f"{stem}Ext", f"{stem}Host"):
            item = self.values.spec.functions.get(query)
            if query in self.header.functions and item and item.value and not item.value.skip:
                outputs = {n for n, entry in item.value.entries.items() if entry.direction == "out"}
                break
        else:
            raise self.problem(f"needs the size query {stem}, which is not bound")
        parameters = self.header.functions[query].signature.parameters
        inputs, given = [p.name for p in parameters if p.name not in outputs], [handle, *rest]
        fits = len(given) <= len(inputs) and all(isinstance(name, str) for name in given)
        if query in self.values.left_out:
            given = []  # The query has changed, so this function is left out with it.
        elif not fits:
            raise self.problem(f"must name a parameter for each of {', '.join(inputs)}")
        self.drop()
        arguments = dict(zip(inputs, given, strict=False))
        self.entry(buffer)["workspace"] = {"query": query, "arguments": arguments}


_OLD_RULES: dict[str, Callable[..., None]] = {
    "may_join_capture": _Migration.may_join_capture,
    "launching_graph": _Migration.launching_graph,
    "sp_plan_usable": _Migration.sp_plan_usable,
    "sp_plan_queued": _Migration.sp_plan_queued,
    "fft_executing": _Migration.fft_executing,
    "lt_vectors_fit": _Migration.lt_vectors_fit,
    "buffer_fits": _Migration.buffer_fits,
    "la_lu_workspace_fits": _Migration.workspace,
    "sp_dot_buffer_fits": _Migration.workspace,
}
