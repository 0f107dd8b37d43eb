"""Pass a matrix whose rows are separate allocations, as a `float **`."""

import numpy as np

from cubind import gpu

SOURCE = """
__global__ void multiply(const float *const *rows, const float *x, float *y, int m, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m) return;
    float sum = 0;
    for (int column = 0; column < n; column++) sum += rows[row][column] * x[column];
    y[row] = sum;
}
"""

random = np.random.default_rng(0)
matrix, vector = random.random((100, 64), np.float32), random.random(64, np.float32)

device = gpu.Device(0)
rows = device.pointer_table([device.to_device(row) for row in matrix])  # it keeps them alive
y = device.empty(len(rows), np.float32)
multiply = device.compile(SOURCE).kernel("multiply")
multiply.over(y.size)(rows, device.to_device(vector), y, *matrix.shape)

np.testing.assert_allclose(y.to_host(), matrix @ vector, rtol=1e-5)
print(f"Multiplied {len(rows)} rows correctly.")
