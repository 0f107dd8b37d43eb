import gc
import weakref

import numpy as np
import pytest
import torch

from cubind import cublas
from cubind import cublaslt as lt
from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.cublaslt.problems import M, N, Problem, integers, layout_of, set_layout


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_every_heuristic_computes_the_product_with_bias_and_relu(dtype, stream):
    problem, bias = Problem(dtype, dtype), integers(M, dtype=dtype)
    problem.set(EPILOGUE=lt.CUBLASLT_EPILOGUE_RELU_BIAS, BIAS_POINTER=bias)
    expected = torch.relu(2 * problem.product - problem.c + bias)
    found = problem.heuristics()
    assert 1 <= len(found) <= 4
    for result in found:
        assert result.state == cublas.CUBLAS_STATUS_SUCCESS
        problem.d.zero_()
        assert torch.equal(problem.run(2, -1, result.algo, stream), expected)


def test_gelu_saves_its_input():
    problem, saved = Problem(), torch.zeros(N, M, dtype=torch.float16, device="cuda")
    problem.set(EPILOGUE=lt.CUBLASLT_EPILOGUE_GELU_AUX, EPILOGUE_AUX_LD=M)
    problem.set(EPILOGUE_AUX_POINTER=saved)
    expected = torch.nn.functional.gelu(problem.product, approximate="tanh")
    torch.testing.assert_close(problem.run(), expected, atol=2e-2, rtol=2e-3)
    assert torch.equal(saved.float(), problem.product)
    problem.set(EPILOGUE_AUX_POINTER=saved[1:])
    with pytest.raises(ValueError, match="the auxiliary buffer has"):
        problem.run()


def test_eight_bit_floats_are_scaled():
    problem = Problem(torch.float8_e4m3fn, torch.bfloat16)
    problem.set(A_SCALE_POINTER=torch.tensor(0.5, device="cuda"))
    assert torch.equal(problem.run(), problem.product / 2)


def test_factors_follow_the_pointer_mode():
    problem, one = Problem(), torch.ones(1, device="cuda")
    with pytest.raises(TypeError, match="pointer mode is host"):
        problem.run(one)
    problem.set(POINTER_MODE=lt.CUBLASLT_POINTER_MODE_DEVICE)
    assert torch.equal(problem.run(2 * one, one), 2 * problem.product + problem.c)
    with pytest.raises(TypeError, match="pointer mode is device"):
        problem.run(2, one)


def test_alpha_may_have_an_element_for_each_row():
    problem, one = Problem(torch.int8, torch.int8), torch.ones(1, device="cuda")
    problem.set(POINTER_MODE=lt.CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST)
    with pytest.raises(ValueError, match=r"\(alpha\) has 4 bytes, but the call needs 512"):
        problem.run(one, 1)
    assert torch.equal(problem.run(integers(M), 1), integers(M) * problem.product + problem.c)


def test_a_strided_batch_is_multiplied_and_measured():
    problem = Problem(batch=[3])
    assert torch.equal(problem.run(), problem.product)
    problem.b = problem.b[:2]
    with pytest.raises(ValueError, match=r"\(B\) has 12288 bytes, but the call needs 18432"):
        problem.run()


def test_a_batch_of_pointers_is_a_table():
    problem = Problem(batch=[3])
    tensors = problem.a, problem.b, problem.c, problem.d
    for layout in problem.layouts:
        set_layout(layout, BATCH_MODE=lt.CUBLASLT_BATCH_MODE_POINTER_ARRAY, STRIDED_BATCH_OFFSET=0)
    with pytest.raises(TypeError, match="must hold uint64"):
        problem.run()
    tables = (torch.tensor([item.data_ptr() for item in tensor]).cuda() for tensor in tensors)
    problem.a, problem.b, problem.c, problem.d = tables
    problem.run()
    assert torch.equal(tensors[3].float(), problem.product)


def test_arrays_must_match_their_layouts():
    problem = Problem()
    dense, problem.a = problem.a, problem.a.float()
    with pytest.raises(TypeError, match=r"\(A\) must hold float16, not float32"):
        problem.run()
    problem.a = torch.cat([dense, dense], dim=1)[:, : dense.shape[1]]
    with pytest.raises(ValueError, match="not told of"):
        problem.run()
    set_layout(problem.layouts[0], LD=problem.a.stride(0))
    assert torch.equal(problem.run(), problem.product)
    problem.c = None
    with pytest.raises(ValueError, match="only if its factor is zero"):
        problem.run(beta=1)


def test_a_bias_is_checked_and_kept():
    problem, bias = Problem(), integers(M, dtype=torch.float16)
    problem.set(EPILOGUE=lt.CUBLASLT_EPILOGUE_BIAS, BIAS_POINTER=bias[1:])
    with pytest.raises(ValueError, match="the bias has 254 bytes"):
        problem.run()
    problem.set(BIAS_POINTER=bias.float())
    with pytest.raises(TypeError, match="the bias must hold float16"):
        problem.run()
    with cu.cuMemAlloc(2 * M) as freed:
        problem.set(BIAS_POINTER=freed)
    with pytest.raises(ReleasedError):
        problem.run()

    expected, watched = problem.product + bias, weakref.ref(bias)
    problem.set(BIAS_POINTER=bias)
    del bias
    gc.collect()
    assert watched() is not None
    assert torch.equal(problem.run(), expected)


def test_a_transform_transposes_scales_and_adds():
    handle, a, b = lt.cublasLtCreate(), integers(5, 7), integers(7, 5)
    c, transform = torch.zeros_like(b), lt.cublasLtMatrixTransformDescCreate(rt.CUDA_R_32F)
    attribute = lt.CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA
    lt.cublasLtMatrixTransformDescSetAttribute(transform, attribute, cublas.CUBLAS_OP_T)
    assert lt.cublasLtMatrixTransformDescGetAttribute(transform, attribute) is cublas.CUBLAS_OP_T
    head, result = (handle, transform, 2, a, layout_of(a)), (c, layout_of(c))
    lt.cublasLtMatrixTransform(*head, 3, b, layout_of(b), *result)
    assert torch.equal(c, 2 * a.T + 3 * b)
    lt.cublasLtMatrixTransform(*head, 0, None, None, *result)
    assert torch.equal(c, 2 * a.T)


@pytest.mark.parametrize(
    ("order", "ld", "needed"),
    [
        (lt.CUBLASLT_ORDER_ROW, 48, 9 * 48 + 40),
        (lt.CUBLASLT_ORDER_COL32, 320, 640),
        (lt.CUBLASLT_ORDER_COL4_4R2_8C, 512, 1024),
        (lt.CUBLASLT_ORDER_COL32_2R_4R4, 1024, 2048),
    ],
)
def test_each_order_stays_within_the_extent_that_is_required(order, ld, needed):
    plain, tiled = (lt.cublasLtMatrixLayoutCreate(rt.CUDA_R_8I, 10, 40, n) for n in (10, ld))
    set_layout(tiled, ORDER=order)
    head = lt.cublasLtCreate(), lt.cublasLtMatrixTransformDescCreate(rt.CUDA_R_32F), 1
    values = torch.from_numpy(np.arange(400).astype("i1") | 1).cuda()
    room = torch.zeros(4096, dtype=torch.int8, device="cuda")
    with pytest.raises(ValueError, match=f"needs {needed}"):
        lt.cublasLtMatrixTransform(*head, values, plain, 0, None, None, room[: needed - 1], tiled)
    lt.cublasLtMatrixTransform(*head, values, plain, 0, None, None, room[:needed], tiled)
    assert sorted(room[room != 0].tolist()) == sorted(values.tolist())
    assert not room[needed:].any()
