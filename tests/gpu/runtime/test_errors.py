"""An error is raised once, and does not wait in the runtime for its other users."""

import pickle

import pytest

from cubind import runtime as rt
from cubind.runtime import raw
from tests.gpu.driver.support import held
from tests.gpu.runtime.support import load, run


def provoke():
    with pytest.raises(rt.InvalidDeviceError) as caught:
        rt.cudaSetDevice(4096)
    return caught.value


def test_an_error_has_its_status_name_and_description():
    error = pickle.loads(pickle.dumps(provoke()))
    assert (error.status, error.function) == (rt.cudaErrorInvalidDevice, "cudaSetDevice")
    assert rt.cudaGetErrorName(error.status) == "cudaErrorInvalidDevice"
    assert rt.cudaGetErrorString(error.status) == "invalid device ordinal"
    assert "invalid device ordinal" in str(error)


def test_the_last_error_of_other_code_is_returned_not_raised():
    raw.lib.cudaSetDevice(4096)
    assert rt.cudaPeekAtLastError() is rt.cudaGetLastError() is rt.cudaErrorInvalidDevice
    assert rt.cudaPeekAtLastError() is rt.cudaSuccess


def test_a_failed_release_leaves_no_last_error():
    memory = rt.cudaMalloc(64)
    assert raw.lib.cudaFree(raw.ffi.cast("void *", memory.address)) == 0
    with pytest.raises(rt.InvalidValueError):
        memory.close()
    memory.detach()
    assert rt.cudaGetLastError() is rt.cudaSuccess


def use_beside(name):
    """Return, for each way to fail, whether the other library's next work succeeds."""
    module, stream, event = __import__(name), rt.cudaStreamCreateWithFlags(1), rt.cudaEventCreate()
    options = {"device": "cuda"} if name == "torch" else {}

    def works():
        try:  # PyTorch asks for the last error after each launch
            total = module.arange(5, **options)[3:]
            return total.tolist() == [3, 4] and rt.cudaGetLastError() is rt.cudaSuccess
        except RuntimeError:
            return False

    def exhaust():
        with pytest.raises(rt.MemoryAllocationError, match="cudaMemGetInfo"):
            rt.cudaMalloc(1 << 60)

    def poll():
        with held(stream):
            rt.cudaEventRecord(event, stream)
            assert (rt.cudaStreamQuery(stream), rt.cudaEventQuery(event)) == (False, False)

    def unchecked():
        raw.lib.cudaSetDevice(4096)

    return {f.__name__: (f(), works())[1] for f in (works, provoke, exhaust, poll, unchecked)}


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_an_error_does_not_resurface_in_another_library(in_child, name):
    expected = {"works": True, "provoke": True, "exhaust": True, "poll": True, "unchecked": False}
    assert in_child(use_beside, name) == expected


def fault():
    run(load('extern "C" __global__ void wild() { *(volatile int *)8 = 1; }', "wild"))
    with pytest.raises(rt.IllegalAddressError) as caught:
        rt.cudaDeviceSynchronize()
    return str(caught.value)


@pytest.mark.asynchronous
def test_a_kernels_fault_says_how_to_find_the_launch(in_child):
    message = in_child(fault)
    assert "earlier launch" in message
    assert "CUBIND_DEBUG=1" in message


def test_the_log_has_what_failed_since_a_position(tmp_path):
    heard, start, path = [], rt.cudaLogsCurrent(), tmp_path / "log"
    registration = rt.cudaLogsRegisterCallback(lambda level, text: heard.append(text))
    provoke()
    rt.cudaLogsUnregisterCallback(registration)
    end, text = rt.cudaLogsDumpToMemory(start)
    assert rt.cudaLogsDumpToFile(start, path) == end != start
    assert path.read_text() == text
    provoke()
    assert len(heard) == len(text.splitlines()) > 0
    assert heard[0].strip() in text
