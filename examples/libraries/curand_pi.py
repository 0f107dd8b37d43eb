"""Estimate pi from quasirandom points that cuRAND draws on the GPU."""

import numpy as np

from cubind import curand, gpu

n = 1 << 20

with gpu.Device(0) as device:
    points = device.empty((2, n), np.float32)
    with curand.curandCreateGenerator(curand.CURAND_RNG_QUASI_SOBOL32) as generator:
        curand.curandSetQuasiRandomGeneratorDimensions(generator, 2)
        curand.curandGenerateUniform(generator, points, points.size)
    x, y = points.to_host()

estimate = 4 * np.mean(x * x + y * y <= 1)
np.testing.assert_allclose(estimate, np.pi, atol=1e-3)
print(f"From {n} points, pi is about {estimate:.4f}.")
