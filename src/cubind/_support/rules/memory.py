"""The driver's rules about shared, registered and mapped memory, and about pools."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cubind import _facts
from cubind._support.core import contexts, resources
from cubind._support.core.blocks import Block
from cubind._support.core.driver import calls
from cubind._support.core.handles import Handle
from cubind._support.core.numbers import UINT32, UINT64, new_cell
from cubind._support.core.pointers import CUdeviceptr, Pointer, Registration
from cubind._support.core.resources import UNKNOWN, Resource
from cubind._support.memory.converters import origin


def shareable(memory: Pointer, where: str) -> None:
    """CUDA refuses these with a bare "invalid argument"."""
    resource = memory._resource
    if resource.allocated_on:
        raise ValueError(
            f"{where} cannot share memory from a stream-ordered pool, which a gpu.Array's is too. "
            "Copy it to memory from cuMemAlloc, or share a pool with cuMemPoolExportPointer"
        )
    if resource.mappings is not None:
        raise ValueError(
            f"{where} cannot share mapped memory: export it with cuMemExportToShareableHandle"
        )
    if resource.host_visible:
        raise ValueError(f"{where} cannot share pinned or managed memory")


def exported(handle: Handle) -> None:
    """Another process can now use it."""
    handle._resource.escape()


_current_pools: dict[object, object] = {}


def device_pool_set(device: int, pool: Handle) -> None:
    _current_pools[device] = pool._lease


def location_pool_set(location: Any, kind: int, pool: Handle) -> None:
    _current_pools[bytes(location), kind] = pool._lease


def measuring_memory(where: str) -> None:
    resources.poll_all()


def measured(pointer: Pointer) -> None:
    """Ask for the size of memory that another process allocated."""
    base, size = new_cell(UINT64), new_cell(UINT64)
    if pointer and not calls.cuMemGetAddressRange_v2(base.address, size.address, pointer.raw):
        if size.get():
            pointer._nbytes = pointer._resource.nbytes = base.get() + size.get() - pointer.raw


def registering(buffer: Pointer, flags: int, where: str) -> None:
    if buffer._readonly and not flags & _facts.CU_MEMHOSTREGISTER_READ_ONLY:
        raise TypeError(f"{where}(p) is read-only, so it needs CU_MEMHOSTREGISTER_READ_ONLY")


def registered(buffer: Pointer, nbytes: int) -> None:
    resource = Resource(Registration, buffer.raw)
    resource.nbytes, resource.host_visible = nbytes, True
    resource.belong_to(None, contexts.context_at())
    resource.keep("buffer", [buffer])
    resource.register()


@contextmanager
def unregistering(buffer: Pointer, where: str) -> Iterator[None]:
    resource = Registration._lookup(buffer.raw)
    if resource:
        resource.refuse_if_viewed(where)
        resource.wait_for_uses()
        resources.wait_for_all()  # Work that was given the buffer itself holds that.
    yield
    if resource:
        resource.vanish()


def device_view(mapped: Pointer, buffer: Pointer) -> None:
    """A mapped pointer has the extent of the host memory, and is viewable if it is the same."""
    mapped._nbytes = buffer._nbytes
    allocation = origin(buffer)
    if allocation is None:
        mapped._source = buffer._source
    elif allocation.nbytes != UNKNOWN:
        mapped._nbytes = min(buffer._nbytes, allocation.address + allocation.nbytes - buffer.raw)


def reserved(reservation: Pointer) -> None:
    if reservation:
        reservation._resource.mappings = {}


def _reservations(start: Pointer, nbytes: int) -> Iterator[Resource]:
    """Yield the adjacent reservations that a range touches."""
    resource: Resource | None = start._resource
    if resource is not None and resource.mappings is None:  # a raw address
        resource = CUdeviceptr._containing(start.raw)
    while resource and resource.mappings is not None and resource.address < start.raw + nbytes:
        if resource.address + resource.nbytes > start.raw:
            yield resource
        resource = CUdeviceptr._lookup(resource.address + resource.nbytes)


def mapped(start: Pointer, nbytes: int) -> None:
    for index, reservation in enumerate(_reservations(start, nbytes)):
        if index == 0 and reservation.mappings is not None:
            reservation.mappings[start.raw] = nbytes
        reservation.outlive_handles()


def _mappings_in(reservation: Resource, start: Pointer, nbytes: int) -> list[int]:
    return [at for at in reservation.mappings or () if 0 <= at - start.raw < nbytes]


def _refuse_if_mappings_viewed(start: Pointer, nbytes: int, where: str) -> None:
    """The host must not lose access to memory under a view."""
    for reservation in _reservations(start, nbytes):
        if any(0 <= at - start.raw < nbytes for at in reservation.host_access):
            reservation.refuse_if_viewed(where)


@contextmanager
def setting_access(start: Pointer, nbytes: int, given: Block, where: str) -> Iterator[None]:
    """Note the host's own access, which `view` needs."""
    flags = [
        UINT32.load(given, at + _facts.CUmemAccessDesc_flags)
        for at in range(0, given.count * _facts.CUmemAccessDesc_SIZE, _facts.CUmemAccessDesc_SIZE)
        if UINT32.load(given, at + _facts.CUmemAccessDesc_location + _facts.CUmemLocation_type)
        in (_facts.CU_MEM_LOCATION_TYPE_HOST, _facts.CU_MEM_LOCATION_TYPE_HOST_NUMA)
    ]
    writable = _facts.CU_MEM_ACCESS_FLAGS_PROT_READWRITE in flags[-1:]
    if flags and not writable:
        _refuse_if_mappings_viewed(start, nbytes, where)
    yield
    for reservation in _reservations(start, nbytes) if flags else ():
        for address in _mappings_in(reservation, start, nbytes):
            reservation.host_access[address] = writable
            if flags[-1] == _facts.CU_MEM_ACCESS_FLAGS_PROT_NONE:
                del reservation.host_access[address]


@contextmanager
def unmapping(start: Pointer, nbytes: int, where: str) -> Iterator[None]:
    _refuse_if_mappings_viewed(start, nbytes, where)
    reservations = list(_reservations(start, nbytes))
    for resource in (start._resource, *reservations):
        resource.wait_for_uses()
    yield
    for reservation in reservations:
        mappings, address = reservation.mappings or {}, start.raw
        if address not in mappings:
            address = min((at for at in mappings if at > address), default=address)
        while address in mappings and address < start.raw + nbytes:
            reservation.host_access.pop(address, None)
            address += mappings.pop(address)
        if not mappings and not reservation.escaped:
            reservation.own_lease = None
