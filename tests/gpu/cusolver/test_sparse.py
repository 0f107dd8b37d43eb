import numpy as np
import pytest
import scipy.sparse

from cubind import cusolver as so
from cubind import cusparse as sp
from tests.gpu.cublas.operands import vector
from tests.gpu.cusparse.operands import Caller, arrays, precisions, workspace


@pytest.fixture
def call(request, stream):
    with so.cusolverSpCreate() as handle:
        so.cusolverSpSetStream(handle, stream)
        yield Caller(so, "cusolverSp", handle, *getattr(request, "param", ("D", "host")))


def described(a, on_host=True):
    stored = scipy.sparse.csr_matrix(a)
    parts = (stored.data, stored.indptr, stored.indices) if on_host else arrays(stored)
    return stored.nnz, sp.cusparseCreateMatDescr(), *parts


def test_a_handle_gives_back_its_stream(stream):
    handle = so.cusolverSpCreate()
    so.cusolverSpSetStream(handle, stream)
    assert so.cusolverSpGetStream(handle) == stream
    so.cusolverSpDestroy(handle)


@precisions()
@pytest.mark.parametrize("name", ["qr", "chol", "qrHost", "cholHost", "luHost"])
def test_a_sparse_solve_matches_numpy(call, name):
    a, b, on_host = call.dominant(8), call.random(8), name.endswith("Host")
    here, elsewhere = (np.copy, vector) if on_host else (vector, np.copy)
    x, head = here(0 * b), (f"?csrlsv{name}", 8, *described(a, on_host))
    with pytest.raises(TypeError, match=r"\(b\)"):
        call.ask(*head, elsewhere(b), 1e-6, 0, x)
    assert call(*head, here(b), 1e-6, 1, x) == -1
    call.check(x, np.linalg.solve(a, b))


@precisions()
def test_least_squares_match_numpy(call):
    a, b = call.dominant(8)[:, :5], call.random(8)
    x, order = np.zeros(5, call.dtype), np.zeros(5, "i4")
    rank, residual = call("?csrlsqvqrHost", 8, 5, *described(a), b, 1e-6, x, order)
    call.check(x, np.linalg.lstsq(a, b)[0])
    call.check(residual, np.linalg.norm(a @ x - b))
    assert (rank, sorted(order)) == (5, list(range(5)))


@precisions()
@pytest.mark.parametrize("where", ["", "Host"])
def test_inverse_iteration_finds_the_nearest_eigenvalue(call, where):
    a, start = call.dominant(6), call.random(6)
    expected = np.linalg.eigvalsh(a)[0]
    head = 6, *described(a, bool(where)), call.by_value(float(expected) - 0.01)
    tolerance = 20 * float(np.finfo(call.real).eps)
    if where:
        found = call("?csreigvsiHost", *head, start, 50, tolerance, 0 * start)
        found = complex(found.x, found.y) if call.complex else found
    else:
        found = call.zeros(1)
        call("?csreigvsi", *head, vector(start), 50, tolerance, found, call.zeros(6))
    call.check(found, expected)


@precisions()
def test_eigenvalues_in_a_box_are_counted(call):
    corners = (call.by_value(corner, True) for corner in (1.5 - 1j, 3.5 + 1j))
    a = np.diag([1, 2, 3, 4]).astype(call.dtype)
    assert call("?csreigsHost", 4, *described(a), *corners) == 2


@precisions()
def test_a_batch_of_qr_solves_matches_numpy(call):
    a, b, x = call.dominant(6), call.random(2, 6), call.zeros(12)
    nnz, general, values, *pattern = described(a, on_host=False)
    info, head = so.cusolverSpCreateCsrqrInfo(), (6, 6, nnz, general)
    call("XcsrqrAnalysisBatched", *head, *pattern, info)
    both = vector(np.concatenate([values.values, 2 * values.values]))
    sizes = call.ask("?csrqrBufferInfoBatched", *head, both, *pattern, 2, info)
    buffer = workspace(sizes.workspaceInBytes)
    call("?csrqrsvBatched", *head, both, *pattern, vector(b.ravel()), x, 2, info, buffer)
    so.cusolverSpDestroyCsrqrInfo(info)
    call.check(x, [*np.linalg.solve(a, b[0]), *np.linalg.solve(2 * a, b[1])])


def solve_a_batch_without_its_query():
    call = Caller(so, "cusolverSp", so.cusolverSpCreate(), "D", "host")
    nnz, general, values, *pattern = described(call.dominant(6), on_host=False)
    info, head = so.cusolverSpCreateCsrqrInfo(), (6, 6, nnz, general)
    call("XcsrqrAnalysisBatched", *head, *pattern, info)
    operands = values, *pattern, call.zeros(6), call.zeros(6)
    with pytest.raises(ValueError) as caught:
        call.ask("?csrqrsvBatched", *head, *operands, 1, info, workspace(1 << 24))
    return str(caught.value)


def test_a_batch_of_qr_solves_needs_its_size_query(in_child):
    assert "size query must be called first" in in_child(solve_a_batch_without_its_query)


@pytest.mark.parametrize("name", ["symrcm", "symmdq", "symamd", "metisnd"])
def test_a_reordering_permutes_a_matrix(call, name):
    a, order = call.dominant(8), np.zeros(8, "i4")
    nnz, general, values, offsets, indices = described(a)
    assert call("XcsrissymHost", 8, nnz, general, offsets, offsets[1:], indices) is True
    pattern = nnz, general, offsets, indices
    call(f"Xcsr{name}Host", 8, *pattern, *[None] * (name == "metisnd"), order)
    assert sorted(order) == list(range(8))
    arguments, moved = (8, 8, *pattern, order, order), np.arange(nnz, dtype="i4")
    call("XcsrpermHost", *arguments, moved, bytearray(call("Xcsrperm_bufferSizeHost", *arguments)))
    found = scipy.sparse.csr_matrix((values[moved], indices, offsets))
    call.check(found.toarray(), a[order][:, order])


@precisions()
def test_a_permutation_clears_the_diagonal_of_zeros(call):
    a, order = np.eye(4, dtype=call.dtype)[[2, 0, 3, 1]], np.zeros(4, "i4")
    assert call("?csrzfdHost", 4, *described(a), order) == 4
    assert a[order].diagonal().all()
