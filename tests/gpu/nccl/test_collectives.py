import gc

import cupy as cp
import numpy as np
import pytest

from cubind import driver as cu
from cubind import gpu, nccl
from cubind.errors import UnavailableError
from tests.gpu.lifetimes.tools import allocated, held_back, isolated, new_stream, read

FLOAT, SUM = nccl.ncclFloat32, nccl.ncclSum
COLLECTIVES = {
    "AllReduce": (SUM,),
    "Reduce": (SUM, 0),
    "ReduceScatter": (SUM,),
    "Broadcast": (0,),
    "AllGather": (),
    "AlltoAll": (),
    "Gather": (0,),
    "Scatter": (0,),
}


def one_rank(**config):
    return nccl.ncclCommInitRankConfig(1, nccl.ncclGetUniqueId(), 0, nccl.ncclConfig_t(**config))


def caught_up(comm):
    while (state := nccl.ncclCommGetAsyncError(comm)) == nccl.ncclInProgress:
        pass
    return state == nccl.ncclSuccess


def numbers():
    memory = cu.cuMemAlloc(32)
    cu.cuMemcpyHtoD(memory, np.arange(8, dtype="f4"))
    cu.cuCtxSynchronize()
    return memory


def assert_reduces(comm):
    y = cp.zeros(8, "f4")
    nccl.ncclAllReduce(numbers(), y, 8, FLOAT, SUM, comm)
    assert caught_up(comm)
    assert y.tolist() == list(range(8))


def if_installed(function, *arguments):
    try:
        return function(*arguments)
    except UnavailableError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("configured", [False, True])
@pytest.mark.parametrize("name", COLLECTIVES)
def test_a_collective_moves_count_elements_and_checks_both_buffers(comm, name, configured):
    x, y = cp.arange(1, 9, dtype="f4"), cp.zeros(8, "f4")
    function = getattr(nccl, f"nccl{name}{'Config' * configured}")
    rest = 6, FLOAT, *COLLECTIVES[name], comm, None, *[nccl.ncclCollConfig_t()] * configured
    assert if_installed(function, x, y, *rest) is True
    assert y.tolist() == [1, 2, 3, 4, 5, 6, 0, 0]
    with pytest.raises(ValueError, match=r"\(sendbuff\) has 20 bytes, but the call needs 24"):
        function(x[:5], y, *rest)
    with pytest.raises(ValueError, match=r"\(recvbuff\) has 20 bytes, but the call needs 24"):
        function(x, y[:5], *rest)


@pytest.mark.parametrize(
    "name", ["int8", "uint8", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64"]
)
def test_each_data_type_has_its_width(comm, name):
    x, y = cp.arange(1, 5, dtype=name), cp.zeros(4, name)
    nccl.ncclAllGather(x, y, 3, getattr(nccl, f"nccl{name.capitalize()}"), comm)
    nccl.ncclBcast(y, 4, getattr(nccl, f"nccl{name.capitalize()}"), 0, comm)
    assert y.tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize("datatype", [nccl.ncclChar, nccl.ncclUint8])
@pytest.mark.parametrize("name", COLLECTIVES)
def test_bytes_stand_for_any_type_unless_they_are_reduced(comm, name, datatype):
    x, y = cp.arange(1, 9, dtype="f4"), cp.zeros(8, "f4")
    function, rest = getattr(nccl, f"nccl{name}"), (datatype, *COLLECTIVES[name], comm)
    if "Reduce" in name:
        with pytest.raises(TypeError, match="int8, not float32"):
            function(x, y, 24, *rest)
    else:
        function(x, y, 24, *rest)
        assert y.tolist() == [1, 2, 3, 4, 5, 6, 0, 0]
        with pytest.raises(ValueError, match="has 32 bytes, but the call needs 33"):
            function(x, y, 33, *rest)


def test_misuse_is_refused(comm):
    y = cp.zeros((2, 2), "f4")
    for x, error, message in [
        (np.zeros(4, "f4"), TypeError, "must be device memory"),
        (cp.zeros(4, "f8"), TypeError, "must hold float32, not float64"),
        (y.T, ValueError, "C-contiguous"),
        (None, TypeError, "other than the root"),
    ]:
        with pytest.raises(error, match=message):
            nccl.ncclBroadcast(x, y, 4, FLOAT, 0, comm)
    with pytest.raises(nccl.InvalidArgumentError, match="ncclGetLastError"):
        nccl.ncclBroadcast(y, y, 4, FLOAT, 5, comm)
    assert "invalid root 5" in nccl.ncclGetLastError()
    assert "invalid argument" in nccl.ncclGetErrorString(nccl.ncclInvalidArgument)


@pytest.mark.parametrize("on_device", [False, True])
def test_an_operator_scales_by_a_scalar_that_it_keeps(comm, on_device):
    scalar, residence = 2.5, nccl.ncclScalarHostImmediate
    if on_device:
        scalar, residence = cp.full(1, 2.5, "f8"), nccl.ncclScalarDevice
    operator = nccl.ncclRedOpCreatePreMulSum(scalar, nccl.ncclFloat64, residence, comm)
    del scalar
    x, y = cp.full(4, 2.0), cp.zeros(4)  # either would take the scalar's place
    nccl.ncclAllReduce(x, y, 4, nccl.ncclFloat64, operator, comm)
    nccl.ncclRedOpDestroy(operator, comm)
    assert y.tolist() == [5] * 4


@isolated
def test_a_group_keeps_its_buffers_from_the_call_until_the_work_is_done():
    comm, stream, y = one_rank(), new_stream(), cu.cuMemAlloc(32)

    def exchange(x):
        nccl.ncclSend(x, 8, FLOAT, 0, comm, stream)
        nccl.ncclRecv(y, 8, FLOAT, 0, comm, stream)

    nccl.ncclGroupStart()
    exchange(cu.cuMemAlloc(32))  # the first one connects, which waits
    nccl.ncclGroupEnd()
    x = numbers()
    address = x.address
    nccl.ncclGroupStart()
    nccl.ncclGroupStart()
    exchange(x)
    del x
    nccl.ncclGroupEnd()
    cu.cuCtxSynchronize()
    assert allocated(address)
    for used in (y, stream):
        with pytest.raises(BufferError):
            used.close()
    with held_back(stream):
        nccl.ncclGroupEnd()
        gc.collect()
        assert allocated(address)
    cu.cuCtxSynchronize()
    assert read(y, 8, "f4") == list(range(8))
    assert not allocated(address)
    y.close()
    comm.close()


def test_a_simulated_group_writes_its_estimate(comm):
    x, info = numbers(), nccl.ncclSimInfo_t()
    nccl.ncclGroupStart()
    nccl.ncclAllReduce(x, x, 8, FLOAT, SUM, comm)
    assert nccl.ncclGroupSimulateEnd(info)
    assert info.magic == nccl.ncclSimInfo_t().magic
    x.close()


def test_a_captured_collective_keeps_its_input(comm, stream):
    y = cu.cuMemAlloc(32)
    x = numbers()
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    nccl.ncclAllReduce(x, y, 8, FLOAT, SUM, comm, stream)
    with cu.cuStreamEndCapture(stream) as graph, cu.cuGraphInstantiate(graph) as executable:
        address = x.address
        del x
        cu.cuCtxSynchronize()
        assert allocated(address)
        cu.cuGraphLaunch(executable, stream)
        cu.cuStreamSynchronize(stream)
    assert read(y, 8, "f4") == list(range(8))


@pytest.mark.parametrize(
    "create",
    [
        lambda: nccl.ncclCommInitRank(1, nccl.ncclUniqueId(bytes(nccl.ncclGetUniqueId())), 0),
        lambda: nccl.ncclCommInitAll([0])[0],
        lambda: nccl.ncclCommInitRankScalable(1, 0, [nccl.ncclGetUniqueId()]),
        lambda: one_rank(commName="named", minCTAs=1, maxCTAs=2),
    ],
    ids=["rank", "all", "scalable", "config"],
)
def test_each_way_to_start_gives_a_working_communicator(create):
    comm = create()
    place = nccl.ncclCommCount(comm), nccl.ncclCommUserRank(comm), nccl.ncclCommCuDevice(comm)
    assert place == (1, 0, 0)
    assert_reduces(comm)
    assert nccl.ncclCommFinalize(comm)
    nccl.ncclCommDestroy(comm)


def test_a_config_without_its_magic_is_what_nccl_refuses():
    with pytest.raises(nccl.InvalidArgumentError):
        one_rank(magic=0)


def test_a_split_in_a_group_is_there_when_the_group_ends(comm):
    assert not nccl.ncclCommSplit(comm, nccl.NCCL_SPLIT_NOCOLOR, 0)
    nccl.ncclGroupStart()
    child = nccl.ncclCommSplit(comm, 1, 0)
    assert not child
    nccl.ncclGroupEnd()
    with child:
        assert_reduces(child)


def test_a_non_blocking_communicator_is_polled():
    comm = one_rank(blocking=0)
    assert caught_up(comm)
    assert_reduces(comm)
    child = nccl.ncclCommSplit(comm, 1, 0)
    assert caught_up(comm)
    assert caught_up(child)
    assert_reduces(child)
    child.close()
    nccl.ncclCommAbort(comm)


def test_a_registration_keeps_its_buffer(comm):
    memory = cu.cuMemAlloc(1 << 21)
    address = memory.address
    with pytest.raises(ValueError, match="the call needs"):
        nccl.ncclCommRegister(comm, memory, 1 << 22)
    registration = nccl.ncclCommRegister(comm, memory, 1 << 21)
    del memory
    cu.cuCtxSynchronize()
    assert allocated(address)
    nccl.ncclCommDeregister(comm, registration)
    cu.cuCtxSynchronize()
    assert not allocated(address)


def test_nccls_own_memory_serves_as_a_window(comm):
    memory = nccl.ncclMemAlloc(1 << 21)
    assert memory.nbytes == 1 << 21
    window = nccl.ncclCommWindowRegister(comm, memory, 1 << 21, nccl.NCCL_WIN_COLL_SYMMETRIC)
    nccl.ncclAllReduce(numbers(), memory, 8, FLOAT, SUM, comm)
    assert read(memory, 8, "f4") == list(range(8))
    nccl.ncclCommWindowDeregister(comm, window)
    nccl.ncclMemFree(memory)


def test_the_version_is_that_of_nccl_2():
    assert 20_000 < nccl.ncclGetVersion() < 30_000


@pytest.mark.parametrize("kind", ["pinned", "managed"])
def test_shared_arrays_are_buffers_and_none_is_one_of_no_elements(comm, stream, kind):
    x, y = (getattr(gpu.Device(0), kind)(1 << 16, "f4") for _ in range(2))
    x[...], y[...] = 3, 0
    nccl.ncclAllReduce(x, y, x.size, nccl.ncclFloat32, nccl.ncclSum, comm, stream)
    nccl.ncclAllReduce(None, None, 0, nccl.ncclFloat32, nccl.ncclSum, comm, stream)
    cu.cuStreamSynchronize(stream)
    assert (y == 3).all()
