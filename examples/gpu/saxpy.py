"""Compute y = a * x + y. The 2.0 becomes a float, since the kernel says so."""

import numpy as np

from cubind import gpu

SOURCE = """
__global__ void saxpy(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
"""

device = gpu.Device(0)
saxpy = device.compile(SOURCE).kernel("saxpy")

xs, ys = np.random.default_rng(0).random((2, 1_000_000), dtype=np.float32)
x, y = device.to_device(xs), device.to_device(ys)
saxpy[(x.size + 255) // 256, 256](2.0, x, y, x.size)

np.testing.assert_array_equal(y.to_host(), 2 * xs + ys)
print(f"SAXPY on {x.size} elements is correct on {device.name}.")
