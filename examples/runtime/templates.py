"""Instantiate a kernel template for several types, and find each by its lowered name."""

import numpy as np

from cubind import nvrtc
from cubind import runtime as rt

SOURCE = "template <class T> __global__ void square(T *x) { x[threadIdx.x] *= x[threadIdx.x]; }"
INSTANCES = {"square<int>": np.int32, "square<double>": np.float64}

program = nvrtc.nvrtcCreateProgram(SOURCE)
for expression in INSTANCES:
    nvrtc.nvrtcAddNameExpression(program, expression)
nvrtc.nvrtcCompileProgram(program)
library = rt.cudaLibraryLoadData(nvrtc.nvrtcGetPTX(program))

for expression, dtype in INSTANCES.items():
    lowered = nvrtc.nvrtcGetLoweredName(program, expression)
    memory = rt.cudaMallocManaged(8 * np.dtype(dtype).itemsize)
    numbers = np.frombuffer(memory.view(), dtype)
    numbers[:] = range(8)
    rt.cudaLaunchKernel(rt.cudaLibraryGetKernel(library, lowered), (1, 1, 1), (8, 1, 1), [memory])
    rt.cudaDeviceSynchronize()
    np.testing.assert_array_equal(numbers, np.arange(8) ** 2)
    print(f"{expression} is {lowered}, and gives {numbers}")
