"""Capture a copy, a kernel and a copy back into a graph, and replay it on new input."""

import numpy as np

from cubind import nvrtc
from cubind import runtime as rt

SOURCE = 'extern "C" __global__ void add(int *x, int amount) { x[threadIdx.x] += amount; }'
COUNT, NBYTES = 256, 1024

with nvrtc.nvrtcCreateProgram(SOURCE) as program:
    nvrtc.nvrtcCompileProgram(program)
    add = rt.cudaLibraryGetKernel(rt.cudaLibraryLoadData(nvrtc.nvrtcGetPTX(program)), "add")

pinned, scratch = rt.cudaMallocHost(NBYTES), rt.cudaMalloc(NBYTES)
stream = rt.cudaStreamCreate()
rt.cudaStreamBeginCapture(stream, rt.cudaStreamCaptureModeGlobal)
rt.cudaMemcpyAsync(scratch, pinned, NBYTES, stream=stream)
rt.cudaLaunchKernel(add, (1, 1, 1), (COUNT, 1, 1), (scratch, np.int32(10)), stream=stream)
rt.cudaMemcpyAsync(pinned, scratch, NBYTES, stream=stream)
graph = rt.cudaStreamEndCapture(stream)
del scratch, add  # the graph keeps what it uses

numbers = np.frombuffer(pinned.view(), np.int32)
with rt.cudaGraphInstantiate(graph) as executable:
    for step in range(1, 4):
        numbers[:] = np.arange(COUNT) * step
        rt.cudaGraphLaunch(executable, stream)
        rt.cudaStreamSynchronize(stream)
        np.testing.assert_array_equal(numbers, np.arange(COUNT) * step + 10)

print("Replayed", *(rt.cudaGraphNodeGetType(node).name for node in rt.cudaGraphGetNodes(graph)))
