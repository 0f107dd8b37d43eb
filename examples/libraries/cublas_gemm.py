"""Multiply NumPy's row-major matrices with cuBLAS, then take the norm of the product."""

import numpy as np

from cubind import cublas, gpu

m, n, k = 300, 200, 100
generator = np.random.default_rng(0)
a, b = generator.random((m, k), np.float32), generator.random((k, n), np.float32)

with gpu.Device(0) as device, cublas.cublasCreate() as handle:
    stream = device.stream()
    cublas.cublasSetStream(handle, stream)
    d_a, d_b = device.to_device(a, stream), device.to_device(b, stream)
    d_c = device.empty((m, n), np.float32, stream)

    # cuBLAS is column-major, so it sees each matrix transposed: C' = B' A'.
    plain = cublas.CUBLAS_OP_N
    cublas.cublasSgemm(handle, plain, plain, n, m, k, 1.0, d_b, n, d_a, k, 0.0, d_c, n)
    norm = cublas.cublasSnrm2(handle, m * n, d_c, 1)
    c = d_c.to_host(stream=stream)

np.testing.assert_allclose(c, a @ b, rtol=1e-4)
np.testing.assert_allclose(norm, np.linalg.norm(a @ b), rtol=1e-4)
print(f"The {m} by {n} product matches NumPy's, and has the norm {norm:.1f}.")
