import os

import pytest

from cubind import driver as cu
from cubind import gpu
from tests.gpu.objects.kernels import SOURCE


@pytest.fixture(autouse=True)
def context(primary):
    """No context is current, as in a program that uses only cubind.gpu."""
    cu.cuCtxSetCurrent(None)


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUBIND_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def dev(cache_folder):
    return gpu.Device(0)


@pytest.fixture(scope="session")
def module(dev):
    return dev.compile(SOURCE)


@pytest.fixture(scope="session")
def saxpy(module):
    return module.kernel("saxpy")


@pytest.fixture(scope="session")
def slow_fill(module):
    """`slow_fill[1, 256, stream](x, value, n)` writes only after a long pause."""
    return module.kernel("slow_fill")


@pytest.fixture
def torch(dev):
    with dev:
        yield pytest.importorskip("torch")


@pytest.fixture
def cupy(dev):
    with dev:
        yield pytest.importorskip("cupy")


@pytest.fixture
def jnp(dev):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    with dev:
        yield pytest.importorskip("jax.numpy")
