import pytest

from cubind import cusolver as so
from cubind import driver as cu
from tests.gpu.cusolver.operands import Dense


@pytest.fixture(scope="session")
def handle(primary):
    """One for all tests, since making one takes longer than they do."""
    cu.cuCtxSetCurrent(primary)
    with so.cusolverDnCreate() as created:
        yield created


@pytest.fixture
def call(request, handle, stream):
    so.cusolverDnSetStream(handle, stream)
    yield Dense(so, "cusolverDn", handle, *getattr(request, "param", ("D", "host")))
    so.cusolverDnSetStream(handle, None)


@pytest.fixture
def params():
    with so.cusolverDnCreateParams() as created:
        yield created
