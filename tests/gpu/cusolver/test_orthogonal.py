"""QR, and the reductions to bidiagonal and tridiagonal form."""

import numpy as np
import pytest

from cubind import cusolver as so
from cubind import driver as cu
from tests.gpu.cublas.operands import LEFT, LOWER, RIGHT, N, matrix
from tests.gpu.cusolver.operands import adjoint, with_ld
from tests.gpu.cusparse.operands import precisions


@precisions()
@pytest.mark.parametrize("side", [LEFT, RIGHT])
def test_qr_matches_numpy(call, side):
    a, tau = with_ld(call.random(7, 4)), call.zeros(4)
    q, r = np.linalg.qr(a[0].values, "complete")
    call.run("?geqrf", 7, 4, *a, tau, query=(7, 4, *a))
    call.check(np.triu(a[0].read()), r)
    c = call.random(7, 3) if side == LEFT else call.random(3, 7)
    product = with_ld(c)
    call.run("[or|un]mqr", side, N, *c.shape, 4, *a, tau, *product)
    call.check(product[0], q @ c if side == LEFT else c @ q)
    call.run("[or|un]gqr", 7, 4, 4, *a, tau)
    call.check(a[0], q[:, :4])


@precisions()
def test_qr_with_64_bit_sizes_gives_a_block_reflector(call, params):
    a, tau, kind = with_ld(call.random(7, 4)), call.zeros(4), call.data_type
    call.run_64("Xgeqrf", params, 7, 4, kind, *a, kind, tau, kind)
    v, t = np.tril(a[0].read(), -1) + np.eye(7, 4, dtype=call.dtype), call.empty(4, 4)
    arguments = params, 0, 0, 7, 4, kind, *with_ld(v), kind, tau, kind, *t, kind
    call("Xlarft", *arguments, *call.workspaces("Xlarft", *arguments))
    q = np.eye(7) - v @ np.triu(t[0].read()) @ adjoint(v)
    call.check(q @ np.triu(a[0].read()), a[0].values)


@precisions()
def test_a_bidiagonal_form_multiplies_back(call):
    a, d, e = with_ld(call.random(7, 4)), call.zeros(4, real=True), call.zeros(3, real=True)
    left, right = call.zeros(4), call.zeros(4)
    call.run("?gebrd", 7, 4, *a, d, e, left, right, query=(7, 4))
    p = with_ld(a[0].read()[:4])
    call.run("[or|un]gbr", LEFT, 7, 4, 4, *a, left)
    call.run("[or|un]gbr", RIGHT, 4, 4, 7, *p, right)
    b = np.diag(d.read()) + np.diag(e.read(), 1)
    call.check(a[0].read() @ b @ p[0].read(), a[0].values)


@precisions()
def test_a_tridiagonal_form_multiplies_back(call):
    a, d, e = with_ld(call.hermitian(6, 6)), call.zeros(6, real=True), call.zeros(5, real=True)
    tau, c = call.zeros(5), with_ld(call.random(6, 3))
    call.run("[sy|he]trd", LOWER, 6, *a, d, e, tau)
    call.run("[or|un]mtr", LEFT, LOWER, N, 6, 3, *a, tau, *c)
    unpadded = matrix(a[0].read(), 0)
    call.run("[or|un]gtr", LOWER, 6, unpadded, 6, tau)
    q, t = unpadded.read(), np.diag(d.read()) + np.diag(e.read(), 1) + np.diag(e.read(), -1)
    call.check(q @ t @ adjoint(q), a[0].values)
    call.check(c[0], q @ c[0].values)


def reduce_an_empty_matrix():
    memory = cu.cuMemAlloc(1 << 23)
    with pytest.raises(ValueError) as caught:
        so.cusolverDnDgebrd(so.cusolverDnCreate(), 0, 0, memory, 1, *[memory] * 5, 1 << 20, memory)
    return str(caught.value)


def test_an_empty_matrix_has_no_bidiagonal_form(in_child):
    assert "cannot take an empty matrix" in in_child(reduce_an_empty_matrix)
