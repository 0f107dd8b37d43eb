"""Sum an array in two passes, with a template and dynamic shared memory."""

import numpy as np

from cubind import gpu

SOURCE = """
template <class T> __global__ void reduce(const T *x, size_t n, double *sums) {
    extern __shared__ double partial[];
    double sum = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += x[i];
    partial[threadIdx.x] = sum;
    for (int half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (!threadIdx.x) sums[blockIdx.x] = partial[0];
}
"""
BLOCK = 256

device = gpu.Device(0)
module = device.compile(SOURCE, names=["reduce<float>", "reduce<double>"])

values = np.random.default_rng(0).random(10_000_000, dtype=np.float32)
x = device.to_device(values)
sums, total = device.empty(4 * device.multiprocessors, np.float64), device.empty((), np.float64)
module.kernel("reduce<float>")[sums.size, BLOCK, None, 8 * BLOCK](x, x.size, sums)
module.kernel("reduce<double>")[1, BLOCK, None, 8 * BLOCK](sums, sums.size, total)

np.testing.assert_allclose(total.to_host(), values.sum(dtype=np.float64), rtol=1e-12)
print(f"The sum of {x.size} values is {total.to_host():.3f}.")
