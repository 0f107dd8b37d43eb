"""Two real ranks on one GPU. NCCL takes them for two hosts, which it connects over loopback."""

import faulthandler
import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind import driver as cu
from cubind import gpu, nccl
from tests.gpu import children
from tests.gpu.lifetimes.tools import allocated, new_stream

COUNT = (1 << 21) + 3
"""Eight megabytes take several of NCCL's chunks, and the odd end takes its unaligned path."""
FLOAT, SUM = nccl.ncclFloat32, nccl.ncclSum
PATIENCE_SECONDS = 45


def on_two_ranks(scenario, *arguments):
    """Run `scenario(rank, meeting, *arguments)` in two processes, and report each one's failure."""
    meeting = nccl.ncclGetUniqueId()

    def run(rank):
        variables = {"NCCL_HOSTID": f"rank-{rank}", "NCCL_NET": "Socket"}
        options = {"env": variables, "timeout": PATIENCE_SECONDS + 30}
        children.call(as_rank, scenario, rank, meeting, *arguments, **options)

    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(run, rank) for rank in range(2)]
    failures = [f"rank {rank}: {f.exception()}" for rank, f in enumerate(runs) if f.exception()]
    assert not failures, "\n".join(failures)


def as_rank(scenario, *arguments):
    # A rank whose peer has failed would wait for ever, so it shows where and exits.
    faulthandler.dump_traceback_later(PATIENCE_SECONDS, exit=True)
    scenario(*arguments)


def values(rank, parts=1):
    return (np.arange(parts * COUNT) % 1021 + 2000 * rank).astype("f4")


def upload(host):
    array = gpu.Device(0).to_device(host)
    cu.cuCtxSynchronize()
    return array


def blank(parts=1):
    return upload(np.full(parts * COUNT, -1, "f4"))


def assert_holds(array, *parts):
    cu.cuCtxSynchronize()
    assert np.array_equal(array.to_host(), np.concatenate(parts))


def too_short(buffer, parts):
    return pytest.raises(ValueError, match=rf"\({buffer}\) .* needs {4 * parts * COUNT}$")


def exchange(comm, stream, peer, sent, received, count=COUNT, datatype=FLOAT):
    nccl.ncclGroupStart()
    nccl.ncclSend(sent, count, datatype, peer, comm, stream)
    nccl.ncclRecv(received, count, datatype, peer, comm, stream)
    return nccl.ncclGroupEnd()


def every_rank_gets_a_result(rank, comm, stream):
    mine, both = upload(values(rank)), upload(values(rank, 2))
    own_part = slice(rank * COUNT, (rank + 1) * COUNT)
    nccl.ncclAllReduce(mine, y := blank(), COUNT, FLOAT, SUM, comm, stream)
    assert_holds(y, values(0) + values(1))
    nccl.ncclAllReduce(y := upload(values(rank)), y, COUNT, FLOAT, nccl.ncclAvg, comm, stream)
    assert_holds(y, (values(0) + values(1)) / 2)
    nccl.ncclAllGather(mine, y := blank(2), COUNT, FLOAT, comm, stream)
    assert_holds(y, values(0), values(1))
    nccl.ncclReduceScatter(both, y := blank(), COUNT, FLOAT, SUM, comm, stream)
    assert_holds(y, (values(0, 2) + values(1, 2))[own_part])
    nccl.ncclAlltoAll(both, y := blank(2), COUNT, FLOAT, comm, stream)
    assert_holds(y, values(0, 2)[own_part], values(1, 2)[own_part])
    exchange(comm, stream, 1 - rank, mine, y := blank())
    assert_holds(y, values(1 - rank))

    with too_short("recvbuff", 2):
        nccl.ncclAllGather(mine, both[1:], COUNT, FLOAT, comm, stream)
    with too_short("sendbuff", 2):
        nccl.ncclReduceScatter(both[1:], mine, COUNT, FLOAT, SUM, comm, stream)
    with too_short("recvbuff", 2):
        nccl.ncclAlltoAll(both, mine, COUNT, FLOAT, comm, stream)


def only_the_root_has_a_buffer(rank, root, comm, stream):
    mine, at_root = upload(values(rank)), rank == root
    total, gathered, both = None, None, None
    if at_root:
        total, gathered, both = blank(), blank(2), upload(values(rank, 2))
        with too_short("recvbuff", 2):
            nccl.ncclGather(mine, total, COUNT, FLOAT, root, comm, stream)
        with too_short("sendbuff", 2):
            nccl.ncclScatter(mine, total, COUNT, FLOAT, root, comm, stream)
        with pytest.raises(TypeError, match="other than the root"):
            nccl.ncclReduce(mine, None, COUNT, FLOAT, SUM, root, comm, stream)
    nccl.ncclReduce(mine, total, COUNT, FLOAT, SUM, root, comm, stream)
    nccl.ncclGather(mine, gathered, COUNT, FLOAT, root, comm, stream)
    if at_root:
        assert_holds(total, values(0) + values(1))
        assert_holds(gathered, values(0), values(1))
    nccl.ncclScatter(both, y := blank(), COUNT, FLOAT, root, comm, stream)
    assert_holds(y, np.split(values(root, 2), 2)[rank])
    nccl.ncclBroadcast(mine if at_root else None, y := blank(), COUNT, FLOAT, root, comm, stream)
    assert_holds(y, values(root))
    nccl.ncclBcast(mine, COUNT, FLOAT, root, comm, stream)
    assert_holds(mine, values(root))


def collectives(rank, meeting):
    with nccl.ncclCommInitRank(2, meeting, rank) as comm, new_stream() as stream:
        assert (nccl.ncclCommCount(comm), nccl.ncclCommUserRank(comm)) == (2, rank)
        every_rank_gets_a_result(rank, comm, stream)
        for root in range(2):
            only_the_root_has_a_buffer(rank, root, comm, stream)
        mine, y = upload(values(rank)), blank()
        exchange(comm, stream, 1 - rank, mine, y, 4 * COUNT, nccl.ncclChar)
        assert_holds(y, values(1 - rank))


def test_every_collective_gives_each_rank_its_part():
    on_two_ranks(collectives)


def splits(rank, meeting):
    mine = upload(values(rank))
    with nccl.ncclCommInitRank(2, meeting, rank) as comm:
        with nccl.ncclCommSplit(comm, 0, -rank) as backwards:
            assert nccl.ncclCommUserRank(backwards) == 1 - rank
            y = blank(2) if rank == 1 else None
            nccl.ncclGather(mine, y, COUNT, FLOAT, 0, backwards)
            cu.cuCtxSynchronize()
            if rank == 1:
                assert_holds(y, values(1), values(0))
        nccl.ncclGroupStart()
        alone = nccl.ncclCommSplit(comm, nccl.NCCL_SPLIT_NOCOLOR if rank else 0, 0)
        nccl.ncclGroupEnd()
        assert bool(alone) == (rank == 0)
        if alone:
            nccl.ncclAllGather(mine, y := blank(), COUNT, FLOAT, alone)
            assert_holds(y, values(0))
            alone.close()


def test_a_split_has_its_own_ranks_and_extents():
    on_two_ranks(splits)


def catch_up(comm):
    while (state := nccl.ncclCommGetAsyncError(comm)) == nccl.ncclInProgress:
        time.sleep(0.001)
    assert state == nccl.ncclSuccess


def with_a_dropped_input(rank, flag, comm, stream, queue):
    """Rank 0 drops its input before rank 1 starts, so the work cannot have finished by then."""
    x, y = cu.cuMemAlloc(4 * COUNT), blank()
    cu.cuMemcpyHtoD(x, values(rank))
    gc.collect()
    cu.cuCtxSynchronize()
    while rank == 1 and not flag.exists():
        time.sleep(0.001)
    address = x.address
    queue(x, y)
    del x
    gc.collect()
    if rank == 0:
        assert allocated(address)
        flag.touch()
    catch_up(comm)
    cu.cuStreamSynchronize(stream)
    cu.cuCtxSynchronize()
    assert not allocated(address)
    return y


def dropped_inputs(rank, meeting, blocking, folder):
    comm = nccl.ncclCommInitRankConfig(2, meeting, rank, nccl.ncclConfig_t(blocking=blocking))
    catch_up(comm)
    stream = new_stream()

    def reduce(x, y):
        nccl.ncclAllReduce(x, y, COUNT, FLOAT, SUM, comm, stream)

    def swap(x, y):
        exchange(comm, stream, 1 - rank, x, y)

    for queue, expected in [(reduce, values(0) + values(1)), (swap, values(1 - rank))]:
        if blocking:  # The first call makes the connections, for which it waits for the peer.
            queue(blank(), blank())
        for turn in range(2):
            flag = folder / f"{queue.__name__}-{turn}"
            assert_holds(with_a_dropped_input(rank, flag, comm, stream, queue), expected)

    child = nccl.ncclCommSplit(comm, 0, -rank)
    catch_up(comm)
    catch_up(child)
    nccl.ncclAllGather(upload(values(rank)), y := blank(2), COUNT, FLOAT, child, stream)
    catch_up(child)
    assert_holds(y, values(1), values(0))
    for each in (child, comm):
        nccl.ncclCommFinalize(each)
        catch_up(each)
        each.close()


@pytest.mark.parametrize("blocking", [1, 0], ids=["blocking", "non-blocking"])
def test_a_dropped_input_lasts_until_the_other_rank_has_taken_part(blocking, tmp_path):
    on_two_ranks(dropped_inputs, blocking, tmp_path)
