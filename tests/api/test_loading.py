"""Libraries that are absent, old, or of another major version."""

import ctypes.util

import pytest

from tests.api.processes import python, stand_in

OLD_DRIVER = """
int cuDriverGetVersion(int *version) { *version = 12000; return 0; }
int cuDeviceTotalMem(unsigned *bytes, int device) { *bytes = 1; return 0; }
int cuDeviceTotalMem_v2(unsigned long *bytes, int device) { *bytes = 2; return 0; }
"""

# A call of each library, what its messages name, and a version function for a given major number.
TOOLKIT = {
    "nvrtc": ("nvrtcVersion", "NVRTC", "int {}(int *a, int *b) {{ *a = {}; *b = 8; return 0; }}"),
    "nvjitlink": (
        "nvJitLinkVersion",
        "nvJitLink",
        "int {}(int *a, int *b) {{ *a = {}; return 0; }}",
    ),
    "runtime": ("cudaRuntimeGetVersion", "runtime", "int {}(int *a) {{ *a = {}080; return 0; }}"),
}


def first_call(module, function, prelude="", **variables):
    code = f"{prelude}\nimport cubind.{module} as m\nprint(repr(failure(m.{function})))"
    return python(code, **variables)


@pytest.mark.skipif(ctypes.util.find_library("cuda") is not None, reason="there is a driver")
def test_without_a_driver_the_first_call_says_where_it_looked_and_what_to_do():
    message = first_call("driver", "cuInit", LD_LIBRARY_PATH="", CUBIND_DRIVER_LIBRARY="")
    assert message.startswith("LibraryNotFoundError(")
    for phrase in ("the NVIDIA driver", "libcuda.so.1", "system loader", "nvidia.com/drivers"):
        assert phrase in message


@pytest.mark.parametrize("module", TOOLKIT)
def test_without_a_toolkit_library_the_first_call_names_its_extra(module):
    function, title, _ = TOOLKIT[module]
    prelude = """
from cuda import pathfinder
def absent(name): raise pathfinder.DynamicLibNotFoundError("looked everywhere")
pathfinder.load_nvidia_dynamic_lib = absent"""
    message = first_call(module, function, prelude)
    assert message.startswith("LibraryNotFoundError(")
    for phrase in (title, "wheels, conda", f"[{module}]", "looked everywhere"):
        assert phrase in message


def test_every_name_imports_without_its_library(tmp_path):
    modules = ["driver", *TOOLKIT]
    absent = {f"CUBIND_{module.upper()}_LIBRARY": tmp_path / "absent.so" for module in modules}
    code = "".join(f"from cubind.{module} import *\n" for module in modules)
    assert python(code + "print(CUmemLocation(id=3).id)", **absent) == "3"


def test_a_named_file_that_is_missing_is_not_replaced_by_another(tmp_path):
    message = first_call("nvrtc", "nvrtcVersion", CUBIND_NVRTC_LIBRARY=tmp_path / "absent.so")
    assert f"{tmp_path}/absent.so" in message
    assert "named by CUBIND_NVRTC_LIBRARY" in message


def test_a_failure_to_load_is_not_remembered(tmp_path):
    code = f"""
    import os, cubind.driver as cu
    failure(cu.cuDriverGetVersion)
    os.environ["CUBIND_DRIVER_LIBRARY"] = "{stand_in(tmp_path, OLD_DRIVER)}"
    print(cu.cuDriverGetVersion())
    """
    assert python(code, CUBIND_DRIVER_LIBRARY=tmp_path / "absent.so") == "12000"


def test_the_system_loader_finds_the_driver_and_the_versioned_symbol_is_called(tmp_path):
    stand_in(tmp_path, OLD_DRIVER, "libcuda.so.1")
    code = """
    import sys, cubind.driver as cu
    print(cu.cuDeviceTotalMem(0), "cuda.pathfinder" in sys.modules)
    """
    assert python(code, LD_LIBRARY_PATH=tmp_path, CUBIND_DRIVER_LIBRARY="") == "2 False"


def test_with_an_older_driver_only_the_missing_functions_fail(tmp_path):
    code = """
    import cubind.driver as cu
    print(repr(failure(cu.cuLogsCurrent)))
    print(cu.cuDriverGetVersion())
    """
    message, version = python(code, CUBIND_DRIVER_LIBRARY=stand_in(tmp_path, OLD_DRIVER)).split(
        "\n"
    )
    assert message.startswith("UnavailableError('cuLogsCurrent needs CUDA 12.")
    assert version == "12000"


def test_an_older_symbol_with_another_signature_is_never_called_instead(tmp_path):
    library = stand_in(tmp_path, "int cuMemGetInfo(unsigned *a, unsigned *b) { return 0; }")
    message = first_call("driver", "cuMemGetInfo", CUBIND_DRIVER_LIBRARY=library)
    assert message.startswith("UnavailableError('cuMemGetInfo_v2 needs CUDA 3.2")


@pytest.mark.parametrize("major", [12, 14])
@pytest.mark.parametrize("module", TOOLKIT)
def test_another_major_version_is_refused_every_time_naming_both(tmp_path, module, major):
    function, _, source = TOOLKIT[module]
    variable = {
        f"CUBIND_{module.upper()}_LIBRARY": stand_in(tmp_path, source.format(function, major))
    }
    once = f"import cubind.{module} as m; failure(m.{function})"
    message = first_call(module, function, once, **variable)
    assert message.startswith("LibraryNotFoundError(")
    assert f"is version {major}, but these bindings are for 13" in message


def test_the_gil_is_released_during_a_call(tmp_path):
    # Each call succeeds only if the other one arrives while it waits.
    source = """
    #include <unistd.h>
    static _Atomic int arrived;
    int cuInit(unsigned flags) {
        arrived++;
        for (int turn = 0; turn < 30000 && arrived < 2; turn++) usleep(1000);
        return arrived < 2;
    }
    """
    code = """
    from concurrent.futures import ThreadPoolExecutor
    import cubind.driver as cu
    print(list(ThreadPoolExecutor(2).map(cu.cuInit, [0, 0])))
    """
    assert python(code, CUBIND_DRIVER_LIBRARY=stand_in(tmp_path, source)) == "[None, None]"


# Where NVIDIA's wheels put each library, below the folder `nvidia`.
IN_WHEELS = {
    "cublas": "cu13/lib/libcublas.so.13",
    "cublaslt": "cu13/lib/libcublasLt.so.13",
    "cudnn": "cudnn/lib/libcudnn.so.9",
    "cufft": "cu13/lib/libcufft.so.12",
    "curand": "cu13/lib/libcurand.so.10",
    "cusolver": "cu13/lib/libcusolver.so.12",
    "cusparse": "cu13/lib/libcusparse.so.12",
    "nccl": "nccl/lib/libnccl.so.2",
    "nvjitlink": "cu13/lib/libnvJitLink.so.13",
    "nvrtc": "cu13/lib/libnvrtc.so.13",
    "runtime": "cu13/lib/libcudart.so.13",
}


def test_each_library_is_found_where_its_wheel_puts_it(tmp_path):
    for file in IN_WHEELS.values():
        (tmp_path / "nvidia" / file).parent.mkdir(parents=True, exist_ok=True)
        stand_in(tmp_path / "nvidia", "", file)
    code = f"""
    import site
    site.getsitepackages, site.ENABLE_USER_SITE = lambda: ["{tmp_path}"], False
    from cubind.doctor import report
    print(*report(), sep="\\n")
    """
    # The stand-ins give no version, so each is refused, by its path.
    report = python(code)
    assert [
        name for name, file in IN_WHEELS.items() if f"{tmp_path}/nvidia/{file}" not in report
    ] == []
