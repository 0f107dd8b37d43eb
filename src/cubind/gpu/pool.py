"""A device's stream-ordered memory."""

from __future__ import annotations

from _thread import start_new_thread
from functools import partial

from cubind import driver as cu
from cubind._support import OrderedRelease, Pointer, Release
from cubind._support.core.contexts import Context, Current
from cubind._support.core.driver import calls, query, relaxed
from cubind._support.core.resources import Resource
from cubind._support.core.timelines import Timeline
from cubind.driver._library import _library

_SHARE_KEPT = 4
"""The driver's pool keeps up to a quarter of the device's memory for reuse."""
_LARGE_BYTES = 16 << 20


class Pool(OrderedRelease):
    """Allocates arrays, and releases the large ones.

    The driver gives back a pool's excess only when the program waits for something. Another
    library could run out of memory before then, so the release of a large array sees to it.
    """

    def __init__(self, context: Context, total_memory: int) -> None:
        super().__init__(_library, "cuMemFreeAsync", "cuMemFreeAsync")
        location = cu.CUmemLocation(type=cu.CU_MEM_LOCATION_TYPE_DEVICE, id=context.device)
        kind = cu.CU_MEM_ALLOCATION_TYPE_PINNED
        self.handle = cu.cuMemPoolCreate(cu.CUmemPoolProps(allocType=kind, location=location))
        self._context, self._kept = context, total_memory // _SHARE_KEPT
        self._large: dict[Resource, None] = {}
        """The driver's own count of the bytes in use does not go down with cuMemFree."""
        cu.cuMemPoolSetAttribute(self.handle, cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, self._kept)

    def allocate(self, nbytes: int, stream: cu.CUstream) -> cu.CUdeviceptr:
        memory = cu.cuMemAllocFromPoolAsync(nbytes, self.handle, stream)
        if nbytes >= _LARGE_BYTES:
            resource = memory._resource
            resource.release, self._large[resource] = self, None
            resource.on_release.append(partial(self._large.pop, resource, None))
        return memory

    def dispose(self, resource: Resource) -> None:
        attribute = cu.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT
        reserved = query(calls.cuMemPoolGetAttribute, self.handle.raw, attribute)[1]
        others = sum(each.nbytes for each in list(self._large) if each is not resource)
        excess = reserved - others > self._kept
        if not resource.uses.unfinished():
            # The driver cannot trim what was freed on a stream until the host has waited for that.
            with Current(self._context):
                self.release_all(resource, calls.cuMemFree_v2, [resource.address])
            if excess:
                self._trim()
        elif not excess:
            super().dispose(resource)
        elif timeline := self.free_aside(resource):
            start_new_thread(self._trim_after, (timeline, timeline.count))

    def _trim_after(self, timeline: Timeline, count: int) -> None:
        timeline.synchronize(count)
        relaxed(self._trim)

    def _trim(self) -> None:
        with Current(self._context):
            calls.cuMemPoolTrimTo(self.handle.raw, self._kept)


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
