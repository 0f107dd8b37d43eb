"""Workspaces of other sizes than their query gives.

The other files call every routine in every precision with exact workspaces, and `Caller` first has
each of them refused at one byte less.
"""

import numpy as np
import pytest
import scipy.sparse

from cubind import cusparse as sp
from cubind import driver as cu
from tests.gpu.cusparse.operands import N, arrays, first_bytes, workspace

LEVELS = sp.CUSPARSE_SOLVE_POLICY_USE_LEVEL


def diagonal(n, general):
    return n, n, general, *arrays(scipy.sparse.csr_matrix(4 * np.eye(n)))


@pytest.mark.parametrize("name", ["csrilu02", "csric02"])
@pytest.mark.parametrize("same_info", [True, False])
def test_an_analysis_refuses_the_buffer_of_a_smaller_matrix(call, general, name, same_info):
    create = call.function(f"Create{name.title()}Info")
    info, large = create(), diagonal(1000, general)
    room = workspace(call.ask(f"?{name}_bufferSize", *large, create()))
    small = call.ask(f"?{name}_bufferSize", *diagonal(10, general), info if same_info else create())
    with pytest.raises(ValueError, match=f"has {small} bytes, but the call needs {room.nbytes}"):
        call.ask(f"?{name}_analysis", *large, info, LEVELS, first_bytes(room, small))


def test_a_factorization_is_checked_and_captured(call, general, stream):
    problem = *diagonal(8, general), sp.cusparseCreateCsric02Info()
    buffer = workspace(call.ask("?csric02_bufferSize", *problem))
    call("?csric02_analysis", *problem, LEVELS, buffer)
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    try:
        with pytest.raises(ValueError, match="but the call needs"):
            call.ask("?csric02", *problem, LEVELS, first_bytes(buffer, 1))
        call.ask("?csric02", *problem, LEVELS, buffer)
    finally:
        graph = cu.cuStreamEndCapture(stream)
    cu.cuGraphLaunch(cu.cuGraphInstantiate(graph), stream)
    call.check(problem[3], [2] * 8)


def square(call, a):
    """Return the arguments that SpGEMM's stages share, and the result with its offsets."""
    result, offsets = call.empty_matrix(*a.shape)
    factors = 1, call.sparse_matrix(a), call.sparse_matrix(a), 0, result
    return (N, N, *factors, call.data_type, 0, sp.cusparseSpGEMM_createDescr()), result, offsets


def test_a_work_estimation_refuses_the_buffer_of_a_smaller_product(call):
    small = call("SpGEMM_workEstimation", *square(call, np.eye(10))[0], 0, None)
    arguments, *_ = square(call, np.eye(1000))
    room = workspace(call("SpGEMM_workEstimation", *arguments, 0, None))
    with pytest.raises(ValueError, match=f"{small} bytes, but the call needs {room.nbytes}"):
        call.ask("SpGEMM_workEstimation", *arguments, small, first_bytes(room, small))


def test_a_product_may_try_less_than_its_upper_bound(call):
    a = call.sparse(100, 100)
    arguments, result, offsets = square(call, a)
    size = call("SpGEMM_workEstimation", *arguments, 0, None)
    call("SpGEMM_workEstimation", *arguments, size, workspace(size))
    size = call("SpGEMM_compute", *arguments, 0, None) - 1024
    call.ask("SpGEMM_compute", *arguments, size, workspace(size))
    stored = call.give_arrays(result, offsets)
    call("SpGEMM_copy", *arguments)
    call.check_stored(stored, a @ a)


def test_a_block_solve_needs_the_buffer_that_its_info_was_laid_out_for(call, general):
    stored = arrays(scipy.sparse.bsr_matrix(np.eye(4), blocksize=(2, 2)))
    narrow, wide = ((0, N, N, 2, columns, 2, general, *stored, 2) for columns in (1, 1000))
    info = sp.cusparseCreateBsrsm2Info()
    small, large = (call.ask("?bsrsm2_bufferSize", *each, info) for each in (narrow, wide))
    with pytest.raises(ValueError, match=f"has {small} bytes, but the call needs {large}"):
        call.ask("?bsrsm2_analysis", *narrow, info, LEVELS, workspace(small))


def test_a_triangular_analysis_refuses_the_buffer_of_a_smaller_matrix(call):
    def problem(n):
        vectors = (call.dense_vector(np.ones(n))[0] for _ in range(2))
        return N, 1, call.sparse_matrix(np.eye(n)), *vectors, call.data_type, 0

    analysis = sp.cusparseSpSV_createDescr()
    room = workspace(call.ask("SpSV_bufferSize", *problem(1000), analysis))
    small = call.ask("SpSV_bufferSize", *problem(10), analysis)
    with pytest.raises(ValueError, match=f"has {small} bytes, but the call needs {room.nbytes}"):
        call.ask("SpSV_analysis", *problem(1000), analysis, first_bytes(room, small))


def test_a_triangular_solve_needs_room_for_its_own_columns(call, stream):
    a, analysis = call.sparse_matrix(2 * np.eye(50)), sp.cusparseSpSM_createDescr()

    def problem(columns):
        (b, _), (x, result) = (call.dense_matrix(np.ones((50, columns))) for _ in range(2))
        return (N, N, 1, a, b, x, call.data_type, 0, analysis), result

    (narrow, result), (wide, _) = problem(2), problem(500)
    small = call.ask("SpSM_bufferSize", *narrow)
    call("SpSM_analysis", *narrow, first_bytes(workspace(1 << 20), small))
    with pytest.raises(ValueError, match=f"has {small} bytes, but the call needs"):
        call.ask("SpSM_solve", *wide)
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    try:
        call.ask("SpSM_solve", *narrow)
    finally:
        graph = cu.cuStreamEndCapture(stream)
    cu.cuGraphLaunch(cu.cuGraphInstantiate(graph), stream)
    call.check(result, np.full((50, 2), 0.5))
