"""A product for cuBLASLt, on PyTorch's tensors. Their rows are its columns."""

import torch

from cubind import cublas
from cubind import cublaslt as lt
from cubind import runtime as rt

M, N, K = 128, 48, 64
WORKSPACE = 1 << 22
TYPES = {
    torch.float16: rt.CUDA_R_16F,
    torch.bfloat16: rt.CUDA_R_16BF,
    torch.float32: rt.CUDA_R_32F,
    torch.int8: rt.CUDA_R_8I,
    torch.float8_e4m3fn: rt.CUDA_R_8F_E4M3,
}


def integers(*shape, dtype=torch.float32):
    """Their products are exact in every type."""
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randint(-1, 2, shape, generator=generator).float().cuda().to(dtype)


def layout_of(tensor):
    *batch, columns, rows = tensor.shape
    layout = lt.cublasLtMatrixLayoutCreate(TYPES[tensor.dtype], rows, columns, tensor.stride(-2))
    if batch:
        set_layout(layout, BATCH_COUNT=batch[0], STRIDED_BATCH_OFFSET=tensor.stride(0))
    return layout


def set_layout(layout, **attributes):
    for name, value in attributes.items():
        attribute = getattr(lt, f"CUBLASLT_MATRIX_LAYOUT_{name}")
        lt.cublasLtMatrixLayoutSetAttribute(layout, attribute, value)


class Problem:
    """D = alpha * transposed(A) @ B + beta * C."""

    def __init__(self, inputs=torch.float16, output=torch.float16, batch=()):
        self.handle = lt.cublasLtCreate()
        self.a, self.b = integers(*batch, M, K, dtype=inputs), integers(*batch, N, K, dtype=inputs)
        self.c = integers(*batch, N, M, dtype=output)
        self.d = torch.zeros_like(self.c)
        self.product = self.b.float() @ self.a.float().mT
        self.layouts = [layout_of(tensor) for tensor in (self.a, self.b, self.c, self.d)]
        compute = cublas.CUBLAS_COMPUTE_32I if inputs == torch.int8 else cublas.CUBLAS_COMPUTE_32F
        self.operation = lt.cublasLtMatmulDescCreate(compute, rt.CUDA_R_32F)
        self.set(TRANSA=cublas.CUBLAS_OP_T)

    def set(self, **attributes):
        for name, value in attributes.items():
            attribute = getattr(lt, f"CUBLASLT_MATMUL_DESC_{name}")
            lt.cublasLtMatmulDescSetAttribute(self.operation, attribute, value)

    def heuristics(self, count=4):
        with lt.cublasLtMatmulPreferenceCreate() as preference:
            limit = lt.CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES
            lt.cublasLtMatmulPreferenceSetAttribute(preference, limit, WORKSPACE)
            head = self.handle, self.operation, *self.layouts
            return lt.cublasLtMatmulAlgoGetHeuristic(*head, preference, count)

    def run(self, alpha=1, beta=0, algo=None, stream=None):
        tensors = self.a, self.b, self.c, self.d
        a, b, c, d = zip(tensors, self.layouts, strict=True)
        workspace = torch.empty(WORKSPACE, dtype=torch.uint8, device="cuda")
        torch.cuda.synchronize()
        head = self.handle, self.operation, alpha
        lt.cublasLtMatmul(*head, *a, *b, beta, *c, *d, algo, workspace, WORKSPACE, stream)
        torch.cuda.synchronize()
        return self.d.float() if torch.is_tensor(self.d) else None
