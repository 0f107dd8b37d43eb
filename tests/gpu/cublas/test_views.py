"""Views with gaps, on the host and the device, under steps that touch only their elements."""

import gc

import cupy
import numpy as np
import pytest

from cubind import cublas, gpu
from cubind import driver as cu
from tests.gpu.cublas.operands import N

each_copy = pytest.mark.parametrize("suffix", ["", "_64", "Async", "Async_64"])


def numbered(*shape):
    return np.arange(np.prod(shape), dtype="f4").reshape(shape, order="F")


def copy(name, *arguments):
    getattr(cublas, f"cublas{name}")(*arguments)
    cu.cuCtxSynchronize()


@each_copy
def test_a_block_of_a_host_matrix_is_copied_both_ways(suffix):
    whole, on_device = numbered(8, 6), cupy.zeros((3, 4), "f4", order="F")
    copy(f"SetMatrix{suffix}", 3, 4, 4, whole[2:5, 1:5], 8, on_device, 3)
    np.testing.assert_array_equal(on_device.get(), whole[2:5, 1:5])
    back, expected = np.zeros_like(whole), np.zeros_like(whole)
    copy(f"GetMatrix{suffix}", 3, 3, 4, on_device, 3, back[5:], 16)
    expected[5:, ::2] = whole[2:5, 1:4]
    np.testing.assert_array_equal(back, expected)


@each_copy
def test_a_strided_host_vector_is_copied_both_ways(suffix):
    whole, on_device, back = numbered(12), cupy.zeros(3, "f4"), np.zeros(9, "f4")
    copy(f"SetVector{suffix}", 3, 4, whole[1::2], 4, on_device, 1)
    assert on_device.tolist() == [1, 5, 9]
    copy(f"GetVector{suffix}", 3, 4, on_device, 1, back[::3], 3)
    assert back.tolist() == [1, 0, 0, 5, 0, 0, 9, 0, 0]


def test_a_copy_never_touches_the_gaps_of_a_view():
    whole, on_device = numbered(8, 6), cupy.zeros(64, "f4")
    for rows, columns, size, ld in [(3, 4, 4, 3), (4, 2, 4, 8), (3, 2, 4, 12), (3, 2, 8, 8)]:
        with pytest.raises(ValueError, match="not told of"):
            cublas.cublasGetMatrix(rows, columns, size, on_device, 8, whole[:3], ld)
    with pytest.raises(ValueError, match="has 172 bytes, but the call needs 204"):
        cublas.cublasGetMatrix(3, 7, 4, on_device, 8, whole[:3], 8)
    with pytest.raises(ValueError, match="negative stride"):
        cublas.cublasGetVector(3, 4, on_device, 1, whole[::-2, 0], 2)
    whole.flags.writeable = False
    with pytest.raises(TypeError, match="read-only"):
        cublas.cublasGetMatrix(3, 4, 4, on_device, 8, whole[:3], 8)
    np.testing.assert_array_equal(whole, numbered(8, 6))


def test_a_view_of_pinned_memory_lasts_until_its_copy_is_done(stream):
    device = gpu.Device(0)
    pinned, on_device = device.pinned(1 << 20, "f4"), cupy.zeros(1 << 19, "f4")
    pinned[:] = numbered(1 << 20)
    cu.cuCtxSynchronize()
    cublas.cublasSetVectorAsync(1 << 19, 4, pinned[::2], 2, on_device, 1, stream)
    del pinned
    gc.collect()
    device.pinned(1 << 20, "f4")[:] = -1
    cu.cuCtxSynchronize()
    np.testing.assert_array_equal(on_device.get(), numbered(1 << 20)[::2])


@pytest.mark.parametrize("owner", ["cubind.gpu", "CuPy"])
def test_an_increment_may_be_a_multiple_of_the_stride(handle, owner):
    put = cupy.asarray if owner == "CuPy" else gpu.Device(0).to_device
    x = put(numbered(16))[::2]
    cu.cuCtxSynchronize()
    assert cublas.cublasSasum(handle, 4, x, 4) == 0 + 4 + 8 + 12
    with pytest.raises(ValueError, match="not told of"):
        cublas.cublasSasum(handle, 4, x, 3)


def test_the_diagonal_of_a_block_is_a_vector(handle):
    whole = numbered(8, 8)
    block = cupy.asarray(whole)[2:6, 1:5]
    assert cublas.cublasSasum(handle, 4, block, 9) == whole[2:6, 1:5].trace()


def test_a_leading_dimension_and_a_batch_stride_may_be_multiples(handle):
    whole = numbered(8, 6, 4) % 7
    a, c = cupy.asarray(whole)[:3, :5], cupy.zeros((3, 3, 2), "f4", order="F")
    cublas.cublasSgemmStridedBatched(handle, N, N, 3, 3, 3, 1, a, 16, 96, a, 8, 48, 0, c, 3, 9, 2)
    for item in range(2):
        expected = whole[:3, ::2, 2 * item] @ whole[:3, :3, item]
        np.testing.assert_array_equal(c[..., item].get(), expected)


def test_a_matrix_needs_neighbouring_rows_whatever_its_leading_dimension(handle):
    a, c = cupy.zeros((8, 8), "f4", order="F")[::2], cupy.zeros(16, "f4")
    with pytest.raises(ValueError, match="not told of"):
        cublas.cublasSgemm(handle, N, N, 4, 4, 4, 1, a, 8, c, 4, 0, c, 4)
