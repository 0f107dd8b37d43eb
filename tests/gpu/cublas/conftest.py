import pytest

from cubind import cublas
from tests.gpu.cublas.operands import Blas


@pytest.fixture
def handle(context):
    with cublas.cublasCreate() as created:
        yield created


@pytest.fixture
def blas(request, handle, stream):
    cublas.cublasSetStream(handle, stream)
    return Blas(handle, *request.param)
