"""Estimate pi by counting random points inside a circle, in a variable of the module."""

import numpy as np

from cubind import gpu

SOURCE = """
__device__ unsigned long long hits;

__device__ unsigned long long mix(unsigned long long z) {  // SplitMix64
    z *= 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

__global__ void throw_darts(size_t darts) {
    unsigned inside = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < darts; i += gridDim.x * blockDim.x) {
        unsigned long long bits = mix(i + 1);
        double x = (bits >> 32) * 0x1p-32, y = (unsigned)bits * 0x1p-32;
        inside += x * x + y * y < 1;
    }
    atomicAdd(&hits, inside);
}
"""
DARTS = 100_000_000

module = gpu.Device(0).compile(SOURCE)
hits = module.variable("hits", np.uint64)
hits.copy_from(0)
module.kernel("throw_darts")[1024, 256](DARTS)

estimate = 4 * int(hits.to_host()[0]) / DARTS
deviation = np.sqrt(np.pi * (4 - np.pi) / DARTS)
assert abs(estimate - np.pi) < 5 * deviation, estimate
print(f"Pi is about {estimate:.4f}.")
