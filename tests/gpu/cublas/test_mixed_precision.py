"""Types that the arguments name, on PyTorch's tensors. Its rows are cuBLAS's columns."""

import pytest
import torch

from cubind import cublas
from cubind import runtime as rt
from tests.gpu.cublas.operands import N, T

M, COLUMNS, K = 32, 16, 64
TYPES = {
    torch.float16: rt.CUDA_R_16F,
    torch.bfloat16: rt.CUDA_R_16BF,
    torch.float32: rt.CUDA_R_32F,
    torch.int8: rt.CUDA_R_8I,
    torch.int32: rt.CUDA_R_32I,
}


def small_integers(*shape, dtype):
    """Their products are exact in every type."""
    return torch.randint(-1, 2, shape, generator=torch.Generator().manual_seed(3)).to("cuda", dtype)


def gemm_ex(handle, alpha, a, b, beta, c, compute, a_type=None):
    inputs = a, TYPES[a_type or a.dtype], K, b, TYPES[b.dtype], K
    output = c, TYPES[c.dtype], M
    algo = cublas.CUBLAS_GEMM_DEFAULT
    cublas.cublasGemmEx(handle, T, N, M, COLUMNS, K, alpha, *inputs, beta, *output, compute, algo)


def operands(inputs, output):
    a, b = small_integers(M, K, dtype=inputs), small_integers(COLUMNS, K, dtype=inputs)
    return a, b, small_integers(COLUMNS, M, dtype=output)


@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize(
    ("inputs", "output", "compute", "scale"),
    [
        (torch.float16, torch.float16, cublas.CUBLAS_COMPUTE_16F, torch.float16),
        (torch.float16, torch.float16, cublas.CUBLAS_COMPUTE_32F, torch.float32),
        (torch.float16, torch.float32, cublas.CUBLAS_COMPUTE_32F, torch.float32),
        (torch.bfloat16, torch.bfloat16, cublas.CUBLAS_COMPUTE_32F, torch.float32),
        (torch.float32, torch.float32, cublas.CUBLAS_COMPUTE_32F_FAST_TF32, torch.float32),
        (torch.int8, torch.int32, cublas.CUBLAS_COMPUTE_32I, torch.int32),
    ],
)
def test_the_compute_type_decides_the_factors(handle, inputs, output, compute, scale, on_device):
    a, b, c = operands(inputs, output)
    expected = 2 * b.double() @ a.double().T - 3 * c.double()
    cublas.cublasSetPointerMode(handle, int(on_device))
    alpha, beta = torch.tensor([2, -3], dtype=scale, device="cuda") if on_device else (2, -3)
    gemm_ex(handle, alpha, a, b, beta, c, compute)
    assert torch.equal(c.double(), expected)


def test_data_must_be_of_the_type_that_is_named(handle):
    a, b, c = operands(torch.bfloat16, torch.float32)
    with pytest.raises(TypeError, match=r"\(A\) must hold float16, not bfloat16"):
        gemm_ex(handle, 1, a, b, 0, c, cublas.CUBLAS_COMPUTE_32F, a_type=torch.float16)


def test_a_factor_must_fit_the_compute_type(handle):
    a, b, c = operands(torch.float16, torch.float16)
    with pytest.raises(OverflowError, match="alpha"):
        gemm_ex(handle, 1e6, a, b, 0, c, cublas.CUBLAS_COMPUTE_16F)
    with pytest.raises(TypeError, match="computeType"):
        gemm_ex(handle, 1, a, b, 0, c, rt.CUDA_R_16F)


def test_a_norm_of_halves_comes_back_as_a_float(handle):
    x, half = torch.tensor([3, 4], dtype=torch.float16, device="cuda"), rt.CUDA_R_16F
    assert cublas.cublasNrm2Ex(handle, 2, x, half, 1, None, half, rt.CUDA_R_32F) == 5.0
