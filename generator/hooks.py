"""Find the support functions that specs name as rules."""

from __future__ import annotations

from importlib import import_module
from inspect import isfunction, signature

from cubind.generator.problems import Place, Problem, did_you_mean

MODULES = ("rules", "extents", "runtime_rules")
"""The modules of `cubind._support` that hold rules."""


def find_rule(name: str, arguments: int, place: Place) -> str:
    """Return the module of the rule `name`, which must take this many arguments."""
    known = {}
    for module in MODULES:
        namespace = vars(import_module(f"cubind._support.{module}"))
        for key, value in namespace.items():
            if isfunction(value) and value.__module__.endswith(f".{module}") and key[0] != "_":
                known[key] = module, value
    if name not in known:
        raise Problem(place, f"there is no rule {name}.{did_you_mean(name, known)}")
    module, function = known[name]
    try:
        signature(function).bind(*range(arguments))
    except TypeError as error:
        raise Problem(place, f"the rule {name} cannot be used so: {error}") from None
    return module
