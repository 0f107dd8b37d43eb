"""Note each public wrapper that returns to code outside cubind, in a file that a test names."""

import os
import sys
from functools import cache, wraps

VARIABLE = "CUBIND_TEST_CALLS"


def install():
    """Record the wrappers of every module of bindings that is imported from now on."""
    from cubind._support.core.library import Library

    instrument = Library.instrument

    @wraps(instrument)
    def instrument_and_record(library, namespace, *arguments, **keywords):
        instrument(library, namespace, *arguments, **keywords)
        recorded = cache(lambda function: _recorded(library, function))  # aliases stay identical
        for name in namespace["__all__"]:
            if callable(namespace[name]) and not isinstance(namespace[name], type):
                namespace[name] = recorded(namespace[name])

    Library.instrument = instrument_and_record


def chosen_file(library):
    """This tells a stand-in apart. The loaded path does not: PyTorch brings its own runtime."""
    return repr(os.environ.get(library.variable))


def _recorded(library, function):
    noted_in = None

    @wraps(function)
    def call(*arguments, **keywords):
        nonlocal noted_in
        result = function(*arguments, **keywords)
        path = os.environ.get(VARIABLE)
        if path and path != noted_in:
            caller = sys._getframe().f_back
            if not (caller and caller.f_globals.get("__name__", "").startswith("cubind.")):
                noted_in = path
                with open(path, "a") as calls:
                    calls.write(f"{library.package} {function.__name__} {chosen_file(library)}\n")
        return result

    return call
