"""`cubind doctor` reports on any machine, whatever is missing there."""

from cubind import driver, nvrtc
from cubind.driver._library import _library as library
from cubind.nvrtc._library import _library as compiler
from tests.api.processes import python, stand_in

DOCTOR = """
    import runpy, sys
    sys.argv[1:] = ["doctor"]
    runpy.run_module("cubind", run_name="__main__")
    assert "cubind.generator" not in sys.modules
"""


def test_it_gives_each_librarys_path_and_version_or_how_to_get_it(tmp_path):
    missing = tmp_path / "missing.so"
    report = python(DOCTOR, CUBIND_DRIVER_LIBRARY=missing, CUBIND_RUNTIME_LIBRARY=missing)
    assert report.startswith(f"cubind for {driver.RELEASE}, on Python")
    major, minor = nvrtc.nvrtcVersion()
    assert f"cubind.nvrtc: {compiler.path}\n  version {major}.{minor}; lacks " in report
    advice = report.partition("cubind.runtime: not available\n")[2].splitlines()[0]
    assert str(missing) in advice
    assert 'pip install ".[runtime]"' in advice
    assert "cubind.driver: not available" in report
    assert report.endswith("devices: none, since there is no driver")


def test_it_counts_what_a_driver_lacks_and_says_why_there_is_no_device(tmp_path):
    source = """
        int cuDriverGetVersion(int *version) { *version = 13010; return 0; }
        int cuInit(unsigned flags) { return 100; }
    """
    report = python(DOCTOR, CUBIND_DRIVER_LIBRARY=stand_in(tmp_path, source))
    total = len(library.symbols)
    assert f"version 13010; lacks {total - 2} of the {total} functions" in report
    assert "devices: none. cuInit failed with CUDA_ERROR_NO_DEVICE" in report
