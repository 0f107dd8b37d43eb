"""Compile a kernel with NVRTC, and launch it through the runtime."""

import numpy as np

from cubind import nvrtc
from cubind import runtime as rt

SOURCE = """
extern "C" __global__ void saxpy(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
"""

gpu = rt.cudaGetDeviceProperties(0)
with nvrtc.nvrtcCreateProgram(SOURCE, "saxpy.cu") as program:
    nvrtc.nvrtcCompileProgram(program, [f"-arch=sm_{gpu.major}{gpu.minor}"])
    library = rt.cudaLibraryLoadData(nvrtc.nvrtcGetCUBIN(program))
# With its signature, the kernel takes Python numbers.
saxpy = rt.cudaLibraryGetKernel(library, "saxpy").with_signature("float, float *, float *, int")

x, y = np.random.default_rng(0).random((2, 100_000), dtype=np.float32)
result = np.empty_like(y)
with rt.cudaMalloc(x.nbytes) as on_x, rt.cudaMalloc(y.nbytes) as on_y:
    rt.cudaMemcpy(on_x, x, x.nbytes, rt.cudaMemcpyHostToDevice)
    rt.cudaMemcpy(on_y, y, y.nbytes, rt.cudaMemcpyHostToDevice)
    blocks = (x.size + 255) // 256
    rt.cudaLaunchKernel(saxpy, (blocks, 1, 1), (256, 1, 1), (2.0, on_x, on_y, x.size))
    rt.cudaMemcpy(result, on_y, y.nbytes, rt.cudaMemcpyDeviceToHost)

np.testing.assert_array_equal(result, 2 * x + y)
print(f"{gpu.name} computed {x.size} results correctly.")
