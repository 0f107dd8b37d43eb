"""Train a PyTorch model through two custom kernels, beside a twin that uses PyTorch's own SiLU.

It runs eagerly, under torch.compile and in a CUDA graph, or in the modes given as arguments.
"""

import gc
import sys
from collections.abc import Callable

import torch

from cubind import gpu

SOURCE = """
__global__ void forward(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] / (1 + expf(-x[i]));
}
__global__ void backward(const float *x, const float *dy, float *dx, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float s = 1 / (1 + expf(-x[i]));
    dx[i] = dy[i] * s * (1 + x[i] * (1 - s));
}
"""
BATCH, WIDTH, LAYERS, STEPS = 4096, 256, 12, 20

module = gpu.Device(0).compile(SOURCE)
forward, backward = module.kernel("forward"), module.kernel("backward")


# A launch on tensors goes to PyTorch's current stream, so the operators need not mention one.
@torch.library.custom_op("example::silu", mutates_args=())
def silu(x: torch.Tensor) -> torch.Tensor:
    y = x.new_empty(x.shape)
    forward.over(x.numel())(x.contiguous(), y, x.numel())
    return y


@torch.library.custom_op("example::silu_backward", mutates_args=())
def silu_backward(x: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    dx = x.new_empty(x.shape)
    backward.over(x.numel())(x.contiguous(), dy.contiguous(), dx, x.numel())
    return dx


silu.register_fake(lambda x: x.new_empty(x.shape))
silu_backward.register_fake(lambda x, dy: x.new_empty(x.shape))
silu.register_autograd(
    lambda ctx, dy: silu_backward(*ctx.saved_tensors, dy),
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
)


def train(activation: Callable[..., torch.Tensor], mode: str) -> tuple[list[float], float]:
    """Return the loss at each step, and the peak memory in MiB."""
    torch.manual_seed(0)
    layers = torch.nn.ModuleList(torch.nn.Linear(WIDTH, WIDTH) for _ in range(LAYERS)).cuda()
    optimizer = torch.optim.SGD(layers.parameters(), lr=0.05)
    inputs = torch.randn(BATCH, WIDTH, device="cuda")
    targets = inputs.sin()

    def model(x: torch.Tensor) -> torch.Tensor:
        for layer in layers:
            x = x + activation(layer(x))
        return x

    predict = torch.compile(model, fullgraph=True) if mode == "compiled" else model

    def step() -> torch.Tensor:
        loss = torch.nn.functional.mse_loss(predict(inputs), targets)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach()

    losses = [step() for _ in range(3)]  # These compile and load all that the others need.
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    if mode == "graph":
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            loss = step()
        for _ in range(STEPS):
            graph.replay()
            losses.append(loss.clone())
    else:
        losses += [step() for _ in range(STEPS)]
    return torch.stack(losses).tolist(), torch.cuda.max_memory_allocated() / 2**20


torch.cuda.set_stream(torch.cuda.Stream())  # The default stream cannot be captured.
for mode in sys.argv[1:] or ["eager", "compiled", "graph"]:
    results = {"native": train(torch.nn.functional.silu, mode), "cubind": train(silu, mode)}
    for name, (losses, peak) in results.items():
        print(f"{mode:8} {name}  loss {losses[0]:.5f} to {losses[-1]:.5f}, peak {peak:.1f} MiB")
    (native_losses, native_peak), (losses, peak) = results.values()
    torch.testing.assert_close(losses, native_losses, rtol=1e-3, atol=0)
    torch.testing.assert_close(peak, native_peak, rtol=0.1, atol=0)
