"""Check the memory in a variant pack against the tensors of the plan that will use it."""

from __future__ import annotations

from collections.abc import Iterator

from cubind._support import elements
from cubind._support.cudnn_rules import dnn_type
from cubind._support.handles import Handle
from cubind._support.layout_rules import Axes
from cubind._support.settings import bindings_of, remember, setting
from cubind._typing import Any

_TENSOR, _PACK = "CUDNN_ATTR_TENSOR_", "CUDNN_ATTR_VARIANT_PACK_"
_IRREGULAR = ("VECTOR_COUNT", "REORDERING_MODE", "RAGGED_OFFSET_DESC")
"""With any of these, the dimensions and strides do not give the extent."""


def dnn_attribute_set(descriptor: Handle, attribute: int, values: Any) -> None:
    name = bindings_of(descriptor).cudnnBackendAttributeName_t(attribute).name
    if name.startswith((_TENSOR, _PACK)):
        pointers = name.endswith(("POINTERS", "WORKSPACE"))
        many = isinstance(values, list | tuple | range) or (
            not pointers and getattr(values, "ndim", 0) > 0
        )
        remember(descriptor, name, list(values) if many else [values])
        remember(descriptor, "fits", None)


def _tensors(plan: Handle) -> Iterator[dict[str, list[Any]]]:
    """Yield the attributes of each tensor that the plan was built from."""
    for held in plan._resource.holdings():
        told = getattr(held, "settings", {})
        if f"{_TENSOR}UNIQUE_ID" in told:
            yield {name.removeprefix(_TENSOR): values for name, values in told.items()}


def _require_fit(tensor: dict[str, list[Any]], value: Any, regular: bool, where: str) -> None:
    element = dnn_type(tensor["DATA_TYPE"][0])
    axes = Axes(tensor["DIMENSIONS"], tensor["STRIDES"])
    if any(tensor.get("IS_BY_VALUE", ())):
        pointer = elements.typed_host(value, f"{where}, which is passed by value,", element)
    else:
        regular = regular and not any(any(tensor.get(name, ())) for name in _IRREGULAR)
        pointer = elements.typed_device(
            value, where, element, steps=None, layout=axes if regular else None
        )
    if regular and element:
        pointer._require(axes.extent * elements.item_size(element), where)


def dnn_pack_fits(plan: Handle, pack: Handle, where: str) -> None:
    if setting(pack, "fits") is plan._resource.ref:
        return
    uids, values = (setting(pack, _PACK + name, ()) for name in ("UNIQUE_IDS", "DATA_POINTERS"))
    given = {int(uid): value for uid, value in zip(uids, values, strict=False)}
    regular = not setting(pack, f"{_PACK}OVERRIDE_UNIQUE_IDS")
    for tensor in _tensors(plan):
        uid = int(tensor["UNIQUE_ID"][0])
        if uid in given and not any(tensor.get("IS_VIRTUAL", ())):
            _require_fit(tensor, given[uid], regular, f"{where}(variantPack): tensor {uid}")
    if regular and uids:
        _require_workspace(plan, pack, f"{where}(variantPack): the workspace")
    remember(pack, "fits", plan._resource.ref)


def _require_workspace(plan: Handle, pack: Handle, where: str) -> None:
    cudnn = bindings_of(plan)
    (needed,) = cudnn.cudnnBackendGetAttribute(
        plan, cudnn.CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, cudnn.CUDNN_TYPE_INT64
    )
    if needed:
        (workspace,) = setting(pack, f"{_PACK}WORKSPACE", [None])
        elements.typed_device(workspace, where, None, writable=True)._require(needed, where)
