"""Accept code whose size CUDA takes from the code itself: PTX, a cubin or a fatbin."""

from __future__ import annotations

import os
import struct
from typing import Any

from cubind._support.core.native import bytes_at
from cubind._support.core.pointers import Pointer
from cubind._support.core.resources import UNKNOWN
from cubind._support.core.text import encode
from cubind._support.memory.buffers import HostPointer
from cubind._support.memory.converters import host

_ELF, _FATBIN = b"\x7fELF", b"\x50\xed\x55\xba"
_ELF_HEADER_SIZE = 64


def image(value: Any, where: str) -> Pointer:
    if isinstance(value, str):
        return HostPointer(encode(value.rstrip("\0"), where) + b"\0")
    if isinstance(value, os.PathLike):
        raise TypeError(f"{where} must be the code itself, not a path: pass path.read_bytes()")
    pointer = host(value, where)
    if pointer._nbytes == UNKNOWN:
        return pointer
    data = bytes_at(pointer.raw, pointer._nbytes)
    if (declared := _declared_size(data)) > len(data):
        raise ValueError(f"{where} is cut short: it has {len(data)} of {declared} bytes")
    # A copy, since PTX has to end with NUL, and CUDA may read it after the call.
    return HostPointer(data if 0 in data else data + b"\0")


def _declared_size(data: bytes) -> int:
    head = data[:_ELF_HEADER_SIZE].ljust(_ELF_HEADER_SIZE, b"\0")
    if data.startswith(_FATBIN):
        return max(16, sum(struct.unpack_from("<HQ", head, 6)))
    if data.startswith(_ELF):
        programs, sections = struct.unpack_from("<QQ", head, 32)
        program_size, program_count, section_size, section_count = struct.unpack_from(
            "<4H", head, 54
        )
        ends = programs + program_size * program_count, sections + section_size * section_count
        return int(max(_ELF_HEADER_SIZE, *ends))
    return 0
