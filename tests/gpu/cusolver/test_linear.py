"""Cholesky, LU, LDL and iterative refinement."""

import numpy as np
import pytest
import scipy.linalg

from cubind import cusolver as so
from cubind import driver as cu
from tests.gpu.cublas.operands import LOWER, NON_UNIT, UPPER, H, T, matrix, op, vector
from tests.gpu.cusolver.operands import adjoint, with_ld
from tests.gpu.cusparse.operands import integers, precisions, workspace


@precisions()
def test_cholesky_factors_solves_and_inverts(call):
    a, b = with_ld(call.hermitian(6, 6)), with_ld(call.random(6, 2))
    values = a[0].values
    call.run("?potrf", LOWER, 6, *a)
    factor = np.tril(a[0].read())
    call.check(factor, np.linalg.cholesky(values))
    call.checked("?potrs", LOWER, 6, 2, *a, *b)
    call.check(b[0], np.linalg.solve(values, b[0].values))
    call.run("?potri", LOWER, 6, *a)
    call.check(np.tril(a[0].read()), np.tril(np.linalg.inv(values)))
    a = with_ld(factor)
    call.run("?lauum", LOWER, 6, *a)
    call.check(np.tril(a[0].read()), np.tril(adjoint(factor) @ factor))


@precisions()
def test_cholesky_runs_on_a_list_of_matrices(call):
    a, b, infos = call.hermitian(3, 5, 5), call.random(3, 5, 1), integers([9] * 3)
    factors, sides = list(map(matrix, a)), list(map(matrix, b))
    call("?potrfBatched", LOWER, 5, factors, 7, infos)
    call.check(infos, [0] * 3)
    call.checked("?potrsBatched", LOWER, 5, 1, factors, 7, sides, 7)
    call.check([side.read() for side in sides], np.linalg.solve(a, b))


@precisions()
def test_cholesky_with_64_bit_sizes(call, params):
    a, b, kind = with_ld(call.hermitian(6, 6)), with_ld(call.random(6, 2)), call.data_type
    call.run_64("Xpotrf", params, UPPER, 6, kind, *a, kind)
    call.checked("Xpotrs", params, UPPER, 6, 2, kind, *a, kind, *b)
    call.check(b[0], np.linalg.solve(a[0].values, b[0].values))
    factor = np.triu(a[0].read())
    call.run_64("Xtrtri", UPPER, NON_UNIT, 6, kind, *a)
    call.check(np.triu(a[0].read()), np.linalg.inv(factor))


def getrf(call, a, pivots):
    shape = a[0].values.shape
    work, _ = call.work(call.ask("?getrf_bufferSize", *shape, *a))
    call.checked("?getrf", *shape, *a, work, pivots)


@precisions()
def test_lu_of_a_wide_matrix_matches_scipy(call):
    a, pivots = with_ld(call.random(4, 6)), integers(4)
    getrf(call, a, pivots)
    factors, swapped = a[0].read(), with_ld(a[0].values)
    call("?laswp", 6, *swapped, 1, 4, pivots, 1)
    call.check(swapped[0], (np.tril(factors[:, :4], -1) + np.eye(4)) @ np.triu(factors))
    if not call.complex:
        call.check(np.triu(factors), scipy.linalg.lu(a[0].values)[2])


@precisions()
@pytest.mark.parametrize("pivoting", [True, False])
@pytest.mark.parametrize("wide", [True, False])
def test_lu_solves(call, params, pivoting, wide):
    a, b, kind = with_ld(call.regular(6, 6)), with_ld(call.random(6, 2)), call.data_type
    pivots, trans = (
        integers(6, "i8" if wide else "i4") if pivoting else None,
        H if call.complex else T,
    )
    if wide:
        call.run_64(
            "Xgetrf", params, 6, 6, kind, *a, pivots, kind, query=(params, 6, 6, kind, *a, kind)
        )
        call.checked("Xgetrs", params, trans, 6, 2, kind, *a, pivots, kind, *b)
    else:
        getrf(call, a, pivots)
        call.checked("?getrs", trans, 6, 2, *a, pivots, *b)
    call.check(b[0], np.linalg.solve(op(trans, a[0].values), b[0].values))


@precisions()
def test_ldl_solves(call):
    values = call.regular(6, 6)
    a, b, pivots = with_ld(values + values.T), with_ld(call.random(6, 2)), integers(6)
    call.run("?sytrf", LOWER, 6, *a, pivots, query=(6, *a))
    kind, wide = call.data_type, integers(pivots.read(), "i8")
    call.run_64("Xsytrs", LOWER, 6, 2, kind, *a, wide, kind, *b)
    call.check(b[0], np.linalg.solve(a[0].values, b[0].values))


def test_a_failed_factorization_reports_in_device_memory(call):
    a, info = with_ld(np.diag([1.0, -1.0, 1.0])), integers(1)
    call("?potrf", LOWER, 3, *a, *call.work(call.ask("?potrf_bufferSize", LOWER, 3, *a)), info)
    call.check(info, [2])


def test_wrong_operands_are_refused(call, params):
    a, kind, info = with_ld(np.eye(3)), call.data_type, integers(1)
    spaces = call.workspaces("Xgetrf", params, 3, 3, kind, *a, kind)
    good = [params, 3, 3, kind, *a, integers(3, "i8"), kind, *spaces, info]
    for at, value, error, message in [
        (4, np.eye(5), TypeError, r"\(A\) must be device memory"),
        (4, matrix(np.eye(3, dtype="f4")), TypeError, r"\(A\) must hold float64, not float32"),
        (6, integers(6), TypeError, r"\(ipiv\) must hold int64, not int32"),
        (9, spaces[1] + 1, ValueError, r"\(bufferOnDevice\) has"),
        (10, spaces[0], TypeError, r"\(bufferOnHost\) must be host memory"),
        (11, spaces[3] + 1, ValueError, "bufferOnHost|is None"),
        (12, np.zeros(1, "i4"), TypeError, r"\(info\) must be device memory"),
    ]:
        with pytest.raises(error, match=message):
            call.ask("Xgetrf", *good[:at], value, *good[at + 1 :])
    with pytest.raises(so.InvalidValueError, match="column-major"):
        call.ask("?potrs", LOWER, 3, 1, a[0], 2, *a, info)


def test_info_may_be_pinned_memory(call, stream):
    a, info = with_ld(np.eye(3)), cu.cuMemAllocHost(4)
    info.view()[:] = b"junk"
    call("?potrs", LOWER, 3, 1, *a, vector(np.ones(3)), 3, info)
    cu.cuStreamSynchronize(stream)
    assert info.view() == bytes(4)


PAIRS = {"S": "SHBX", "D": "DSHBX", "C": "CKEY", "Z": "ZCKEY"}


@precisions()
@pytest.mark.parametrize(("name", "rows"), [("gesv", 6), ("gels", 9)])
def test_refinement_reaches_the_main_precision(call, name, rows):
    values, solution = call.regular(9, 9)[:rows, :6], call.random(6, 2)
    for low in PAIRS[call.letter]:
        a, b, x = with_ld(values), with_ld(values @ solution), call.empty(6, 2)
        sizes, pivots = ((6, 2), [integers(6)]) if name == "gesv" else ((9, 6, 2), [])
        arguments = *sizes, *a, *pivots, *b, *x
        size = call.ask(f"?{low}{name}_bufferSize", *arguments, None)
        assert abs(call.checked(f"?{low}{name}", *arguments, workspace(size), size)) <= 51
        call.check(x[0], solution)


@pytest.mark.parametrize(("name", "sizes"), [("IRSXgesv", (6, 1)), ("IRSXgels", (9, 6, 1))])
def test_refinement_follows_its_parameters_and_reports(call, name, sizes):
    options, report = so.cusolverDnIRSParamsCreate(), so.cusolverDnIRSInfosCreate()
    so.cusolverDnIRSParamsSetSolverPrecisions(options, so.CUSOLVER_R_32F, so.CUSOLVER_R_16F)
    for setter, value in {
        "SolverMainPrecision": so.CUSOLVER_R_64F,
        "SolverLowestPrecision": so.CUSOLVER_R_32F,
        "RefinementSolver": so.CUSOLVER_IRS_REFINE_CLASSICAL,
        "Tol": 1e-15,
        "TolInner": 1e-4,
        "MaxIters": 20,
        "MaxItersInner": 10,
    }.items():
        getattr(so, f"cusolverDnIRSParamsSet{setter}")(options, value)
    so.cusolverDnIRSParamsDisableFallback(options)
    so.cusolverDnIRSParamsEnableFallback(options)
    so.cusolverDnIRSInfosRequestResidual(report)
    values, solution = call.regular(9, 9)[: sizes[0], :6], call.random(6, 1)
    size, x = call.ask(f"{name}_bufferSize", options, *sizes), call.empty(6, 1)
    rest = *with_ld(values @ solution), *x, workspace(size), size
    with pytest.raises(TypeError, match=r"\(dA\) must hold float64"):
        call.checked(name, options, report, *sizes, *with_ld(values.astype("f4")), *rest)
    steps = call.checked(name, options, report, *sizes, *with_ld(values), *rest)
    call.check(x[0], solution)
    assert so.cusolverDnIRSParamsGetMaxIters(options) == so.cusolverDnIRSInfosGetMaxIters(report)
    assert 0 < so.cusolverDnIRSInfosGetOuterNiters(report) <= steps
    assert so.cusolverDnIRSInfosGetNiters(report) == steps
    residuals = so.cusolverDnIRSInfosGetResidualHistory(report).view(0, 42 * 8).cast("d").tolist()
    assert residuals[21] > residuals[22] >= 0
    so.cusolverDnIRSParamsDestroy(options)
    so.cusolverDnIRSInfosDestroy(report)


def test_a_handle_gives_back_its_settings(stream):
    handle, params = so.cusolverDnCreate(), so.cusolverDnCreateParams()
    for name, value in {
        "Stream": stream,
        "DeterministicMode": so.CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS,
        "MathMode": so.CUSOLVER_FP32_EMULATED_BF16X9_MATH,
        "EmulationStrategy": 2,
    }.items():
        getattr(so, f"cusolverDnSet{name}")(handle, value)
        assert getattr(so, f"cusolverDnGet{name}")(handle) == value
    assert so.cusolverGetVersion() // 1000 == so.cusolverGetProperty(0) == 12
    so.cusolverDnSetAdvOptions(params, so.CUSOLVERDN_GETRF, so.CUSOLVER_ALG_1)
    so.cusolverDnDestroyParams(params)
    so.cusolverDnDestroy(handle)


def test_parameters_may_be_left_out(call):
    a, kind = with_ld(call.hermitian(4, 4)), call.data_type
    call.run_64("Xpotrf", None, LOWER, 4, kind, *a, kind)
    call.check(np.tril(a[0].read()), np.linalg.cholesky(a[0].values))


def test_ldl_can_do_without_pivoting(call):
    a = with_ld(call.hermitian(4, 4))
    call.run("?sytrf", LOWER, 4, *a, None, query=(4, *a))
    lower = np.tril(a[0].read(), -1) + np.eye(4)
    call.check(lower * a[0].read().diagonal() @ lower.T, a[0].values)
