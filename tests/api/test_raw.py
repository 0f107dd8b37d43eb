"""The escape hatch: plain cffi, with the header's own types and no checks."""

from importlib import import_module

import pytest

from cubind import nvrtc
from tests.api.processes import python, stand_in


def test_raw_calls_return_their_status():
    ffi, lib = nvrtc.raw.ffi, nvrtc.raw.lib
    version = ffi.new("int[2]")
    assert lib.nvrtcVersion(version, version + 1) == lib.NVRTC_SUCCESS
    assert tuple(version) == nvrtc.nvrtcVersion()
    assert lib.nvrtcVersion(ffi.NULL, ffi.NULL) == lib.NVRTC_ERROR_INVALID_INPUT


def test_raw_takes_the_address_of_a_checked_handle():
    with nvrtc.nvrtcCreateProgram("__global__ void seen() {}") as program:
        handle = nvrtc.raw.ffi.cast("nvrtcProgram", program.address)
        assert nvrtc.raw.lib.nvrtcCompileProgram(handle, 0, nvrtc.raw.ffi.NULL) == 0
        assert "seen" in nvrtc.nvrtcGetPTX(program)


@pytest.mark.parametrize(
    ("library", "struct"), [("driver", "CUlaunchConfig"), ("runtime", "cudaLaunchConfig_t")]
)
def test_raw_types_need_no_library(library, struct):
    module = import_module(f"cubind.{library}")
    assert module.raw.ffi.sizeof(struct) == len(bytes(getattr(module, struct)()))


def test_raw_can_pass_a_struct_that_holds_a_union_by_value(tmp_path):
    source = """
    struct location { int type; union { int id; char other[4]; }; };
    int cuMemAdvise_v2(long p, long n, int how, struct location l) { return l.type * 100 + l.id; }
    """
    code = """
    from cubind.driver.raw import ffi, lib
    location = ffi.new("CUmemLocation *", {"type": 3, "id": 7})
    print(lib.cuMemAdvise_v2(0, 0, 1, ffi.cast("CUmemLocation_flat *", location)[0]))
    """
    assert python(code, CUBIND_DRIVER_LIBRARY=stand_in(tmp_path, source)) == "307"
