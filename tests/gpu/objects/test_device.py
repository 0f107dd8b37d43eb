import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import driver as cu
from cubind import gpu
from cubind.errors import ReleasedError
from tests.gpu.objects.kernels import SOURCE


def test_a_device_describes_itself_as_the_driver_does(dev):
    assert gpu.devices()[0] is dev is pickle.loads(pickle.dumps(dev))
    assert dev.name == cu.cuDeviceGetName(dev) and dev.name in repr(dev)
    assert dev.compute_capability == tuple(cu.cuDeviceComputeCapability(0))
    assert dev.attribute(cu.CU_DEVICE_ATTRIBUTE_WARP_SIZE) == 32
    assert 0 < dev.free_memory < dev.total_memory
    with pytest.raises(ValueError, match="no device 99"):
        gpu.Device(99)


def test_the_cache_configuration_can_be_set(dev):
    dev.cache_config = cu.CU_FUNC_CACHE_PREFER_L1
    assert dev.cache_config == cu.CU_FUNC_CACHE_PREFER_L1
    dev.cache_config = cu.CU_FUNC_CACHE_PREFER_NONE


def work(dev, saxpy, a, stream=None):
    x, y = dev.to_device(np.ones(64, "f4"), stream), dev.zeros(64, "f4", stream)
    for _ in range(200):
        saxpy[1, 64, stream](a, x, y, 64)
    assert_array_equal(y.to_host(), 200 * a)
    return cu.cuCtxGetCurrent()


def test_each_thread_launches_its_own_arguments_and_is_left_without_a_context(dev, saxpy):
    with ThreadPoolExecutor(8) as pool:
        left = pool.map(lambda a: work(dev, saxpy, a, dev.stream() if a % 2 else None), range(16))
        assert not any(left)


def test_the_callers_own_context_stays_current(dev, saxpy):
    with cu.cuCtxCreate(None, 0, 0) as own:
        assert work(dev, saxpy, 3) == work(dev, saxpy, 3, dev.stream()) == own
        with pytest.raises(cu.OutOfMemoryError):
            dev.empty(1 << 42, "u1")
        assert cu.cuCtxGetCurrent() == own


def test_the_generated_api_takes_these_objects(dev, module, saxpy):
    x, y, stream = dev.to_device(np.float32([1, 2])), dev.zeros(2, "f4"), dev.stream()
    out = np.empty(2, "f4")
    with dev:
        cu.cuStreamWaitEvent(stream, dev.default_stream.record())
        cu.cuLaunchKernel(saxpy, 1, 1, 1, 2, 1, 1, 0, stream, (3.0, x, y, 2))
        cu.cuStreamSynchronize(stream)
        cu.cuMemcpyDtoH(out, y)
        assert cu.cuModuleGetFunction(module, "saxpy") == saxpy
        with pytest.raises(TypeError):
            cu.cuMemFree(x)
        with pytest.raises(ValueError, match="C-contiguous"):
            cu.cuMemcpyDtoH(out, dev.zeros(4, "f4")[::2])
        with pytest.raises(ValueError, match="has 4 bytes"):
            cu.cuMemcpyDtoH(out, y[1:])
    assert_array_equal(out, [3, 6])


def survive_a_reset():
    dev = gpu.Device(0)
    saxpy, old = dev.compile(SOURCE).kernel("saxpy"), dev.to_device(np.zeros(1 << 24, "f4"))
    launch = saxpy[1, 1]
    launch(1.0, old, old, 1)
    cu.cuDevicePrimaryCtxReset(0)
    with pytest.raises(ReleasedError):
        launch(1.0, old, old, 1)
    work(dev, dev.compile(SOURCE).kernel("saxpy"), 2)
    assert dev.to_device(np.ones(1 << 24, "f4")).to_host().all()


def test_a_device_works_again_after_a_reset(in_child):
    in_child(survive_a_reset, context=False)


def test_a_launch_is_traced(child):
    code = (
        'from cubind import gpu; gpu.Device().compile("__global__ void k(){}").kernel("k")[1, 1]()'
    )
    trace = child(code, env={"CUBIND_TRACE": "1"}).stderr
    assert re.search(r"cuLaunchKernelEx\(CUlaunchConfig.*<Kernel 0x\w+, k\(\)", trace)
