"""The rules that several math libraries share. A library's own are in `<library>_rules`."""

from __future__ import annotations

from cubind._support.handles import Handle
from cubind._support.settings import setting

_REAL = {0: "f4", 1: "f8", 2: "f2", 3: "i1", 8: "u1", 10: "i4", 12: "u4", 14: "bfloat16"}
_REAL |= {20: "i2", 22: "u2", 24: "i8", 26: "u8", 28: "V1", 29: "V1", 30: "V1"}
_DATA_TYPES = _REAL | {4: "c8", 5: "c16", 6: "c4"}


def data_type(member: int) -> str | None:
    """The element type that a `cudaDataType` names."""
    return _DATA_TYPES.get(member)


def device_mode(handle: Handle) -> bool:
    """Whether a handle's scalars are in device memory."""
    return bool(setting(handle, "pointer_mode"))
