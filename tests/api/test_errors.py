"""Every failing status raises a class of its own, which says what happened and can be pickled."""

import pickle
from importlib import import_module

import pytest

from cubind import nvrtc
from cubind.errors import CudaError
from tests.api.processes import python, stand_in

STATUS_TYPES = {
    "driver": "CUresult",
    "runtime": "cudaError_t",
    "nvrtc": "nvrtcResult",
    "nvjitlink": "nvJitLinkResult",
}

# cuDeviceGet fails with the status that it is given as an ordinal.
DRIVER = """
int cuDeviceGet(int *device, int ordinal) { return ordinal; }
int cuGetErrorString(int status, const char **text) {
    *text = "in its own words";
    return status > 999;
}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    library = stand_in(tmp_path_factory.mktemp("driver"), DRIVER)
    prelude = "import pickle, cubind.driver as cu\nif True:"
    return lambda code: python(prelude + code, CUBIND_DRIVER_LIBRARY=library)


@pytest.mark.parametrize("name", STATUS_TYPES)
def test_each_status_has_one_public_class(name):
    module, errors = import_module(f"cubind.{name}"), import_module(f"cubind.{name}.errors")
    failing = {int(status) for status in getattr(module, STATUS_TYPES[name])} - {0}
    classes = {errors.CLASSES[status] for status in failing}
    assert len(classes) == len(failing)
    assert all(getattr(module, found.__name__) is found for found in classes)
    assert all(issubclass(found, errors.BASE) for found in classes)
    assert issubclass(errors.BASE, CudaError)


def test_every_driver_status_raises_its_class_and_survives_pickling(run):
    output = run("""
    for status in list(cu.CUresult)[1:]:
        raised = failure(cu.cuDeviceGet, int(status))
        error = pickle.loads(pickle.dumps(raised))
        assert type(error) is type(raised) and str(error) == str(raised)
        assert error.status is status and error.function == "cuDeviceGet"
        print(int(status), type(error).__name__)
    """)
    classes = dict(line.split() for line in output.splitlines())
    assert len(set(classes.values())) == len(classes) > 90
    assert (classes["1"], classes["2"]) == ("InvalidValueError", "OutOfMemoryError")


def test_a_message_names_the_function_and_the_status_in_the_drivers_words(run):
    message = run("\n    print(failure(cu.cuDeviceGet, 1))")
    assert message == "cuDeviceGet failed with CUDA_ERROR_INVALID_VALUE (in its own words)"


def test_a_status_newer_than_the_bindings_raises_the_base_class(run):
    output = run("""
    error = pickle.loads(pickle.dumps(failure(cu.cuDeviceGet, 12345)))
    print(type(error).__name__, int(error.status), "12345" in str(error))
    """)
    assert output == "DriverError 12345 True"


@pytest.mark.parametrize(
    ("status", "phrases"),
    [
        (3, ["Call cuInit()"]),
        (201, ["Each thread has its own current context", "cuCtxSetCurrent"]),
        (700, ["an earlier launch", "is lost", "CUBIND_DEBUG=1"]),
    ],
)
def test_a_common_error_says_what_to_do(run, status, phrases):
    message = run(f"\n    print(failure(cu.cuDeviceGet, {status}))")
    assert all(phrase in message for phrase in phrases), message


def test_an_error_is_raised_even_if_the_library_cannot_describe_it(tmp_path):
    library = stand_in(tmp_path, "int cuInit(unsigned flags) { return 100; }")
    code = "import cubind.driver as cu; print(type(failure(cu.cuInit)).__name__)"
    assert python(code, CUBIND_DRIVER_LIBRARY=library) == "NoDeviceError"


def test_a_log_survives_pickling():
    with pytest.raises(nvrtc.CompilationError) as caught:
        nvrtc.nvrtcCompileProgram(nvrtc.nvrtcCreateProgram("#error left behind"))
    assert "left behind" in pickle.loads(pickle.dumps(caught.value)).log
