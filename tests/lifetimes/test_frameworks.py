"""Launches on other libraries' arrays, whichever way those are read."""

import gc
import sys
import weakref
from functools import partial

import pytest
from numpy.testing import assert_array_equal

from cubind import gpu
from cubind.gpu.module import Module, _entry
from cubind.gpu.program import Compiled
from tests.lifetimes import frameworks
from tests.lifetimes.computer import load_mix

_MAKERS = {
    "torch": frameworks.torch,
    "torch without a table": partial(frameworks.torch, with_table=False),
    "cupy": frameworks.cupy,
}


@pytest.fixture(params=_MAKERS)
def library(request, computer, monkeypatch):
    """Its current stream is one that cubind did not make."""
    module, stream = _MAKERS[request.param](), [0]
    computer.cuStreamCreate(stream, 1)
    module.current = stream[0]
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return module


@pytest.fixture
def mix(computer):
    return load_mix(gpu.Device(0))


def values(computer, array):
    return computer.bytes_at(array.memory.address, array.nbytes).view("u4")


def test_a_launch_goes_to_the_current_stream_and_holds_nothing(computer, library, mix):
    x, y = library.Array(4), library.Array(4)
    values(computer, x)[:], values(computer, y)[:] = 3, 1
    mix[1, 1](y, x, 4, 2)
    assert any(work.action for work in computer.things[library.current].queue)
    memory, gone = x.memory, weakref.ref(x)
    del x
    gc.collect()
    assert gone() is None
    computer.finish()
    assert_array_equal(values(computer, y), 31 + 3 + 2)
    memory.close()


def test_another_stream_is_ordered_with_it_in_both_directions(computer, library, mix):
    x, y, aside = library.Array(4), library.Array(4), gpu.Device(0).stream()
    values(computer, x)[:], values(computer, y)[:] = 0, 0
    for salt, stream in enumerate([None, aside, None], 1):
        mix[1, 1, stream](y, x, 4, salt)
    computer.reach(computer.things[library.current].queue[-1])
    assert_array_equal(values(computer, y), (1 * 31 + 2) * 31 + 3)


def test_the_slow_protocol_is_asked_only_where_there_is_no_other(computer, library, mix, request):
    x = library.Array(4)
    mix[1, 1](x, x, 4, 0)
    computer.finish()
    assert x.asked_slowly == ("without" in request.node.name)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"dtype": "f4"}, TypeError, "uint32, not float32"),
        ({"step": 2}, ValueError, r"C-contiguous, but has strides \(8,\)"),
        ({"device": 1}, ValueError, r"arguments\[1\].* is on device 1"),
    ],
)
def test_an_array_that_does_not_fit_is_refused(computer, library, mix, keywords, error, message):
    with pytest.raises(error, match=message):
        mix[1, 1](library.Array(4), library.Array(4, **keywords), 4, 0)
    assert "cuLaunchKernel" not in computer.calls


@pytest.mark.parametrize("library", ["torch", "torch without a table"], indirect=True)
@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("conjugated", True, "conjugated"), ("nbytes", 8, "resized to 8")],
)
def test_a_tensor_that_is_not_what_it_seems_is_refused(library, mix, name, value, message):
    x = library.Array(4)
    setattr(x, name, value)
    with pytest.raises(ValueError, match=message):
        mix[1, 1](x, x, 4, 0)


@pytest.mark.parametrize("variables", [[], ["total"]])
def test_on_the_legacy_stream_only_a_module_with_variables_needs_an_event(
    computer, library, variables
):
    library.current = 0
    compiled = Compiled(b"any module", [_entry("_Z3mixPjPKjjj")], variables, "")
    mix, x = Module._compiled(gpu.Device(0), None, compiled).kernel("mix"), library.Array(4)
    mix[1, 1](x, x, 4, 0)
    assert ("cuEventRecord" in computer.calls) == bool(variables)
    computer.finish()
