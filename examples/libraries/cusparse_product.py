"""Multiply a vector by a sparse matrix in CSR form, with cuSPARSE's generic API."""

import numpy as np

from cubind import cusparse as sp
from cubind import gpu
from cubind.runtime import CUDA_R_64F

n = 1000
a = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
x = np.sin(np.arange(n))
rows, columns = a.nonzero()
csr = np.searchsorted(rows, np.arange(n + 1)), columns.copy(), a[rows, columns]

with gpu.Device(0) as device, sp.cusparseCreate() as handle:
    stream = device.stream()
    sp.cusparseSetStream(handle, stream)

    # Each descriptor keeps its arrays alive.
    types = sp.CUSPARSE_INDEX_64I, sp.CUSPARSE_INDEX_64I, sp.CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F
    starts, indices, entries = (device.to_device(part, stream) for part in csr)
    matrix = sp.cusparseCreateCsr(n, n, len(rows), starts, indices, entries, *types)
    vec_x = sp.cusparseCreateDnVec(n, device.to_device(x, stream), CUDA_R_64F)
    d_y = device.zeros(n, np.float64, stream)
    vec_y = sp.cusparseCreateDnVec(n, d_y, CUDA_R_64F)

    plain, algorithm = sp.CUSPARSE_OPERATION_NON_TRANSPOSE, sp.CUSPARSE_SPMV_ALG_DEFAULT
    product = handle, plain, 1.0, matrix, vec_x, 0.0, vec_y, CUDA_R_64F, algorithm
    buffer = device.empty(sp.cusparseSpMV_bufferSize(*product), np.uint8, stream)
    sp.cusparseSpMV(*product, buffer)
    y = d_y.to_host(stream=stream)

np.testing.assert_allclose(y, a @ x, atol=1e-12)
print(f"The product with {len(rows)} non-zeros matches NumPy's to {abs(y - a @ x).max():.1e}.")
