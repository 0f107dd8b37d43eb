"""Check the memory in a variant pack against the tensors of the plan that will use it."""

from __future__ import annotations

import json
from typing import Any

from cubind._support.core.handles import Handle
from cubind._support.lifetime.descriptors import bindings_of, remember, setting
from cubind._support.memory.elements import typed_device, typed_host
from cubind._support.memory.shapes import Axes
from cubind._support.memory.typestrs import item_size
from cubind._support.rules.cudnn import dnn_type

_TENSOR, _PACK = "CUDNN_ATTR_TENSOR_", "CUDNN_ATTR_VARIANT_PACK_"
_BITS = {11: 1, 16: 4, 17: 4, 18: 4}
"""By data type, for those that are narrower than a byte."""

Tensor = dict[str, list[Any]]
"""The values of a tensor's attributes."""


def dnn_attribute_set(descriptor: Handle, attribute: int, values: Any) -> None:
    name = bindings_of(descriptor).cudnnBackendAttributeName_t(attribute).name
    pointers = name.endswith(("POINTERS", "WORKSPACE"))
    many = isinstance(values, list | tuple | range) or (
        not pointers and getattr(values, "ndim", 0) > 0
    )
    listed = list(values) if many else [values]
    if name.startswith(_PACK):
        remember(descriptor, name, listed)
        remember(descriptor, "fits", None)
    elif name.startswith(_TENSOR):
        tensor = setting(descriptor, "tensor", {})
        remember(descriptor, "tensor", {**tensor, name.removeprefix(_TENSOR): listed})
    elif name == "CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION":
        text = values.encode() if isinstance(values, str) else bytes(list(values))
        remember(descriptor, "built from", {name: _tensors_in(bindings_of(descriptor), text)})
    if parts := [value for value in listed if type(value) is type(descriptor)]:
        dnn_built_from(descriptor, name, parts)


def dnn_built_from(descriptor: Handle, role: str, parts: list[Handle]) -> None:
    """Note the tensors in `parts` now, since their descriptors may be closed before a plan runs."""
    tensors = {uid: tensor for part in parts for uid, tensor in _tensors(part).items()}
    remember(descriptor, "built from", {**setting(descriptor, "built from", {}), role: tensors})


def _tensors(descriptor: Handle) -> dict[int, Tensor]:
    """Return, by id, the tensor that a descriptor is and those that it was built from."""
    found: dict[int, Tensor] = {}
    for tensors in setting(descriptor, "built from", {}).values():
        found |= tensors
    own = setting(descriptor, "tensor", {})
    for uid in own.get("UNIQUE_ID", ()):
        found[int(uid)] = own
    return found


def _tensors_in(cudnn: Any, text: bytes) -> dict[int, Tensor]:
    """Read the tensors of a serialized plan. Its format is not documented, so it may have none."""
    tensors: dict[int, Tensor] = {}
    try:
        for entry in json.loads(text.rstrip(b"\0"))["operationGraph"]["tensors"]:
            tensor = tensors[int(entry["name"])] = {
                "DATA_TYPE": [cudnn.cudnnDataType_t[entry["dataType"]]],
                "DIMENSIONS": entry["dim"],
                "STRIDES": entry["stride"],
                "IS_VIRTUAL": [entry["isVirtual"]],
                "IS_BY_VALUE": [entry["isByValue"]],
                "VECTOR_COUNT": [entry["vectCount"]],
                "REORDERING_MODE": [cudnn.cudnnBackendTensorReordering_t[entry["reordering"]]],
            }
            if any("ragged" in key.lower() for key in entry):
                tensor["RAGGED_OFFSET_DESC"] = []
    except (KeyError, TypeError, ValueError):
        return {}
    return tensors


def _require_fit(tensor: Tensor, value: Any, overridden: bool, where: str) -> None:
    data_type, axes = tensor["DATA_TYPE"][0], Axes(tensor["DIMENSIONS"], tensor["STRIDES"])
    element, (lanes,) = dnn_type(data_type), tensor.get("VECTOR_COUNT", [1])
    sized = not overridden and "RAGGED_OFFSET_DESC" not in tensor
    if any(tensor.get("IS_BY_VALUE", ())):
        pointer = typed_host(value, f"{where}, which is passed by value,", element)
    else:
        # An array of packed or reordered elements cannot have the strides of its tensor.
        plain = sized and element and lanes == 1 and not any(tensor.get("REORDERING_MODE", ()))
        pointer = typed_device(value, where, element, steps=None, layout=axes if plain else None)
    if sized:
        bits = _BITS.get(data_type, 8 * item_size(element))
        pointer._require(-(-axes.extent * lanes * bits // 8), where)


def dnn_pack_fits(plan: Handle, pack: Handle, where: str) -> None:
    if setting(pack, "fits") is plan._resource:
        return
    uids, values, overridden = (
        setting(pack, _PACK + name, ())
        for name in ("UNIQUE_IDS", "DATA_POINTERS", "OVERRIDE_UNIQUE_IDS")
    )
    tensors = _tensors(plan)
    for uid, value in zip(uids, values, strict=False):
        tensor = tensors.get(int(uid))
        if tensor and not any(tensor.get("IS_VIRTUAL", ())):
            _require_fit(tensor, value, uid in overridden, f"{where}(variantPack): tensor {uid}")
    if uids and not overridden:
        _require_workspace(plan, pack, f"{where}(variantPack): the workspace")
    remember(pack, "fits", plan._resource)


def _require_workspace(plan: Handle, pack: Handle, where: str) -> None:
    cudnn = bindings_of(plan)
    (needed,) = cudnn.cudnnBackendGetAttribute(
        plan, cudnn.CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, cudnn.CUDNN_TYPE_INT64
    )
    if needed:
        (workspace,) = setting(pack, f"{_PACK}WORKSPACE", [None])
        typed_device(workspace, where, None, writable=True)._require(needed, where)
