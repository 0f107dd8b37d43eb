"""What goes into a gpu.Array arrives exactly, or raises. The driver is simulated."""

import ctypes
import operator
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import driver as cu
from cubind import gpu
from cubind.errors import ReleasedError
from tests.lifetimes.computer import load_mix

RECORD = np.dtype("u1, u1, u2")


@pytest.fixture
def device(computer):
    return gpu.Device(0)


@pytest.mark.parametrize(
    "ask",
    [
        bool,
        float,
        complex,
        operator.not_,
        lambda z: z == 0,
        lambda z: z != 0,
        lambda z: z == z[...],
        lambda z: z < 1,
        lambda z: 0 in z,
        lambda z: z in [0, 1],
    ],
)
def test_an_element_does_not_answer_about_its_address(device, ask):
    with pytest.raises(TypeError, match=r"to_host\(\)"):
        ask(device.zeros(4, "i4")[0])


def test_an_array_is_still_a_key_and_a_field(device):
    x = device.zeros(4, "i4")
    assert {x: 1}[x] == 1
    assert cu.CUDA_MEMCPY2D(srcDevice=x) == cu.CUDA_MEMCPY2D(srcDevice=x[...])


@pytest.mark.parametrize(
    ("dtype", "values", "error"),
    [
        ("u1", [np.array([300, -1])], OverflowError),
        ("u1", [[np.int64(300), 1]], OverflowError),
        ("u8", [[-1, 2**63]], OverflowError),
        ("i8", [[1, 2**64]], OverflowError),
        ("?", [[0, 2]], OverflowError),
        ("f2", [np.array([1.0, 1e6])], OverflowError),
        ("c8", [[1, None]], TypeError),
        ("f4", [[1, 1j]], TypeError),
        ("S2", [[b"a", b"abc"]], ValueError),
        ("M8[D]", [["2020-01-01", "2020-01-01T12"]], ValueError),
        ("i4, f4", [[(1, 1), (1.5, 1)]], TypeError),
        ("u1, f4", [[(1, 1), (np.int64(256), 1)]], OverflowError),
        ("i8", np.ma.array([[1, 2]], mask=[[0, 1]]), ValueError),
        ("i8", [np.ma.array([1, 2], mask=[0, 1])], ValueError),
    ],
)
def test_values_that_do_not_fit_are_refused(device, dtype, values, error):
    array = device.zeros((1, 2), dtype)
    with pytest.raises(error, match="copy_from"):
        array.copy_from(values)
    assert not any(array.to_host().tobytes())


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("u1", [np.array([255, 0])]),
        ("u8", [[1, 2**64 - 1]]),
        ("?", [[0, 1]]),
        ("f4", [[0.1, float("inf")]]),
        ("f4", [[1, 2**70]]),
        ("c8", [[1, 2j]]),
        ("S2", [["a", b"ab"]]),
        ("M8[s]", [["2020-01-01", "NaT"]]),
        ("i4, (2,)f4", [[(1, [2, 3]), (4, [5, 6])]]),
        ("i8", np.ma.array([[1, 2]])),
        ("f4", 1 / np.sqrt(4)),
    ],
)
def test_values_that_fit_arrive(device, dtype, values):
    array, expected = device.zeros((1, 2), dtype), np.zeros((1, 2), dtype)
    array.copy_from(values)
    expected[...] = values
    assert array.to_host().tobytes() == expected.tobytes()


def test_a_mask_is_never_dropped(device):
    masked, array = np.ma.array([1, 2], mask=[0, 1]), device.zeros(2, "i8")
    for use in (device.to_device, array.to_host, lambda m: cu.cuMemcpyHtoD(array, m)):
        with pytest.raises(ValueError, match="masked"):
            use(masked)


@pytest.mark.parametrize("pinned", [False, True])
def test_a_copy_into_some_fields_leaves_the_others(device, pinned):
    host = device.pinned(3, RECORD) if pinned else np.empty(3, RECORD)
    host[...] = 1, 2, 3
    some = host[["f0", "f2"]]
    device.zeros(3, some.dtype).to_host(out=some)
    assert host.tolist() == [(0, 2, 0)] * 3


def test_a_raw_copy_into_some_fields_is_refused(device):
    with pytest.raises(ValueError, match="fields that it skips"):
        cu.cuMemcpyDtoH(np.zeros(3, RECORD)[["f0", "f2"]], device.zeros(3, RECORD))


@pytest.mark.parametrize("key", [np.s_[...], np.s_[1:, ::3], np.s_[:, 5], np.s_[2, 1:]])
@pytest.mark.parametrize(
    ("dtype", "value"),
    [("f4", 0), ("u1", 7), ("i2", 258), ("f4", 1.5), ("f8", 1.5), ("c16", 1j), ("S3", b"abc")],
)
def test_a_number_is_repeated_on_the_device(computer, device, key, dtype, value):
    expected = np.ones((5, 37), dtype)
    array = device.to_device(expected)
    computer.uploaded_bytes = 0
    array[key] = expected[key] = value
    assert computer.uploaded_bytes <= expected.itemsize
    assert_array_equal(array.to_host(), expected)


@pytest.mark.parametrize("shape", [(7,), (5, 1), (3, 1, 1), (3, 1, 7)])
def test_a_broadcast_is_uploaded_once(computer, device, shape):
    part = np.arange(np.prod(shape), dtype="i4").reshape(shape)
    whole = np.broadcast_to(part, (3, 5, 7))
    assert_array_equal(device.to_device(whole).to_host(), whole)
    assert computer.uploaded_bytes == part.nbytes


@pytest.mark.parametrize("size", [4, 1 << 19])
def test_a_pageable_source_can_be_changed_at_once(device, size):
    host = np.ones(size, "u4")
    array = device.to_device(host, device.stream())
    host[-2:] = 9
    assert_array_equal(array.to_host(), 1)


def test_a_reversed_view_of_pinned_memory_is_in_order_with_kernels(device):
    host, mix = device.pinned(4, "u4"), load_mix(device)
    host[...] = range(4)
    mix[1, 1, device.stream()](host, host, 4, 1)
    array = device.to_device(host[::-1])
    host[...] = 1
    assert array.to_host().tolist() == [97, 65, 33, 1]
    total = device.zeros(4, "u4")
    mix[1, 1, device.stream()](total, host, 4, 0)
    array.to_host(out=host[::-1])
    assert_array_equal(total.to_host(), 1)


def test_an_empty_array_is_an_owner_like_any_other(device):
    with device.empty(0, "f4") as array:
        assert array.to_host().size == 0
    array.close()
    with pytest.raises(ReleasedError):
        array.to_host()


@pytest.mark.parametrize(
    "cls", [gpu.Array, gpu.Kernel, gpu.Module, gpu.Stream, gpu.Event, gpu.Graph]
)
def test_an_address_does_not_make_an_object(cls):
    with pytest.raises(TypeError, match=rf"gpu.{cls.__name__} comes from .*\(address\)"):
        cls(4096)


def test_view_is_numpy_s_name_for_reinterpret(device):
    assert device.to_device(np.float32([1, 2])).view("c8").to_host().tolist() == [1 + 2j]


def test_pool_memory_says_why_it_cannot_be_shared(device):
    with pytest.raises(ValueError, match="stream-ordered pool"):
        cu.cuIpcGetMemHandle(device.zeros(4, "u4"))


def test_an_array_without_memory_is_refused(device):
    interface = {"version": 3, "shape": (4,), "typestr": "<u4", "data": (0, False)}
    with pytest.raises(ValueError, match="no memory"):
        device.to_device(SimpleNamespace(__cuda_array_interface__=interface))


@pytest.mark.parametrize("copy", [None, False, True])
@pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="its capsules have no flags"
)
def test_dlpack_says_whether_it_copied(device, copy):
    capsule = device.zeros(4, "u4").__dlpack__(max_version=(1, 0), copy=copy)
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    assert ctypes.c_uint64.from_address(address + 24).value == (2 if copy else 0)


def test_overlapping_copies_behave_as_in_numpy(device):
    array = device.to_device(np.arange(6, dtype="u4"))
    array[1:] = array[:-1]
    assert array.to_host().tolist() == [0, 0, 1, 2, 3, 4]


def test_a_numpy_scalar_that_speaks_dlpack_is_still_a_number(device):
    class Scalar(np.float64):
        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self, **keywords):
            return np.array(self).__dlpack__()

    array = device.zeros(2, "f4")
    array.copy_from(Scalar(0.5))
    assert array.to_host().tolist() == [0.5, 0.5]
