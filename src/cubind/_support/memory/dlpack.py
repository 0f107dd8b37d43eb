"""DLPack's constants and capsules."""

from __future__ import annotations

import ctypes
import struct
import sys
from typing import Any

from cubind._support.core.blocks import ffi, pointer_to
from cubind._support.core.native import bytes_at

CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13
TYPES = {
    **{f"i{size}": (0, 8 * size) for size in (1, 2, 4, 8)},
    **{f"u{size}": (1, 8 * size) for size in (1, 2, 4, 8)},
    **{f"f{size}": (2, 8 * size) for size in (2, 4, 8)},
    **{f"c{size}": (5, 8 * size) for size in (4, 8, 16)},
    "bfloat16": (4, 16),
    "b1": (6, 8),
    "float8_e3m4": (7, 8),
    "float8_e4m3": (8, 8),
    "float8_e4m3b11fnuz": (9, 8),
    "float8_e4m3fn": (10, 8),
    "float8_e4m3fnuz": (11, 8),
    "float8_e5m2": (12, 8),
    "float8_e5m2fnuz": (13, 8),
    "float8_e8m0fnu": (14, 8),
}
"""DLPack's code and number of bits, by typestr."""
TYPESTRS = {(*code, 1): typestr for typestr, code in TYPES.items()}
READ_ONLY, _IS_COPIED = 1, 2
NO_SYNCHRONIZATION = -1
TENSOR = struct.Struct("PiiiBBHPPQ")
_VERSIONED_HEAD = struct.Struct("IIPPQ")  # major, minor, context, deleter, flags
_EXCHANGE_TABLE = struct.Struct("IIP3PPP")
"""Major, minor, an older table, three functions that own memory, and the two that cubind calls."""

_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def tensor_in(capsule: object, where: str) -> tuple[int, int]:
    """Return the address of the tensor in a DLPack capsule, and its flags."""
    name = _name_of(capsule)
    at = _pointer_of(capsule, name)
    if name == b"dltensor":
        return at, 0
    if name != b"dltensor_versioned":
        raise TypeError(f"{where} gave a capsule named {name!r}, which holds no DLPack tensor")
    major, _, _, _, flags = _VERSIONED_HEAD.unpack(bytes_at(at, _VERSIONED_HEAD.size))
    if major != 1:
        raise TypeError(f"{where} speaks version {major} of DLPack, not 1")
    return at + _VERSIONED_HEAD.size, flags


def exchange_functions(array_type: type) -> tuple[int, int]:
    """Return the C functions that describe an array and give the current stream, or zeros."""
    capsule = getattr(array_type, "__dlpack_c_exchange_api__", None)
    if type(capsule).__name__ != "PyCapsule":
        return 0, 0
    table = bytes_at(_pointer_of(capsule, b"dlpack_exchange_api"), _EXCHANGE_TABLE.size)
    major, *_, describe, stream = _EXCHANGE_TABLE.unpack(table)
    return (describe, stream) if major == 1 else (0, 0)


def mark_as_copied(capsule: object) -> None:
    """Set the flag that says so. A capsule from before DLPack 1.0 has no flags."""
    if (name := _name_of(capsule)) == b"dltensor_versioned":
        head = ffi.buffer(pointer_to(_pointer_of(capsule, name)), _VERSIONED_HEAD.size)
        *fields, flags = _VERSIONED_HEAD.unpack(head)
        _VERSIONED_HEAD.pack_into(head, 0, *fields, flags | _IS_COPIED)


def device_kind(array: Any) -> int | None:
    """Return the kind of device that holds an array, or None if it does not speak DLPack."""
    numpy = sys.modules.get("numpy")
    # Newer NumPy's scalars speak it too, but they are numbers and not memory.
    if not hasattr(array, "__dlpack__") or (numpy and isinstance(array, numpy.generic)):
        return None
    return int(array.__dlpack_device__()[0])


def capsule_of(array: Any, stream: int) -> object:
    """Export an array, which makes `stream` wait until it is ready."""
    if getattr(array, "requires_grad", False):
        array = array.detach()
    # A producer takes no stream for host memory, pinned or not.
    given = None if device_kind(array) in (CPU, PINNED) else stream
    try:
        return array.__dlpack__(stream=given, max_version=(1, 0))
    except TypeError:  # a producer from before DLPack 1.0
        return array.__dlpack__(stream=given)
