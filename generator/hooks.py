"""Find the support functions that specs name as rules."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from inspect import signature
from typing import Any

from cubind._support import rules
from cubind.generator.problems import Place, Problem, did_you_mean

MODULES = sorted(module.name for module in pkgutil.iter_modules(rules.__path__))
"""The modules of `cubind._support.rules`."""


@cache
def _rules() -> dict[str, tuple[str, Any]]:
    known: dict[str, tuple[str, Any]] = {}
    for module in MODULES:
        for name, value in vars(import_module(f"cubind._support.rules.{module}")).items():
            is_function = hasattr(value, "__code__")  # A compiled one has this too.
            if is_function and value.__module__.endswith(f".{module}") and name[0] != "_":
                assert name not in known, f"{module} and {known[name][0]} both define {name}"
                known[name] = module, value
    return known


def find_rule(name: str, arguments: int, place: Place) -> str:
    """Return the module of the rule `name`, which must take this many arguments."""
    known = _rules()
    if name not in known:
        raise Problem(place, f"there is no rule {name}.{did_you_mean(name, known)}")
    module, function = known[name]
    try:
        signature(function).bind(*range(arguments))
    except TypeError as error:
        raise Problem(place, f"the rule {name} cannot be used so: {error}") from None
    return module
