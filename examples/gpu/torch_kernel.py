"""Run a custom kernel on PyTorch's bfloat16 tensors, without copying them."""

import torch

from cubind import gpu

SOURCE = """
#include <cuda_bf16.h>

__global__ void swiglu(const __nv_bfloat16 *gate, const __nv_bfloat16 *x, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = float(x[i]) * float(gate[i]) / (1 + expf(-float(gate[i])));
}
"""

swiglu = gpu.Device(0).compile(SOURCE).kernel("swiglu")

gate = torch.nn.Parameter(torch.randn(512, 1024, dtype=torch.bfloat16, device="cuda"))
x = torch.randn_like(gate)
out = torch.empty_like(x, dtype=torch.float32)
swiglu.over(x.numel())(gate, x, out, x.numel())

torch.testing.assert_close(out, torch.nn.functional.silu(gate.float()) * x.float())
print(f"SwiGLU on {x.numel()} elements matches PyTorch.")
