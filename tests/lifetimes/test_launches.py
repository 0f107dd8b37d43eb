"""What CUDA receives for each way to configure a launch of `cubind.gpu`."""

import numpy as np
import pytest

from cubind import driver as cu
from cubind import gpu
from cubind.driver.raw import ffi
from cubind.errors import ReleasedError
from tests.lifetimes.computer import load_mix


@pytest.fixture(params=[None, -1], ids=["plain", "with an attribute"])
def launch(request, computer):
    """Return the grid, the block and the shared bytes that arrive."""
    device, seen = gpu.Device(0), []
    x, kernel = device.zeros(4, "u4"), load_mix(device).with_options(priority=request.param)

    def with_config(address, *_):
        config = ffi.cast("CUlaunchConfig *", address)
        assert (config.numAttrs, config.attrs[0].value.priority) == (1, request.param)
        names = [f"{part}Dim{axis}" for part in ("grid", "block") for axis in "XYZ"]
        seen.extend(getattr(config, name) for name in [*names, "sharedMemBytes"])

    computer.cuLaunchKernelEx = with_config
    computer.cuLaunchKernel = lambda function, *numbers: seen.extend(numbers[:7])

    def run(*config):
        kernel[config](x, x, 4, 0)
        return seen

    return run


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ((7, 32), [7, 1, 1, 32, 1, 1, 0]),
        (((7,), (32,)), [7, 1, 1, 32, 1, 1, 0]),
        (((7, 5), [16, 2], None), [7, 5, 1, 16, 2, 1, 0]),
        (((7, 5, 3), (8, 4, 2), None, 512), [7, 5, 3, 8, 4, 2, 512]),
        ((np.int64(2**31 - 1), (np.uint8(4), 2)), [2**31 - 1, 1, 1, 4, 2, 1, 0]),
    ],
)
def test_each_length_arrives_in_its_place(launch, config, expected):
    assert launch(*config) == expected


@pytest.mark.parametrize(
    ("config", "error", "message"),
    [
        ((0, 1), ValueError, "mix: grid must be one to three lengths"),
        (((1, 65536), 1), ValueError, "mix: grid must be"),
        ((1, (1, 1, 1, 1)), ValueError, "mix: block must be"),
        ((1, (64, 32)), ValueError, "more than 1024 threads"),
        ((1.0, 1), TypeError, "mix: grid must be an integer"),
        ((1, 1, 512), TypeError, "shared_bytes comes after the stream"),
        ((1, 1, None, -1), OverflowError, "mix: shared_bytes"),
        ((1,), TypeError, "takes a grid, a block"),
    ],
)
def test_a_bad_configuration_is_refused(launch, config, error, message):
    with pytest.raises(error, match=message):
        launch(*config)


def test_a_stream_that_was_closed_after_the_configuration_is_refused(computer):
    device = gpu.Device(0)
    x, stream = device.zeros(4, "u4"), device.stream()
    configured = load_mix(device)[1, 1, stream]
    stream.close()
    with pytest.raises(ReleasedError):
        configured(x, x, 4, 0)


def test_a_launch_leaves_the_current_context_as_it_was(computer):
    device = gpu.Device(0)
    x, mix = device.zeros(4, "u4"), load_mix(device)
    with cu.cuCtxCreate(None, 0, 1) as other:
        mix[1, 1](x, x, 4, 5)
        assert cu.cuCtxGetCurrent() == other
    assert x.to_host().tolist() == [5] * 4
