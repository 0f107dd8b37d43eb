"""Have a stream call Python as each of its copies completes."""

from functools import partial

import numpy as np

from cubind import runtime as rt

NBYTES = 1 << 20

pinned = rt.cudaMallocHost(NBYTES)
totals: dict[int, int] = {}


def arrived(batch: int) -> None:
    # This runs on a thread of CUDA's, and must not call CUDA. The stream waits for it.
    totals[batch] = int(np.frombuffer(pinned.view(), np.uint8).sum())


with rt.cudaStreamCreate() as stream, rt.cudaMalloc(NBYTES) as memory:
    for batch in range(1, 4):
        rt.cudaMemsetAsync(memory, batch, NBYTES, stream)
        rt.cudaMemcpyAsync(pinned, memory, NBYTES, stream=stream)
        rt.cudaLaunchHostFunc(stream, partial(arrived, batch))
    rt.cudaStreamAddCallback(stream, lambda _, status: print("Finished with", status.name))
    rt.cudaStreamSynchronize(stream)

np.testing.assert_equal(totals, {batch: batch * NBYTES for batch in range(1, 4)})
print("The batches add up to", totals)
