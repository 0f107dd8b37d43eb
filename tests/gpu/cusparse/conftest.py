import pytest

from cubind import cusparse as sp
from tests.gpu.cusparse.operands import Caller


@pytest.fixture
def handle(context):
    with sp.cusparseCreate() as created:
        yield created


@pytest.fixture
def call(request, handle, stream):
    letter, mode = getattr(request, "param", ("D", "host"))
    sp.cusparseSetStream(handle, stream)
    sp.cusparseSetPointerMode(handle, int(mode == "device"))
    return Caller(sp, "cusparse", handle, letter, mode)


@pytest.fixture
def general():
    with sp.cusparseCreateMatDescr() as created:
        yield created
