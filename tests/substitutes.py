"""Put a Python function in the place of a C library, behind real function pointers.

Compiled wrappers call through the same pointers, so both builds run the same tests.
"""

import ctypes
import re
import traceback
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import cffi

from cubind._support.core.calls import redirect

ffi = cffi.FFI()
_GENERATED = Path(__file__).parents[1] / "generated/cubind"
_UNKNOWN_ERROR = 999


class Word(int):
    """An argument. If it is the address of an output or of a mode, `word[0]` is what is there."""

    def __getitem__(self, index):
        return ctypes.c_uint32.from_address(self).value

    def __setitem__(self, index, value):
        # Outputs start as zero, and only those of 64 bits are given larger values.
        kind = ctypes.c_uint64 if value >> 32 else ctypes.c_uint32
        kind.from_address(self).value = value


@cache
def _signatures(library):
    text = (_GENERATED / library / "calls.cdef").read_text()
    found = re.findall(r"^(.*) (\w+)(\(.*\));$", text, re.MULTILINE)
    return {symbol: f"{result}(*){parameters}" for result, symbol, parameters in found}


def finder(library, dispatch, errors):
    """`dispatch` is given the symbol and the arguments. What it raises is added to `errors`."""

    def call(symbol, *arguments):
        try:
            return dispatch(symbol, *(Word(a) if type(a) is int else a for a in arguments))
        except Exception:
            errors.append(traceback.format_exc())
            return _UNKNOWN_ERROR

    @cache
    def find(symbol):
        signature = _signatures(library).get(symbol)  # One that takes a struct by value has none.
        function = partial(call, symbol)
        return ffi.callback(signature, function) if signature else function

    return find


@contextmanager
def redirected(calls, find):
    old = redirect(calls, find)
    try:
        yield
    finally:
        redirect(calls, old)
