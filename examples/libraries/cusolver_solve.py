"""Solve a linear system with cuSOLVER's LU factorization."""

import numpy as np

from cubind import cusolver as so
from cubind import gpu
from cubind.cublas import CUBLAS_OP_T

n = 500
generator = np.random.default_rng(0)
a, b = generator.normal(size=(n, n)), generator.normal(size=n)

with gpu.Device(0) as device, so.cusolverDnCreate() as handle:
    stream = device.stream()
    so.cusolverDnSetStream(handle, stream)
    factors, d_x = device.to_device(a, stream), device.to_device(b, stream)
    pivots, info = device.empty(n, np.int32, stream), device.empty(1, np.int32, stream)

    size = so.cusolverDnDgetrf_bufferSize(handle, n, n, factors, n)
    work = device.empty(size, np.float64, stream)
    so.cusolverDnDgetrf(handle, n, n, factors, n, work, pivots, info)
    if info.to_host(stream=stream)[0]:
        raise SystemExit("The matrix is singular.")
    # cuSOLVER is column-major, so it has factored the transpose.
    so.cusolverDnDgetrs(handle, CUBLAS_OP_T, n, 1, factors, n, pivots, d_x, n, info)
    x = d_x.to_host(stream=stream)

np.testing.assert_allclose(x, np.linalg.solve(a, b), atol=1e-8)
print(f"{n} equations are solved, with a residual of {abs(a @ x - b).max():.1e}.")
