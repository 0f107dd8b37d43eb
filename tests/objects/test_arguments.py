"""What a kernel receives for each sort of value, and what is refused."""

import ctypes
import struct

import numpy as np
import pytest

from cubind import driver as cu
from cubind._support.core.native import bytes_at
from cubind._support.kernels.arguments import Parameters
from cubind._support.kernels.signatures import parse

ADDRESS = 0x7000_0000_0000


class Lent:
    def __init__(self, typestr, **more):
        interface = {"shape": (4,), "typestr": typestr, "data": (ADDRESS, False), "version": 3}
        self.__cuda_array_interface__ = {**interface, **more}


def packer(signature, size=None):
    types = parse(signature)
    sizes = [size or (8 if parameter.pointer else parameter.size) for parameter in types]
    parameters = Parameters(sizes, types)

    def pack(*values):
        block = parameters.pack(values, "k").block
        table = struct.unpack_from(f"{len(sizes)}Q", block.data)
        return b"".join(map(bytes_at, table, sizes))

    return pack


@pytest.mark.parametrize(
    ("signature", "value", "expected"),
    [
        ("float", 2.5, np.float32(2.5)),
        ("float", 2, np.float32(2)),
        ("float", float("inf"), np.float32("inf")),
        ("double", np.float32(0.1), np.float64(np.float32(0.1))),
        ("double", ctypes.c_float(0.5), np.float64(0.5)),
        ("float", 1 / np.sqrt(64), np.float32(0.125)),
        ("cuComplex", np.complex128(1 + 2j), np.complex64(1 + 2j)),
        ("char", ctypes.c_char(b"\xff"), np.int8(-1)),
        ("unsigned char", ctypes.c_char(b"a"), np.uint8(97)),
        ("int2", (ctypes.c_int * 2)(1, 2), np.int32([1, 2])),
        ("half", 1.5, np.float16(1.5)),
        ("__nv_bfloat16", 1 + 2**-8, np.uint16(0x3F80)),
        ("__nv_bfloat16", 1 + 2**-8 + 2**-40, np.uint16(0x3F81)),
        ("__nv_bfloat16", -0.0, np.uint16(0x8000)),
        ("int", -(2**31), np.int32(-(2**31))),
        ("int", np.int64(7), np.int32(7)),
        ("int", cu.CU_STREAM_NON_BLOCKING, np.int32(1)),
        ("size_t", 2**64 - 1, np.uint64(2**64 - 1)),
        ("bool", True, np.bool_(True)),
        ("bool", 0, np.bool_(False)),
        ("cuComplex", 1 + 2j, np.complex64(1 + 2j)),
        ("float2", np.complex64(1 + 2j), np.complex64(1 + 2j)),
        ("int2", np.array((1, 2), "i4, i4"), np.int32([1, 2])),
        ("float *", None, np.uint64(0)),
        ("float *", cu.CUdeviceptr(ADDRESS), np.uint64(ADDRESS)),
        ("float4 *", Lent("<f4"), np.uint64(ADDRESS)),
        ("void *", Lent("<f8"), np.uint64(ADDRESS)),
        ("float **", Lent("<i8"), np.uint64(ADDRESS)),
        ("const int *", Lent("<i4", data=(ADDRESS, True)), np.uint64(ADDRESS)),
    ],
)
def test_a_value_arrives_as_its_c_type(signature, value, expected):
    pack = packer(f"char, {signature}, char")
    assert pack(1, value, 2) == pack(1, value, 2) == b"\1" + expected.tobytes() + b"\2"


@pytest.mark.parametrize(
    ("signature", "good", "bad", "error", "message"),
    [
        ("int", 1, 2**31, OverflowError, "from -2147483648 to 2147483647"),
        ("unsigned", 1, -1, OverflowError, "from 0"),
        ("char", np.int64(1), np.int64(128), OverflowError, "to 127"),
        ("char", ctypes.c_int(1), ctypes.c_int(128), OverflowError, "to 127"),
        ("float", 1.0, 1e39, OverflowError, "too large"),
        ("half", 1.0, 1e5, OverflowError, "too large"),
        ("bool", 1, 2, ValueError, "True or False"),
        ("int", 1, 2.0, TypeError, "int, not float"),
        ("int", 1, "1", TypeError, "int, not str"),
        ("int", 1, Lent("<i4"), TypeError, "int, not Lent"),
        ("size_t", 1, Lent("<u8"), TypeError, "size_t, not Lent"),
        ("int", np.array(1), np.array([1, 2]), TypeError, "an integer, not ndarray"),
        ("float", 1.0, ctypes.c_double(1), TypeError, "float, not c_double"),
        ("half", 1.0, np.float32(1), TypeError, "half, not float32"),
        ("float", np.float64(1), np.float64(1e39), OverflowError, "too large"),
        ("int", 1, np.float64(1), TypeError, "int, not float64"),
        ("int", 1, ctypes.c_char(b"a"), TypeError, "int, not c_char"),
        ("float", 1.0, 1j, TypeError, "float, not complex"),
        ("float *", None, 1.0, TypeError, "not float"),
        ("float *", None, cu.CUstream(64), TypeError, "not CUstream"),
        ("float *", None, np.zeros(4, "f4"), TypeError, "device memory"),
        ("float *", Lent("<f4"), Lent("<f8"), TypeError, "float32, not float64"),
        ("float *", Lent("<f4"), Lent(">f4"), TypeError, "not big-endian float32"),
        ("uint8_t *", Lent("|u1"), Lent("<f8"), TypeError, "uint8, not float64"),
        ("float **", None, Lent("<f4"), TypeError, "pointer to float32, not float32"),
        ("float *", Lent("<f4"), Lent("<f4", strides=(8,)), ValueError, "C-contiguous"),
        ("float *", Lent("<f4"), Lent("<f4", data=(ADDRESS, True)), TypeError, "read-only"),
        ("float4 *", Lent("<f4"), Lent("<f4", data=(ADDRESS + 4, False)), ValueError, "aligned"),
        ("int2", np.zeros((), "i4, i4")[()], np.zeros((), "i4, i8")[()], TypeError, "has 12"),
        ("int2", np.zeros((), "i4, i4"), np.zeros(2, "i4"), TypeError, "one record"),
    ],
)
def test_a_misfit_is_refused_by_position_even_after_a_fit(signature, good, bad, error, message):
    pack = packer(f"int, {signature}")
    pack(0, good)
    with pytest.raises(error, match=rf"k\[1\] \(.*{message}"):
        pack(0, bad)


@pytest.mark.parametrize("values", [(), (1,), (1, 2, 3)])
def test_the_number_of_arguments_is_checked(values):
    pack = packer("int, int")
    pack(1, 2)
    with pytest.raises(TypeError, match=rf"takes 2 argument\(s\) \(int, int\), not {len(values)}"):
        pack(*values)


def test_without_types_a_python_number_is_refused_with_the_fix():
    with pytest.raises(TypeError, match=r"numpy\.float32\(2\.0\).*with_signature"):
        Parameters([4]).pack((2.0,), "k")
    with pytest.raises(TypeError, match="takes 4 bytes here, but this float64 has 8"):
        Parameters([4]).pack((np.float64(2),), "k")


def test_a_thousand_arguments_are_packed():
    assert (
        packer(", ".join(["float"] * 1000))(*range(1000)) == np.arange(1000, dtype="f4").tobytes()
    )
