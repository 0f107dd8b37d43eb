"""Libraries, their kernels and variables, launches and occupancy."""

import numpy as np
import pytest

from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.compiler import architecture, compile_cubin, compile_ptx
from tests.gpu.driver.support import APPEND, attribute, counter, poisoned, require, words
from tests.gpu.driver.test_launches import SEEN, SHAPE
from tests.gpu.runtime.support import ONE, computes, load, run

VARIABLES = """
__constant__ unsigned factors[3];
__device__ unsigned product;
__managed__ unsigned visits = 5;
extern "C" __global__ void multiply() { product = factors[0] * factors[1] * factors[2], visits++; }
"""
GRID, BLOCK = (2, 3, 4), (5, 6, 7)


def configuration(**more):
    return rt.cudaLaunchConfig_t(gridDim=GRID, blockDim=BLOCK, dynamicSmemBytes=128, **more)


def test_variables_are_reached_through_their_library():
    library = rt.cudaLibraryLoadData(compile_cubin(VARIABLES))
    factors, nbytes = rt.cudaLibraryGetGlobal(library, "factors")
    product, _ = rt.cudaLibraryGetGlobal(library, "product")
    visits, _ = rt.cudaLibraryGetManaged(library, "visits")
    rt.cudaMemcpy(factors, np.uint32([2, 3, 7]), nbytes, rt.cudaMemcpyHostToDevice)
    run(rt.cudaLibraryGetKernel(library, "multiply"))
    assert (words(product), visits.view().cast("I")[0]) == ([42], 6)
    with pytest.raises(ValueError, match="12 bytes"):
        rt.cudaMemcpy(factors, bytes(16), 16)
    rt.cudaLibraryUnload(library)
    with pytest.raises(ReleasedError):
        words(product)


def test_a_file_is_compiled_with_options_and_lists_its_kernels(tmp_path):
    (path := tmp_path / "two.ptx").write_text(compile_ptx(APPEND + SHAPE))
    library = rt.cudaLibraryLoadFromFile(path, {rt.cudaJitOptimizationLevel: 1})
    kernels = {rt.cudaFuncGetName(each): each for each in rt.cudaLibraryEnumerateKernels(library)}
    assert (sorted(kernels), rt.cudaLibraryGetKernelCount(library)) == (["append", "shape"], 2)
    assert computes(kernels["append"])


def test_bad_ptx_raises_with_the_compilers_log():
    with pytest.raises(rt.InvalidPtxError, match="frobnicate"):
        ptx = compile_ptx(APPEND).replace("ret;", "frobnicate;")
        rt.cudaLibraryGetKernel(rt.cudaLibraryLoadData(ptx), "append")


@pytest.mark.parametrize("form", ["Kernel", "CooperativeKernel", "KernelExC"])
def test_a_kernel_sees_dimensions_that_are_passed_by_value(stream, form):
    out, shape = poisoned(36), load(SHAPE, "shape").with_signature("unsigned *, unsigned, float")
    arguments = out, 2**32 - 1, 2.5
    if form == "KernelExC":
        rt.cudaLaunchKernelExC(configuration(stream=stream), shape, arguments)
    else:
        getattr(rt, f"cudaLaunch{form}")(shape, GRID, BLOCK, arguments, 128, stream)
    assert words(out) == SEEN


def test_a_wrong_launch_raises_and_runs_nothing():
    kernel, number = load(), counter()
    for arguments in ([number], [number, np.float64(7)], [number, 7]):
        with pytest.raises(TypeError):
            run(kernel, *arguments)
    with pytest.raises((rt.InvalidConfigurationError, rt.InvalidValueError)):
        rt.cudaLaunchKernel(kernel, ONE, (2048, 1, 1), [number, np.uint32(7)])
    assert words(number) == [0]


def test_a_kernel_describes_its_parameters_and_its_code():
    kernel = load()
    assert [rt.cudaFuncGetParamInfo(kernel, index) for index in range(2)] == [(0, 8), (8, 4)]
    about = rt.cudaFuncGetAttributes(kernel)
    assert about.binaryVersion == int(architecture())
    assert about.numRegs == cu.cuKernelGetAttribute(cu.CU_FUNC_ATTRIBUTE_NUM_REGS, kernel, 0)


@pytest.mark.parametrize("for_device", [False, True])
def test_more_shared_memory_has_to_be_asked_for(device, for_device):
    kernel, number, nbytes = load(), counter(), 60 << 10
    launch = kernel, ONE, ONE, (number, np.uint32(7)), nbytes
    with pytest.raises(rt.InvalidValueError):
        rt.cudaLaunchKernel(*launch)
    ask = rt.cudaKernelSetAttributeForDevice if for_device else rt.cudaFuncSetAttribute
    ask(kernel, rt.cudaFuncAttributeMaxDynamicSharedMemorySize, nbytes, *[device] * for_device)
    rt.cudaLaunchKernel(*launch)
    assert rt.cudaFuncGetAttributes(kernel).maxDynamicSharedSizeBytes == nbytes
    assert words(number) == [7]


@pytest.mark.parametrize("setting", ["Cache", "SharedMem"])
def test_a_preference_leaves_results_alone(setting):
    kernel = load()
    getattr(rt, f"cudaFuncSet{setting}Config")(kernel, 1)
    assert computes(kernel)


def test_occupancy_is_what_the_driver_computes():
    kernel, blocks = load(), attribute("MAX_THREADS_PER_MULTIPROCESSOR") // 512
    assert rt.cudaOccupancyMaxActiveBlocksPerMultiprocessor(kernel, 512, 0) == blocks
    limited = rt.cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(kernel, 32, 40 << 10)
    assert limited == cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(kernel, 32, 40 << 10)
    available = rt.cudaOccupancyAvailableDynamicSMemPerBlock(kernel, 8, 32)
    assert available == cu.cuOccupancyAvailableDynamicSMemPerBlock(kernel, 8, 32)


def test_an_attribute_sets_the_size_of_clusters():
    require("CLUSTER_LAUNCH")
    kernel = load()
    small, large = (configuration(attrs=[{"val": {"clusterDim": (2, 1, z)}}]) for z in (1, 4))
    assert rt.cudaOccupancyMaxPotentialClusterSize(kernel, configuration()) == 8
    fitting = [rt.cudaOccupancyMaxActiveClusters(kernel, each) for each in (small, large)]
    assert fitting[0] > fitting[1] > 0
