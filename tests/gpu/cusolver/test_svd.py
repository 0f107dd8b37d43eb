import numpy as np
import pytest

from cubind import cusolver as so
from tests.gpu.cublas.operands import matrix, vector
from tests.gpu.cusolver.operands import ALL, NONE, SOME, VECTORS, adjoint, with_ld
from tests.gpu.cusparse.operands import integers, precisions


def check_svd(call, a, s, u=None, vh=None):
    call.check(s, np.linalg.svd(a, compute_uv=False)[: len(s)])
    if u is not None:
        call.check(u[:, : len(s)] * s @ vh[: len(s)], a)


@precisions()
@pytest.mark.parametrize("job", [ALL, SOME, NONE], ids=chr)
@pytest.mark.parametrize("wide", [False, True])
def test_gesvd_matches_numpy(call, params, job, wide):
    a, s, kind = with_ld(call.random(7, 4)), call.zeros(4, real=True), call.data_type
    u, vh = call.empty(7, 7 if job == ALL else 4), call.empty(4, 4)
    if job == NONE:
        u, vh = (None, 7), (None, 4)
    if wide:
        operands = kind, *a, call.real_type, s, kind, *u, kind, *vh
        call.run_64("Xgesvd", params, job, job, 7, 4, *operands, kind)
    else:
        work = *call.work(call.ask("?gesvd_bufferSize", 7, 4)), call.zeros(3, real=True)
        call.checked("?gesvd", job, job, 7, 4, *a, s, *u, *vh, *work)
    check_svd(call, a[0].values, s.read(), *(part[0] and part[0].read() for part in (u, vh)))


def test_vectors_that_are_asked_for_need_an_array(call):
    operands = *with_ld(np.eye(3)), call.zeros(3), None, 3, None, 3, *call.work(99), None
    with pytest.raises(ValueError, match="is None, but its size or job"):
        call.ask("?gesvd", ALL, NONE, 3, 3, *operands, integers(1))


@precisions()
@pytest.mark.parametrize(("job", "economy"), [(VECTORS, 0), (VECTORS, 1), (0, 1)])
@pytest.mark.parametrize("name", ["?gesvdj", "Xgesvdp"])
def test_jacobi_and_polar_methods_match_numpy(call, params, name, job, economy):
    a, s, kind = with_ld(call.random(7, 4)), call.zeros(4, real=True), call.data_type
    u, v = call.empty(7, 4 if economy else 7), call.empty(4, 4)
    if name == "?gesvdj":
        call.run(name, job, economy, 7, 4, *a, s, *u, *v, tail=[so.cusolverDnCreateGesvdjInfo()])
    else:
        a, u, v = ((matrix(part[0].values, 0), len(part[0].values)) for part in (a, u, v))
        operands = kind, *a, call.real_type, s, kind, *u, kind, *v
        assert call.run_64(name, params, job, economy, 7, 4, *operands, kind) < 1e-4
    check_svd(call, a[0].values, s.read(), *((u[0].read(), adjoint(v[0].read())) if job else ()))


@precisions()
def test_a_batch_of_jacobi_svds_matches_numpy(call):
    values, s = call.random(3, 5, 4), call.zeros(12, real=True)
    a, u, v = with_ld(np.hstack(values)), call.empty(5, 15), call.empty(4, 12)
    tail = so.cusolverDnCreateGesvdjInfo(), 3
    call.run("?gesvdjBatched", VECTORS, 5, 4, *a, s, *u, *v, tail=tail, infos=3)
    parts = np.split(s.read(), 3), np.hsplit(u[0].read(), 3), np.split(adjoint(v[0].read()), 3)
    for each in zip(values, *parts, strict=True):
        check_svd(call, *each)


@precisions()
def test_approximate_svds_give_their_residuals_on_the_host(call):
    a, s = matrix(call.random(3, 9, 4)), vector(np.zeros((3, 2), call.real))
    u, v = (matrix(np.zeros((3, rows, 2), call.dtype)) for rows in (9, 4))
    strided = [(part, part.step, part.stride) for part in (a, u, v)]
    arguments = VECTORS, 2, 9, 4, *strided[0], s, s.stride, *strided[1], *strided[2]
    work = call.work(call.ask("?gesvdaStridedBatched_bufferSize", *arguments, 3))
    residuals = np.full(3, np.nan)
    call.checked("?gesvdaStridedBatched", *arguments, *work, tail=(residuals, 3), infos=3)
    call.check(s, np.linalg.svd(a.values, compute_uv=False)[:, :2])
    call.check(a.values @ v.read(), u.read() * s.read()[:, None])
    assert np.isfinite(residuals).all()


@precisions()
def test_a_randomized_svd_recovers_a_matrix_of_low_rank(call, params):
    a, kind = with_ld(call.random(12, 2) @ call.random(2, 10)), call.data_type
    s, u, v = call.zeros(2, real=True), call.empty(12, 2), call.empty(10, 2)
    operands = kind, *a, call.real_type, s, kind, *u, kind, *v
    call.run_64("Xgesvdr", params, SOME, SOME, 12, 10, 2, 2, 2, *operands, kind)
    check_svd(call, a[0].values, s.read(), u[0].read(), adjoint(v[0].read()))
