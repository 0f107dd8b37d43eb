"""Fill an array with a kernel, and have CuPy sort it in place."""

import cupy
import numpy as np

from cubind import gpu

SOURCE = """
__global__ void scramble(unsigned *x, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = i * 2654435761u;
}
"""

device = gpu.Device(0)
x = device.empty(1_000_000, np.uint32)
device.compile(SOURCE).kernel("scramble").over(x.size)(x, x.size)

cupy.from_dlpack(x).sort()

expected = np.sort(np.arange(x.size, dtype=np.uint32) * np.uint32(2654435761))
np.testing.assert_array_equal(x.to_host(), expected)
print(f"CuPy sorted {x.size} values in place.")
