"""Launches as programs for other bindings write them."""

import ctypes

import numpy as np
import pytest

from cubind import driver as cu
from cubind import runtime as rt
from tests.gpu.driver.support import APPEND, append_kernel, appended, counter, launch, words


def test_a_kernel_can_be_cast_to_a_function_and_keeps_its_library(compile_cubin):
    kernel = cu.cuLibraryGetKernel(cu.cuLibraryLoadData(compile_cubin(APPEND)), "append")
    function = cu.CUfunction(kernel.address)
    del kernel
    assert appended(function) == 47


def test_a_function_can_be_cast_to_a_kernel():
    function, number = append_kernel(), counter()
    rt.cudaLaunchKernel(
        rt.cudaKernel_t(function.address), (1, 1, 1), (1, 1, 1), (number, np.uint32(7))
    )
    assert words(number) == [7]


def launch_with_a_table_of_addresses():
    arguments = [np.uint64([counter().address]), np.uint32([7])]
    table = np.array([argument.ctypes.data for argument in arguments], np.uint64)
    with pytest.raises(TypeError, match=r"\(pointer, numpy.int32\(n\)\)"):
        cu.cuLaunchKernel(append_kernel(), 1, 1, 1, 1, 1, 1, 0, None, table)
    return appended(append_kernel())


def test_a_table_of_addresses_is_refused_and_the_context_survives(in_child):
    assert in_child(launch_with_a_table_of_addresses) == 47


def test_a_ctypes_char_is_a_char(kernel):
    store = kernel('extern "C" __global__ void k(unsigned *p, char c) { *p = c; }', "k")
    launch(store, number := counter(), ctypes.c_char(b"a"))
    assert words(number) == [97]
