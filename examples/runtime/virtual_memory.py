"""Make a ring buffer by mapping one allocation twice, so that a copy can run past its end.

Only the driver has virtual memory. The runtime takes its pointers as they are.
"""

import numpy as np

from cubind import driver as cu
from cubind import runtime as rt

rt.cudaSetDevice(0)
location = cu.CUmemLocation(type=cu.CU_MEM_LOCATION_TYPE_DEVICE, id=0)
properties = cu.CUmemAllocationProp(type=cu.CU_MEM_ALLOCATION_TYPE_PINNED, location=location)
access = cu.CUmemAccessDesc(location=location, flags=cu.CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
size = cu.cuMemGetAllocationGranularity(properties, cu.CU_MEM_ALLOC_GRANULARITY_MINIMUM)

message, start = b"around the end", bytearray(7)
with cu.cuMemCreate(size, properties) as memory, cu.cuMemAddressReserve(2 * size, 0) as ring:
    cu.cuMemMap(ring, size, 0, memory)
    cu.cuMemMap(ring + size, size, 0, memory)
    cu.cuMemSetAccess(ring, 2 * size, [access])
    rt.cudaMemcpy(ring + (size - 7), message, len(message))
    rt.cudaMemcpy(start, ring, len(start))
    cu.cuMemUnmap(ring, 2 * size)

np.testing.assert_equal(bytes(start), b"the end")
print(f"A ring of {size} bytes starts with {start.decode()!r}.")
