"""What the runtime's tests share. They prepare and read memory with the driver's helpers."""

import numpy as np

from cubind import runtime as rt
from tests.gpu.compiler import compile_cubin
from tests.gpu.driver.support import APPEND, upload, words

ONE = (1, 1, 1)
DEVICE = rt.cudaMemLocation(type=rt.cudaMemLocationTypeDevice, id=0)
HOST = rt.cudaMemLocation(type=rt.cudaMemLocationTypeHost)
PINNED = rt.cudaMemAllocationTypePinned
BYTE = rt.cudaChannelFormatDesc(x=8, f=rt.cudaChannelFormatKindUnsigned)
FLOAT = rt.cudaChannelFormatDesc(x=32, f=rt.cudaChannelFormatKindFloat)


def load(source=APPEND, name="append"):
    return rt.cudaLibraryGetKernel(rt.cudaLibraryLoadData(compile_cubin(source)), name)


def run(kernel, *arguments, stream=None):
    rt.cudaLaunchKernel(kernel, ONE, ONE, arguments, stream=stream)


def append(number, digit, stream=None):
    run(load(), number, np.uint32(digit), stream=stream)


def computes(kernel=None):
    """Whether an APPEND kernel gives the right result."""
    number = upload(np.uint32([4]))
    run(kernel or load(), number, np.uint32(7))
    return words(number) == [47]


def appending(number, digit, kernel=None, parameters=rt.cudaKernelNodeParams):
    arguments = number, np.uint32(digit)
    return parameters(func=kernel or load(), gridDim=ONE, blockDim=ONE, kernelParams=arguments)


def play(work):
    """Run a graph or an executable to its end."""
    rt.cudaGraphLaunch(rt.cudaGraphInstantiate(work) if isinstance(work, rt.cudaGraph_t) else work)
    rt.cudaDeviceSynchronize()


def captured(stream, queue):
    rt.cudaStreamBeginCapture(stream, rt.cudaStreamCaptureModeGlobal)
    queue()
    return rt.cudaStreamEndCapture(stream)


def three_values(kind, arguments, observe, suffix=""):
    """Run a node as added with 1, as set to 2, and as set to 3 in the executable.

    `arguments(value)` gives the setters' arguments. Return the node, and each run's observation.
    """
    graph = rt.cudaGraphCreate()
    node = getattr(rt, f"cudaGraphAdd{kind}Node{suffix}")(graph, [], *arguments(1))
    setter, seen = f"{kind}NodeSetParams{suffix}", []
    for value in (1, 2, 3):
        if value == 2:
            getattr(rt, f"cudaGraph{setter}")(node, *arguments(2))
        executable = rt.cudaGraphInstantiate(graph)
        if value == 3:
            getattr(rt, f"cudaGraphExec{setter}")(executable, node, *arguments(3))
        play(executable)
        seen.append(observe())
    return node, seen


def pitched(memory, shape):
    """Describe tightly packed bytes of two or three dimensions."""
    return rt.cudaPitchedPtr(ptr=memory, pitch=shape[-1], xsize=shape[-1], ysize=shape[-2])
