"""What either API makes goes to the other, and has one owner."""

import gc

import numpy as np
import pytest

from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.driver.support import appended, counter, held, pattern, poison, replay, words
from tests.gpu.runtime.support import append, captured, load, play

# How the runtime and the driver each create, use and destroy a thing.
THINGS = {
    "stream": [
        (rt.cudaStreamCreate, rt.cudaStreamGetFlags, rt.cudaStreamDestroy),
        (cu.cuStreamCreate, cu.cuStreamGetFlags, cu.cuStreamDestroy),
    ],
    "event": [
        (rt.cudaEventCreate, rt.cudaEventQuery, rt.cudaEventDestroy),
        (cu.cuEventCreate, cu.cuEventQuery, cu.cuEventDestroy),
    ],
    "graph": [
        (rt.cudaGraphCreate, rt.cudaGraphGetNodes, rt.cudaGraphDestroy),
        (cu.cuGraphCreate, cu.cuGraphGetNodes, cu.cuGraphDestroy),
    ],
    "pointer": [
        (lambda: rt.cudaMalloc(8), lambda p: rt.cudaMemset(p, 0, 8), rt.cudaFree),
        (lambda: cu.cuMemAlloc(8), lambda p: cu.cuMemsetD8(p, 0, 8), cu.cuMemFree),
    ],
}


@pytest.mark.parametrize("by_address", [False, True])
@pytest.mark.parametrize("maker", [0, 1], ids=["runtime", "driver"])
@pytest.mark.parametrize("name", THINGS)
def test_the_other_api_uses_a_thing_and_releases_it_once(name, maker, by_address):
    (create, use, destroy), (_, use_there, destroy_there) = THINGS[name][:: -1 if maker else 1]
    thing = create()
    assert use_there(thing) == use(thing)
    destroy_there(thing.address if by_address else thing)
    for function in (use, use_there, destroy, destroy_there):
        with pytest.raises(ReleasedError):
            function(thing)
    successor = create()  # it may have the same address
    thing.close()
    del thing
    assert use_there(successor) == use(successor)


def test_a_kernel_of_the_runtime_is_launched_by_the_driver():
    assert appended(load()) == 47


def test_a_capture_passes_between_the_apis_and_keeps_what_each_queued(stream):
    number, pinned = counter(), rt.cudaMallocHost(4)
    pinned.view()[:] = np.uint32(1).tobytes()
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_RELAXED)
    cu.cuMemcpyHtoDAsync(number, pinned, hStream=stream)
    append(number, 2, stream)
    graph = rt.cudaStreamEndCapture(stream)
    del pinned
    gc.collect()
    for launch in (play, replay):
        launch(graph)
        assert words(number) == [12]


def test_an_executable_of_the_driver_is_launched_by_the_runtime(stream):
    calls = []
    graph = captured(stream, lambda: cu.cuLaunchHostFunc(stream, lambda: calls.append(1)))
    executable = cu.cuGraphInstantiate(graph)
    del graph
    for _ in range(5):
        play(executable)
    assert len(calls) == 5


def test_memory_that_is_dropped_stays_for_the_other_apis_pending_copy(stream):
    memory, result = rt.cudaMalloc(64), rt.cudaMallocHost(64)
    rt.cudaMemcpy(memory, pattern(64), 64)
    rt.cudaDeviceSynchronize()
    address = memory.address
    with held(stream):
        cu.cuMemcpyDtoHAsync(result, memory, hStream=stream)
        del memory
        assert rt.cudaPointerGetAttributes(address).type is rt.cudaMemoryTypeDevice
    rt.cudaStreamSynchronize(stream)
    assert result.view() == pattern(64)
    assert rt.cudaPointerGetAttributes(address).type is rt.cudaMemoryTypeUnregistered


def test_the_runtime_works_in_a_context_of_the_driver(device):
    data = poison(64)
    with cu.cuCtxCreate(None, 0, device) as context:
        memory = rt.cudaMalloc(64)
        assert cu.cuPointerGetAttribute(cu.CU_POINTER_ATTRIBUTE_CONTEXT, memory) == context
    with pytest.raises(ReleasedError):
        rt.cudaMemcpy(data, memory, 64)
