"""Each setter's values come back from its getter."""

import gc

import pytest

from cubind import cudnn
from cubind import driver as cu
from tests.gpu.cudnn.support import DOUBLE, FLOAT, NAN
from tests.gpu.lifetimes.tools import allocated

NHWC, AVERAGE = cudnn.CUDNN_TENSOR_NHWC, cudnn.CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING
SOFTMAX, CLIP = cudnn.CUDNN_LOSS_NORMALIZATION_SOFTMAX, cudnn.CUDNN_RNN_CLIP_MINMAX
FUSED = cudnn.CUDNN_FUSED_SCALE_BIAS_ACTIVATION_CONV_BNSTATS

SETTINGS = [
    ("Tensor", "?Tensor4dDescriptorEx", (DOUBLE, 2, 3, 4, 5, 600, 100, 10, 2)),
    ("Tensor", "?TensorNdDescriptor", (DOUBLE, [2, 3, 4], [100, 10, 1])),
    ("Filter", "?Filter4dDescriptor", (DOUBLE, NHWC, 2, 3, 4, 5)),
    ("Filter", "?FilterNdDescriptor", (DOUBLE, NHWC, [2, 3, 4, 5, 6])),
    ("OpTensor", "?OpTensorDescriptor", (cudnn.CUDNN_OP_TENSOR_MIN, DOUBLE, NAN)),
    ("ReduceTensor", "?ReduceTensorDescriptor", (cudnn.CUDNN_REDUCE_TENSOR_MIN, DOUBLE, NAN, 1, 0)),
    ("Activation", "?ActivationDescriptor", (cudnn.CUDNN_ACTIVATION_ELU, NAN, 0.1)),
    ("Activation", "?ActivationDescriptorSwishBeta", (0.1,)),
    ("LRN", "?LRNDescriptor", (5, 0.1, 0.2, 0.3)),
    ("Pooling", "?Pooling2dDescriptor", (AVERAGE, NAN, 5, 6, 1, 2, 3, 4)),
    ("Pooling", "?PoolingNdDescriptor", (AVERAGE, NAN, [5, 6, 7], [0, 1, 2], [2, 3, 4])),
    ("Convolution", "?Convolution2dDescriptor", (1, 2, 3, 4, 5, 6, 1, DOUBLE)),
    ("Convolution", "?ConvolutionNdDescriptor", ([1, 2, 3], [4, 5, 6], [7, 8, 9], 1, DOUBLE)),
    ("Convolution", "?ConvolutionMathType", (cudnn.CUDNN_FMA_MATH,)),
    ("Convolution", "?ConvolutionGroupCount", (4,)),
    ("Convolution", "?ConvolutionReorderType", (cudnn.CUDNN_NO_REORDER,)),
    ("RNN", "RNN?Clip_v8", (CLIP, NAN, -0.1, 0.2)),
    ("RNN", "RNN?Clip_v9", (CLIP, -0.1, 0.2)),
    ("CTCLoss", "?CTCLossDescriptor", (FLOAT,)),
    ("CTCLoss", "?CTCLossDescriptorEx", (FLOAT, SOFTMAX, NAN)),
    ("CTCLoss", "?CTCLossDescriptor_v8", (FLOAT, SOFTMAX, NAN, 9)),
    ("CTCLoss", "?CTCLossDescriptor_v9", (FLOAT, SOFTMAX, cudnn.CUDNN_CTC_SKIP_OOB_GRADIENTS, 9)),
]


def create(sort):
    return getattr(cudnn, f"cudnnCreate{sort}Descriptor")()


@pytest.mark.parametrize(("sort", "name", "values"), SETTINGS, ids=[row[1] for row in SETTINGS])
def test_a_getter_returns_what_was_set(sort, name, values):
    descriptor = create(sort)
    getattr(cudnn, "cudnn" + name.replace("?", "Set"))(descriptor, *values)
    getter = "cudnn" + name.replace("?", "Get").replace("4dDescriptorEx", "4dDescriptor")
    found = getattr(cudnn, getter)(descriptor)
    assert (tuple(found) if len(values) > 1 else (found,)) == values
    getattr(cudnn, f"cudnnDestroy{sort}Descriptor")(descriptor)


def test_sizes_and_output_dimensions_follow_from_descriptors():
    x, w, pooling, how = map(create, ("Tensor", "Filter", "Pooling", "Convolution"))
    cudnn.cudnnSetTensorNdDescriptorEx(x, NHWC, DOUBLE, [2, 3, 8, 10])
    cudnn.cudnnSetFilter4dDescriptor(w, DOUBLE, NHWC, 5, 3, 3, 3)
    assert (cudnn.cudnnGetTensorSizeInBytes(x), cudnn.cudnnGetFilterSizeInBytes(w)) == (3840, 1080)
    cudnn.cudnnSetPooling2dDescriptor(pooling, AVERAGE, NAN, 2, 2, 0, 0, 2, 2)
    assert cudnn.cudnnGetPooling2dForwardOutputDim(pooling, x) == (2, 3, 4, 5)
    assert cudnn.cudnnGetPoolingNdForwardOutputDim(pooling, x, 4) == [2, 3, 4, 5]
    cudnn.cudnnSetConvolution2dDescriptor(how, 0, 0, 1, 1, 1, 1, 1, DOUBLE)
    assert cudnn.cudnnGetConvolutionNdForwardOutputDim(how, x, w, 4) == [2, 5, 6, 8]


def test_a_transform_returns_its_padding_and_folds():
    how = create("TensorTransform")
    cudnn.cudnnSetTensorTransformDescriptor(how, NHWC, [0, 1, 2, 3], [0, 4, 5, 6], [2, 3], 0)
    order, before, after, folds, _ = cudnn.cudnnGetTensorTransformDescriptor(how, 4)
    assert (order, before, after, folds[:2]) == (NHWC, [0, 1, 2, 3], [0, 4, 5, 6], [2, 3])
    cudnn.cudnnDestroyTensorTransformDescriptor(how)


def test_a_padding_value_has_the_type_of_the_data():
    steps = create("RNNData")
    cudnn.cudnnSetRNNDataDescriptor(steps, DOUBLE, 0, 5, 4, [5, 2], 0.1)
    assert cudnn.cudnnGetRNNDataDescriptor(steps, 2) == (DOUBLE, 0, 5, 2, 4, [5, 2], 0.1)
    cudnn.cudnnDestroyRNNDataDescriptor(steps)


def test_sequence_data_returns_its_axes_and_lengths():
    data, values = create("SeqData"), (FLOAT, [5, 2, 1, 4], [1, 2, 0, 3], [5, 3])
    cudnn.cudnnSetSeqDataDescriptor(data, *values)
    assert cudnn.cudnnGetSeqDataDescriptor(data, 4, 8)[:4] == values
    cudnn.cudnnDestroySeqDataDescriptor(data)


def test_fused_constants_are_typed_by_their_label():
    pack, x, copy = (
        cudnn.cudnnCreateFusedOpsConstParamPack(FUSED),
        create("Tensor"),
        create("Tensor"),
    )
    put = cudnn.cudnnSetFusedOpsConstParamPackAttribute
    get = cudnn.cudnnGetFusedOpsConstParamPackAttribute
    cudnn.cudnnSetTensor4dDescriptor(x, NHWC, FLOAT, 2, 3, 4, 5)
    put(pack, cudnn.CUDNN_PARAM_XDESC, x)
    put(pack, cudnn.CUDNN_PARAM_XDATA_PLACEHOLDER, cudnn.CUDNN_PTR_16B_ALIGNED)
    assert get(pack, cudnn.CUDNN_PARAM_XDATA_PLACEHOLDER) is cudnn.CUDNN_PTR_16B_ALIGNED
    assert get(pack, cudnn.CUDNN_PARAM_YDESC, copy) is None
    assert get(pack, cudnn.CUDNN_PARAM_XDESC, copy) is copy
    assert cudnn.cudnnGetTensor4dDescriptor(copy) == cudnn.cudnnGetTensor4dDescriptor(x)
    for function in (put, get):
        with pytest.raises(TypeError, match="cudnnFilterDescriptor_t"):
            function(pack, cudnn.CUDNN_PARAM_WDESC, x)
    cudnn.cudnnDestroyFusedOpsConstParamPack(pack)


def test_fused_variants_are_typed_by_their_label_and_kept():
    pack, memory = cudnn.cudnnCreateFusedOpsVariantParamPack(FUSED), cu.cuMemAlloc(64)
    address, size = memory.address, cudnn.CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES
    cudnn.cudnnSetFusedOpsVariantParamPackAttribute(pack, cudnn.CUDNN_PTR_XDATA, memory)
    cudnn.cudnnSetFusedOpsVariantParamPackAttribute(pack, size, 1 << 40)
    del memory
    gc.collect()
    assert allocated(address)
    get = cudnn.cudnnGetFusedOpsVariantParamPackAttribute
    assert (get(pack, cudnn.CUDNN_PTR_XDATA).address, get(pack, size)) == (address, 1 << 40)
    cudnn.cudnnDestroyFusedOpsVariantParamPack(pack)
    assert not allocated(address)


def test_the_log_and_the_last_error_say_which_condition_failed():
    heard, x = [], create("Tensor")
    cudnn.cudnnSetCallback(cudnn.CUDNN_SEV_ERROR_EN, lambda *entry: heard.append(entry))
    try:
        assert cudnn.cudnnGetCallback().mask == cudnn.CUDNN_SEV_ERROR_EN
        with pytest.raises(cudnn.BadParamError, match="cudnnGetLastErrorString") as caught:
            cudnn.cudnnSetTensor4dDescriptor(x, NHWC, FLOAT, -1, 1, 1, 1)
    finally:
        cudnn.cudnnSetCallback(0)
    assert "n <= 0" in cudnn.cudnnGetLastErrorString()
    assert cudnn.cudnnGetErrorString(caught.value.status) == "CUDNN_STATUS_BAD_PARAM"
    severity, details, message = heard[0]
    assert (severity, details.cudnn_version) == (cudnn.CUDNN_SEV_ERROR, cudnn.cudnnGetVersion())
    assert "n <= 0" in message.partition("\n")[2]


def test_the_versions_agree():
    for part in ("Graph", "Ops", "Cnn", "Adv"):
        getattr(cudnn, f"cudnn{part}VersionCheck")()
    major, minor, patch = map(cudnn.cudnnGetProperty, range(3))
    assert cudnn.cudnnGetVersion() == 10_000 * major + 100 * minor + patch
    assert cudnn.cudnnGetCudartVersion() // 1000 == 13
    assert cudnn.cudnnGetMaxDeviceVersion() >= 900
