"""A device's stream-ordered memory, with a short list of spare blocks in front of it."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from cubind import driver as cu
from cubind._support import Handle, Release, disposal
from cubind._support.lanes import deferred
from cubind._support.resources import Resource
from cubind._support.state import relaxed_capture
from cubind.driver._library import _library
from cubind.gpu import ordering

if TYPE_CHECKING:
    from cubind._support.lanes import Lane
    from cubind.gpu.device import Device

_SHARE_KEPT = 4
"""The driver's pool keeps up to a quarter of the device's memory for reuse."""

_SPARE_MEBIBYTES = 64
"""Each spare block counts as at least one, which also bounds their number."""
_LARGEST_SPARE = 32 << 20


class _NoMemory(Release):
    """An empty array is closed like any other, but has nothing to give back."""

    def collected(self, resource: Resource) -> None:
        pass

    def close(self, handle: Handle, arguments: tuple[int, ...]) -> None:
        handle._resource.vanish()


NO_MEMORY = _NoMemory(_library, "close", "")


class Pool(Release):
    """A dropped block that only its own stream has used can serve that stream again at once."""

    def __init__(self, device: Device, default: cu.CUstream) -> None:
        super().__init__(_library, "cuMemFreeAsync", "cuMemFreeAsync")
        self.device, self.default = device, default
        self.spare: dict[tuple[Lane, int], list[Resource]] = defaultdict(list)
        self.room = _SPARE_MEBIBYTES
        location = cu.CUmemLocation(type=cu.CU_MEM_LOCATION_TYPE_DEVICE, id=device.ordinal)
        kind = cu.CU_MEM_ALLOCATION_TYPE_PINNED
        self.handle = cu.cuMemPoolCreate(cu.CUmemPoolProps(allocType=kind, location=location))
        kept = device.total_memory // _SHARE_KEPT
        cu.cuMemPoolSetAttribute(self.handle, cu.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, kept)
        disposal.caches.append(self.drain)

    def allocate(self, nbytes: int, stream: cu.CUstream) -> Resource:
        lane = stream._resource.timeline
        if not lane.watched and (old := self._take(self.spare.get((lane, nbytes)))):
            if old.kept is not None:
                old.lanes = None
                old.finish()
            # Python finalizes an object only once, so the block needs a new record.
            block = Resource(cu.CUdeviceptr, old.address, self)
            block.nbytes = nbytes
            block.allocated_on(lane)
            if deferred or disposal.ready:
                disposal.tidy()
            return block
        full = nbytes <= _LARGEST_SPARE and self.room <= nbytes >> 20
        if full or len(self.spare) > _SPARE_MEBIBYTES:  # of other sizes
            self.drain()
        with self.device:
            if ordering.capturing(stream) is None:
                block = cu.cuMemAllocFromPoolAsync(nbytes, self.handle, stream)._resource
            else:
                with relaxed_capture():  # once, rather than at each launch of the graph
                    block = cu.cuMemAllocFromPoolAsync(nbytes, self.handle, self.default)._resource
        block.release = self
        return block

    def collected(self, resource: Resource) -> None:
        home, lanes, nbytes = resource.home, resource.lanes or (), resource.nbytes
        fits = nbytes <= _LARGEST_SPARE and self.room > nbytes >> 20
        if fits and home and home.context and not (home.watched or home.foreign):
            in_order: int = home in lanes
            if home is self.default._resource.timeline:
                in_order += home.context.legacy in lanes
            plain = not resource.kept or resource.kept.keys() == {"pool"}
            if plain and len(lanes) == in_order:
                self.room -= 1 + (nbytes >> 20)
                self.spare[home, nbytes].append(resource)
                return
        super().collected(self._adopted(resource))

    def _adopted(self, resource: Resource) -> Resource:
        """Have a block whose stream is gone freed on the default one, when its work is done."""
        if resource.home and (resource.home.closed or resource.home.foreign):
            resource.home = self.default._resource.timeline
        return resource

    def _take(self, blocks: list[Resource] | None) -> Resource | None:
        try:
            block = (blocks or []).pop()
        except IndexError:
            return None
        self.room += 1 + (block.nbytes >> 20)
        return block

    def drain(self) -> None:
        """Queue the spare blocks to be freed."""
        spare, self.spare = self.spare, defaultdict(list)
        for blocks in list(spare.values()):
            while block := self._take(blocks):
                disposal.ready.append(self._adopted(block))
        self.room = _SPARE_MEBIBYTES
