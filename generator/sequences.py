"""The roles of parameters that are arrays, attributes or lists of options."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from cubind.generator import ctree, model
from cubind.generator.ctree import bare
from cubind.generator.ownership import ownership
from cubind.generator.parameters import Parameters
from cubind.generator.tables import resolve_table, selector_enum
from cubind.generator.values import Site, is_byte

_CAPACITIES = ("query", "caller", "lent")


def array_input(function: Parameters, site: Site, pointer: ctree.Pointer) -> model.ArrayInput:
    item, length = function.values.value(site, pointer.target), site.require("length")
    role = model.ArrayInput(
        item, length, site["less"], site["nullable"], site["direction"] == "inout"
    )
    if role.completed and not isinstance(item, model.Struct):
        raise site.problem("only an array of structs can be `inout`")
    if isinstance(length, str):
        number, by_address = function.counter(site, "length")
        if by_address:
            raise site.problem(f"the count of an input, {length}, cannot be a pointer")
        if length not in function.roles:
            function.explain(site, "length", model.Length(number, site.name, role.less))
    return (
        replace(role, sizes=function.sibling(site, "size"))
        if isinstance(item, model.Memory)
        else role
    )


def array_output(function: Parameters, site: Site, pointer: ctree.Pointer) -> model.ArrayOutput:
    capacity = site["capacity"]
    measured = isinstance(capacity, str) and capacity not in _CAPACITIES and not site.has("length")
    length = 0 if measured else site.require("length")
    target = (
        function.values.pointee(site, pointer.target).target
        if capacity == "lent"
        else pointer.target
    )
    form: Literal["list", "text", "bytes"] = "list"
    item: model.Value = model.Number("uint", 1)
    if is_byte(target):
        form = "text" if site["string"] else "bytes"
    else:
        item = function.values.value(site, target)
    if isinstance(length, str):
        number, by_address = function.counter(site, "length")
        if capacity is not None:
            if capacity in _CAPACITIES and not by_address:
                raise site.problem(f"`capacity: {capacity}` needs {length} to be a pointer")
            named = isinstance(capacity, str) and capacity not in _CAPACITIES
            arguments = function.call(capacity, "capacity")[1] if named else ()
            function.explain(
                site, "length", model.Capacity(number, capacity, by_address, arguments)
            )
        elif by_address:
            raise site.problem("needs its `capacity`")
    elif capacity is not None and not measured:
        raise site.problem("a fixed `length` has no `capacity`")
    if site.has("filled"):
        function.explain(
            site, "filled", model.Capacity(function.counter(site, "filled")[0], "lent", True)
        )
    owner, beside = function.sibling(site, "owner"), function.sibling(site, "beside")
    if isinstance(item, model.Handle) and (owner or beside):
        item = replace(item, part=True)
    return model.ArrayOutput(
        item,
        length,
        form,
        per=function.sibling(site, "per"),
        lent=capacity == "lent",
        filled=site["filled"],
        ownership=ownership(function, site, target)
        if isinstance(item, model.Handle) and site.has("release")
        else None,
        measured_by=function.call(capacity, "capacity") if measured else None,
        owner=owner,
        beside=beside,
        optional=capacity is None and site["nullable"],
    )


def options(function: Parameters, site: Site) -> model.Options:
    enum = selector_enum(function.values, site, function.values.pointee(site).target)
    table = resolve_table(function.values, site, enum, options=True)
    function.explain(site, "values", model.Supplied(site.name, "values"))
    function.explain(
        site, "length", model.Supplied(site.name, "count", function.counter(site, "length")[0])
    )
    return model.Options(table.name, enum, site["log"])


def attribute(function: Parameters, site: Site) -> model.Role:
    selector = function.sites[function.sibling(site, "selector")]
    direction, target = site.require("direction"), function.values.pointee(site)
    if direction not in ("in", "out", "value") or (direction == "out" and target.const):
        raise site.problem(f"`direction: {direction}` contradicts its type")
    owner = function.sibling(site, "owner") if direction == "out" else None
    if site.has("length"):
        enum = selector_enum(function.values, selector, function.values.pointee(selector).target)
        table = resolve_table(function.values, site, enum)
        function.explain(site, "selector", model.Selectors(table.name, enum))
        function.explain(
            site,
            "length",
            model.Supplied(selector.name, "count", function.counter(site, "length")[0]),
        )
        if site.has("size"):
            function.explain(site, "size", model.Supplied(selector.name, "sizes"))
        return model.Attributes(selector.name, owner)
    record = bare(target.target)
    union = (
        function.structs[function.values.names.types[record]]
        if isinstance(record, ctree.Record)
        else None
    )
    table = resolve_table(function.values, site, selector_enum(function.values, selector), union)
    if site.has("size"):
        function.explain(
            site, "size", model.Supplied(site.name, "size", *function.counter(site, "size"))
        )
    if site.has("filled"):
        function.explain(
            site, "filled", model.Capacity(function.counter(site, "filled")[0], "lent", True)
        )
    if many := direction == "in" and site.has("count"):
        function.explain(
            site, "count", model.Supplied(site.name, "count", function.counter(site, "count")[0])
        )
    structs = any(isinstance(value, model.Struct) for _, value in table.cases)
    return model.Attribute(table.name, selector.name, direction, owner, structs, many)
