"""Ask the driver which processors can reach an address, whoever allocated or pinned it."""

from __future__ import annotations

from cubind import _facts
from cubind._support.core.contexts import Context, context_at, primary_context
from cubind._support.core.driver import calls, cuda
from cubind._support.core.numbers import UINT64, new_cell
from cubind.errors import LibraryNotFoundError

_MEMORY_TYPE = _facts.CU_POINTER_ATTRIBUTE_MEMORY_TYPE


def _attribute(attribute: int, address: int) -> int:
    """Return zero where the driver does not know the address, or there is no driver."""
    if cuda.library is None:
        return 0
    cell = new_cell(UINT64)
    try:
        status = calls.cuPointerGetAttribute(cell.address, attribute, address)
    except LibraryNotFoundError:
        return 0
    return 0 if status else int(cell.get())


def device_address(address: int, nbytes: int) -> int | None:
    """Return where a device finds these bytes of host memory, or None if they are pageable."""
    last = address + max(nbytes - 1, 0)
    if not (_attribute(_MEMORY_TYPE, address) and _attribute(_MEMORY_TYPE, last)):
        return None
    # Without a current context there is no answer, and unified addressing makes the two equal.
    return _attribute(_facts.CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address) or address


def is_host_memory(address: int) -> bool:
    """Return whether the driver knows the address as pinned or managed memory."""
    pinned = _attribute(_MEMORY_TYPE, address) == _facts.CU_MEMORYTYPE_HOST
    return pinned or bool(_attribute(_facts.CU_POINTER_ATTRIBUTE_IS_MANAGED, address))


def context_of(address: int) -> Context | None:
    """Return the context that holds device memory. A pool's belongs to the primary one."""
    if not _attribute(_MEMORY_TYPE, address) or is_host_memory(address):
        return None
    if context := _attribute(_facts.CU_POINTER_ATTRIBUTE_CONTEXT, address):
        return context_at(context)
    return primary_context(_attribute(_facts.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address))
