"""What cuDNN's descriptors say about the data that comes with them."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

from cubind._support.core.blocks import Block
from cubind._support.core.handles import Handle, keep
from cubind._support.core.native import bytes_at
from cubind._support.core.pointers import Pointer
from cubind._support.lifetime.descriptors import bindings_of, may_be_stale, remember, setting
from cubind._support.memory import converters
from cubind._support.memory.elements import typed_device
from cubind._support.memory.shapes import Axes, LayoutCheck
from cubind._support.memory.typestrs import item_size
from cubind._support.rules.math import integers, row_major

_DATA_TYPES = {0: "f4", 1: "f8", 2: "f2", 3: "i1", 4: "i4", 6: "u1", 9: "bfloat16", 10: "i8"}
_DATA_TYPES |= {12: "float8_e4m3fn", 13: "float8_e5m2", 14: "f4", 15: "float8_e8m0fnu"}
_DATA_TYPES |= {19: "u4", 20: "c8", 21: "c16", 22: "V1", 23: "V1"}
_VECTOR_TYPES = {5: "i1", 7: "u1", 8: "i1"}
_NHWC = 1
_PACKED_SEQUENCES = 1
_FIRST_SCALAR_LABEL = 100
_FUSED_ARRAYS = {
    **{f"{name}DESC": [f"{name}DATA"] for name in ("X", "Y", "Z", "W", "DX", "DY", "DZ", "DW")},
    "BN_EQSCALEBIAS_DESC": ["BN_EQSCALE", "BN_EQBIAS"],
    "BN_Z_EQSCALEBIAS_DESC": ["BN_Z_EQSCALE", "BN_Z_EQBIAS"],
    "BN_SCALEBIAS_MEANVAR_DESC": [
        *("BN_SCALE", "BN_BIAS", "BN_DSCALE", "BN_DBIAS"),
        *("BN_SAVED_MEAN", "BN_SAVED_INVSTD", "BN_RUNNING_MEAN", "BN_RUNNING_VAR"),
    ],
    "YSTATS_DESC": ["YSUM", "YSQSUM"],
    "ACTIVATION_BITMASK_DESC": ["ACTIVATION_BITMASK"],
}
"""The arrays of a fused operation, by the constant that describes them."""


class _Data(NamedTuple):
    element: str | None = None
    extent: int = 0
    dims: Sequence[int] = ()
    layout: LayoutCheck = row_major()
    sequences: int = 0


_UNTOLD = _Data()


def dnn_type(member: int) -> str | None:
    """The element type that a `cudnnDataType_t` names, unless it is less than a byte."""
    return _DATA_TYPES.get(member) or _VECTOR_TYPES.get(member)


def _described(data_type: int, nbytes: int, dims: Sequence[int], axes: Axes) -> _Data:
    element = dnn_type(data_type)
    layout = row_major() if data_type in _VECTOR_TYPES else axes
    return _Data(element, nbytes // item_size(element), dims, layout)


def _ask_tensor(descriptor: Handle) -> _Data:
    data_type, dims, strides = bindings_of(descriptor).cudnnGetTensorNdDescriptor(descriptor)
    nbytes = bindings_of(descriptor).cudnnGetTensorSizeInBytes(descriptor)
    return _described(data_type, nbytes, dims, Axes(dims, strides))


def _ask_filter(descriptor: Handle) -> _Data:
    data_type, order, dims = bindings_of(descriptor).cudnnGetFilterNdDescriptor(descriptor)
    strides = None
    if order == _NHWC and dims:
        spatial = [dims[1] * prod(dims[axis + 1 :]) for axis in range(2, len(dims))]
        strides = [prod(dims[1:]), 1, *spatial]
    nbytes = bindings_of(descriptor).cudnnGetFilterSizeInBytes(descriptor)
    return _described(data_type, nbytes, dims, Axes(dims, strides))


_ASK = {"cudnnTensorDescriptor_t": _ask_tensor, "cudnnFilterDescriptor_t": _ask_filter}


def _data(descriptor: Handle) -> _Data:
    """Many calls fill in a tensor or a filter, so cuDNN is asked, once after each change."""
    data: _Data | None = setting(descriptor, "data")
    if data is None or may_be_stale(descriptor):
        if descriptor and (ask := _ASK.get(type(descriptor).__name__)):
            data = ask(descriptor)
            remember(descriptor, "data", data)
    return data or _UNTOLD


def dnn_changed(*descriptors: Handle) -> None:
    for descriptor in descriptors:
        remember(descriptor, "data", None)


def dnn_element(descriptor: Handle) -> str | None:
    return _data(descriptor).element


def dnn_extent(descriptor: Handle) -> int:
    return _data(descriptor).extent


def dnn_layout(descriptor: Handle) -> LayoutCheck:
    return _data(descriptor).layout


def dnn_factor(descriptor: Handle) -> str:
    return "f8" if _data(descriptor).element == "f8" else "f4"


def dnn_product(*lengths: int) -> int:
    return prod(max(length, 0) for length in lengths)


def _length(descriptor: Handle, axis: int) -> int:
    dims = _data(descriptor).dims
    return dims[axis] if axis < len(dims) else 0


def dnn_columns(x: Handle, w: Handle, convolution: Handle) -> int:
    """One filter's worth of input for each position of the output."""
    dims = _data(w).dims
    output_dims = bindings_of(x).cudnnGetConvolutionNdForwardOutputDim
    n, _, *positions = output_dims(convolution, x, w, len(dims))
    return dnn_product(n, *positions, *dims[1:])


def dnn_room_for_two(count: int, where: str) -> None:
    """cuDNN writes the batch size and the number of channels however few lengths are asked for."""
    if count < 2:
        raise ValueError(f"{where}(nbDims) must be at least 2, not {count}")


def dnn_bias_bytes(w: Handle) -> int:
    return 4 * _length(w, 0)


def dnn_grid_described(descriptor: Handle, data_type: int, lengths: Block) -> None:
    n, _, *spatial = dims = integers(lengths)
    remember(descriptor, "data", _Data(dnn_type(data_type), n * prod(spatial) * len(spatial), dims))


def dnn_affine(descriptor: Handle) -> int:
    """A 2 by 3 matrix for each image."""
    return 6 * _length(descriptor, 0)


def dnn_steps_described(
    descriptor: Handle, data_type: int, layout: int, longest: int, width: int, lengths: Block
) -> None:
    steps = sum(integers(lengths)) if layout == _PACKED_SEQUENCES else longest * lengths.count
    remember(descriptor, "data", _Data(dnn_type(data_type), steps * width, sequences=lengths.count))


def dnn_sequences_described(
    descriptor: Handle, data_type: int, lengths: Block, sequences: int
) -> None:
    dims = integers(lengths)
    remember(descriptor, "data", _Data(dnn_type(data_type), prod(dims), dims, sequences=sequences))


def dnn_sequences(descriptor: Handle) -> int:
    return _data(descriptor).sequences


def dnn_windows(queries: Handle, current: int = -1) -> int:
    """Attention reads the window of the current step, or of all if that is negative."""
    return current + 1 if current >= 0 else _length(queries, 0)


def dnn_samples(probabilities: Handle) -> int:
    return _length(probabilities, 1)


def dnn_labels(probabilities: Handle, lengths: Pointer) -> int:
    count = min(dnn_samples(probabilities), lengths._nbytes // 4)
    return sum(memoryview(bytes_at(lengths.raw, 4 * count)).cast("i"))


def dnn_within(whole: Pointer, *parts: Pointer | None) -> None:
    """Have addresses that cuDNN computed keep `whole` alive, and end where it does."""
    for part in parts:
        if part and 0 <= (offset := part.raw - whole.raw) < whole._nbytes:
            same = whole + offset
            Pointer._become(part, same)


def dnn_states_set(descriptor: Handle, states: Pointer) -> None:
    if states:  # without any, cuDNN goes on with those that it has
        keep(descriptor, "states", states, replaces=True)
        remember(descriptor, "states", states)


def dnn_states_lent(descriptor: Handle, states: Pointer | None) -> None:
    if (given := setting(descriptor, "states")) and given._resource.live:
        dnn_within(given, states)


def dnn_constant_set(pack: Handle, label: int, value: Any) -> None:
    """cuDNN copies a descriptor, so what it says now is what counts."""
    if type(value).__name__ in _ASK:
        name = bindings_of(pack).cudnnFusedOpsConstParamLabel_t(label).name
        remember(pack, "described", {**setting(pack, "described", {}), name: _data(value)})


def dnn_fusion_planned(plan: Handle, constants: Handle, workspace_size: int) -> None:
    remember(plan, "described", setting(constants, "described", {}))
    remember(plan, "workspace size", workspace_size)


def dnn_variant_set(pack: Handle, label: int, value: Any) -> None:
    if label < _FIRST_SCALAR_LABEL:
        pointer = converters.device(value, "ptr", nullable=True, strided=True)
        keep(pack, label, pointer, replaces=True)
        name = bindings_of(pack).cudnnFusedOpsVariantParamLabel_t(label).name
        remember(pack, name, value if pointer else None)


def dnn_variants_fit(plan: Handle, pack: Handle, where: str) -> None:
    described = setting(plan, "described", {})
    for descriptor, arrays in _FUSED_ARRAYS.items():
        data = described.get(f"CUDNN_PARAM_{descriptor}", _UNTOLD)
        for name in arrays:
            if data.extent and (value := setting(pack, f"CUDNN_PTR_{name}")) is not None:
                named = f"{where}(varPack): CUDNN_PTR_{name}"
                pointer = typed_device(value, named, data.element, layout=data.layout)
                pointer._require(data.extent * item_size(data.element), named)
    if (workspace := setting(pack, "CUDNN_PTR_WORKSPACE")) is not None:
        named = f"{where}(varPack): CUDNN_PTR_WORKSPACE"
        pointer = typed_device(workspace, named, None, writable=True)
        pointer._require(setting(plan, "workspace size", 0), named)
