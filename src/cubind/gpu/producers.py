"""Find out where other libraries' arrays are, and which streams work on them."""

from __future__ import annotations

import sys
from typing import Any

from cubind import driver as cu
from cubind._support.contexts import Context, context_at, primary_context
from cubind._support.foreign import DLPACK_CUDA, capsule_of
from cubind._support.streams import LEGACY


def streams_of(arrays: list[Any], ordinal: int, consumer: int) -> set[int]:
    """Return the arrays' streams. An array that names none makes the `consumer` wait by itself."""
    torch, streams, tensors_on = sys.modules.get("torch"), set(), None
    for array in arrays:
        if type(array) is int:  # its stream has been read already
            streams.add(array)
            continue
        if torch and isinstance(array, torch.Tensor):
            tensors_on = array.get_device() if array.is_cuda else ordinal
            continue
        try:
            stream = array.__cuda_array_interface__.get("stream")
        except (AttributeError, RuntimeError, TypeError):
            stream = None
        if stream == 0:
            raise ValueError("__cuda_array_interface__ must not name stream 0, which is ambiguous")
        if stream is not None:
            streams.add(stream)
        elif hasattr(array, "__dlpack__"):
            capsule_of(array, consumer)
    if torch and tensors_on is not None:
        # Its protocols can make a stream wait, but do not say for which one.
        streams.add(torch.cuda.current_stream(tensors_on).cuda_stream or LEGACY)
    return streams


def ordinal_of(array: Any) -> int | None:
    """Return the device that holds an array, or None if all can reach it."""
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor) and array.is_cuda:
        return int(array.get_device())
    if hasattr(array, "__dlpack_device__"):
        kind, ordinal = array.__dlpack_device__()
        return int(ordinal) if kind == DLPACK_CUDA else None
    return _place(array)[0]


def context_of(address: int) -> Context | None:
    """Return the context that holds device memory. A pool's belongs to the primary one."""
    ordinal, context = _place(address)
    if ordinal is None:
        return None
    return context_at(context._address) if context else primary_context(ordinal)


def _place(memory: Any) -> tuple[int | None, cu.CUcontext | None]:
    asked = (
        cu.CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        cu.CU_POINTER_ATTRIBUTE_IS_MANAGED,
        cu.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        cu.CU_POINTER_ATTRIBUTE_CONTEXT,
    )
    kind, managed, ordinal, context = cu.cuPointerGetAttributes(asked, memory)
    on_device = kind == cu.CU_MEMORYTYPE_DEVICE and not managed
    return (int(ordinal), context) if on_device else (None, None)
