import os

import pytest

from cubind import gpu
from tests.gpu.frameworks.support import kernels


@pytest.fixture
def dev():
    return gpu.Device(0)


@pytest.fixture
def k():
    return kernels()


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    module.cuda.init()
    return module


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def jax():
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return pytest.importorskip("jax")
