"""The products, factorizations and banded solvers from before the generic API."""

import gc
from itertools import permutations

import numpy as np
import pytest
import scipy.sparse

from cubind import cusparse as sp
from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.cublas.operands import matrix, op, vector
from tests.gpu.cusparse.operands import (
    Caller,
    N,
    T,
    arrays,
    both_modes,
    integers,
    precisions,
    unmeasured,
    workspace,
)

BY_ROWS = sp.CUSPARSE_DIRECTION_ROW
LEVELS = sp.CUSPARSE_SOLVE_POLICY_USE_LEVEL


def blocks_of(a):
    stored = scipy.sparse.bsr_matrix(a, blocksize=(2, 2))
    stored.sort_indices()
    return len(stored.indices), arrays(stored)


@both_modes
@pytest.mark.parametrize("trans", [N, T])
def test_gemvi_multiplies_by_a_sparse_vector(call, trans):
    a, x, y = call.random(5, 7), call.random(2), call.random(7 if trans else 5)
    dense, result, (alpha, beta) = matrix(a), vector(y), call.factors()
    buffer = workspace(call.ask("?gemvi_bufferSize", trans, 5, 7, 2))
    operands = dense, dense.step, 2, vector(x), integers([1, 3])
    call("?gemvi", trans, 5, 7, alpha, *operands, beta, result, 0, buffer)
    call.check(result, call.alpha * op(trans, a)[:, [1, 3]] @ x + call.beta * y)


@both_modes
def test_block_products_match_numpy(call, general):
    a, x, y = call.random(4, 6), call.random(6, 3), call.random(4, 3)
    (count, stored), (alpha, beta) = blocks_of(a), call.factors()
    expected = call.alpha * a @ x + call.beta * y
    given, result = vector(x[:, 0]), vector(y[:, 0])
    call("?bsrmv", BY_ROWS, N, 2, 3, count, alpha, general, *stored, 2, given, beta, result)
    call.check(result, expected[:, 0])

    masked = stored[0], integers([1]), integers([0, 3]), integers([3, 6]), stored[2]
    result = vector(y[:, 0])
    call("?bsrxmv", BY_ROWS, N, 1, 2, 3, count, alpha, general, *masked, 2, given, beta, result)
    call.check(result, [*y[:2, 0], *expected[2:, 0]])

    b, c = matrix(x.T), matrix(y)
    dense = b, b.step, beta, c, c.step
    call("?bsrmm", BY_ROWS, N, T, 2, 3, 3, count, alpha, general, *stored, 2, *dense)
    call.check(c, expected)


@both_modes
def test_csrgeam2_adds(call, general):
    a, b = call.sparse(5, 6), call.sparse(5, 6)
    left, right = (
        (general, np.count_nonzero(m), *arrays(scipy.sparse.csr_matrix(m))) for m in (a, b)
    )
    (alpha, beta), offsets, place = call.factors(), integers(6), call.place("i4")
    terms = 5, 6, alpha, *left, beta, *right, general
    buffer = workspace(call.ask("?csrgeam2_bufferSizeExt", *terms, None, offsets, None))
    patterns = *left[:2], *left[3:], *right[:2], *right[3:]
    nnz = call("Xcsrgeam2Nnz", 5, 6, *patterns, general, offsets, place, buffer)
    nnz = int(call.result(nnz, place))
    values, indices = unmeasured(call.zeros(nnz), integers(nnz))
    call("?csrgeam2", *terms, values, offsets, indices, buffer)
    call.check_stored((values, offsets, indices), call.alpha * a + call.beta * b)


def factor(call, general, name, a, info):
    """Return the factors, stored in place of `a`, which must have no zeros."""
    if name.startswith("csr"):
        stored = arrays(scipy.sparse.csr_matrix(a))
        arguments = len(a), a.size, general, *stored, info
    else:
        count, stored = blocks_of(a)
        arguments = BY_ROWS, len(a) // 2, count, general, *stored, 2, info
    buffer = workspace(call.ask(f"?{name}_bufferSize", *arguments))
    with pytest.raises(ValueError, match="the workspace"):
        call.ask(f"?{name}_analysis", *arguments, LEVELS, None)
    call(f"?{name}_analysis", *arguments, LEVELS, buffer)
    call(f"?{name}", *arguments, LEVELS, buffer)
    values = stored[0].read()
    if name.startswith("bsr"):
        values = values.reshape(len(a) // 2, -1, 2, 2).swapaxes(1, 2)
    return values.reshape(a.shape)


@both_modes
@pytest.mark.parametrize("name", ["csrilu02", "bsrilu02", "csric02", "bsric02"])
def test_an_incomplete_factorization_of_a_full_matrix_is_exact(call, general, name):
    a, place = call.dominant(6) + 0.125, call.place("i4")
    info = call.function(f"Create{name.title()}Info")()
    factors = factor(call, general, name, a, info)
    assert call.result(call(f"X{name}_zeroPivot", info, place), place) == -1
    call.function(f"Destroy{name.title()}Info")(info)
    if "ilu" in name:
        call.check((np.tril(factors, -1) + np.eye(6)) @ np.triu(factors), a)
    else:
        call.check(np.tril(factors), np.linalg.cholesky(a))


def test_a_zero_pivot_raises_with_its_position(call, general):
    info = sp.cusparseCreateCsrilu02Info()
    factor(call, general, "csrilu02", np.ones((2, 2)), info)
    with pytest.raises(sp.ZeroPivotError) as caught:
        call("Xcsrilu02_zeroPivot", info)
    assert caught.value.position == 1


def ended_in_every_order():
    for order in permutations(range(3)):
        for dropped in (False, True):
            handle, stream = sp.cusparseCreate(), cu.cuStreamCreate()
            sp.cusparseSetStream(handle, stream)
            things = {0: handle, 1: stream, 2: sp.cusparseCreateCsrilu02Info()}
            call = Caller(sp, "cusparse", handle, "D", "host")
            factor(call, sp.cusparseCreateMatDescr(), "csrilu02", call.dominant(4) + 1, things[2])
            del call, handle, stream
            for at in order:
                if not dropped or at == 1:
                    things[at].close()
                del things[at]
                gc.collect()
            cu.cuCtxSynchronize()
    return len(sp.csrilu02Info_t._known), len(sp.cusparseHandle_t._known)


def test_an_info_its_handle_and_their_stream_can_end_in_any_order(in_child):
    assert in_child(ended_in_every_order, env={"MALLOC_PERTURB_": "165"}) == (0, 0)


def test_an_info_ends_with_its_handle(call, general):
    info = sp.cusparseCreateCsric02Info()
    factor(call, general, "csric02", call.dominant(4) + 1, info)
    call.handle.close()
    with pytest.raises(ReleasedError):
        sp.cusparseDestroyCsric02Info(info)


@both_modes
@pytest.mark.parametrize("name", ["csrilu02", "bsrilu02"])
def test_a_boost_outlasts_the_call_that_set_it(call, general, name):
    info = call.function(f"Create{name.title()}Info")()
    call(f"?{name}_numericBoost", info, True, call.factor(1e-3, "f8"), call.factor(call.alpha))
    churn = [bytes([77] * size) for size in (4, 8, 16) * 50], vector(np.full(40, np.nan))
    a = np.array([[1, 1, 1, 1], [1, 1, 2, 3], [1, 2, 4, 9], [1, 3, 5, 2]], call.dtype)
    call.check(factor(call, general, name, a, info)[1, 1], call.alpha)
    del churn


@both_modes
@pytest.mark.parametrize("name", ["bsrsv2", "bsrsm2"])
def test_block_triangular_solves_match_numpy(call, general, name):
    a, info = np.tril(call.dominant(6)), call.function(f"Create{name.title()}Info")()
    count, stored = blocks_of(a)
    if name == "bsrsv2":
        b, x, sizes = call.random(6), call.zeros(6), (BY_ROWS, N, 3, count)
        dense = vector(b), x
    else:
        b, x, sizes = call.random(6, 2), call.zeros(6, 2), (BY_ROWS, N, N, 3, 2, count)
        dense = matrix(b), x.step, x, x.step
    described, place = (general, *stored, 2, info), call.place("i4")
    buffer = workspace(call.ask(f"?{name}_bufferSize", *sizes, *described))
    call(f"?{name}_analysis", *sizes, *described, LEVELS, buffer)
    call(f"?{name}_solve", *sizes, call.factor(call.alpha), *described, *dense, LEVELS, buffer)
    assert call.result(call(f"X{name}_zeroPivot", info, place), place) == -1
    call.function(f"Destroy{name.title()}Info")(info)
    call.check(x, np.linalg.solve(a, call.alpha * b))


@both_modes
def test_neighbours_get_different_colors(call, general):
    a, info = call.dominant(8), sp.cusparseCreateColorInfo()
    stored, colors, order = scipy.sparse.csr_matrix(a), integers(8), integers(8)
    place = call.place("i4")
    arguments = 8, stored.nnz, general, *arrays(stored), call.factor(1, call.real), place
    with pytest.raises(ValueError, match="not safe on a non-blocking stream"):
        call.ask("?csrcolor", *arguments, colors, order, info)
    sp.cusparseSetStream(call.handle, cu.cuStreamCreate())
    count = call.result(call("?csrcolor", *arguments, colors, order, info), place)
    sp.cusparseDestroyColorInfo(info)
    rows, columns = np.tril(a, -1).nonzero()
    assert (colors.read()[rows] != colors.read()[columns]).all()
    assert count >= len(set(colors.read()))
    assert sorted(order.read()) == list(range(8))


def banded_systems(call, width, count):
    """Return matrices, and their diagonals by system and row, from the lowest."""
    a = np.triu(np.tril(call.regular(count, 8, 8), width), -width)
    padded = np.pad(a, [(0, 0), (0, 0), (width, width)])
    return a, [padded.diagonal(k, 1, 2).copy() for k in range(2 * width + 1)]


def solve(call, name, *arguments):
    call(name, *arguments, workspace(call.ask(f"{name}_bufferSizeExt", *arguments)))


@precisions()
@pytest.mark.parametrize("name", ["?gtsv2", "?gtsv2_nopivot"])
def test_a_tridiagonal_solve_matches_numpy(call, name):
    (a, diagonals), b = banded_systems(call, 1, 1), matrix(call.random(8, 3))
    solve(call, name, 8, 3, *(vector(diagonal[0]) for diagonal in diagonals), b, b.step)
    call.check(b, np.linalg.solve(a[0], b.values))


@precisions()
def test_a_strided_batch_of_tridiagonal_solves_matches_numpy(call):
    (a, diagonals), x = banded_systems(call, 1, 3), vector(call.random(3, 8))
    solve(call, "?gtsv2StridedBatch", 8, *map(vector, diagonals), x, 3, x.stride)
    call.check(x, np.linalg.solve(a, x.values[..., None])[..., 0])


@precisions()
@pytest.mark.parametrize(("name", "width"), [("gtsv", 1), ("gpsv", 2)])
def test_an_interleaved_batch_of_banded_solves_matches_numpy(call, name, width):
    (a, diagonals), b = banded_systems(call, width, 3), call.random(3, 8)
    operands = [matrix(part, 0) for part in (*diagonals, b)]
    solve(call, f"?{name}InterleavedBatch", 0, 8, *operands, 3)
    call.check(operands[-1], np.linalg.solve(a, b[..., None])[..., 0])
