"""Ask the driver which processors can reach an address, whoever allocated or pinned it."""

from __future__ import annotations

from cubind._support.blocks import ffi
from cubind._support.numbers import UINT64
from cubind._support.state import cuda
from cubind.errors import LibraryNotFoundError

_MEMORY_TYPE, _DEVICE_POINTER, _IS_MANAGED = 2, 3, 8
_HOST = 1


def _attribute(attribute: int, address: int) -> int:
    """Return zero where the driver does not know the address, or there is no driver."""
    if cuda.lib is None:
        return 0
    cell = ffi.new(UINT64.cell)
    try:
        status = cuda.lib.cuPointerGetAttribute(cell, attribute, address)
    except LibraryNotFoundError:
        return 0
    return 0 if status else int(cell[0])


def device_address(address: int, nbytes: int) -> int | None:
    """Return where a device finds these bytes of host memory, or None if they are pageable."""
    last = address + max(nbytes - 1, 0)
    if not (_attribute(_MEMORY_TYPE, address) and _attribute(_MEMORY_TYPE, last)):
        return None
    # Without a current context there is no answer, and unified addressing makes the two equal.
    return _attribute(_DEVICE_POINTER, address) or address


def is_host_memory(address: int) -> bool:
    """Return whether the driver knows the address as pinned or managed memory."""
    return _attribute(_MEMORY_TYPE, address) == _HOST or bool(_attribute(_IS_MANAGED, address))
