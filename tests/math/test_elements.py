"""Element types, strides and scalars, on made-up device arrays."""

import array
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from cubind._support.core.native import bytes_at
from cubind._support.memory import elements
from cubind._support.memory.scalars import Scalar
from cubind._support.memory.shapes import require_no_untold_gaps
from cubind._support.memory.typestrs import item_size
from cubind._support.rules.math import data_type
from cubind.driver import CUdeviceptr
from cubind.gpu import Array


def device_array(typestr="f4", shape=(4,), strides=None, dtype=None):
    interface = {"data": (1 << 40, False), "shape": shape, "strides": strides, "version": 3}
    interface["typestr"] = f"<{typestr}"
    return SimpleNamespace(__cuda_array_interface__=interface, dtype=dtype)


@pytest.mark.parametrize(
    ("given", "element"),
    [
        ("i4", "u4"),
        ("u8", "i8"),
        ("b1", "u1"),
        ("u2", "bfloat16"),
        ("V1", "float8_e5m2"),
        ("f2", "V2"),
        ("bfloat16", "V2"),
        ("f4*", "u8"),
        (None, "f4"),
        ("f8", None),
    ],
)
def test_some_types_stand_for_others(given, element):
    assert elements.require_element(given, element, "x") is None


@pytest.mark.parametrize(
    ("given", "element"),
    [
        ("f8", "f4"),
        ("i4", "f4"),
        ("i8", "i4"),
        ("u1", "i1"),
        ("f8", "c8"),
        (">f4", "f4"),
        ("f2", "bfloat16"),
        ("bfloat16", "f2"),
        ("float8_e5m2", "float8_e4m3fn"),
        ("f4", "V2"),
        ("f4*", "f8"),
        ("O", "f8"),
    ],
)
def test_others_do_not(given, element):
    with pytest.raises(TypeError, match="x must hold"):
        elements.require_element(given, element, "x")


def test_an_eight_bit_float_is_known_by_its_name():
    tensor = device_array("V1", dtype="torch.float8_e4m3fn")
    assert elements.typed_device(tensor, "x", data_type(28)).nbytes == 4
    with pytest.raises(TypeError, match="must hold float8_e5m2, not float8_e4m3fn"):
        elements.typed_device(tensor, "x", data_type(29))


@pytest.mark.parametrize(
    ("shape", "strides", "steps", "nbytes"),
    [
        ((3, 5), (4, 12), (), 60),
        ((3, 5), (4, 32), (8,), 140),
        ((5,), (8,), (-2,), 36),
        ((2, 3, 5), (400, 4, 32), (8, 100), 540),
        ((7, 5), (0, 4), (5, 0), 20),
        ((5,), (12,), None, 52),
    ],
)
def test_gaps_pass_only_if_the_call_is_told_of_them(shape, strides, steps, nbytes):
    given = device_array(shape=shape, strides=strides)
    assert elements.typed_device(given, "x", "f4", steps=steps).nbytes == nbytes
    if steps:
        with pytest.raises(ValueError, match="not told of"):
            elements.typed_device(given, "x", "f4", steps=(1, 7))


def accepts(view, steps, increment):
    given = device_array(shape=view.shape, strides=view.strides)
    try:
        elements.typed_device(given, "x", "f4", steps=steps, increment=increment)
    except ValueError:
        return False
    return True


GRID = np.zeros((6, 8, 10), "f4")


@pytest.mark.parametrize(
    ("view", "steps", "increment", "accepted"),
    [
        (GRID[0, 0, ::2], [4], True, True),
        (GRID[0, 0, ::2], [-4], True, True),
        (GRID[0, 0, ::2], [3], True, False),
        (GRID[0, 0, ::2], [4], False, False),
        (GRID[0, :, ::2], [4], True, True),
        (GRID[0, :, :8:2], [4], True, False),
        (GRID[0, :4, :4], [11], True, True),
        (GRID[0, :6, :3], [11], True, False),
        (GRID[0, :, :3], [20], False, True),
        (GRID[0, :, :3], [15], False, False),
        (GRID[0, ::2, ::2], [20], False, False),
        (GRID[:, :4, :3], [20, 160], False, True),
        (GRID[:, :, :3], [3, 80], False, False),
        (GRID[:, :4, :3], [10, 120], False, False),
        (GRID[:, 0, ::2], [4, 160], True, True),
        (GRID[0, :, ::2], [4, 11], True, False),
    ],
)
def test_a_longer_step_passes_if_it_lands_on_the_view(view, steps, increment, accepted):
    assert accepts(view, steps, increment) is accepted


def test_a_view_from_cubind_gpu_is_judged_by_its_own_strides():
    whole = Array._over(SimpleNamespace(ordinal=0), CUdeviceptr(1 << 40), (8,), np.dtype("f4"))
    assert elements.typed_device(whole[::2], "x", "f4", steps=(2,)).address == whole.address
    with pytest.raises(ValueError, match="not told of"):
        elements.typed_device(whole[::2], "x", "f4", steps=(1,))
    dense = partial(require_no_untold_gaps, ())
    assert elements.typed_device(whole[:4], "x", "f4", layout=dense).nbytes == 16
    with pytest.raises(ValueError, match="not told of"):  # the same shape as what just passed
        elements.typed_device(whole[::2], "x", "f4", layout=dense)


def test_a_layout_rule_sees_dense_arrays_too():
    seen = []
    elements.typed_device(device_array(), "x", "f4", layout=lambda found, _: seen.append(found))
    assert [found.shape for found in seen] == [(4,)]


@pytest.mark.parametrize("given", [np.ones(3), array.array("d", [1, 1, 1])])
def test_host_memory_has_an_element_type(given):
    assert elements.typed_host(given, "x", "f8").nbytes == 24
    with pytest.raises(TypeError, match="must hold float32, not float64"):
        elements.typed_host(given, "x", "f4")


def test_host_memory_may_be_in_fortran_order_or_plain_bytes():
    given = np.ones((2, 3), order="F")
    assert elements.typed_host(given, "x", "f8").address == given.ctypes.data
    assert elements.typed_host(bytes(8), "x", "f8").nbytes == 8


def factor(value, element):
    """Return the bytes that C is given for a number."""
    scalar = Scalar(value, "alpha", element, on_device=False)
    return bytes_at(scalar.address, item_size(element))


@pytest.mark.parametrize("element", ["f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("value", [3, -0.1, np.float32(0.5), float("inf"), float("nan")])
def test_a_real_number_is_packed_as_numpy_does(element, value):
    assert factor(value, element) == np.array(value, element).tobytes()


@pytest.mark.parametrize(
    ("value", "bits"), [(1 + 2**-8, 0x3F80), (1 + 3 * 2**-8, 0x3F82), (float("-inf"), 0xFF80)]
)
def test_a_bfloat16_is_rounded_to_even(value, bits):
    assert factor(value, "bfloat16") == np.uint16(bits).tobytes()


@pytest.mark.parametrize(
    ("element", "value"),
    [("f2", 7e4), ("bfloat16", 3.4e38), ("f4", 1e39), ("c8", 1e39j), ("i4", 2**31)],
)
def test_a_number_never_overflows_silently(element, value):
    with pytest.raises(OverflowError, match="alpha"):
        factor(value, element)


def test_a_counted_result_is_a_list_even_of_one():
    assert Scalar(np.ones(1), "x", "f4", False, 1, direction="inout").load() == [1.0]


@pytest.mark.parametrize(
    ("value", "bits"), [(1 + 2**-8 + 2**-30, 0x3F81), (1 + 2**-8, 0x3F80), (2.0**-134 * 1.001, 1)]
)
def test_a_bfloat16_factor_is_rounded_once(value, bits):
    assert factor(value, "bfloat16") == bits.to_bytes(2, "little")
