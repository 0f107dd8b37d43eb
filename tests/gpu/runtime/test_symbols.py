"""Variables and kernels that nvcc compiled into a shared library."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np
import pytest

from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.compiler import architecture
from tests.gpu.driver.support import POISON32, appended, counter, poisoned, upload, words
from tests.gpu.runtime.support import captured, computes, play, three_values


def open_library(path):
    rt.cudaFree(None)  # the runtime is loaded first, so that the library shares it
    library = ctypes.CDLL(path)
    library.table_symbol.restype = library.append_symbol.restype = ctypes.c_void_p
    library.launch_append.argtypes = ctypes.c_void_p, ctypes.c_uint, ctypes.c_void_p
    return library


@pytest.fixture(scope="module")
def path(device, tmp_path_factory):
    path, source = tmp_path_factory.mktemp("nvcc") / "symbols.so", Path(__file__).parent
    options = f"-shared -Xcompiler -fPIC -cudart shared -arch=sm_{architecture()}".split()
    subprocess.run(["nvcc", *options, source / "symbols.cu", "-o", path], check=True)
    return str(path)


@pytest.fixture
def library(path):
    return open_library(path)


@pytest.fixture
def table(library):
    symbol = library.table_symbol()
    rt.cudaMemcpyToSymbol(symbol, np.uint32([10, 11, 12, 13]), 16)
    rt.cudaDeviceSynchronize()
    return symbol


def test_a_symbol_has_an_address_and_a_size(table):
    pointer = rt.cudaGetSymbolAddress(table)
    assert rt.cudaGetSymbolSize(table) == pointer.nbytes == 16
    assert words(pointer) == [10, 11, 12, 13]


@pytest.mark.parametrize("suffix", ["", "Async"])
def test_a_symbol_is_written_and_read_at_an_offset(table, stream, suffix):
    out, queue = np.zeros(4, np.uint32), [stream] * bool(suffix)
    write, read = (getattr(rt, f"cudaMemcpy{way}Symbol{suffix}") for way in ("To", "From"))
    write(table, np.uint32([7, 8]), 4, 8, rt.cudaMemcpyHostToDevice, *queue)
    read(out, table, 12, 4, rt.cudaMemcpyDeviceToHost, *queue)
    rt.cudaDeviceSynchronize()
    assert out.tolist() == [11, 7, 13, 0]
    with pytest.raises(rt.InvalidValueError):
        read(out, table, 16, 4)
    with pytest.raises(TypeError, match="src must be device memory"):
        write(table, out, 4, 0, rt.cudaMemcpyDeviceToDevice)


def test_what_is_no_symbol_is_explained():
    with pytest.raises(rt.InvalidSymbolError, match="cudaLibraryGetGlobal"):
        rt.cudaGetSymbolSize(counter().address)


def test_a_node_copies_to_a_symbol(table):
    source, pointer = upload(np.uint32(range(4))), rt.cudaGetSymbolAddress(table)
    _, seen = three_values(
        "Memcpy", lambda n: (table, source + 4 * n, 4, 8), lambda: words(pointer), "ToSymbol"
    )
    assert seen == [[10, 11, n, 13] for n in (1, 2, 3)]


def test_a_node_copies_from_a_symbol(table):
    out = poisoned(8)
    _, seen = three_values(
        "Memcpy", lambda n: (out, table, 4, 4 * n), lambda: words(out), "FromSymbol"
    )
    assert seen == [[n, POISON32] for n in (11, 12, 13)]


def test_an_entry_function_is_a_kernel_for_the_runtime_and_a_function_for_the_driver(library):
    assert computes(rt.cudaGetKernel(library.append_symbol()))
    assert appended(rt.cudaGetFuncBySymbol(library.append_symbol())) == 47


def read_a_launch_from_cpp(path):
    library, number, stream = open_library(path), counter(), rt.cudaStreamCreate()
    graph = captured(stream, lambda: library.launch_append(number.address, 7, stream.address))
    (node,) = rt.cudaGraphGetNodes(graph)
    back = rt.cudaGraphKernelNodeGetParams(node)
    assert back.func == rt.cudaGetKernel(library.append_symbol())
    rt.cudaGraphAddKernelNode(graph, [node], back)
    play(graph)
    return words(number)


def test_a_node_that_cpp_launched_names_a_kernel_not_a_host_address(path, in_child):
    assert in_child(read_a_launch_from_cpp, path) == [77]


def outlive_the_context(path):
    library = open_library(path)
    pointer = rt.cudaGetSymbolAddress(library.table_symbol())
    function = rt.cudaGetFuncBySymbol(library.append_symbol())
    rt.cudaDeviceReset()
    rt.cudaSetDevice(0)
    for use, stale in ((words, pointer), (appended, function)):
        with pytest.raises(ReleasedError):
            use(stale)
    return words(rt.cudaGetSymbolAddress(library.table_symbol()))


def test_what_a_symbol_led_to_ends_with_its_context(path, in_child):
    assert in_child(outlive_the_context, path, context=False) == [0] * 4
