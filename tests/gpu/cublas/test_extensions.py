"""What cuBLAS adds to BLAS: sums, scalings, changes of storage and batched factorizations."""

import numpy as np
import pytest
import scipy.linalg

from tests.gpu.cublas.operands import (
    LEFT,
    LOWER,
    RIGHT,
    H,
    N,
    T,
    matrix,
    op,
    pack,
    triangle,
    variants,
    vector,
)

ROWS, COLUMNS, SIDES, BATCH = 6, 4, 2, 3

plain_width = variants("SDCZ", widths=[""])


def integers(count):
    return vector(np.full(count, -9, "i4"))


@variants("SDCZ")
def test_geam(blas):
    alpha, beta = blas.factors()
    first, second = blas.random(ROWS, COLUMNS), blas.random(ROWS, COLUMNS)
    for transa, transb in ((N, H), (T, N)):
        a, b, c = matrix(op(transa, first)), matrix(op(transb, second)), matrix(0 * first)
        blas("?geam", transa, transb, ROWS, COLUMNS, alpha, a, a.step, beta, b, b.step, c, c.step)
        blas.check(c, blas.alpha * first + blas.beta * second)


@pytest.mark.parametrize("blas", [("S", "", "host")], indirect=True)
def test_geam_transposes_without_b(blas):
    a, c = matrix(blas.random(COLUMNS, ROWS)), matrix(blas.random(ROWS, COLUMNS))
    blas("?geam", T, N, ROWS, COLUMNS, 1, a, a.step, 0, None, ROWS, c, c.step)
    blas.check(c, a.values.T)
    with pytest.raises(ValueError, match="only if its factor is zero"):
        blas("?geam", T, N, ROWS, COLUMNS, 1, a, a.step, 1, None, ROWS, c, c.step)


@variants("SDCZ")
def test_dgmm(blas):
    a, c = matrix(blas.random(ROWS, COLUMNS)), matrix(blas.random(ROWS, COLUMNS), 1)
    for side, shape in ((LEFT, (ROWS, 1)), (RIGHT, (1, COLUMNS))):
        x = vector(blas.random(max(shape)), 2)
        blas("?dgmm", side, ROWS, COLUMNS, a, a.step, x, 2, c, c.step)
        blas.check(c, a.values * x.values.reshape(shape))


@plain_width
def test_packing_and_unpacking_a_triangle(blas):
    a = matrix(blas.random(ROWS, ROWS))
    packed, again = vector(0 * pack(LOWER, a.values)), matrix(0 * a.values)
    blas("?trttp", LOWER, ROWS, a, a.step, packed)
    blas.check(packed, pack(LOWER, a.values))
    blas("?tpttr", LOWER, ROWS, packed, again, again.step)
    blas.check(again, triangle(LOWER, a.values))


@plain_width
def test_lu_solves_and_inverts(blas):
    values, sides = blas.regular(BATCH, ROWS, ROWS)[:, ::-1], blas.random(BATCH, ROWS, SIDES)
    a, b = list(map(matrix, values)), list(map(matrix, sides))
    pivots, info, ld = integers(BATCH * ROWS), integers(BATCH), a[0].step

    inverses = [matrix(item, 3) for item in values]
    blas("?matinvBatched", ROWS, a, ld, inverses, ld + 1, info)
    blas.check(inverses, np.linalg.inv(values))

    blas("?getrfBatched", ROWS, a, ld, pivots, info)
    factors, swaps = zip(*map(scipy.linalg.lu_factor, values), strict=True)
    blas.check(a, factors)
    assert pivots.read().tolist() == (np.concatenate(swaps) + 1).tolist()
    assert info.read().tolist() == [0] * BATCH

    assert blas("?getrsBatched", N, ROWS, SIDES, a, ld, pivots, b, ld) == 0
    blas.check(b, np.linalg.solve(values, sides))

    inverses = [matrix(item, 3) for item in values]
    blas("?getriBatched", ROWS, a, ld, pivots, inverses, ld + 1, info)
    blas.check(inverses, np.linalg.inv(values))


@plain_width
def test_lu_without_pivots(blas):
    a = [matrix(blas.regular(ROWS, ROWS))]
    blas("?getrfBatched", ROWS, a, a[0].step, None, integers(1))
    found = a[0].read()
    blas.check((np.tril(found, -1) + np.eye(ROWS)) @ np.triu(found), a[0].values)


@plain_width
def test_qr_and_least_squares(blas):
    values, sides = blas.random(BATCH, ROWS, COLUMNS), blas.random(BATCH, ROWS, SIDES)
    a, scales = list(map(matrix, values)), list(map(vector, blas.random(BATCH, COLUMNS)))
    assert blas("?geqrfBatched", ROWS, COLUMNS, a, a[0].step, scales) == 0
    r = np.triu([item.read() for item in a])
    blas.check(op(H, r) @ r, op(H, values) @ values)

    a, c, info = list(map(matrix, values)), list(map(matrix, sides)), integers(BATCH)
    assert blas("?gelsBatched", N, ROWS, COLUMNS, SIDES, a, a[0].step, c, c[0].step, info) == 0
    blas.check([item.read()[:COLUMNS] for item in c], np.linalg.pinv(values) @ sides)
    assert info.read().tolist() == [0] * BATCH
