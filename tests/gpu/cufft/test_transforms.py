import gc

import cupy as cp
import cupy.cuda.cufft
import numpy as np
import pytest

from cubind import cufft
from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.lifetimes.tools import allocated, held_back, isolated, new_stream

C2C = cufft.CUFFT_C2C
SHAPES = [(12,), (6, 9), (4, 5, 6)]
AWKWARD = 100_003
"""A prime length, which needs a work area."""


def signal(shape, dtype="c8"):
    real, imaginary = np.random.default_rng(0).standard_normal((2, *shape))
    return (real + 1j * imaginary if dtype[0] == "c" else real).astype(dtype)


def assert_close(found, expected):
    tolerance = 1e-5 if found.dtype.char in "fF" else 1e-12
    np.testing.assert_allclose(found.get(), expected, atol=tolerance * abs(expected).max())


def basic(shape, kind):
    """The arguments of the functions for one, two and three dimensions."""
    return (*shape, kind, 1) if len(shape) == 1 else (*shape, kind)


def plan_for(shape, kind=C2C):
    return getattr(cufft, f"cufftPlan{len(shape)}d")(*basic(shape, kind))


def assert_transforms(plan, shape):
    x, y = signal(shape), cp.zeros(shape, "c8")
    cufft.cufftExecC2C(plan, cp.asarray(x), y, cufft.CUFFT_FORWARD)
    assert_close(y, np.fft.fftn(x))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "dtype"), [("C2C", "c8"), ("Z2Z", "c16")])
def test_complex_transforms_go_both_ways(shape, name, dtype):
    x, execute = signal(shape, dtype), getattr(cufft, f"cufftExec{name}")
    y = cp.zeros(shape, dtype)
    plan = plan_for(shape, getattr(cufft, f"CUFFT_{name}"))
    execute(plan, cp.asarray(x), y, cufft.CUFFT_FORWARD)
    assert_close(y, np.fft.fftn(x))
    execute(plan, y, y, cufft.CUFFT_INVERSE)
    assert_close(y, x * x.size)
    cufft.cufftDestroy(plan)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "real", "pair"), [("R2C", "f4", "c8"), ("D2Z", "f8", "c16")])
def test_real_transforms_keep_half_of_the_last_axis(shape, name, real, pair):
    x, back = signal(shape, real), cp.zeros(shape, real)
    y = cp.zeros(np.fft.rfftn(x).shape, pair)
    for step, source, target, expected in [
        (name, cp.asarray(x), y, np.fft.rfftn(x)),
        (name[::-1], y, back, x * x.size),
    ]:
        plan = plan_for(shape, getattr(cufft, f"CUFFT_{step}"))
        execute = getattr(cufft, f"cufftExec{step}")
        with pytest.raises(ValueError, match=r"\(idata\) has \d+ bytes"):
            execute(plan, source.ravel()[:-1], target)
        with pytest.raises(ValueError, match=r"\(odata\) has \d+ bytes"):
            execute(plan, source, target.ravel()[:-1])
        execute(plan, source, target)
        assert_close(target, expected)


def test_a_padded_batch_is_transformed_in_place():
    x, padded = signal((3, 8), "f4"), cp.zeros((3, 10), "f4")
    padded[:, :8] = cp.asarray(x)
    cufft.cufftExecR2C(cufft.cufftPlan1d(8, cufft.CUFFT_R2C, 3), padded, padded.view("c8"))
    assert_close(padded.view("c8"), np.fft.rfft(x))


def test_an_advanced_layout_takes_the_views_that_it_describes():
    x = signal((3, 8, 20))
    whole, y = cp.asarray(x), cp.zeros((4, 5, 3), "c8")
    plan = cufft.cufftPlanMany([4, 5], [8, 10], 2, 160, [4, 5], 3, 1, C2C, 3)
    cufft.cufftExecC2C(plan, whole[:, :4, :10:2], y, cufft.CUFFT_FORWARD)
    assert_close(y.transpose(2, 0, 1), np.fft.fft2(x[:, :4, :10:2]))
    with pytest.raises(ValueError, match="but was described as"):
        cufft.cufftExecC2C(plan, whole[:, :4, :15:3], y, cufft.CUFFT_FORWARD)
    with pytest.raises(ValueError, match=r"needs 3112"):  # 8 * (2 * 160 + 3 * 20 + 4 * 2 + 1)
        cufft.cufftExecC2C(plan, whole.ravel()[:388], y, cufft.CUFFT_FORWARD)


@pytest.mark.parametrize(
    ("n", "batch", "shape"),
    [
        ([8, 16], 1, (16, 8)),
        ([16], 8, (16, 8)),
        ([4, 5, 6], 1, (6, 5, 4)),
        ([8, 16], 6, (2, 3, 16, 8)),
    ],
)
def test_an_array_whose_axes_are_in_another_order_is_refused(n, batch, shape):
    plan, x = cufft.cufftPlanMany(n, None, 1, 0, None, 1, 0, C2C, batch), signal(shape)
    given, y = cp.asarray(x), cp.zeros(x.size, "c8")
    with pytest.raises(ValueError, match=r"\(idata\) .* but was described as"):
        cufft.cufftExecC2C(plan, given, y, cufft.CUFFT_FORWARD)
    with pytest.raises(ValueError, match=r"\(odata\) .* but was described as"):
        cufft.cufftExecC2C(plan, y, given, cufft.CUFFT_FORWARD)
    cufft.cufftExecC2C(plan, given.ravel(), y, cufft.CUFFT_FORWARD)
    assert_close(y, np.fft.fftn(x.reshape(batch, *n), axes=range(-len(n), 0)).ravel())


def test_padding_does_not_disguise_another_order_of_axes():
    plan, turned = plan_for((8, 16), cufft.CUFFT_R2C), cp.zeros((16, 10), "f4")
    with pytest.raises(ValueError, match="but was described as"):
        cufft.cufftExecR2C(plan, turned, turned.view("c8"))
    x, padded = signal((8, 16), "f4"), cp.zeros((8, 18), "f4")
    padded[:, :16] = cp.asarray(x)
    cufft.cufftExecR2C(plan, padded, padded.view("c8"))
    assert_close(padded.view("c8"), np.fft.rfft2(x))


def test_a_batch_may_have_several_axes_or_be_the_columns_of_a_square():
    for plan, shape, axis in [
        (cufft.cufftPlan1d(8, C2C, 6), (2, 3, 8), 2),
        (cufft.cufftPlanMany([8], [8], 8, 1, [8], 8, 1, C2C, 8), (8, 8), 0),
    ]:
        x, y = signal(shape), cp.zeros(shape, "c8")
        cufft.cufftExecC2C(plan, cp.asarray(x), y, cufft.CUFFT_FORWARD)
        assert_close(y, np.fft.fft(x, axis=axis))


def test_the_work_area_of_a_plan_that_other_code_made_is_measured():
    other = cupy.cuda.cufft.Plan1d(AWKWARD, C2C, 1)
    plan = cufft.cufftHandle(other.handle)
    size = cufft.cufftGetSize(plan)
    cufft.cufftSetWorkArea(plan, cp.empty(size, "u1")[:-8])
    with pytest.raises(ValueError, match="the work area"):
        assert_transforms(plan, (AWKWARD,))
    cufft.cufftSetWorkArea(plan, cp.empty(size, "u1"))
    assert_transforms(plan, (AWKWARD,))


def test_without_embeddings_the_strides_are_ignored():
    x, y = signal((16, 8)), cp.zeros((16, 8), "c8")
    plan = cufft.cufftPlanMany([8], None, 2, 32, None, 2, 32, C2C, 2)
    cufft.cufftExecC2C(plan, cp.asarray(x), y, cufft.CUFFT_FORWARD)
    assert_close(y[:2], np.fft.fft(x[:2]))


@pytest.mark.parametrize(
    ("form", "shape", "arguments"),
    [
        ("1d", (AWKWARD,), (AWKWARD, C2C, 1)),
        ("2d", (2, AWKWARD), (2, AWKWARD, C2C)),
        ("3d", (2, 3, AWKWARD), (2, 3, AWKWARD, C2C)),
        ("Many", (AWKWARD,), ([AWKWARD], None, 1, 0, None, 1, 0, C2C, 1)),
        ("Many64", (AWKWARD,), ([AWKWARD], None, 1, 0, None, 1, 0, C2C, 1)),
    ],
)
def test_a_plan_keeps_the_work_area_that_it_is_given(form, shape, arguments):
    plan = cufft.cufftCreate()
    cufft.cufftSetAutoAllocation(plan, False)
    estimate = getattr(cufft, f"cufftEstimate{form.removesuffix('64')}")(*arguments)
    refined = getattr(cufft, f"cufftGetSize{form}")(plan, *arguments)
    size = getattr(cufft, f"cufftMakePlan{form}")(plan, *arguments)
    assert 0 < size == cufft.cufftGetSize(plan) <= min(estimate, refined)
    cufft.cufftSetWorkArea(plan, cu.cuMemAlloc(size - 8))
    with pytest.raises(ValueError, match="the work area"):
        assert_transforms(plan, shape)
    cufft.cufftSetWorkArea(plan, cu.cuMemAlloc(size))
    gc.collect()
    assert_transforms(plan, shape)


def test_a_work_area_that_was_freed_is_refused():
    plan = plan_for((AWKWARD,))
    with cu.cuMemAlloc(cufft.cufftGetSize(plan)) as area:
        cufft.cufftSetWorkArea(plan, area)
    with pytest.raises(ReleasedError):
        assert_transforms(plan, (AWKWARD,))


def test_a_property_is_set_read_and_reset():
    plan, patient = cufft.cufftCreate(), cufft.NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT
    cufft.cufftSetPlanPropertyInt64(plan, patient, 1)
    assert cufft.cufftGetPlanPropertyInt64(plan, patient) == 1
    cufft.cufftResetPlanProperty(plan, patient)
    assert cufft.cufftGetPlanPropertyInt64(plan, patient) == 0


def test_the_version_has_its_parts():
    major, minor, patch = map(cufft.cufftGetProperty, range(3))
    assert cufft.cufftGetVersion() == 1000 * major + 100 * minor + patch


def test_misuse_is_refused():
    plan, y = plan_for((4, 4)), cp.zeros((4, 4), "c8")
    for x, error, message in [
        (signal((4, 4)), TypeError, "must be device memory"),
        (cp.zeros((4, 4), "c16"), TypeError, "must hold complex64, not complex128"),
        (y.T, ValueError, "but was described as"),
    ]:
        with pytest.raises(error, match=message):
            cufft.cufftExecC2C(plan, x, y, cufft.CUFFT_FORWARD)
    with pytest.raises(TypeError, match="was made for CUFFT_C2C"):
        cufft.cufftExecR2C(plan, cp.zeros(16, "f4"), y)


@isolated
def test_the_first_plan_of_a_process_is_checked_like_any_other():
    with plan_for((8,)) as plan, pytest.raises(ValueError, match="needs 64"):
        cufft.cufftExecC2C(plan, cu.cuMemAlloc(8), cu.cuMemAlloc(64), cufft.CUFFT_FORWARD)


@isolated
def test_a_dropped_plan_and_input_last_until_the_transform_is_done():
    x, y = signal((AWKWARD,)), cp.zeros(AWKWARD, "c8")
    plan, stream, source = plan_for(x.shape), new_stream(), cu.cuMemAlloc(x.nbytes)
    assert_transforms(plan, x.shape)
    cu.cuMemcpyHtoD(source, x)
    cu.cuCtxSynchronize()
    cufft.cufftSetStream(plan, stream)
    address = source.address
    with held_back(stream):
        cufft.cufftExecC2C(plan, source, y, cufft.CUFFT_FORWARD)
        del plan, source
        gc.collect()
        assert allocated(address)
    cu.cuCtxSynchronize()
    assert_close(y, np.fft.fft(x))
    assert not allocated(address)
