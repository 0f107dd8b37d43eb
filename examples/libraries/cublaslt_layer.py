"""Compute a dense layer, relu(x @ w + bias), in half precision with one cuBLASLt kernel."""

import numpy as np

from cubind import cublas, gpu
from cubind import cublaslt as lt
from cubind.runtime import CUDA_R_16F, CUDA_R_32F

batch, inputs, outputs, room = 64, 128, 256, 1 << 22
generator = np.random.default_rng(0)
x, w, bias = (
    generator.uniform(-1, 1, shape).astype(np.float16)
    for shape in ((batch, inputs), (inputs, outputs), outputs)
)

with gpu.Device(0) as device, lt.cublasLtCreate() as handle:
    stream = device.stream()
    d_x, d_w, d_bias = (device.to_device(array, stream) for array in (x, w, bias))
    d_y = device.empty((batch, outputs), np.float16, stream)
    workspace = device.empty(room, np.uint8, stream)

    # Layouts are column-major, so each matrix is seen transposed: Y' = W' X'.
    w_layout = lt.cublasLtMatrixLayoutCreate(CUDA_R_16F, outputs, inputs, outputs)
    x_layout = lt.cublasLtMatrixLayoutCreate(CUDA_R_16F, inputs, batch, inputs)
    y_layout = lt.cublasLtMatrixLayoutCreate(CUDA_R_16F, outputs, batch, outputs)

    layer = lt.cublasLtMatmulDescCreate(cublas.CUBLAS_COMPUTE_32F, CUDA_R_32F)
    epilogue = lt.CUBLASLT_EPILOGUE_RELU_BIAS
    lt.cublasLtMatmulDescSetAttribute(layer, lt.CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue)
    lt.cublasLtMatmulDescSetAttribute(layer, lt.CUBLASLT_MATMUL_DESC_BIAS_POINTER, d_bias)

    limits = lt.cublasLtMatmulPreferenceCreate()
    lt.cublasLtMatmulPreferenceSetAttribute(
        limits, lt.CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, room
    )
    (best,) = lt.cublasLtMatmulAlgoGetHeuristic(
        handle, layer, w_layout, x_layout, y_layout, y_layout, limits, 1
    )

    product = 1.0, d_w, w_layout, d_x, x_layout
    addend, result = (0.0, d_y, y_layout), (d_y, y_layout)
    lt.cublasLtMatmul(handle, layer, *product, *addend, *result, best.algo, workspace, room, stream)
    y = d_y.to_host(stream=stream)

expected = np.maximum(x.astype(np.float32) @ w.astype(np.float32) + bias, 0)
np.testing.assert_allclose(y, expected, rtol=1e-2, atol=1e-2)
tile = lt.cublasLtMatmulAlgoConfigGetAttribute(best.algo, lt.CUBLASLT_ALGO_CONFIG_TILE_ID)
print(f"The layer matches NumPy's. The heuristic chose {tile.name}.")
