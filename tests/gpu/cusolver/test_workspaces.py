"""Workspaces of other sizes than their query gives.

The other files call every routine in every precision with exact workspaces, and `Caller` first has
each of them refused at one element less.
"""

import numpy as np
import pytest

from cubind import cusolver as so
from cubind import driver as cu
from tests.gpu.cublas.operands import LOWER
from tests.gpu.cusolver.operands import VECTORS, with_ld
from tests.gpu.cusparse.operands import first_bytes, integers, precisions


def syevd_size(call, n):
    return call.ask("?syevd_bufferSize", VECTORS, LOWER, n, None, n, None)


@precisions("S")
def test_the_workspace_of_a_smaller_problem_is_refused(call):
    values = np.diag(np.arange(1000, dtype="f4"))
    w, info = call.zeros(1000), integers(1)
    problem = VECTORS, LOWER, 1000, *with_ld(values), w
    small, needed = syevd_size(call, 100), syevd_size(call, 1000)
    room, _ = call.work(needed)
    for work in (first_bytes(room, 4 * small), room):
        with pytest.raises(ValueError, match=f"{small} elements, but the call needs {needed}"):
            call.ask("?syevd", *problem, work, small, info)
    call.checked("?syevd", *problem, room, needed)
    np.testing.assert_allclose(w.read(), np.arange(1000), atol=0.01)


def test_the_workspace_of_a_larger_problem_is_accepted(call):
    a, w, info = with_ld(call.hermitian(6, 6)), call.zeros(6), integers(1)
    call.ask("?syevd", VECTORS, LOWER, 6, *a, w, *call.work(syevd_size(call, 100)), info)
    call.check(w, np.linalg.eigvalsh(a[0].values))


def geev_without_a_host_buffer():
    handle, a, kind = so.cusolverDnCreate(), with_ld(np.tri(50) + np.eye(50, k=1)), 1
    unused = kind, None, 50
    problem = None, 0, 0, 50, kind, *a, kind, cu.cuMemAlloc(800), *unused, *unused, kind
    size, _ = so.cusolverDnXgeev_bufferSize(handle, *problem)
    with pytest.raises(ValueError) as caught:
        so.cusolverDnXgeev(handle, *problem, cu.cuMemAlloc(size), size, None, 0, integers(1))
    return str(caught.value)


def test_a_host_buffer_that_is_needed_cannot_be_left_out(in_child):
    assert "(bufferOnHost): the workspace is None" in in_child(geev_without_a_host_buffer)


def test_a_size_that_overflows_is_refused(call):
    m, n, somewhere = 1 << 25, 64, cu.CUdeviceptr(1 << 40)
    problem = m, n, n, somewhere, m, somewhere
    assert call.ask("?orgqr_bufferSize", *problem) < 0
    with pytest.raises(ValueError, match="too large for this function"):
        call.ask("?orgqr", *problem, *call.work(1), integers(1))


def test_a_factorization_is_checked_and_captured(call, stream):
    a, info = with_ld(call.hermitian(6, 6)), integers(1)
    call.run("?potrf", LOWER, 6, *with_ld(a[0].values))
    work, size = call.work(call.ask("?potrf_bufferSize", LOWER, 6, *a))
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    try:
        with pytest.raises(ValueError, match="but the call needs"):
            call.ask("?potrf", LOWER, 6, *a, work, size - 1, info)
        call.ask("?potrf", LOWER, 6, *a, work, size, info)
    finally:
        graph = cu.cuStreamEndCapture(stream)
    cu.cuGraphLaunch(cu.cuGraphInstantiate(graph), stream)
    call.check(np.tril(a[0].read()), np.linalg.cholesky(a[0].values))
