"""The types and extents that no array shows: defaults, scale modes, packed and planar matrices."""

import pytest
import torch

from cubind import cublas
from cubind import cublaslt as lt
from cubind import runtime as rt
from tests.gpu.cublaslt.problems import M, N, Problem, integers, layout_of, set_layout

FP8, HALF, BRAIN, SINGLE = torch.float8_e4m3fn, torch.float16, torch.bfloat16, torch.float32


def eight_bit(c, d=None):
    problem = Problem(FP8, c)
    problem.d = problem.d.to(d or c)
    problem.layouts[3] = layout_of(problem.d)
    return problem


def ones(*shape, dtype=SINGLE):
    return torch.ones(shape, device="cuda").to(dtype)


def assert_refused(problem, error, message, **attributes):
    problem.set(**attributes)
    with pytest.raises(error, match=message):
        problem.run()


@pytest.mark.parametrize(
    ("c", "d", "expected"),
    [
        (BRAIN, BRAIN, BRAIN),
        (HALF, HALF, HALF),
        (SINGLE, SINGLE, BRAIN),
        (BRAIN, FP8, BRAIN),
        (HALF, FP8, HALF),
    ],
    ids=str,
)
def test_the_bias_of_eight_bit_floats_has_sixteen_bits(c, d, expected):
    problem, bias = eight_bit(c, d), integers(M, dtype=expected)
    problem.set(EPILOGUE=lt.CUBLASLT_EPILOGUE_BIAS)
    for wrong in {SINGLE, HALF, BRAIN} - {expected}:
        assert_refused(problem, TypeError, "the bias must hold", BIAS_POINTER=bias.to(wrong))
    assert_refused(problem, ValueError, "128 bytes, but the call needs 256", BIAS_POINTER=bias[:64])
    problem.set(BIAS_POINTER=bias)
    assert torch.equal(problem.run(), (problem.product + bias).to(d).float())


def test_the_bias_of_eight_bit_integers_has_the_type_of_alpha():
    problem, bias = Problem(torch.int8, torch.int8), integers(M)
    problem.set(EPILOGUE=lt.CUBLASLT_EPILOGUE_BIAS)
    assert_refused(problem, TypeError, "must hold float32", BIAS_POINTER=bias.to(torch.int8))
    problem.set(BIAS_POINTER=bias)
    assert torch.equal(problem.run(), problem.product + bias)


def test_a_bias_with_gaps_is_refused():
    problem, bias = Problem(), integers(2 * M, dtype=HALF)
    problem.set(EPILOGUE=lt.CUBLASLT_EPILOGUE_BIAS)
    assert_refused(problem, ValueError, "the bias has strides", BIAS_POINTER=bias[::2])


@pytest.mark.parametrize(
    ("c", "d", "told"),
    [
        (BRAIN, BRAIN, None),
        (HALF, HALF, None),
        (BRAIN, FP8, None),
        (HALF, FP8, None),
        (HALF, FP8, FP8),
    ],
    ids=str,
)
def test_the_auxiliary_buffer_has_the_type_of_c_unless_it_is_told_another(c, d, told):
    problem, saved = eight_bit(c, d), ones(2 * N, M, dtype=told or c)
    problem.set(EPILOGUE=lt.CUBLASLT_EPILOGUE_GELU_AUX, EPILOGUE_AUX_LD=M)
    if told:
        problem.set(EPILOGUE_AUX_DATA_TYPE=rt.CUDA_R_8F_E4M3)
    message = "the auxiliary buffer"
    assert_refused(problem, ValueError, message, EPILOGUE_AUX_POINTER=saved[: N // 2])
    assert_refused(problem, TypeError, message, EPILOGUE_AUX_POINTER=saved.float())
    problem.set(EPILOGUE_AUX_POINTER=saved[:N])
    problem.run()
    assert torch.equal(saved[:N].float(), problem.product.to(saved.dtype).float())
    assert (saved[N:].float() == 1).all()


@pytest.mark.parametrize(
    "name",
    [
        *(f"{of}_SCALE" for of in ("A", "B", "C", "D", "EPILOGUE_AUX")),
        "AMAX_D",
        "EPILOGUE_AUX_AMAX",
    ],
)
def test_a_scale_or_a_greatest_magnitude_is_a_float32(name):
    problem, attribute = eight_bit(HALF, FP8), f"{name}_POINTER"
    for dtype in (torch.float64, HALF):
        wrong = {attribute: ones(2, dtype=dtype)}
        assert_refused(problem, TypeError, f"{attribute} must hold float32", **wrong)


def test_the_greatest_magnitude_is_written():
    problem, greatest = eight_bit(HALF, FP8), torch.zeros((), device="cuda")
    problem.set(AMAX_D_POINTER=greatest, D_SCALE_POINTER=ones(1) / 2)
    assert torch.equal(problem.run(), (problem.product / 2).to(FP8).float())
    assert greatest == problem.product.abs().max()


def deep_problem():
    """D has 256 rows and 384 columns, and each is a sum of 640 terms."""
    problem = Problem(FP8, SINGLE)
    problem.a, problem.b = integers(256, 640, dtype=FP8), integers(384, 640, dtype=FP8)
    problem.c, problem.d = integers(384, 256), integers(384, 256)
    problem.product = problem.b.float() @ problem.a.float().T
    problem.layouts = [layout_of(x) for x in (problem.a, problem.b, problem.c, problem.d)]
    return problem


def mode(name):
    return getattr(lt, f"CUBLASLT_MATMUL_MATRIX_SCALE_{name}")


@pytest.mark.parametrize(
    ("modes", "counts"),
    [
        (("OUTER_VEC_32F", "OUTER_VEC_32F"), (256, 384)),
        (("VEC128_32F", "VEC128_32F"), (256 * 5, 384 * 5)),
        (("VEC128_32F", "BLK128x128_32F"), (256 * 5, 2 * 8 + 5)),
        (("BLK128x128_32F", "VEC128_32F"), (8 + 5, 384 * 5)),
    ],
)
def test_a_scale_mode_gives_the_number_of_factors(modes, counts):
    """Each array of factors is followed by NaNs, which a read beyond it would spread."""
    problem = deep_problem()
    for name, chosen, count in zip("AB", modes, counts, strict=True):
        factors = torch.cat([2 * ones(count), torch.nan * ones(4096)])
        problem.set(**{f"{name}_SCALE_MODE": mode(chosen)})
        short = {f"{name}_SCALE_POINTER": factors[: count - 1]}
        assert_refused(problem, ValueError, f"{name}_SCALE_POINTER .* needs {4 * count}", **short)
        problem.set(**{f"{name}_SCALE_POINTER": factors[:count]})
    assert torch.equal(problem.run(), 4 * problem.product)


@pytest.mark.parametrize(("name", "needed"), [("VEC32_UE8M0", 5120), ("VEC16_UE4M3", 10240)])
def test_factors_of_one_byte_fill_whole_tiles(name, needed):
    problem = deep_problem()
    problem.set(A_SCALE_MODE=mode(name))
    assert_refused(problem, TypeError, "must hold float8", A_SCALE_POINTER=ones(needed))
    short = ones(needed - 1, dtype=torch.uint8)
    assert_refused(problem, ValueError, f"needs {needed}", A_SCALE_POINTER=short)


def test_a_matrix_of_four_bit_floats_needs_half_a_byte_for_each():
    problem = eight_bit(BRAIN)
    set_layout(problem.layouts[0], TYPE=rt.CUDA_R_4F_E2M1)
    problem.a = ones(4095, dtype=torch.uint8)
    with pytest.raises(ValueError, match=r"\(A\) has 4095 bytes, but the call needs 4096"):
        problem.run()


def test_a_planar_matrix_reaches_to_the_end_of_its_imaginary_parts():
    a, b, d = integers(2, 16, 16, dtype=HALF), ones(2, 16, 16, dtype=HALF), ones(600, dtype=HALF)
    layout = lt.cublasLtMatrixLayoutCreate(rt.CUDA_C_16F, 16, 16, 16)
    set_layout(layout, PLANE_OFFSET=512)
    operation = lt.cublasLtMatmulDescCreate(cublas.CUBLAS_COMPUTE_32F, rt.CUDA_C_32F)
    head = lt.cublasLtCreate(), operation, 1, a, layout, b, layout, 0
    with pytest.raises(ValueError, match=r"\(D\) has 1022 bytes, but the call needs 1024"):
        lt.cublasLtMatmul(*head, d, layout, d[:511], layout, None)
    lt.cublasLtMatmul(*head, d[:512], layout, d[:512], layout, None)
    expected = torch.complex(*b.float()) @ torch.complex(*a.float())
    assert torch.equal(torch.complex(*d[:512].view(2, 16, 16).float()), expected)
    assert (d[512:] == 1).all()
