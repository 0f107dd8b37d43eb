"""A function's parameters with their entries, and the ways in which they name each other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cubind.generator import ctree, model
from cubind.generator.ctree import bare
from cubind.generator.problems import Problem, did_you_mean
from cubind.generator.schema import FunctionSpec
from cubind.generator.spec import Item
from cubind.generator.values import Site, Values, is_integer, number_of


class Parameters:
    def __init__(
        self,
        values: Values,
        structs: Mapping[str, model.StructType],
        function: ctree.Function,
        item: Item[FunctionSpec],
    ) -> None:
        self.values, self.structs, self.function, self.item = values, structs, function, item
        self.spec = item.value or FunctionSpec()
        self.sites = {
            member.name: values.site(
                f"{function.name}.{member.name}",
                member.type,
                self.spec.entries.get(member.name),
                item.source / member.name,
            )
            for member in function.signature.parameters
        }
        self.roles: dict[str, model.Role] = {}
        """Filled ahead for a parameter that another one's entry explains."""

    def problem(self, message: str, key: str | None = None) -> Problem:
        return Problem((self.item.source / key).place, f"{self.function.name}: {message}")

    def refer(self, key: str, name: str) -> None:
        if name not in self.sites:
            raise self.problem(
                f"`{key}` names {name}, which is not a parameter.{did_you_mean(name, self.sites)}",
                key,
            )

    def has_queue(self) -> bool:
        return any(site.peek("queue") for site in self.sites.values())

    def sibling(self, site: Site, key: str) -> Any:
        site.refer(key, site[key], self.sites)
        return site[key]

    def explain(self, site: Site, key: str, role: model.Role) -> None:
        """Give the parameter that `key` names its role."""
        other = self.sites[self.sibling(site, key)]
        if other.entry is not None and other.entry.model_fields_set - {"default"}:
            raise other.problem(f"has an entry, but is also the `{key}` of {site.name}")
        self.roles[other.name] = role

    def counter(self, site: Site, key: str) -> tuple[model.Number, bool]:
        """Return the type of the count that `key` names, and whether it is passed by address."""
        if not isinstance(site.require(key), str):
            raise site.problem(f"`{key}` must name a parameter")
        ctype = self.sites[self.sibling(site, key)].type
        pointer = bare(ctype)
        target = pointer.target if isinstance(pointer, ctree.Pointer) else ctype
        if not is_integer(target):
            raise site.problem(f"`{key}` names {site[key]}, which is not an integer")
        return number_of(target), target is not ctype

    def call(self, name: str, key: str) -> model.Call:
        """Resolve a call of another function, with the parameters of the same names."""
        item, other = self.values.spec.functions.get(name), self.values.header.functions.get(name)
        if item is None or other is None or item.topic != self.item.topic:
            raise self.problem(f"`{key}` names {name}, which is not a function of this topic", key)
        entries = item.value.entries if item.value else {}
        names = [parameter.name for parameter in other.signature.parameters]
        inputs = [name for name in names if name not in entries or entries[name].direction != "out"]
        for parameter in inputs:
            self.refer(key, parameter)
        return name, tuple(inputs)
