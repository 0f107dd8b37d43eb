"""Find out where other libraries' arrays are, and which streams work on them."""

from __future__ import annotations

import sys
from typing import Any

from cubind import driver as cu
from cubind._support.foreign import DLPACK_CUDA, capsule_of
from cubind._support.streams import LEGACY


def streams_of(arrays: list[Any], ordinal: int, consumer: int) -> set[int]:
    """Return the arrays' streams. An array that names none makes the `consumer` wait by itself."""
    torch, streams, any_tensor = sys.modules.get("torch"), set(), False
    for array in arrays:
        if type(array) is int:  # its stream has been read already
            streams.add(array)
            continue
        if torch and isinstance(array, torch.Tensor):
            any_tensor = True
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
    if torch and any_tensor:  # its protocols can make a stream wait, but do not say for which one
        streams.add(torch.cuda.current_stream(ordinal).cuda_stream or LEGACY)
    return streams


def ordinal_of(array: Any) -> int | None:
    """Return the device that holds an array, or None if all can reach it."""
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor) and array.is_cuda:
        return int(array.get_device())
    if hasattr(array, "__dlpack_device__"):
        kind, ordinal = array.__dlpack_device__()
        return int(ordinal) if kind == DLPACK_CUDA else None
    asked = (
        cu.CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        cu.CU_POINTER_ATTRIBUTE_IS_MANAGED,
        cu.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    )
    kind, managed, ordinal = cu.cuPointerGetAttributes(asked, array)
    return int(ordinal) if kind == cu.CU_MEMORYTYPE_DEVICE and not managed else None
