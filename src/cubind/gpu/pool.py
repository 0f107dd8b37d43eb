"""A device's stream-ordered memory."""

from __future__ import annotations

from cubind import driver as cu
from cubind._support import Pointer, Release
from cubind._support.core.resources import Resource
from cubind.driver._library import _library

_SHARE_KEPT = 4
"""The driver's pool keeps up to a quarter of the device's memory for reuse."""


def create_pool(ordinal: int, total_memory: int) -> cu.CUmemoryPool:
    location = cu.CUmemLocation(type=cu.CU_MEM_LOCATION_TYPE_DEVICE, id=ordinal)
    kind = cu.CU_MEM_ALLOCATION_TYPE_PINNED
    pool = cu.cuMemPoolCreate(cu.CUmemPoolProps(allocType=kind, location=location))
    cu.cuMemPoolSetAttribute(
        pool, cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, total_memory // _SHARE_KEPT
    )
    return pool


class _NoMemory(Release):
    """An empty array is closed like any other, but has nothing to give back."""

    def closes_later(self, resource: Resource) -> bool:
        return True

    def dispose(self, resource: Resource) -> None:
        resource.finish()


_NO_MEMORY = _NoMemory(_library, "close", "")


def no_memory() -> Pointer:
    """Return the owner of an empty array's memory."""
    resource = Resource(cu.CUdeviceptr)
    resource.references, resource.release = 1, _NO_MEMORY
    owner = cu.CUdeviceptr._wrap(0, resource)
    owner._owns = _NO_MEMORY, ()
    return owner
