"""These tests need a GPU, and fail without one. `make test-gpu` runs them twice.

The first pass has default settings. The second has CUBIND_DEBUG=1, which adds guard bytes.
"""

import os
import sys

import pytest

from tests.gpu import children, coverage, recorder

# The recorder has to be in place before the bindings are imported.
if any(name.startswith("cubind._support") for name in sys.modules):
    raise pytest.UsageError("tests/gpu needs a pytest run of its own: use `make test-gpu`")
recorder.install()

from cubind import driver as cu  # noqa: E402
from tests.gpu import compiler  # noqa: E402


def pytest_configure(config):
    config.pluginmanager.register(coverage.Coverage())
    config.addinivalue_line("markers", "asynchronous: it needs launches that do not wait")
    config.addinivalue_line("markers", "alone: it measures the whole GPU")


def pytest_runtest_setup(item):
    if item.get_closest_marker("asynchronous") and os.environ.get("CUBIND_DEBUG", "0") != "0":
        pytest.skip("CUBIND_DEBUG waits after each launch")


@pytest.fixture(scope="session", autouse=True)
def child_path(pytestconfig):
    """Child processes import what this one does, and record their calls."""
    folders = [coverage.ROOT / "tests/gpu/startup", *pytestconfig.getini("pythonpath")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(map(str, folders)), prepend=os.pathsep)
        yield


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
    return compiler.compile_cubin


@pytest.fixture
def kernel(context):
    return compiler.load_kernel


@pytest.fixture(scope="session")
def child():
    """`child(source or path, *argv)`: see `children.run_script`."""
    return children.run_script


@pytest.fixture(scope="session")
def in_child():
    """`in_child(function, *arguments)`: see `children.call`."""
    return children.call
