"""What queued work, a handle or a graph still uses stays alive. These run in child processes."""

import gc
import weakref

import cupy
import pytest

from cubind import cublas
from cubind import driver as cu
from tests.gpu.cublas.operands import N


def scene():
    handle, stream = cublas.cublasCreate(), cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING)
    cublas.cublasSetStream(handle, stream)
    return handle, stream


class Watched:
    """An array that can be seen to go."""

    def __init__(self, value, length=1):
        self.array = cupy.full(length, value, "f4")
        self.__cuda_array_interface__ = self.array.__cuda_array_interface__
        cu.cuStreamSynchronize(None)


def square_each(handle, arrays, results):
    items = [results[at : at + 1] for at in range(len(arrays))]
    cublas.cublasSgemmBatched(handle, N, N, 1, 1, 1, 1, arrays, 1, arrays, 1, 0, items, 1)


def squares_of_dropped_arrays():
    (handle, stream), results = scene(), cupy.zeros((100, 2), "f4")
    sources = [[Watched(row), Watched(-1)] for row in range(100)]
    watched = [weakref.ref(array) for arrays in sources for array in arrays]
    square_each(handle, sources[0], results[0])  # loading a kernel would wait for the stream
    gate = cu.cuMemHostAlloc(4, cu.CU_MEMHOSTALLOC_DEVICEMAP)
    gate.view()[:] = bytes(4)
    cu.cuStreamWaitValue32(stream, cu.cuMemHostGetDevicePointer(gate), 1, 0)
    for row in results[::-1]:
        square_each(handle, sources.pop(), row)
    gc.collect()
    alive = sum(ref() is not None for ref in watched)
    gate.view()[0] = 1
    cu.cuStreamSynchronize(stream)
    return alive, results.get().tolist()


@pytest.mark.asynchronous
def test_arrays_and_tables_outlast_the_work_that_uses_them(in_child):
    assert in_child(squares_of_dropped_arrays) == (200, [[row**2, 1] for row in range(100)])


def replays_of_a_capture():
    (handle, stream), results = scene(), cupy.zeros((2, 2), "f4")
    square_each(handle, [Watched(1), Watched(1)], results[1])
    sources = [Watched(3), Watched(4)]
    watched = weakref.ref(sources[0])
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    square_each(handle, sources, results[0])
    executable = cu.cuGraphInstantiate(cu.cuStreamEndCapture(stream))
    del sources
    for _ in range(100):  # these would reuse the table and the arrays
        square_each(handle, [Watched(1), Watched(1)], results[1])
    cu.cuGraphLaunch(executable, stream)
    cu.cuStreamSynchronize(stream)
    return watched() is not None, results[0].tolist()


def test_a_graph_keeps_the_batch_that_it_captured(in_child):
    assert in_child(replays_of_a_capture) == (True, [9, 16])


def lives_of_a_workspace():
    handle, workspace = scene()[0], Watched(0, 1 << 20)
    watched = weakref.ref(workspace)
    cublas.cublasSetWorkspace(handle, workspace, 4 << 20)
    del workspace
    gc.collect()
    kept, total = watched() is not None, cublas.cublasSasum(handle, 5, Watched(2, 5), 1)
    handle.close()
    gc.collect()
    return kept, total, watched() is None


@pytest.mark.asynchronous
def test_a_handle_keeps_its_stream_and_workspace_until_it_is_closed(in_child):
    assert in_child(lives_of_a_workspace) == (True, 10, True)
