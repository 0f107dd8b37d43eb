import gc
import json

import numpy as np
import pytest
import torch
from torch.nn import functional

from cubind import cudnn
from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.cudnn.support import FLOAT, TYPES, assert_close, exact, random, space

DESCRIPTOR = cudnn.CUDNN_TYPE_BACKEND_DESCRIPTOR
KINDS = {
    int: cudnn.CUDNN_TYPE_INT64,
    float: cudnn.CUDNN_TYPE_FLOAT,
    bool: cudnn.CUDNN_TYPE_BOOLEAN,
    bytes: cudnn.CUDNN_TYPE_CHAR,
    cudnn.cudnnHandle_t: cudnn.CUDNN_TYPE_HANDLE,
    cudnn.cudnnBackendDescriptor_t: DESCRIPTOR,
    cudnn.cudnnDataType_t: cudnn.CUDNN_TYPE_DATA_TYPE,
    cudnn.cudnnConvolutionMode_t: cudnn.CUDNN_TYPE_CONVOLUTION_MODE,
    cudnn.cudnnBackendHeurMode_t: cudnn.CUDNN_TYPE_HEUR_MODE,
}


def blank(sort):
    return cudnn.cudnnBackendCreateDescriptor(getattr(cudnn, f"CUDNN_BACKEND_{sort}_DESCRIPTOR"))


def make(sort, **attributes):
    """Nothing but the result refers to the values, so it has to keep them."""
    descriptor = blank(sort)
    for name, value in attributes.items():
        first = value[0] if isinstance(value, list | tuple) else value
        attribute = getattr(cudnn, f"CUDNN_ATTR_{sort}_{name}")
        kind = KINDS.get(type(first), cudnn.CUDNN_TYPE_VOID_PTR)
        cudnn.cudnnBackendSetAttribute(descriptor, attribute, kind, value)
    cudnn.cudnnBackendFinalize(descriptor)
    return descriptor


def get(descriptor, name, kind=cudnn.CUDNN_TYPE_INT64, **more):
    attribute = getattr(cudnn, f"CUDNN_ATTR_{name}")
    return cudnn.cudnnBackendGetAttribute(descriptor, attribute, kind, **more)


def tensor(uid, like, data_type=None, **more):
    layout = {"DIMENSIONS": like.shape, "STRIDES": like.stride(), "BYTE_ALIGNMENT": 16}
    return make("TENSOR", UNIQUE_ID=uid, DATA_TYPE=data_type or TYPES[like.dtype], **layout, **more)


def notes_of(config):
    (engine,) = get(config, "ENGINECFG_ENGINE", DESCRIPTOR, arrayOfElements=[blank("ENGINE")])
    return get(engine, "ENGINE_BEHAVIOR_NOTE", cudnn.CUDNN_TYPE_BEHAVIOR_NOTE)


def convolution_plan(handle, x, w, y, note=None):
    return plan_over(handle, {"X": tensor(1, x), "W": tensor(2, w), "Y": tensor(3, y)}, note)


def plan_over(handle, tensors, note=None, compute=FLOAT):
    axes = dict.fromkeys(("PRE_PADDINGS", "POST_PADDINGS", "DILATIONS", "FILTER_STRIDES"), (1, 1))
    mode = cudnn.CUDNN_CROSS_CORRELATION
    how = make("CONVOLUTION", COMP_TYPE=compute, CONV_MODE=mode, SPATIAL_DIMS=2, **axes)
    operation = make("OPERATION_CONVOLUTION_FORWARD", CONV_DESC=how, ALPHA=2.0, BETA=0.0, **tensors)
    graph = make("OPERATIONGRAPH", HANDLE=handle, OPS=[operation])
    heuristic = make("ENGINEHEUR", OPERATION_GRAPH=graph, MODE=cudnn.CUDNN_HEUR_MODE_A)
    configs = [blank("ENGINECFG") for _ in range(get(heuristic, "ENGINEHEUR_RESULTS", DESCRIPTOR))]
    for config in get(heuristic, "ENGINEHEUR_RESULTS", DESCRIPTOR, arrayOfElements=configs):
        if note is not None and note not in notes_of(config):
            continue
        try:
            return make("EXECUTION_PLAN", HANDLE=handle, ENGINE_CONFIG=config)
        except cudnn.CudnnError as error:
            if not error.status.name.startswith("CUDNN_STATUS_NOT_SUPPORTED"):
                raise
    if note is not None:
        pytest.skip(f"this cuDNN has no engine with {note.name} for the graph")
    raise AssertionError("no engine serves the graph")


def pack_for(plan, *data):
    (size,) = get(plan, "EXECUTION_PLAN_WORKSPACE_SIZE")
    return make("VARIANT_PACK", UNIQUE_IDS=[1, 2, 3], DATA_POINTERS=data, WORKSPACE=space(size)[0])


@pytest.fixture
def data(handle):
    shapes = (2, 32, 8, 8), (32, 32, 3, 3), (2, 32, 8, 8)
    tensors = [random(*shape, dtype=torch.float16) for shape in shapes]
    return [made.contiguous(memory_format=torch.channels_last) for made in tensors]


def test_a_graph_keeps_its_parts_and_agrees_with_pytorch(handle, data):
    x, w, y = data
    plan = convolution_plan(handle, *data)
    pack = pack_for(plan, x.clone(), w.clone(), y)
    gc.collect()
    rubbish = [torch.full_like(like, 9) for like in data * 4]
    cudnn.cudnnBackendExecute(handle, plan, pack)
    assert_close(y, 2 * functional.conv2d(*exact(x, w), padding=1))
    assert all((kept == 9).all() for kept in rubbish)
    text = get(plan, "EXECUTION_PLAN_JSON_REPRESENTATION", cudnn.CUDNN_TYPE_CHAR)
    assert isinstance(json.loads(text.rstrip(b"\0")), dict)
    cudnn.cudnnBackendDestroyDescriptor(plan)


def test_a_cuda_graph_keeps_the_plan_and_the_pack(handle, data, stream):
    x, w, y = data
    plan = convolution_plan(handle, *data, cudnn.CUDNN_BEHAVIOR_NOTE_SUPPORTS_CUDA_GRAPH_NATIVE_API)
    graph = cu.cuGraphCreate()
    for factor, fill in enumerate(
        [cudnn.cudnnBackendPopulateCudaGraph, cudnn.cudnnBackendUpdateCudaGraph], 1
    ):
        fill(handle, plan, pack_for(plan, x * factor, w, y), graph)
        torch.full_like(x, 9)  # it would take the input's place
        cu.cuCtxSynchronize()
        cu.cuGraphLaunch(cu.cuGraphInstantiate(graph), stream)
        cu.cuStreamSynchronize(stream)
        assert_close(y, 2 * factor * functional.conv2d(*exact(x, w), padding=1))


def test_a_pack_is_checked_against_the_tensors_of_the_plan(handle, data):
    x, w, y = data
    plan = convolution_plan(handle, *data)
    for wrong, error, message in [
        (np.zeros(x.shape, "f2"), TypeError, "must be device memory"),
        (x.float(), TypeError, "must hold float16, not float32"),
        (x.contiguous(), ValueError, "was described as"),
        (cu.cuMemAlloc(x.nbytes - 2), ValueError, "has 8190 bytes, but the call needs 8192"),
    ]:
        with pytest.raises(error, match=f"tensor 1 .*{message}"):
            cudnn.cudnnBackendExecute(handle, plan, pack_for(plan, wrong, w, y))
    with cu.cuMemAlloc(x.nbytes) as memory:
        pack = pack_for(plan, memory, w, y)
    with pytest.raises(ReleasedError):
        cudnn.cudnnBackendExecute(handle, plan, pack)


def test_a_pack_is_checked_after_the_tensors_descriptors_are_closed(handle, data):
    x, w, y = data
    tensors = {"X": tensor(1, x), "W": tensor(2, w), "Y": tensor(3, y)}
    plan = plan_over(handle, tensors)
    for descriptor in tensors.values():
        descriptor.close()
    with pytest.raises(TypeError, match="tensor 1 must hold float16, not float32"):
        cudnn.cudnnBackendExecute(handle, plan, pack_for(plan, x.float(), w, y))
    cudnn.cudnnBackendExecute(handle, plan, pack_for(plan, x, w, y))
    assert_close(y, 2 * functional.conv2d(*exact(x, w), padding=1))


def test_a_pack_is_checked_against_a_plan_that_was_read_from_json(handle, data):
    x, w, y = data
    original = convolution_plan(handle, *data)
    text = get(original, "EXECUTION_PLAN_JSON_REPRESENTATION", cudnn.CUDNN_TYPE_CHAR)
    plan = make("EXECUTION_PLAN", HANDLE=handle, JSON_REPRESENTATION=text)
    for wrong, error, message in [
        (x.float(), TypeError, "must hold float16, not float32"),
        (x.contiguous(), ValueError, "was described as"),
        (x.flatten()[:-1], ValueError, "has 8190 bytes, but the call needs 8192"),
    ]:
        with pytest.raises(error, match=f"tensor 1 .*{message}"):
            cudnn.cudnnBackendExecute(handle, plan, pack_for(plan, wrong, w, y))
    cudnn.cudnnBackendExecute(handle, plan, pack_for(plan, x, w, y))
    assert_close(y, 2 * functional.conv2d(*exact(x, w), padding=1))


@pytest.mark.parametrize("lanes", [4, 32])
def test_a_vectorized_tensor_needs_room_for_every_lane(handle, lanes):
    shapes = {
        "X": (2, 64 // lanes, 8, 8),
        "W": (64, 64 // lanes, 3, 3),
        "Y": (2, 64 // lanes, 8, 8),
    }
    vectors = {"VECTOR_COUNT": lanes, "VECTORIZED_DIMENSION": 1}
    tensors = {
        name: tensor(uid, torch.empty(shape), cudnn.CUDNN_DATA_INT8, **vectors)
        for uid, (name, shape) in enumerate(shapes.items(), 1)
    }
    plan = plan_over(handle, tensors, compute=cudnn.CUDNN_DATA_INT32)
    x, w, y = (torch.zeros(64 * 64 * 9, dtype=torch.int8, device="cuda") for _ in range(3))
    with pytest.raises(ValueError, match="tensor 3 has 8191 bytes, but the call needs 8192"):
        cudnn.cudnnBackendExecute(handle, plan, pack_for(plan, x, w, y[:8191]))
    cudnn.cudnnBackendExecute(handle, plan, pack_for(plan, x[:8192], w, y.fill_(7)[:8192]))
    assert not y[:8192].any()
    assert (y[8192:] == 7).all()


def test_attributes_come_back_in_their_own_types(data):
    made = tensor(1 << 40, data[0])
    assert get(made, "TENSOR_UNIQUE_ID") == [1 << 40]
    assert get(made, "TENSOR_DIMENSIONS") == [2, 32, 8, 8]
    assert get(made, "TENSOR_IS_VIRTUAL", cudnn.CUDNN_TYPE_BOOLEAN)[0] is False
    assert get(made, "TENSOR_DATA_TYPE", cudnn.CUDNN_TYPE_DATA_TYPE)[0] is cudnn.CUDNN_DATA_HALF
    with pytest.raises(TypeError, match="arrayOfElements"):
        make("TENSOR", DIMENSIONS=[1, 2.5])
    with pytest.raises(cudnn.CudnnError):
        make("TENSOR", UNIQUE_ID=1.0)
