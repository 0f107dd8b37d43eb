"""Resolve a function as a whole: its parameters' roles and defaults, its result and its rules."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import Any

from cubind.generator import ctree, model
from cubind.generator.hooks import find_rule
from cubind.generator.parameters import Parameters
from cubind.generator.roles import resolve_role
from cubind.generator.values import Site
from cubind.generator.workspaces import resolve_workspace


class FunctionResolver(Parameters):
    def resolve(self, function: model.Function) -> model.Function:
        spec, problems = self.spec, self.values.problems
        if spec.skip or spec.manual or self.item.value is None:
            if len(spec.model_fields_set - {"since", "until"}) > 1:
                raise self.problem("`skip` and `manual` stand alone")
            return replace(function, skip=spec.skip, manual=spec.manual)
        if self.function.signature.variadic:
            raise self.problem("a variadic function must be `manual` or `skip`")
        known = len(problems.found)
        # Entries come first, and input arrays before output arrays, which may share their count.
        order = sorted(
            self.sites.values(), key=lambda s: (s.entry is None, s.peek("direction") == "out")
        )
        for site in order:
            if site.name not in self.roles:
                with problems.collect():
                    self.roles[site.name] = resolve_role(self, site)
        if len(problems.found) > known or len(self.roles) < len(self.sites):
            return function
        self._default_byte_counts()
        parameters = []
        for site in self.sites.values():
            with problems.collect():
                parameters.append(self._parameter(site))
        self._check_defaults_trail(parameters)
        for key in ("log_of", "calls_back"):
            if name := getattr(spec, key):
                self.refer(key, name)
        if spec.launches and not (spec.on_default_stream or self.has_queue()):
            raise self.problem("`launches` needs a `queue`, or `on_default_stream`", "launches")
        return replace(
            function,
            parameters=tuple(parameters),
            result=self._result(),
            false_on=self.values.constant(spec.false_on, function.place) if spec.false_on else None,
            launches=spec.launches,
            on_default_stream=spec.on_default_stream,
            log_of=spec.log_of,
            log_from=self.call(spec.log_from, "log_from") if spec.log_from else None,
            calls_back=spec.calls_back,
            hooks=tuple(
                hook for when in ("before", "around", "after") for hook in self._hooks(when)
            ),
        )

    def _result(self) -> Any:
        result = self.function.signature.result
        status = self.values.spec.library.status
        spellings = {*ctree.typedef_names(result), ctree.spell(result).removeprefix("enum ")}
        if spellings & {status.type, status.ctype} and not self.spec.returns:
            return "status"
        if result == ctree.VOID and not self.spec.returns:
            return "void"
        site = Site(
            f"{self.function.name}.returns", result, self.spec.returns, self.item.source / "returns"
        )
        value = self.values.value(site)
        site.finish()
        if isinstance(value, model.Struct):
            self.values.by_value.add(value.name)
        if isinstance(value, model.Reference):
            raise site.problem("`items` is only for fields and arrays")
        return value

    def _hooks(self, when: str) -> list[model.Hook]:
        hooks = []
        for name, arguments in getattr(self.spec, when).items():
            count, place = len(arguments) + (when != "after"), (self.item.source / when).place
            module = find_rule(name, count, place)
            for argument in arguments:
                if isinstance(argument, str):
                    self.refer(when, argument)
            hooks.append(model.Hook(when, module, name, tuple(arguments)))
        return hooks

    def _default_byte_counts(self) -> None:
        for name, role in list(self.roles.items()):
            match role:
                case model.Input(model.Memory(space="host"), extent=(("width", str(size)),)):
                    count = self.roles[size.partition(".")[0]]
                    if isinstance(count, model.Input) and isinstance(count.value, model.Number):
                        self.roles[size] = model.ByteCount(count.value, name)

    def _parameter(self, site: Site) -> model.Parameter:
        role = self.roles[site.name]
        holds = isinstance(
            role,
            model.Typed
            | model.Attribute
            | model.StructInput
            | model.ArrayInput
            | model.Callback
            | model.Options,
        ) or (isinstance(role, model.Input) and isinstance(role.value, model.Handle | model.Memory))
        writes = isinstance(role, model.Output) or (
            isinstance(role, model.StructInput) and role.completed
        )
        writes |= isinstance(role, model.Scalar) and role.direction != "in"
        keep = self.sibling(site, "keep") if holds else None
        parameter = model.Parameter(
            name=site.name,
            role=role,
            place=site.place,
            default=self._default(site, role)
            if site.has("default") and model.in_signature(role)
            else None,
            keep=keep,
            keep_at=self.sibling(site, "at") if keep else None,
            failure=writes and (site["failure"] or site["direction"] == "error"),
            remember=self._remembered(site),
            note=site["note"],
            workspace=resolve_workspace(self, site),
        )
        site.finish()
        return parameter

    def _remembered(self, site: Site) -> tuple[str, str] | None:
        if not site.has("remember"):
            return None
        holder, _, name = self.sibling(site, "remember").partition(".")
        if not name or not getattr(getattr(self.roles[holder], "value", None), "descriptor", False):
            raise site.problem("`remember` takes a Descriptor and a setting, as in handle.stream")
        return holder, name

    def _default(self, site: Site, role: model.Role) -> model.Default:
        default = site["default"]
        if default is None:
            optional = model.Scalar | model.Options | model.KernelArguments | model.Extra
            if not (isinstance(role, optional) or getattr(role, "nullable", False)):
                raise site.problem("`default: null` needs `nullable`")
        elif default == "allocating":
            if not any(isinstance(r, model.Input) and r.releases for r in self.roles.values()):
                raise site.problem("`default: allocating` is for the stream of a release")
        elif not isinstance(role, model.Input) or not isinstance(
            role.value, model.Number | model.Member
        ):
            raise site.problem("only a number or an enum has such a `default`")
        elif isinstance(default, str):
            enum = role.value.enum if isinstance(role.value, model.Member) else None
            if enum is None or default not in dict(self.values.names.enums[enum].members):
                raise site.problem(f"the default {default} is not a member of its enum")
            return model.Default(default, enum)
        return model.Default(default)

    def _check_defaults_trail(self, parameters: list[model.Parameter]) -> None:
        listed = [
            p
            for p in parameters
            if model.in_signature(p.role) and not isinstance(p.role, model.ByteCount)
        ]
        for first, second in pairwise(listed):
            if first.default and not second.default:
                raise self.sites[first.name].problem(
                    f"has a default, but {second.name} after it has none"
                )
