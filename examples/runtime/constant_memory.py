"""Write a kernel's `__constant__` coefficients, and read its `__device__` results."""

import numpy as np

from cubind import nvrtc
from cubind import runtime as rt

SOURCE = """
__constant__ int coefficients[4];
__device__ int values[16];

extern "C" __global__ void evaluate() {
    int value = 0;
    for (int coefficient : coefficients) value = value * threadIdx.x + coefficient;
    values[threadIdx.x] = value;
}
"""

with nvrtc.nvrtcCreateProgram(SOURCE) as program:
    nvrtc.nvrtcCompileProgram(program)
    library = rt.cudaLibraryLoadData(nvrtc.nvrtcGetPTX(program))

coefficients, values = np.array([2, -3, 0, 5], np.int32), np.empty(16, np.int32)
pointer, nbytes = rt.cudaLibraryGetGlobal(library, "coefficients")
rt.cudaMemcpy(pointer, coefficients, nbytes)
rt.cudaLaunchKernel(rt.cudaLibraryGetKernel(library, "evaluate"), (1, 1, 1), (16, 1, 1))
pointer, nbytes = rt.cudaLibraryGetGlobal(library, "values")
rt.cudaMemcpy(values, pointer, nbytes)

np.testing.assert_array_equal(values, np.polyval(coefficients, range(16)))
print("2x^3 - 3x^2 + 5 for x = 0, 1, ...:", values)
