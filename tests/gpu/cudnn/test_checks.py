"""Mistakes that cuDNN does not notice: short outputs, orders of axes, arrays of fused plans."""

from contextlib import suppress

import pytest
import torch

from cubind import cudnn
from tests.gpu.cudnn.support import FLOAT, NAN, assert_close, describe, pair, random, space

NCHW, NHWC = cudnn.CUDNN_TENSOR_NCHW, cudnn.CUDNN_TENSOR_NHWC


def described(sort, setter, *values):
    descriptor = getattr(cudnn, f"cudnnCreate{sort}Descriptor")()
    getattr(cudnn, f"cudnnSet{sort}{setter}")(descriptor, *values)
    return descriptor


def convolution():
    """Return the descriptors of the operation, its input, its filter and its output."""
    return (
        described("Convolution", "NdDescriptor", [0, 0], [1, 1], [1, 1], 1, FLOAT),
        described("Tensor", "4dDescriptor", NCHW, FLOAT, 2, 3, 8, 10),
        described("Filter", "4dDescriptor", FLOAT, NCHW, 5, 3, 3, 3),
        described("Tensor", "4dDescriptor", NCHW, FLOAT, 2, 5, 6, 8),
    )


@pytest.mark.parametrize("count", [1, 0])
def test_the_output_of_a_convolution_has_at_least_two_lengths(count):
    how, x, w, _ = convolution()
    with pytest.raises(ValueError, match=rf"\(nbDims\) must be at least 2, not {count}"):
        cudnn.cudnnGetConvolutionNdForwardOutputDim(how, x, w, count)
    assert cudnn.cudnnGetConvolutionNdForwardOutputDim(how, x, w, 2) == [2, 5]


def counted_outputs():
    """Return, by function, the counts for which it succeeds. An overrun of a guard raises."""
    handle, (how, x, w, y) = cudnn.cudnnCreate(), convolution()
    pooling = described("Pooling", "NdDescriptor", 0, NAN, [2, 2], [0, 0], [2, 2])
    transform = described("TensorTransform", "Descriptor", NHWC, [0] * 4, [0] * 4, [2, 2], 0)
    calls = {
        "GetConvolutionNdForwardOutputDim": (how, x, w),
        "GetPoolingNdForwardOutputDim": (pooling, x),
        "GetTensorNdDescriptor": (x,),
        "GetFilterNdDescriptor": (w,),
        "GetPoolingNdDescriptor": (pooling,),
        "GetConvolutionNdDescriptor": (how,),
        "GetTensorTransformDescriptor": (transform,),
        "GetRNNDataDescriptor": (described("RNNData", "Descriptor", FLOAT, 0, 5, 4, [5, 2, 3]),),
        "GetConvolutionForwardAlgorithm_v7": (handle, x, w, how, y),
        "GetConvolutionBackwardDataAlgorithm_v7": (handle, w, y, how, x),
        "GetConvolutionBackwardFilterAlgorithm_v7": (handle, x, y, how, w),
        "FindConvolutionForwardAlgorithm": (handle, x, w, how, y),
        "FindConvolutionBackwardDataAlgorithm": (handle, w, y, how, x),
        "FindConvolutionBackwardFilterAlgorithm": (handle, x, y, how, w),
    }
    served = {name: [] for name in calls}
    for name, arguments in calls.items():
        for count in (1, 0, 2, 4):
            with suppress(ValueError, cudnn.CudnnError):
                getattr(cudnn, f"cudnn{name}")(*arguments, count)
                served[name].append(count)
    return served


def test_no_count_lets_cudnn_write_beyond_an_output(in_child):
    served = in_child(counted_outputs, debug=True)
    assert served["GetConvolutionNdForwardOutputDim"] == [2, 4]
    assert all(4 in counts for counts in served.values())


@pytest.mark.parametrize("shape", [(2, 4, 4, 4), (2, 3, 4, 5)])
def test_the_order_of_axes_is_checked_even_if_their_lengths_are_equal(handle, shape):
    first, y = random(*shape), random(*shape)
    last = first.contiguous(memory_format=torch.channels_last)
    for like, given in [(last, first), (first, last)]:
        with pytest.raises(ValueError, match="was described as"):
            cudnn.cudnnTransformTensor(handle, 1, describe(like), given, 0, *pair(y))
    for given in (last, last.permute(0, 2, 3, 1).flatten()):
        cudnn.cudnnTransformTensor(handle, 1, describe(last), given, 0, *pair(y.zero_()))
        assert torch.equal(y, first)


def test_an_array_with_the_channels_last_in_its_shape_needs_such_a_descriptor(handle):
    x, y = random(2, 4, 5, 3), random(2, 3, 4, 5)
    with pytest.raises(ValueError, match="was described as"):
        cudnn.cudnnTransformTensor(handle, 1, describe(y), x, 0, *pair(y))
    cudnn.cudnnTransformTensor(handle, 1, describe(x.permute(0, 3, 1, 2)), x, 0, *pair(y))
    assert torch.equal(y, x.permute(0, 3, 1, 2))


def test_a_filter_as_wide_as_it_has_channels_must_be_in_the_order_described(handle):
    how, x, _, y = convolution()
    w = described("Filter", "4dDescriptor", FLOAT, NHWC, 5, 3, 3, 3)
    operands = x, random(2, 3, 8, 10), w, random(5, 3, 3, 3), how
    with pytest.raises(ValueError, match=r"\(w\) .* was described as"):
        cudnn.cudnnConvolutionForward(handle, 1, *operands, 0, None, 0, 0, y, random(2, 5, 6, 8))


def test_the_arrays_of_a_fused_plan_are_checked_against_its_constants(handle):
    fused, channels = cudnn.CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE, 32
    names = "SCALE", "BIAS", "RUNNING_MEAN", "RUNNING_VAR", "EQSCALE", "EQBIAS"
    arrays = {name: random(channels).abs() + 1 for name in names}
    constants = cudnn.cudnnCreateFusedOpsConstParamPack(fused)
    variants = cudnn.cudnnCreateFusedOpsVariantParamPack(fused)

    def constant(name, value):
        label = getattr(cudnn, f"CUDNN_PARAM_BN_{name}")
        cudnn.cudnnSetFusedOpsConstParamPackAttribute(constants, label, value)

    def variant(name, value):
        label = getattr(cudnn, f"CUDNN_{name}")
        cudnn.cudnnSetFusedOpsVariantParamPackAttribute(variants, label, value)

    constant("MODE", cudnn.CUDNN_BATCHNORM_SPATIAL)
    for name in ("SCALEBIAS_MEANVAR_DESC", "EQSCALEBIAS_DESC"):
        with described("Tensor", "4dDescriptor", NHWC, FLOAT, 1, channels, 1, 1) as descriptor:
            constant(name, descriptor)
    for name, array in arrays.items():
        constant(f"{name}_PLACEHOLDER", cudnn.CUDNN_PTR_16B_ALIGNED)
        variant(f"PTR_BN_{name}", array)
    plan = cudnn.cudnnCreateFusedOpsPlan(fused)
    workspace, size = space(cudnn.cudnnMakeFusedOpsPlan(handle, plan, constants))
    variant("PTR_WORKSPACE", workspace)
    variant("SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES", size)
    variant("SCALAR_DOUBLE_BN_EPSILON", 1e-3)

    result = arrays["EQSCALE"]
    for wrong, error, message in [
        (result[:16], ValueError, "has 64 bytes, but the call needs 128"),
        (result.double(), TypeError, "must hold float32, not float64"),
    ]:
        variant("PTR_BN_EQSCALE", wrong)
        with pytest.raises(error, match=f"CUDNN_PTR_BN_EQSCALE {message}"):
            cudnn.cudnnFusedOpsExecute(handle, plan, variants)
    variant("PTR_BN_EQSCALE", result)
    cudnn.cudnnFusedOpsExecute(handle, plan, variants)
    assert_close(result, arrays["SCALE"] / (arrays["RUNNING_VAR"] + 1e-3).sqrt())
    cudnn.cudnnDestroyFusedOpsPlan(plan)
