"""Whose arrays are taken, and what is refused before cuBLAS is called."""

import cupy
import cupy.cublas
import numpy as np
import pytest
import torch

from cubind import cublas, gpu
from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.cublas.operands import N

VALUES = np.arange(1, 9, dtype="f4")


def raw(values):
    pointer = cu.cuMemAlloc(values.nbytes)
    cu.cuMemcpyHtoD(pointer, values)
    return pointer


def pinned(values):
    pointer = cu.cuMemAllocHost(values.nbytes)
    pointer.view()[:] = values.tobytes()
    return pointer


ARRAYS = {
    "cubind.gpu": lambda values: gpu.Device(0).to_device(values),
    "CuPy": cupy.asarray,
    "PyTorch": lambda values: torch.from_numpy(values).cuda(),
}
each_array = pytest.mark.parametrize("put", ARRAYS.values(), ids=ARRAYS)


@pytest.mark.parametrize("put", [*ARRAYS.values(), raw, pinned], ids=[*ARRAYS, "raw", "pinned"])
def test_any_memory_that_the_device_reaches_is_taken_and_measured(handle, put):
    x = put(VALUES)
    assert cublas.cublasSasum(handle, 8, x, 1) == 36
    with pytest.raises(ValueError, match=r"cublasSasum\(x\) has 32 bytes, but the call needs 36"):
        cublas.cublasSasum(handle, 9, x, 1)


@each_array
def test_another_element_type_is_refused(handle, put):
    with pytest.raises(TypeError, match=r"\(x\) must hold float32, not float64"):
        cublas.cublasSasum(handle, 8, put(VALUES.astype("f8")), 1)


@each_array
def test_a_view_with_gaps_needs_its_step(handle, put):
    x = put(VALUES)[::2]
    assert cublas.cublasSasum(handle, 4, x, 2) == 16
    with pytest.raises(ValueError, match="not told of"):
        cublas.cublasSasum(handle, 4, x, 1)


def test_a_block_of_a_fortran_array_is_multiplied_in_place(handle):
    whole = cupy.asfortranarray(cupy.arange(48, dtype="f4").reshape(8, 6))
    a, c = whole[1:4, 2:5], cupy.zeros((3, 3), "f4", order="F")
    cublas.cublasSgemm(handle, N, N, 3, 3, 3, 1, a, 8, a, 8, 0, c, 3)
    np.testing.assert_array_equal(c.get(), a.get() @ a.get())
    with pytest.raises(ValueError, match="not told of"):
        cublas.cublasSgemm(handle, N, N, 3, 3, 3, 1, a, 3, a, 8, 0, c, 3)


def test_a_host_array_is_refused(handle):
    with pytest.raises(TypeError, match=r"\(x\) must be device memory"):
        cublas.cublasSasum(handle, 8, VALUES, 1)


def test_scalars_must_be_where_the_pointer_mode_says(handle):
    x, one = cupy.asarray(VALUES), cupy.ones(1, "f4")
    with pytest.raises(TypeError, match="pointer mode is host"):
        cublas.cublasSscal(handle, 8, one, x, 1)
    with pytest.raises(TypeError, match="pointer mode is host"):
        cublas.cublasSasum(handle, 8, x, 1, one)
    with pytest.raises(TypeError, match="real number, not complex"):
        cublas.cublasSscal(handle, 8, 1j, x, 1)
    cublas.cublasSetPointerMode(handle, cublas.CUBLAS_POINTER_MODE_DEVICE)
    with pytest.raises(TypeError, match="pointer mode is device"):
        cublas.cublasSscal(handle, 8, 2, x, 1)
    with pytest.raises(TypeError, match="pointer mode is device"):
        cublas.cublasSasum(handle, 8, x, 1)


def test_a_borrowed_handle_is_asked_for_its_mode():
    address, x, total = cupy.cublas.cublas.create(), cupy.asarray(VALUES), cupy.zeros(1, "f4")
    handle = cublas.cublasHandle_t(address)
    assert cublas.cublasSasum(handle, 8, x, 1) == 36
    cupy.cublas.cublas.setPointerMode(address, 1)
    cublas.cublasSasum(handle, 8, x, 1, total)
    assert total.item() == 36
    cupy.cublas.cublas.destroy(address)


def test_what_cublas_refuses_raises_its_status(handle):
    a = cupy.zeros(16, "f4")
    with pytest.raises(cublas.InvalidValueError, match="leading dimension"):
        cublas.cublasSgemm(handle, N, N, 4, 4, 4, 1, a, 3, a, 4, 0, a, 4)
    with pytest.raises(cublas.InvalidValueError) as raised:
        cublas.cublasSgeqrfBatched(handle, 4, 4, [a], 3, [a])
    assert raised.value.info < 0


def test_a_batch_may_be_a_device_table_of_addresses(handle):
    a, c = cupy.arange(3, dtype="f4") + 1, cupy.zeros(3, "f4")
    first, second = (cupy.asarray(array.data.ptr + 4 * np.arange(3)) for array in (a, c))
    cublas.cublasSgemmBatched(handle, N, N, 1, 1, 1, 1, first, 1, first, 1, 0, second, 1)
    assert c.tolist() == [1, 4, 9]


def test_a_table_from_cubind_gpu_is_checked_by_its_rows(handle):
    device = gpu.Device(0)
    a, c = device.to_device(VALUES.reshape(8, 1)), device.zeros((8, 1), "f4")
    first, second = device.pointer_table(a), device.pointer_table(c)
    cublas.cublasSgemmBatched(handle, N, N, 1, 1, 1, 1, first, 1, first, 1, 0, second, 1)
    device.synchronize()
    np.testing.assert_array_equal(c.to_host()[:, 0], VALUES**2)
    with pytest.raises(ValueError, match=r"\(Aarray\)\[0\] has 4 bytes"):
        cublas.cublasSgemmBatched(handle, N, N, 1, 1, 2, 1, first, 1, first, 2, 0, second, 1)


def test_batches_must_agree_and_run_forwards(handle):
    a = cupy.ones(4, "f4")
    with pytest.raises(ValueError, match=r"\(Barray\) must have 2 item\(s\), not 1"):
        cublas.cublasSgemmBatched(handle, N, N, 1, 1, 1, 1, [a, a], 1, [a], 1, 0, [a, a], 1)
    with pytest.raises(ValueError, match="before the start"):
        cublas.cublasSgemmStridedBatched(handle, N, N, 1, 1, 1, 1, a, 1, -1, a, 1, 1, 0, a, 1, 1, 2)


def test_a_released_stream_workspace_or_handle_is_refused(handle):
    x = cupy.asarray(VALUES)
    with cu.cuStreamCreate() as stream:
        cublas.cublasSetStream(handle, stream)
    with pytest.raises(ReleasedError, match="the stream of"):
        cublas.cublasSasum(handle, 8, x, 1)
    cublas.cublasSetStream(handle, None)
    with cu.cuMemAlloc(1 << 22) as workspace:
        cublas.cublasSetWorkspace(handle, workspace, 1 << 22)
    with pytest.raises(ReleasedError, match="the cublasHandle_t uses the CUdeviceptr"):
        cublas.cublasSasum(handle, 8, x, 1)
    cublas.cublasSetStream(handle, None)  # which goes back to the default workspace
    assert cublas.cublasSasum(handle, 8, x, 1) == 36
    cublas.cublasDestroy(handle)
    with pytest.raises(ReleasedError):
        cublas.cublasSasum(handle, 8, x, 1)
