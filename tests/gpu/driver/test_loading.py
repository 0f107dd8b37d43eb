"""The bindings may be newer than the driver: only what it lacks fails."""

import ctypes
import re
import uuid

import pytest

from cubind import driver as cu
from cubind.driver._library import _library
from cubind.errors import UnavailableError
from tests.gpu.driver.support import append_kernel, appended


def number(release):
    major, minor = re.fullmatch(r"CUDA (\d+)\.(\d+)", release).groups()
    return 1000 * int(major) + 10 * int(minor)


def test_each_function_that_the_driver_lacks_names_a_later_release():
    driver = ctypes.CDLL(_library.path)
    for symbol, release in _library.symbols.items():
        assert _library.exports(symbol) == hasattr(driver, symbol)
        if not hasattr(driver, symbol):
            assert number(release) > cu.cuDriverGetVersion(), symbol
            with pytest.raises(UnavailableError, match=f"{symbol} needs {release}"):
                getattr(_library.lib, symbol)()


def test_a_missing_function_fails_alone_and_each_time():
    if cu.cuDriverGetVersion() >= 13010:
        pytest.skip("this driver has cuGraphGetId")
    graph = cu.cuGraphCreate()
    for _ in range(2):
        with pytest.raises(UnavailableError, match=r"cuGraphGetId needs CUDA 13\.1"):
            cu.cuGraphGetId(graph)
    assert cu.cuGraphGetNodes(graph) == []
    assert appended(append_kernel()) == 47


def test_without_a_driver_the_first_call_says_what_was_tried(child, tmp_path):
    script = """
        from cubind import driver as cu
        from cubind.errors import LibraryNotFoundError

        try:
            cu.cuInit()
        except LibraryNotFoundError as error:
            print(error)
    """
    missing = str(tmp_path / "libcuda.so.1")
    message = child(script, env={"CUBIND_DRIVER_LIBRARY": missing}).stdout
    assert "NVIDIA driver" in message
    assert missing in message
    assert "Install it from" in message


def test_an_entry_point_can_be_called_by_its_address():
    version = cu.cuDriverGetVersion()
    address, status = cu.cuGetProcAddress("cuDriverGetVersion", version)
    assert status is cu.CU_GET_PROC_ADDRESS_SUCCESS
    written = ctypes.c_int(-1)
    assert ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(address)(ctypes.byref(written)) == 0
    assert written.value == version


def test_an_entry_point_that_is_not_there_has_a_reason():
    assert cu.cuGetProcAddress("cuNothing", 12000) == (0, cu.CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND)
    too_early = cu.cuGetProcAddress("cuGraphCreate", 9000)
    assert too_early == (0, cu.CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT)


def test_an_export_table_is_the_one_that_c_receives():
    identity = uuid.UUID("6bd5fb6c-5bf4-e74a-8987-d93912fd9df9").bytes  # the runtime's table
    address = ctypes.c_void_p()
    assert ctypes.CDLL(_library.path).cuGetExportTable(ctypes.byref(address), identity) == 0
    assert cu.cuGetExportTable(cu.CUuuid(identity)) == address.value
