"""Pinned, managed and pageable memory, from NumPy and from PyTorch, wherever CUDA takes it."""

import os
import resource

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import cublas, cusolver, gpu
from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError

LARGE = 1 << 24


def test_a_copy_has_read_a_pinned_tensor_when_it_returns(dev, torch, slow_fill):
    host = torch.ones(LARGE).pin_memory()
    dev.to_device(host)
    for source in (host, host.numpy(), host.numpy()[::-1]):
        host[...] = 1
        slow_fill[1, 1](dev.empty(1, "f4"), 0.0, 1)
        x = dev.to_device(source)
        host[-9:] = host[:9] = -1
        assert x.to_host().min() == 1


@pytest.mark.parametrize("on_a_stream", [False, True])
def test_a_reversed_view_of_pinned_memory_is_read_in_order(dev, slow_fill, on_a_stream):
    host, stream = dev.pinned(LARGE, "f4"), dev.stream()
    host[...] = 1
    slow_fill[1, 32, stream](host, 5.0, 9)
    x = dev.to_device(host[::-1], stream if on_a_stream else None)
    host[-9:] = -1
    back = x.to_host()
    assert (back[:-9] == 1).all() and (back[-9:] == 5).all()


@pytest.mark.parametrize("size", [16, 1 << 17, 1 << 21])
def test_a_pageable_source_can_be_changed_at_once(dev, slow_fill, size):
    host, stream = np.ones(size, "f4"), dev.stream()
    slow_fill[1, 1, stream](dev.empty(1, "f4"), 0.0, 1)
    x = dev.to_device(host, stream)
    host[...] = -1
    assert x.to_host().min() == 1


@pytest.mark.parametrize("kind", ["pinned", "managed"])
def test_shared_arrays_are_device_memory_for_the_libraries(dev, kind):
    allocate = getattr(dev, kind)
    x, a, info = allocate(1 << 20, "f4"), allocate((2, 2), "f4"), allocate(1, "i4")
    a[...], info[...] = [[4, 0], [0, 9]], -7
    with dev, cublas.cublasCreate() as blas, cusolver.cusolverDnCreate() as solver:
        cu.cuMemsetD8(x, 0, x.nbytes)
        cu.cuMemsetD32(x[8:], 0x3F800000, x.size - 8)
        cublas.cublasSscal(blas, x.size // 2, 3, x[::2], 2)
        with pytest.raises(TypeError, match="must hold float64"):
            cublas.cublasDscal(blas, 4, 3, x, 1)
        with pytest.raises(ValueError, match="needs"):
            cublas.cublasSscal(blas, 9, 3, x[:8], 1)
        lower = cublas.CUBLAS_FILL_MODE_LOWER
        size = cusolver.cusolverDnSpotrf_bufferSize(solver, lower, 2, a, 2)
        cusolver.cusolverDnSpotrf(solver, lower, 2, a, 2, allocate(size, "f4"), size, info)
        dev.synchronize()
    assert x[6:12].tolist() == [0, 0, 3, 1, 3, 1]
    assert (a.tolist(), info[0]) == ([[2, 0], [0, 3]], 0)


@pytest.mark.parametrize("pinned", [False, True])
def test_a_cpu_tensor_is_host_memory(dev, torch, pinned):
    source, back, out = (torch.zeros(1 << 20, pin_memory=pinned) for _ in range(3))
    source += torch.arange(1 << 20)
    x = dev.empty(1 << 20, "f4")
    rt.cudaMemcpyAsync(x, source, x.nbytes, rt.cudaMemcpyHostToDevice)
    rt.cudaMemcpyAsync(back, x, x.nbytes, rt.cudaMemcpyDeviceToHost)
    assert x.to_host(out=out) is out
    assert torch.equal(back, source) and torch.equal(out, source)
    with pytest.raises(ValueError, match="needs"):
        rt.cudaMemcpyAsync(back[1:], x, x.nbytes)
    matrix = source[:12].reshape(3, 4)
    x[:6].reshape((2, 3)).copy_from(matrix[:, :2].T)
    x[:6].reshape((2, 3)).to_host(out=(target := torch.zeros(3, 2)).T)
    assert torch.equal(target, matrix[:, :2])
    cublas.cublasSetMatrix(2, 3, 4, matrix[:, 2:], 4, x, 2)
    assert x[:6].to_host().tolist() == [2, 3, 6, 7, 10, 11]


def test_a_cpu_tensor_of_bfloat16_makes_the_round_trip(dev, torch):
    pytest.importorskip("ml_dtypes")
    source = torch.tensor([1.5, -2], dtype=torch.bfloat16, requires_grad=True)
    assert dev.to_device(source).to_host(out=torch.zeros_like(source)).tolist() == [1.5, -2]


def test_a_cpu_tensor_is_registered_and_unregistered_by_its_address(dev, torch, saxpy):
    tensor, y = torch.ones(1 << 20), dev.zeros(4, "f4")
    rt.cudaHostRegister(tensor)
    assert tensor.is_pinned()
    saxpy[1, 4](2.0, tensor, y, 4)
    assert rt.cudaHostGetDevicePointer(tensor.data_ptr()).nbytes == tensor.nbytes
    rt.cudaHostUnregister(tensor.data_ptr())
    assert not tensor.is_pinned()
    assert_array_equal(y.to_host(), 2)


def shrink_a_storage():
    import torch

    dev = gpu.Device(0)
    kernel = dev.compile("__global__ void k(float *x) { x[255] = 1; }").kernel("k")
    for offset, nbytes in [(0, 0), (256, 0), (0, 512)]:
        for where in ("cuda", "cpu"):
            tensor = torch.zeros(256 + offset, device=where)[offset:]
            uses = [dev.to_device, kernel[1, 1]] if tensor.is_cuda else [dev.to_device]
            for use in uses * 2:
                use(tensor)
            tensor.untyped_storage().resize_(nbytes)
            for use in uses:
                with pytest.raises(ValueError, match="storage was resized"):
                    use(tensor)
    dev.synchronize()


def test_a_tensor_whose_storage_has_shrunk_is_refused(in_child):
    in_child(shrink_a_storage, context=False)


def use_managed_memory_after_a_fork():
    dev = gpu.Device(0)
    managed, x = dev.managed(4, "f4"), dev.zeros(4, "f4")
    if not (child := os.fork()):
        try:
            x.copy_from(managed)
        except ReleasedError:
            os._exit(0)
        os._exit(1)
    return os.waitpid(child, 0)[1]


def test_cubind_refuses_managed_memory_in_a_forked_child(in_child):
    assert in_child(use_managed_memory_after_a_fork, context=False) == 0


def fill_4_gib():
    x = gpu.Device(0).empty((1 << 10, 1 << 19), "f8")
    x[0] = 1.5
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    x[:] = 0
    assert not x[-1].to_host().any()
    x[:] = 1.5
    x[:, 1:-1] = 2.5
    for row in (0, 511, -1):
        assert x[row].to_host()[[0, 1, -2, -1]].tolist() == [1.5, 2.5, 2.5, 1.5]
    return 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)


def test_a_fill_takes_no_host_memory(in_child):
    assert in_child(fill_4_gib, context=False) < 128 << 20


def test_a_bfloat16_is_rounded_once_wherever_it_goes(dev):
    bfloat16, value = pytest.importorskip("ml_dtypes").bfloat16, 1 + 2**-8 + 2**-30
    source = "#include <cuda_bf16.h>\n__global__ void k(__nv_bfloat16 *x, __nv_bfloat16 v){*x=v;}"
    x = dev.zeros(3, bfloat16)
    dev.compile(source).kernel("k")[1, 1](x, value)
    x[1:2], x[2:3] = value, [value]
    assert x.to_host().view("u2").tolist() == [0x3F81] * 3
