"""Settings, copies and logs."""

import numpy as np
import pytest

from cubind import cublas
from cubind import driver as cu
from cubind import runtime as rt
from tests.gpu.cublas.operands import matrix, vector


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PointerMode", cublas.CUBLAS_POINTER_MODE_DEVICE),
        ("AtomicsMode", cublas.CUBLAS_ATOMICS_ALLOWED),
        (
            "MathMode",
            cublas.CUBLAS_TF32_TENSOR_OP_MATH
            | cublas.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION,
        ),
        ("SmCountTarget", 8),
        ("EmulationStrategy", cublas.CUBLAS_EMULATION_STRATEGY_EAGER),
        ("EmulationSpecialValuesSupport", rt.CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_NAN),
        ("FixedPointEmulationMantissaControl", rt.CUDA_EMULATION_MANTISSA_CONTROL_FIXED),
        ("FixedPointEmulationMaxMantissaBitCount", 47),
        ("FixedPointEmulationMantissaBitOffset", -3),
    ],
)
def test_a_setting_comes_back_with_its_type(handle, name, value):
    require(f"cublasSet{name}")(handle, value)
    found = getattr(cublas, f"cublasGet{name}")(handle)
    assert (type(found), found) == (type(value), value)


def require(name):
    if not cublas._library._library.exports(name.replace("PointerMode", "PointerMode_v2")):
        pytest.skip(f"the installed cuBLAS has no {name}")
    return getattr(cublas, name)


def test_the_place_for_a_mantissa_count_comes_back(handle):
    place = cu.cuMemAlloc(4)
    require("cublasSetFixedPointEmulationMantissaBitCountPointer")(handle, place)
    assert cublas.cublasGetFixedPointEmulationMantissaBitCountPointer(handle) == place


def test_the_stream_comes_back(handle, stream):
    cublas.cublasSetStream(handle, stream)
    assert cublas.cublasGetStream(handle) == stream


def test_versions_agree(handle):
    kinds = rt.MAJOR_VERSION, rt.MINOR_VERSION, rt.PATCH_LEVEL
    major, minor, patch = map(cublas.cublasGetProperty, kinds)
    assert cublas.cublasGetVersion(handle) == major * 10000 + minor * 100 + patch
    assert cublas.cublasGetCudartVersion() // 1000 == major


def test_statuses_have_names_and_descriptions():
    status = cublas.CUBLAS_STATUS_INVALID_VALUE
    assert cublas.cublasGetStatusName(status) == "CUBLAS_STATUS_INVALID_VALUE"
    assert "parameter" in cublas.cublasGetStatusString(status)


def test_xerbla_names_the_parameter(child):
    done = child("from cubind import cublas; cublas.cublasXerbla('SGEMM', 8)")
    assert "SGEMM" in done.stdout + done.stderr


def logged_lines():
    lines = []
    cublas.cublasLoggerConfigure(True, False, False)
    cublas.cublasSetLoggerCallback(lines.append)
    cublas.cublasCreate().close()
    return lines, cublas.cublasGetLoggerCallback()


def test_the_logger_calls_back(in_child):
    lines, address = in_child(logged_lines)
    assert address
    assert "cublasCreate" in "".join(lines)


@pytest.mark.parametrize("suffix", ["", "_64", "Async", "Async_64"])
@pytest.mark.parametrize("shape", ["Vector", "Matrix"])
def test_copies_follow_strides(stream, shape, suffix):
    values = np.arange(12.0)
    if shape == "Vector":
        sizes, step, on_device = [12], 1, vector(0 * values, 3)
    else:
        values = np.asfortranarray(values.reshape(4, 3))
        sizes, step, on_device = [4, 3], 4, matrix(0 * values)
    upload, download = (getattr(cublas, f"cublas{way}{shape}{suffix}") for way in ("Set", "Get"))
    tail, back = [stream] * ("Async" in suffix), np.zeros_like(values)

    upload(*sizes, 8, values, step, on_device, on_device.step, *tail)
    np.testing.assert_array_equal(on_device.read(), values)
    download(*sizes, 8, on_device, on_device.step, back, step, *tail)
    cu.cuCtxSynchronize()
    np.testing.assert_array_equal(back, values)

    with pytest.raises(ValueError, match="has 88 bytes, but the call needs 96"):
        download(*sizes, 8, on_device, on_device.step, np.zeros(11), step, *tail)
    with pytest.raises(TypeError, match="device memory"):
        upload(*sizes, 8, values, step, back, step, *tail)
