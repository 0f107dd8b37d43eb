"""Take the memory of a Python buffer, refusing what only looks like one."""

from __future__ import annotations

import sys

from cubind._support.blocks import address_of, ffi
from cubind._support.kinds import mismatch
from cubind._typing import Any

_EXPECTED = "a buffer or a HostPointer"
_BYTES = ffi.typeof("char[]")


def export(buffer: Any, where: str) -> tuple[Any, int, int, bool]:
    """Return what holds a buffer in place, its address, its size and whether it is read-only."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(buffer, numpy.ndarray):
        # Not through memoryview, which has no format for dates or bfloat16.
        source, flags = None, buffer.flags
        contiguous, readonly, objects = (
            flags.c_contiguous,
            not flags.writeable,
            buffer.dtype.hasobject,
        )
    elif numpy and isinstance(buffer, numpy.generic):
        raise mismatch(where, _EXPECTED, buffer)
    else:
        try:
            view = memoryview(buffer)
        except TypeError:
            raise mismatch(where, _EXPECTED, buffer) from None
        source = view
        contiguous, readonly, objects = view.c_contiguous, view.readonly, False
        if view.format != "B":
            codes = "".join(view.format.split(":")[::2])  # without the names of fields
            objects = "O" in codes
            if not view.ndim and codes.lstrip("@=<>!").startswith(("P", "z", "Z", "&", "X")):
                raise TypeError(
                    f"{where} must be a buffer, not a ctypes pointer: "
                    "use HostPointer.from_address(address, nbytes)"
                )
    if objects:
        raise TypeError(f"{where} holds Python objects, whose bytes mean nothing to CUDA")
    if not contiguous:
        raise ValueError(f"{where} must be C-contiguous")
    exported = ffi.from_buffer(_BYTES, buffer)
    # No export of a memoryview is kept: in a reference cycle that crashes Python before 3.13.
    return exported if source is None else source, address_of(exported), len(exported), readonly
