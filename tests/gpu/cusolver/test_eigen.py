import numpy as np
import pytest
import scipy.linalg

from cubind import cusolver as so
from tests.gpu.cublas.operands import DATA_TYPES, LOWER, vector
from tests.gpu.cusolver.operands import VECTORS, with_ld
from tests.gpu.cusparse.operands import precisions


def check_pairs(call, a, b, values, vectors, chosen=slice(None)):
    expected = scipy.linalg.eigh(a, b, eigvals_only=True)[chosen]
    values, vectors = values[: len(expected)], vectors[:, : len(expected)]
    call.check(values, expected)
    call.check(a @ vectors, b @ vectors * values)
    call.check(vectors.conj().T @ b @ vectors, np.eye(len(expected)))


@precisions()
@pytest.mark.parametrize("name", ["evd", "evdx", "evj", "gvd", "gvdx", "gvj"])
def test_eigenpairs_match_scipy(call, name):
    general, some, jacobi = name[0] == "g", name[-1] == "x", name[-1] == "j"
    a, w = with_ld(call.hermitian(6, 6)), call.zeros(6, real=True)
    b = call.hermitian(6, 6) if general else np.eye(6)
    head = *[1] * general, VECTORS, *[so.CUSOLVER_EIG_RANGE_I] * some, LOWER, 6
    operands = *a, *(with_ld(b) if general else ()), *(0, 0, 2, 4) * some, w
    tail = [so.cusolverDnCreateSyevjInfo()] if jacobi else []
    found = call.run(f"[sy|he]{name}", *head, *operands, tail=tail)
    assert found == (3 if some else None)
    check_pairs(call, a[0].values, b, w.read(), a[0].read(), slice(1, 4) if some else slice(None))


@precisions()
@pytest.mark.parametrize("wide", [False, True])
def test_a_batch_of_eigenproblems_matches_scipy(call, params, wide):
    values, kind = call.hermitian(3, 5, 5), call.data_type
    a, w = with_ld(np.hstack(values)), call.zeros(15, real=True)
    if wide:
        arguments = params, VECTORS, LOWER, 5, kind, *a, call.real_type, w, kind
        call.run_64("XsyevBatched", *arguments, tail=[3], infos=3)
    else:
        tail = so.cusolverDnCreateSyevjInfo(), 3
        call.run("[sy|he]evjBatched", VECTORS, LOWER, 5, *a, w, tail=tail, infos=3)
    for each in zip(values, np.split(w.read(), 3), np.hsplit(a[0].read(), 3), strict=True):
        check_pairs(call, each[0], np.eye(5), *each[1:])


@precisions()
def test_eigenpairs_with_64_bit_sizes(call, params):
    values, w, kind = call.hermitian(6, 6), call.zeros(6, real=True), call.data_type
    a, results = with_ld(values), (call.real_type, w, kind)
    call.run_64("Xsyevd", params, VECTORS, LOWER, 6, kind, *a, *results)
    check_pairs(call, values, np.eye(6), w.read(), a[0].read())
    between = (w.read()[1:] + w.read()[:-1]) / 2
    a, head = with_ld(values), (params, VECTORS, so.CUSOLVER_EIG_RANGE_V, LOWER, 6, kind)
    assert call.run_64("Xsyevdx", *head, *a, between[1], between[3], 0, 0, *results) == 2
    check_pairs(call, values, np.eye(6), w.read(), a[0].read(), slice(2, 4))


@precisions()
@pytest.mark.parametrize("job", [0, VECTORS])
def test_general_eigenvalues_match_numpy(call, params, job):
    a, kind = with_ld(call.random(5, 5)), call.data_type
    w, right = call.zeros(5 if call.complex else 10), call.empty(5, 5) if job else (None, 5)
    call.run_64("Xgeev", params, 0, job, 5, kind, *a, kind, w, kind, None, 5, kind, *right, kind)
    found = w.read() if call.complex else w.read()[:5] + 1j * w.read()[5:]
    call.check(np.poly(found), np.poly(a[0].values))
    if job and call.complex:
        call.check(a[0].values @ right[0].read(), right[0].read() * found)


def test_a_real_matrix_can_have_complex_eigenvalues(call, params):
    a, w, kind = with_ld(np.array([[0.0, -2], [2, 0]])), vector(np.zeros(2, "c16")), call.data_type
    unused = kind, None, 2
    call.run_64("Xgeev", params, 0, 0, 2, kind, *a, DATA_TYPES["c16"], w, *unused, *unused, kind)
    call.check(np.sort(w.read().imag), [-2, 2])


@pytest.mark.parametrize("name", ["syevj", "gesvdj"])
def test_a_jacobi_method_reports_on_its_sweeps(call, name):
    options = call.function(f"Create{name.title()}Info")()
    for setter, value in {"Tolerance": 1e-12, "MaxSweeps": 30}.items():
        call.function(f"X{name}Set{setter}")(options, value)
    call.function(f"X{name}SetSortEig")(options, True)
    a, w = with_ld(call.hermitian(6, 6)), call.zeros(6)
    if name == "syevj":
        call.run("?syevj", VECTORS, LOWER, 6, *a, w, tail=[options])
    else:
        vectors = *call.empty(6, 6), *call.empty(6, 6)
        call.run("?gesvdj", VECTORS, 0, 6, 6, *a, w, *vectors, tail=[options])
    assert 0 < call(f"X{name}GetSweeps", options) <= 30
    assert 0 <= call(f"X{name}GetResidual", options) < 1e-10
    call.function(f"Destroy{name.title()}Info")(options)
