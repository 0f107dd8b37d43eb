"""Products of matrices, alone and in batches."""

from itertools import product

import numpy as np
import pytest

from cubind import cublas
from tests.gpu.cublas.operands import (
    LEFT,
    LOWER,
    NON_UNIT,
    RIGHT,
    UPPER,
    H,
    N,
    T,
    matrix,
    op,
    triangle,
    variants,
)

M, COLUMNS, K, BATCH = 7, 5, 3, 4
OPERATIONS = ((N, N), (T, N), (N, H), (H, T))
DEFAULT = cublas.CUBLAS_GEMM_DEFAULT


def compute_type(blas):
    return cublas.CUBLAS_COMPUTE_32F if blas.letter in "SC" else cublas.CUBLAS_COMPUTE_64F


def gemm_values(blas, transa, transb, *batch, sizes=(M, COLUMNS, K)):
    """Return A, B and C as they are stored, and the result."""
    m, n, k = sizes
    a, b, c = blas.random(*batch, m, k), blas.random(*batch, k, n), blas.random(*batch, m, n)
    return op(transa, a), op(transb, b), c, blas.alpha * a @ b + blas.beta * c


def gemm(blas, name, transa, transb):
    """Call any function of the family, whose name says which arguments it has."""
    strided, batched = "Strided" in name, "Batched" in name
    *values, expected = gemm_values(blas, transa, transb, *[BATCH] * batched)
    a, b, c = ([matrix(v) for v in vs] if batched and not strided else matrix(vs) for vs in values)

    def spread(array):
        first = array[0] if isinstance(array, list) else array
        types = [blas.data_type] * name.endswith("Ex")
        return array, *types, first.step, *[first.stride] * strided

    alpha, beta = blas.factors()
    tail = [BATCH] * strided + [compute_type(blas), DEFAULT] * name.startswith("Gemm")
    sizes = M, COLUMNS, K
    blas(name, transa, transb, *sizes, alpha, *spread(a), *spread(b), beta, *spread(c), *tail)
    blas.check(c, expected)


@variants("SDCZ")
@pytest.mark.parametrize("form", ["", "Batched", "StridedBatched"])
def test_gemm(blas, form):
    names = [f"?gemm{form}", f"Gemm{form}Ex"]
    if blas.letter == "C" or (blas.letter == "Z" and not form):
        names.append(f"?gemm3m{form}")
    if not form:
        names += {"S": ["SgemmEx"], "C": ["CgemmEx", "Cgemm3mEx"]}.get(blas.letter, [])
    for name, operations in product(names, OPERATIONS):
        gemm(blas, name, *operations)


@variants("SD")
@pytest.mark.parametrize("name", ["?gemmGroupedBatched", "GemmGroupedBatchedEx"])
def test_groups_of_different_shapes(blas, name):
    cublas.cublasSetPointerMode(blas.handle, cublas.CUBLAS_POINTER_MODE_HOST)
    transa, transb, sizes, counts = [N, T], [T, N], [(7, 5, 3), (2, 9, 4)], [2, 3]
    groups = [
        gemm_values(blas, *operations, count, sizes=size)
        for *operations, size, count in zip(transa, transb, sizes, counts, strict=True)
    ]
    types = [blas.data_type] * name.endswith("Ex")

    def spread(at):
        arrays = [matrix(values) for group in groups for values in group[at]]
        return arrays, *types, [arrays[0].step, arrays[-1].step]

    a, b, c = map(spread, range(3))
    alphas, betas, tail = [blas.alpha] * 2, [blas.beta] * 2, [compute_type(blas)] * len(types)
    blas(name, transa, transb, *zip(*sizes, strict=True), alphas, *a, *b, betas, *c, counts, *tail)
    for found, expected in zip(c[0], [*groups[0][3], *groups[1][3]], strict=True):
        blas.check(found, expected)


def symmetries(blas):
    return [("sy", T), *[("he", H)] * blas.complex]


@variants("SDCZ")
def test_updates_of_rank_k(blas):
    forms = ["rk", "r2k", "rkx", *["rkEx", "rk3mEx"] * (blas.letter == "C")]
    for (name, mirror), form, transposed in product(symmetries(blas), forms, (False, True)):
        trans, two = mirror if transposed else N, form in ("r2k", "rkx")
        a, c = blas.random(M, K), blas.random(M, M)
        b, c = {"r2k": blas.random(M, K), "rkx": 2 * a}.get(form, a), c + op(mirror, c)
        # A Hermitian result needs a real beta, and but for r2k a real alpha.
        alpha = blas.alpha.real if name == "he" and form != "r2k" else blas.alpha
        beta = blas.beta.real if name == "he" else blas.beta
        update = alpha * a @ op(mirror, b)
        expected = update + (op(mirror, update) if form == "r2k" else 0) + beta * c

        real, types = blas.real if name == "he" else None, [blas.data_type] * form.endswith("Ex")
        inputs = [matrix(op(trans, values)) for values in (a, b)[: 1 + two]]
        spread = [item for array in inputs for item in (array, *types, array.step)]
        out, factor = matrix(triangle(LOWER, c)), blas.factor(alpha, None if two else real)
        result = blas.factor(beta, real), out, *types, out.step
        blas(f"?{name}{form}", LOWER, trans, M, K, factor, *spread, *result)
        blas.check(out, triangle(LOWER, expected))


def on_side(side, a, b):
    return a @ b if side == LEFT else b @ a


@variants("SDCZ")
def test_symmetric_and_hermitian_products(blas):
    alpha, beta = blas.factors()
    for (name, mirror), side in product(symmetries(blas), (LEFT, RIGHT)):
        full = blas.random(*[M if side == LEFT else COLUMNS] * 2)
        full = full + op(mirror, full)
        a = matrix(triangle(UPPER, full))
        b, c = matrix(blas.random(M, COLUMNS), 1), matrix(blas.random(M, COLUMNS), 3)
        blas(f"?{name}mm", side, UPPER, M, COLUMNS, alpha, a, a.step, b, b.step, beta, c, c.step)
        blas.check(c, blas.alpha * on_side(side, full, b.values) + blas.beta * c.values)


@variants("SDCZ")
def test_triangular_products_and_solutions(blas):
    for side, trans in ((LEFT, N), (RIGHT, H)):
        triangles = triangle(LOWER, blas.regular(BATCH, *[M if side == LEFT else COLUMNS] * 2))
        sides = blas.random(BATCH, M, COLUMNS)
        products = blas.alpha * on_side(side, op(trans, triangles), sides)
        solutions = blas.alpha * on_side(side, np.linalg.inv(op(trans, triangles)), sides)
        head = side, LOWER, trans, NON_UNIT, M, COLUMNS, blas.factor(blas.alpha)

        a, b, c = matrix(triangles[0]), matrix(sides[0]), matrix(sides[1], 3)
        blas("?trmm", *head, a, a.step, b, b.step, c, c.step)
        blas.check(c, products[0])
        blas("?trsm", *head, a, a.step, b, b.step)
        blas.check(b, solutions[0])

        many_a, many_b = list(map(matrix, triangles)), list(map(matrix, sides))
        blas("?trsmBatched", *head, many_a, a.step, many_b, b.step)
        blas.check(many_b, solutions)
