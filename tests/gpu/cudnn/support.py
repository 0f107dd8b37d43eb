"""cuDNN gets PyTorch's tensors on the GPU, and is compared with PyTorch in double on the CPU."""

import torch

from cubind import cudnn
from cubind import driver as cu

TYPES = {
    torch.float16: cudnn.CUDNN_DATA_HALF,
    torch.bfloat16: cudnn.CUDNN_DATA_BFLOAT16,
    torch.float32: cudnn.CUDNN_DATA_FLOAT,
    torch.float64: cudnn.CUDNN_DATA_DOUBLE,
}
FLOAT, DOUBLE = TYPES[torch.float32], TYPES[torch.float64]
NAN = cudnn.CUDNN_PROPAGATE_NAN
_TOLERANCES = {torch.float16: 1e-2, torch.bfloat16: 5e-2, torch.float32: 2e-3, torch.float64: 1e-6}


def random(*shape, dtype=torch.float32):
    return torch.randn(shape, dtype=torch.float64).to("cuda", dtype)


def exact(*tensors):
    """Return copies for the reference, which gather gradients."""
    return [tensor.double().cpu().requires_grad_() for tensor in tensors]


def assert_close(found, expected):
    expected = expected.detach().double().cpu()
    tolerance = _TOLERANCES[found.dtype] * float(expected.abs().max())
    torch.testing.assert_close(found.double().cpu(), expected, rtol=0, atol=tolerance)


def describe(tensor):
    descriptor = cudnn.cudnnCreateTensorDescriptor()
    cudnn.cudnnSetTensorNdDescriptor(descriptor, TYPES[tensor.dtype], tensor.shape, tensor.stride())
    return descriptor


def pair(*tensors):
    """Each tensor after its descriptor, as most functions take them."""
    return [item for tensor in tensors for item in (describe(tensor), tensor)]


def space(nbytes):
    return cu.cuMemAlloc(nbytes) if nbytes else None, nbytes


def activation(mode=cudnn.CUDNN_ACTIVATION_RELU):
    descriptor = cudnn.cudnnCreateActivationDescriptor()
    cudnn.cudnnSetActivationDescriptor(descriptor, mode, NAN, 0)
    return descriptor
