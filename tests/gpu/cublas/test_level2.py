"""Matrices and vectors, in full, banded and packed storage."""

import numpy as np
import pytest

from tests.gpu.cublas.operands import (
    LOWER,
    NON_UNIT,
    UPPER,
    H,
    N,
    T,
    banded,
    matrix,
    op,
    pack,
    triangle,
    variants,
    vector,
)

ROWS, COLUMNS, BANDS, BATCH = 7, 5, 2, 3


def band(values, below, above):
    return np.triu(np.tril(values, above), -below)


def stored(storage, uplo, values):
    """Return the arguments for a triangle: what comes before alpha, and the array."""
    if storage == "p":
        return [ROWS], [vector(pack(uplo, values))]
    if storage == "b":
        a = banded(values, *((BANDS, 0) if uplo == LOWER else (0, BANDS)))
        return [ROWS, BANDS], [a, a.step]
    a = matrix(values)
    return [ROWS], [a, a.step]


def gemv_operands(blas, trans, *batch):
    a = blas.random(*batch, ROWS, COLUMNS)
    rows, columns = op(trans, a).shape[-2:]
    return a, blas.random(*batch, columns), blas.random(*batch, rows)


def gemv(blas, trans, a, x, y):
    return blas.alpha * (op(trans, a) @ x[..., None])[..., 0] + blas.beta * y


@variants("SDCZ")
def test_gemv_and_gbmv(blas):
    alpha, beta = blas.factors()
    for trans in (N, T, H):
        a, xs, ys = gemv_operands(blas, trans)
        a = band(a, 3, 1)
        for name, bands, on in (("?gemv", (), matrix(a)), ("?gbmv", (3, 1), banded(a, 3, 1))):
            x, y = vector(xs, -2), vector(ys, 3)
            blas(name, trans, ROWS, COLUMNS, *bands, alpha, on, on.step, x, -2, beta, y, 3)
            blas.check(y, gemv(blas, trans, a, xs, ys))


@variants("SDCZ")
def test_gemv_in_batches(blas):
    alpha, beta = blas.factors()
    for trans in (N, H):
        values = gemv_operands(blas, trans, BATCH)
        head = trans, ROWS, COLUMNS, alpha
        a = [matrix(item) for item in values[0]]
        x, y = ([vector(item, 2) for item in items] for items in values[1:])
        blas("?gemvBatched", *head, a, a[0].step, x, 2, beta, y, 2)
        blas.check(y, gemv(blas, trans, *values))

        a, x, y = matrix(values[0]), vector(values[1], 2), vector(values[2], 3)
        inputs = a, a.step, a.stride, x, 2, x.stride
        blas("?gemvStridedBatched", *head, *inputs, beta, y, 3, y.stride, BATCH)
        blas.check(y, gemv(blas, trans, *values))


@variants("SDCZ")
@pytest.mark.parametrize("storage", "rbp")
def test_triangular_products_and_solutions(blas, storage):
    for uplo, trans in ((LOWER, N), (UPPER, H)):
        a = triangle(uplo, band(blas.regular(ROWS, ROWS), BANDS, BANDS))
        sizes, array = stored(storage, uplo, a)
        for name, expected in (("mv", np.dot), ("sv", np.linalg.solve)):
            x = vector(blas.random(ROWS), 2)
            blas(f"?t{storage}{name}", uplo, trans, NON_UNIT, *sizes, *array, x, 2)
            blas.check(x, expected(op(trans, a), x.values))


def symmetries(blas):
    """Yield the two letters that name each sort of matrix, and the operation it is equal under."""
    yield "sy", T
    yield from ((name, H) for name in (("he", "hb", "hp") if blas.complex else ("sb", "sp")))


@variants("SDCZ")
def test_symmetric_and_hermitian_products(blas):
    alpha, beta = blas.factors()
    for name, trans in symmetries(blas):
        a = band(blas.random(ROWS, ROWS), BANDS, BANDS)
        a = a + op(trans, a)
        for uplo in (LOWER, UPPER):
            sizes, array = stored(name[1], uplo, triangle(uplo, a))
            x, y = vector(blas.random(ROWS), 2), vector(blas.random(ROWS), -3)
            blas(f"?{name}mv", uplo, *sizes, alpha, *array, x, 2, beta, y, -3)
            blas.check(y, gemv(blas, N, a, x.values, y.values))


@variants("SDCZ")
def test_general_updates_of_rank_one(blas):
    for ending, trans in (("u", T), ("c", H)) if blas.complex else (("", T),):
        a = matrix(blas.random(ROWS, COLUMNS))
        x, y = vector(blas.random(ROWS), 2), vector(blas.random(COLUMNS), 3)
        blas(f"?ger{ending}", ROWS, COLUMNS, blas.factor(blas.alpha), x, 2, y, 3, a, a.step)
        blas.check(a, a.values + blas.alpha * x.values[:, None] @ op(trans, y.values[:, None]))


@variants("SDCZ")
@pytest.mark.parametrize("rank", ["", "2"])
def test_symmetric_and_hermitian_updates(blas, rank):
    for name, trans in (found for found in symmetries(blas) if found[0][1] != "b"):
        a = blas.random(ROWS, ROWS)
        a = a + op(trans, a)
        x, y = vector(blas.random(ROWS), 2), vector(blas.random(ROWS), 3)
        real = trans == H and not rank
        alpha = blas.alpha.real if real else blas.alpha
        update = alpha * x.values[:, None] @ op(trans, (y if rank else x).values[:, None])
        expected = triangle(UPPER, a + update + (op(trans, update) if rank else 0))
        _, array = stored(name[1], UPPER, triangle(UPPER, a))
        factor, second = blas.factor(alpha, blas.real if real else None), [y, 3] * bool(rank)
        blas(f"?{name}r{rank}", UPPER, ROWS, factor, x, 2, *second, *array)
        blas.check(array[0], pack(UPPER, expected) if name[1] == "p" else expected)
