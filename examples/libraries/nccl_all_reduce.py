"""Sum an array over every GPU of this machine with NCCL, in one process per GPU."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from cubind import gpu, nccl

# All the ranks are on this machine. For several machines, name the interface that joins them.
os.environ["NCCL_SOCKET_IFNAME"] = "lo"
os.environ["NCCL_IB_DISABLE"] = "1"
os.environ["NCCL_RAS_ENABLE"] = "0"

BASE = np.arange(1024, dtype=np.float32)


def total_on(rank: int, ranks: int, meeting: nccl.ncclUniqueId) -> np.ndarray:
    with gpu.Device(rank) as device, nccl.ncclCommInitRank(ranks, meeting, rank) as comm:
        values = device.to_device(BASE + rank)
        nccl.ncclAllReduce(
            values, values, BASE.size, nccl.ncclFloat32, nccl.ncclSum, comm, device.default_stream
        )
        return values.to_host()


if __name__ == "__main__":
    ranks, meeting = len(gpu.devices()), nccl.ncclGetUniqueId()
    # A forked child cannot use CUDA.
    with ProcessPoolExecutor(ranks, multiprocessing.get_context("spawn")) as processes:
        totals = [processes.submit(total_on, rank, ranks, meeting) for rank in range(ranks)]
    for total in totals:
        np.testing.assert_array_equal(total.result(), ranks * BASE + sum(range(ranks)))
    print(f"Each of {ranks} process(es) has the sum of all their arrays.")
