import ctypes
import os

from cubind import driver as cu
from cubind import runtime as rt
from cubind.driver._library import _library as driver
from cubind.runtime._library import _library as runtime
from tests.gpu.coverage import ROOT


def test_doctor_reports_the_device_and_what_the_installed_libraries_lack(child, device):
    report = child(ROOT / "src/cubind/__main__.py", "doctor", env={"PYTHONSAFEPATH": "1"}).stdout
    versions = {driver: cu.cuDriverGetVersion(), runtime: rt.cudaRuntimeGetVersion()}
    for library, version in versions.items():
        loaded = ctypes.CDLL(library.path)
        lacking = sum(not hasattr(loaded, symbol) for symbol in library.symbols)
        assert (
            f"{os.path.basename(library.path)}\n  version {version}; lacks {lacking} of" in report
        )
    major, minor = cu.cuDeviceComputeCapability(device)
    assert f"device 0: {cu.cuDeviceGetName(device)}, compute capability {major}.{minor}" in report
