"""Compile CUDA C++ for the GPU at hand, in a test or in its child process."""

from functools import cache

from cubind import driver as cu
from cubind import nvrtc


def architecture():
    major, minor = cu.cuDeviceComputeCapability(cu.cuDeviceGet(0))
    return f"{major}{minor}"


@cache
def _compile(output, source, *options):
    with nvrtc.nvrtcCreateProgram(source) as program:
        nvrtc.nvrtcCompileProgram(program, options)
        return output(program)


def compile_cubin(source, *options):
    return _compile(nvrtc.nvrtcGetCUBIN, source, f"-arch=sm_{architecture()}", *options)


def compile_ptx(source, *options):
    return _compile(nvrtc.nvrtcGetPTX, source, f"-arch=compute_{architecture()}", *options)


def load_kernel(source, name):
    """Load the `extern "C"` kernel `name` into the current context."""
    return cu.cuModuleGetFunction(cu.cuModuleLoadData(compile_cubin(source)), name)
