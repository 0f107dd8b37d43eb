"""Every way to launch, the deprecated ones too, and the occupancy calculator."""

import struct

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu.driver.support import (
    append_kernel,
    attribute,
    counter,
    download,
    launch,
    poisoned,
    require,
    words,
)

SHAPE = """extern "C" __global__ void shape(unsigned *out, unsigned number, float real) {
    unsigned shared;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared));
    unsigned seen[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z, shared,
                       number, unsigned(4 * real)};
    for (int i = 0; i < 9; i++) out[i] = seen[i];
}"""
SIZES = {"gridDimX": 2, "gridDimY": 3, "gridDimZ": 4, "blockDimX": 5, "blockDimY": 6}
SIZES |= {"blockDimZ": 7, "sharedMemBytes": 128}
SEEN = [*SIZES.values(), 2**32 - 1, 10]


@pytest.fixture
def shape(kernel):
    return kernel(SHAPE, "shape")


@pytest.fixture
def out():
    return poisoned(36)


@pytest.fixture
def arguments(out):
    return out, np.uint32(2**32 - 1), np.float32(2.5)


@pytest.mark.parametrize("name", ["cuLaunchKernel", "cuLaunchCooperativeKernel"])
def test_a_kernel_sees_its_shape_and_arguments(shape, stream, out, arguments, name):
    getattr(cu, name)(shape, *SIZES.values(), stream, arguments)
    assert words(out) == SEEN


def test_a_kernel_sees_its_configuration(shape, stream, out, arguments):
    cu.cuLaunchKernelEx(cu.CUlaunchConfig(**SIZES, hStream=stream), shape, arguments)
    assert words(out) == SEEN


def test_a_kernel_sees_packed_arguments(shape, out):
    packed = struct.pack("QIf", out.address, 2**32 - 1, 2.5)
    cu.cuLaunchKernel(shape, *SIZES.values(), None, extra=packed)
    assert words(out) == SEEN


def test_a_multi_device_launch_works_on_one_device(shape, stream, out, arguments):
    require("COOPERATIVE_MULTI_DEVICE_LAUNCH")
    each = cu.CUDA_LAUNCH_PARAMS(function=shape, **SIZES, hStream=stream, kernelParams=arguments)
    cu.cuLaunchCooperativeKernelMultiDevice([each])
    assert words(out) == SEEN


def test_the_oldest_launches_see_what_was_set_on_the_function(shape, stream, out):
    cu.cuFuncSetBlockShape(shape, 5, 6, 7)
    cu.cuFuncSetSharedSize(shape, 128)
    cu.cuParamSetv(shape, 0, struct.pack("Q", out.address))
    cu.cuParamSeti(shape, 8, 2**32 - 1)
    cu.cuParamSetf(shape, 12, 2.5)
    cu.cuParamSetSize(shape, 16)
    cu.cuLaunch(shape)
    assert words(out) == [1, 1, 1, *SEEN[3:]]
    cu.cuLaunchGrid(shape, 2, 3)
    assert words(out) == [2, 3, 1, *SEEN[3:]]
    cu.cuLaunchGridAsync(shape, 4, 2, stream)
    assert words(out) == [4, 2, 1, *SEEN[3:]]


def test_scalars_of_every_width_arrive_exactly(kernel):
    source = """extern "C" __global__ void copy(
        long long *out, signed char a, double b, unsigned short c, long long d, bool e, int f) {
        out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f;
    }"""
    values = np.int8(-128), np.float64(2**53), np.uint16(65535), np.int64(-(2**63)), np.True_
    out = poisoned(48)
    launch(kernel(source, "copy"), out, *values, np.int32(-2))
    assert download(out, np.int64).tolist() == [*map(int, values), -2]


def clustered(*dimensions):
    return cu.CUlaunchConfig(**SIZES, attrs=[{"value": {"clusterDim": dimensions}}])


def test_a_kernel_sees_its_cluster(kernel):
    require("CLUSTER_LAUNCH")
    source = """extern "C" __global__ void cluster(unsigned *out) {
        dim3 size = __clusterDim();
        out[0] = size.x, out[1] = size.y, out[2] = size.z;
    }"""
    out = poisoned(12)
    cu.cuLaunchKernelEx(clustered(1, 3, 2), kernel(source, "cluster"), [out])
    assert words(out) == [1, 3, 2]


def test_a_failing_launch_raises_and_runs_nothing():
    number = counter()
    with pytest.raises(cu.InvalidValueError):
        launch(append_kernel(), number, np.uint32(7), threads=2048)
    assert words(number) == [0]


@pytest.mark.parametrize("suffix", ["", "WithFlags"])
def test_occupancy_is_limited_by_threads_and_by_shared_memory(suffix):
    blocks = getattr(cu, f"cuOccupancyMaxActiveBlocksPerMultiprocessor{suffix}")
    function = append_kernel()
    assert blocks(function, 512, 0) == attribute("MAX_THREADS_PER_MULTIPROCESSOR") // 512
    each = (40 << 10) + attribute("RESERVED_SHARED_MEMORY_PER_BLOCK")
    fitting = attribute("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR") // each
    assert blocks(function, 32, 40 << 10) == fitting


def test_the_available_shared_memory_shrinks_with_more_blocks():
    function = append_kernel()
    available = cu.cuOccupancyAvailableDynamicSMemPerBlock(function, 8, 32)
    assert cu.cuOccupancyAvailableDynamicSMemPerBlock(function, 16, 32) < available
    assert cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(function, 32, available) in (7, 8)


@pytest.mark.parametrize("suffix", ["", "WithFlags"])
def test_the_suggested_block_size_obeys_a_limit_or_a_callback(suffix):
    suggest, function = getattr(cu, f"cuOccupancyMaxPotentialBlockSize{suffix}"), append_kernel()
    threads = attribute("MAX_THREADS_PER_MULTIPROCESSOR") * attribute("MULTIPROCESSOR_COUNT")
    assert suggest(function, None, 0, 256) == (threads // 256, 256)
    assert suggest(function, lambda size: 0 if size == 128 else 1 << 20, 0, 0).blockSize == 128
    with pytest.raises(ZeroDivisionError):
        suggest(function, lambda size: 1 // 0, 0, 0)


def test_larger_clusters_fit_fewer_times(shape):
    require("CLUSTER_LAUNCH")
    assert cu.cuOccupancyMaxPotentialClusterSize(shape, cu.CUlaunchConfig(**SIZES)) == 8
    pairs = cu.cuOccupancyMaxActiveClusters(shape, clustered(2, 1, 1))
    assert pairs > cu.cuOccupancyMaxActiveClusters(shape, clustered(2, 1, 4)) > 0
