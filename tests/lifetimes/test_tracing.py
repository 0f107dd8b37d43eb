import re

from tests.lifetimes.harness import run_simulated

_CALLS = """
    memory = cu.cuMemAlloc(bytesize=8)
    try:
        cu.cuMemsetD8(memory, 0, 9)
    except ValueError:
        pass
"""

_FAULTY_LAUNCH = """
    function = cu.cuModuleGetFunction(cu.cuModuleLoadData("ptx"), "f")
    stream = cu.cuStreamCreate()
    driver.failures["cuStreamSynchronize"] = 700
    cu.cuStreamBeginCapture(stream, 0)
    cu.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream)
    cu.cuStreamEndCapture(stream)
    print("captured")
    cu.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream)
"""


def test_trace_shows_arguments_results_errors_and_time():
    lines = run_simulated(_CALLS, env={"CUBIND_TRACE": "1"}).stderr.splitlines()
    pointer = r"<CUdeviceptr 0x\w+, 8 bytes, owner>"
    assert re.fullmatch(rf"cuMemAlloc\(bytesize=8\) -> {pointer} in [\d.]+ us", lines[-2])
    assert re.fullmatch(rf"cuMemsetD8\({pointer}, 0, 9\) raised ValueError in [\d.]+ us", lines[-1])


def test_trace_goes_through_logging():
    setup = """
    import logging, sys
    logging.basicConfig(stream=sys.stdout)"""
    finished = run_simulated(setup + _CALLS, env={"CUBIND_TRACE": "1"})
    assert finished.stdout.startswith("DEBUG:cubind:cuMemAlloc(")
    assert "cuMemAlloc" not in finished.stderr


def test_when_both_are_off_nothing_is_wrapped_or_waited_for():
    check = """
    print(hasattr(cu.cuMemAlloc, "__wrapped__"))
    """
    finished = run_simulated(_FAULTY_LAUNCH + check, env={"CUBIND_TRACE": "0"})
    assert (finished.stdout, finished.stderr) == ("captured\nFalse\n", "")


def test_debug_raises_a_fault_at_its_launch_unless_that_is_captured():
    finished = run_simulated(_FAULTY_LAUNCH, debug=True, check=False)
    assert finished.stdout == "captured\n"
    assert "IllegalAddressError: cuLaunchKernel failed" in finished.stderr


def test_debug_notices_a_write_past_an_output():
    script = """
        import ctypes
        driver.cuDeviceGetUuid = lambda uuid, device: ctypes.memset(uuid, 0, 17) and 0
        cu.cuDeviceGetUuid(0)
    """
    finished = run_simulated(script, debug=True, check=False)
    assert "cuDeviceGetUuid wrote past a buffer of 16 bytes" in finished.stderr
