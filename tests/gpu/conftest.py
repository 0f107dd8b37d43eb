"""These tests need a GPU, and fail without one."""

from functools import cache

import pytest

from cubind import driver as cu
from cubind import nvrtc


@pytest.fixture(scope="session")
def device():
    cu.cuInit()
    return cu.cuDeviceGet(0)


@pytest.fixture(scope="session")
def primary(device):
    return cu.cuDevicePrimaryCtxRetain(device)


@pytest.fixture(autouse=True)
def context(primary):
    """Each test starts in the primary context. One that may lose it runs in a child process."""
    cu.cuCtxSetCurrent(primary)
    return primary


@pytest.fixture
def stream(context):
    with cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING) as created:
        yield created


@pytest.fixture(scope="session")
def compile_cubin(device):
    """Compile CUDA C++ for this GPU."""
    major, minor = cu.cuDeviceComputeCapability(device)

    @cache
    def compile_cubin(source, *options):
        with nvrtc.nvrtcCreateProgram(source) as program:
            nvrtc.nvrtcCompileProgram(program, [f"-arch=sm_{major}{minor}", *options])
            return nvrtc.nvrtcGetCUBIN(program)

    return compile_cubin


@pytest.fixture
def kernel(context, compile_cubin):
    """Load the `extern "C"` kernel `name` from CUDA C++ source."""

    def kernel(source, name):
        return cu.cuModuleGetFunction(cu.cuModuleLoadData(compile_cubin(source)), name)

    return kernel
