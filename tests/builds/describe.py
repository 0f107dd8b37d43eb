"""Print what introspection shows of the public names of some packages, as JSON."""

import inspect
import json
import sys
import traceback
from contextlib import suppress
from importlib import import_module

from cubind import _compiled, driver


def described(thing):
    signature = None
    with suppress(TypeError, ValueError):
        signature = str(inspect.signature(thing))
    return [signature, inspect.getdoc(thing)]


def names_in(package):
    for name in package.__all__:
        thing = getattr(package, name)
        if callable(thing) and getattr(thing, "__module__", "").startswith("cubind"):
            yield name, [*described(thing), thing.__name__, thing.__module__]
        if isinstance(thing, type) and not issubclass(thing, int | tuple | Exception):
            for member, value in inspect.getmembers(thing, callable):
                if not member.startswith("_"):
                    yield f"{name}.{member}", described(value)
            for member, value in inspect.getmembers(thing, inspect.isdatadescriptor):
                if not member.startswith("_") and member != "raw" and hasattr(value, "__doc__"):
                    yield f"{name}.{member}", value.__doc__


def frames():
    try:
        driver.cuDeviceGet("zero")
    except TypeError as error:
        found = traceback.extract_tb(error.__traceback__)[1:]
    return [(frame.filename.rpartition("cubind/")[2], frame.lineno, frame.line) for frame in found]


report = {package: dict(names_in(import_module(f"cubind.{package}"))) for package in sys.argv[1:]}
report |= {"frames": frames(), "compiled": bool(_compiled.modules_of("driver"))}
json.dump(report, sys.stdout)
