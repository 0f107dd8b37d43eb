import gc

import numpy as np
import pytest
import scipy.sparse

from cubind import cusparse as sp
from cubind import driver as cu
from cubind import nvrtc
from tests.gpu.cublas.operands import DATA_TYPES, matrix, op, vector
from tests.gpu.cusparse.operands import (
    COLUMNS,
    INDEX_TYPES,
    ROWS,
    H,
    N,
    T,
    arrays,
    both_modes,
    integers,
    precisions,
    workspace,
)

I32 = INDEX_TYPES["i4"]


def multiply(call, name, *arguments, preprocess=True):
    buffer = workspace(call.ask(f"{name}_bufferSize", *arguments))
    if preprocess:
        call(f"{name}_preprocess", *arguments, buffer)
    gc.collect(0)
    call(name, *arguments, buffer)


def check_spmv(call, descriptor, a, trans=N, preprocess=False):
    x, y = (call.random(length) for length in op(trans, a).shape[::-1])
    (vec_x, _), (vec_y, result) = call.dense_vector(x, "Const"), call.dense_vector(y)
    alpha, beta = call.factors()
    arguments = trans, alpha, descriptor, vec_x, beta, vec_y, call.data_type, 0
    multiply(call, "SpMV", *arguments, preprocess=preprocess)
    call.check(result, call.alpha * op(trans, a) @ x + call.beta * y)


@both_modes
@pytest.mark.parametrize(("form", "index"), [("Csr", "i4"), ("Csc", "i8"), ("Coo", "i4")])
def test_spmv_matches_numpy(call, form, index):
    a = call.sparse(9, 7)
    check_spmv(call, call.sparse_matrix(a, form, index), a, preprocess=True)
    check_spmv(call, call.sparse_matrix(a, form, index, "Const"), a, H if call.complex else T)


@pytest.mark.parametrize("const", ["", "Const"])
def test_spmv_takes_sliced_ell(call, const):
    a = call.random(5, 3)
    slices = np.vstack([a, np.zeros((1, 3))]).reshape(3, 2, 3).transpose(0, 2, 1)
    columns = np.where(slices, np.arange(3)[:, None], -1)
    operands = integers([0, 6, 12, 18]), integers(columns.ravel()), vector(slices.ravel())
    create = call.function(f"Create{const}SlicedEll")
    check_spmv(call, create(5, 3, 15, 18, 2, *operands, I32, I32, 0, call.data_type), a)


def check_spmm(call, descriptor, a, order, trans=N):
    b, c = call.random(a.shape[1], 4), call.random(len(a), 4)
    mat_b, _ = call.dense_matrix(op(trans, b), order, "Const")
    mat_c, result = call.dense_matrix(c, order)
    alpha, beta = call.factors()
    multiply(call, "SpMM", N, trans, alpha, descriptor, mat_b, beta, mat_c, call.data_type, 0)
    call.check(op(T if order == ROWS else N, result.read()), call.alpha * a @ b + call.beta * c)


@both_modes
@pytest.mark.parametrize(("order", "trans"), [(COLUMNS, N), (ROWS, T)])
def test_spmm_matches_numpy(call, order, trans):
    a = call.sparse(9, 7)
    check_spmm(call, call.sparse_matrix(a), a, order, trans)


@precisions("S")
@pytest.mark.parametrize("const", ["", "Const"])
def test_spmm_takes_blocks(call, const):
    a = call.random(4, 6)
    values, offsets, indices = arrays(scipy.sparse.bsr_matrix(a, blocksize=(2, 2)))
    create = call.function(f"Create{const}Bsr")
    blocks = create(2, 3, 6, 2, 2, offsets, indices, values, I32, I32, 0, call.data_type, ROWS)
    check_spmm(call, blocks, a, COLUMNS)
    a = np.round(4 * a)  # exact in the precision of tensor cores
    create = call.function(f"Create{const}BlockedEll")
    ell = create(4, 6, 2, 6, indices, vector(a.ravel()), I32, 0, call.data_type)
    assert call.function(f"{const}BlockedEllGet")(ell)[:4] == (4, 6, 2, 6)
    (mat_b, _), (mat_c, c) = (call.dense_matrix(np.eye(n, 6, dtype="f4")) for n in (6, 4))
    multiply(call, "SpMM", N, N, 1, ell, mat_b, 0, mat_c, call.data_type, 0, preprocess=False)
    call.check(c, a)


@pytest.mark.parametrize("form", ["Csr", "Coo"])
def test_spmm_runs_a_batch_whose_arrays_are_set_last(call, form):
    a, b = call.random(2, 3, 4), call.random(2, 4, 5)
    mat_a, stored = call.sparse_matrix(a[0], form), scipy.sparse.coo_matrix(a[0])
    rows = integers([0, 4, 8, 12] if form == "Csr" else np.tile(stored.row, 2))
    call.function(f"{form}SetStridedBatch")(mat_a, 2, *[0] * (form == "Csr"), 12)
    call.function(f"{form}SetPointers")(
        mat_a, rows, integers(np.tile(stored.col, 2)), vector(a.ravel())
    )
    operands, dense = [matrix(b), matrix(np.zeros((2, 3, 5)))], []
    for operand in operands:
        shape = operand.values.shape[1:]
        dense.append(sp.cusparseCreateDnMat(*shape, operand.step, operand, call.data_type, COLUMNS))
        sp.cusparseDnMatSetStridedBatch(dense[-1], 2, operand.stride)
        assert sp.cusparseDnMatGetStridedBatch(dense[-1]) == (2, operand.stride)
    assert sp.cusparseSpMatGetStridedBatch(mat_a) == 2
    arguments = N, N, 1, mat_a, dense[0], 0, dense[1], call.data_type, 0
    multiply(call, "SpMM", *arguments, preprocess=False)
    call.check(operands[1], a @ b)


@both_modes
def test_sddmm_samples_a_product(call):
    a, b, c = call.random(6, 4), call.random(4, 5), call.sparse(6, 5)
    mat_c, values = call.sparse_matrix(c), vector(c[c != 0])
    sp.cusparseSpMatSetValues(mat_c, values)
    (mat_a, _), (mat_b, _), (alpha, beta) = *map(call.dense_matrix, (a, b)), call.factors()
    multiply(call, "SDDMM", N, N, alpha, mat_a, mat_b, beta, mat_c, call.data_type, 0)
    call.check(values, (call.alpha * a @ b + call.beta * c)[c != 0])


def product_of(call, a, b):
    mat_c, offsets = call.empty_matrix(len(a), b.shape[1])
    return call.sparse_matrix(a), call.sparse_matrix(b), mat_c, offsets


def stage(call, name, *arguments):
    """Ask for a buffer and use it. Nothing but the descriptor keeps it."""
    size = call(name, *arguments, 0, None)
    # The size that the computation asks for is only an upper bound.
    call(name, *arguments, size, workspace(size), exact_workspaces=name != "SpGEMM_compute")


@both_modes
@pytest.mark.parametrize("algorithm", [0, sp.CUSPARSE_SPGEMM_ALG2, sp.CUSPARSE_SPGEMM_ALG3])
def test_spgemm_matches_numpy(call, algorithm):
    a, b = call.sparse(8, 6), call.sparse(6, 7)
    mat_a, mat_b, mat_c, offsets = product_of(call, a, b)
    product = sp.cusparseSpGEMM_createDescr()
    factors = call.factor(call.alpha), mat_a, mat_b, call.factor(0), mat_c
    arguments = N, N, *factors, call.data_type, algorithm, product
    stage(call, "SpGEMM_workEstimation", *arguments)
    if algorithm:
        assert sp.cusparseSpGEMM_getNumProducts(product) == ((a != 0) * 1 @ (b != 0)).sum()
        size = call("SpGEMM_estimateMemory", *arguments, 0.5, 0, None).bufferSize3
        with workspace(size) as temporary:
            size = call("SpGEMM_estimateMemory", *arguments, 0.5, size, temporary).bufferSize2
        call("SpGEMM_compute", *arguments, size, workspace(size))
    else:
        stage(call, "SpGEMM_compute", *arguments)
    with pytest.raises(ValueError, match="indices is None"):
        call.ask("SpGEMM_copy", *arguments)
    c = call.give_arrays(mat_c, offsets)
    call("SpGEMM_copy", *arguments)
    sp.cusparseSpGEMM_destroyDescr(product)
    call.check_stored(c, call.alpha * a @ b)


@precisions()
def test_spgemm_reuses_a_pattern_after_its_early_buffers_are_freed(call):
    a, b = call.sparse(8, 6), call.sparse(6, 7)
    *matrices, offsets = product_of(call, a, b)
    product = sp.cusparseSpGEMM_createDescr()
    arguments = N, N, *matrices, 0, product
    size = call("SpGEMMreuse_workEstimation", *arguments, 0, None)
    with workspace(size) as first:
        call("SpGEMMreuse_workEstimation", *arguments, size, first)
        sizes = call("SpGEMMreuse_nnz", *arguments, *[0, None] * 3)
        buffers = [part for size in sizes for part in (size, workspace(size))]
        call("SpGEMMreuse_nnz", *arguments, *buffers)
    c = call.give_arrays(matrices[2], offsets)
    stage(call, "SpGEMMreuse_copy", *arguments)
    for buffer in filter(None, buffers[1:4:2]):
        buffer.close()
    del buffers
    factors = call.alpha, *matrices[:2], 0, matrices[2]
    call("SpGEMMreuse_compute", N, N, *factors, call.data_type, 0, product)
    call.check_stored(c, call.alpha * a @ b)


@both_modes
@pytest.mark.parametrize("name", ["SpSV", "SpSM"])
def test_triangular_solves_match_numpy_before_and_after_an_update(call, name):
    a = np.triu(call.dominant(7))
    mat_a, analysis = call.sparse_matrix(a), call.function(f"{name}_createDescr")()
    sp.cusparseSpMatSetAttribute(mat_a, sp.CUSPARSE_SPMAT_FILL_MODE, sp.CUSPARSE_FILL_MODE_UPPER)
    describe = call.dense_vector if name == "SpSV" else call.dense_matrix
    b = call.random(7) if name == "SpSV" else call.random(7, 3)
    (given, _), (found, x) = describe(b), describe(0 * b)
    operands = call.factor(call.alpha), mat_a, given, found
    arguments = *[N] * b.ndim, *operands, call.data_type, 0, analysis
    size = call.ask(f"{name}_bufferSize", *arguments)
    call(f"{name}_analysis", *arguments, workspace(size))
    vector(np.full(size, 255, "u1"))  # would take the buffer's place if that had been freed
    call(f"{name}_solve", *arguments)
    call.check(x, np.linalg.solve(a, call.alpha * b))
    call(f"{name}_updateMatrix", analysis, vector(2 * a[a != 0]), 0)
    call(f"{name}_solve", *arguments)
    call.function(f"{name}_destroyDescr")(analysis)
    call.check(x, np.linalg.solve(2 * a, call.alpha * b))


@precisions()
def test_a_dense_matrix_survives_the_round_trip(call):
    a = call.sparse(6, 8)
    (dense, _), (back, result) = call.dense_matrix(a), call.dense_matrix(1 + a)
    sparse, offsets = call.empty_matrix(6, 8)
    buffer = workspace(call.ask("DenseToSparse_bufferSize", dense, sparse, 0))
    call("DenseToSparse_analysis", dense, sparse, 0, buffer)
    stored = call.give_arrays(sparse, offsets)
    call("DenseToSparse_convert", dense, sparse, 0, buffer)
    call.check_stored(stored, a)
    buffer = workspace(call.ask("SparseToDense_bufferSize", sparse, back, 0))
    call("SparseToDense", sparse, back, 0, buffer)
    call.check(result, a)


@both_modes
def test_sparse_vectors_match_numpy(call):
    at, x, y = [1, 4, 6], call.random(3), call.random(8)
    values, (vec_y, dense) = vector(x), call.dense_vector(y)
    vec_x = sp.cusparseCreateSpVec(8, 3, integers(at), values, I32, 0, call.data_type)
    place = call.place()
    buffer = workspace(call.ask("SpVV_bufferSize", N, vec_x, vec_y, place or 0, call.data_type))
    dot = call("SpVV", N, vec_x, vec_y, place, call.data_type, buffer)
    call.check(call.result(dot, place), x @ y[at])

    call("Axpby", call.factor(call.alpha), vec_x, call.factor(call.beta), vec_y)
    y *= call.beta
    y[at] += call.alpha * x
    call.check(dense, y)
    call("Rot", call.factor(0.6), call.factor(0.8), vec_x, vec_y)
    x, y[at] = 0.6 * x + 0.8 * y[at], 0.6 * y[at] - 0.8 * x
    call.check(values, x)
    call("Gather", vec_y, vec_x)
    call.check(values, y[at])
    sp.cusparseSpVecSetValues(vec_x, vector(x))
    call("Scatter", vec_x, vec_y)
    y[at] = x
    call.check(dense, y)


def test_half_precision_takes_single_precision_scalars(handle):
    half = DATA_TYPES["f2"]
    x, y = vector(np.array([1, 2], "f2")), vector(np.array([4, 8], "f2"))
    vec_x = sp.cusparseCreateConstSpVec(2, 2, integers([0, 1]), x, I32, 0, half)
    sp.cusparseAxpby(handle, 3, vec_x, 0.5, sp.cusparseCreateDnVec(2, y, half))
    assert y.read().tolist() == [5, 10]


def lto_ir(device, function):
    program = nvrtc.nvrtcCreateProgram(f"__device__ float {function}", "operator.cu")
    major = cu.cuDeviceGetAttribute(cu.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)
    nvrtc.nvrtcCompileProgram(program, [f"-arch=compute_{major}0", "-rdc=true", "-dlto"])
    code = nvrtc.nvrtcGetLTOIR(program)
    return code, len(code)


@precisions("S")
def test_a_plan_multiplies_with_custom_operators_and_keeps_its_operands(call, device):
    a, b = call.sparse(6, 5), call.random(5, 4)
    mat_c, c = call.dense_matrix(np.ones((6, 4), "f4"), ROWS)
    plan, size = call(
        "SpMMOp_createPlan",
        *(N, N, call.sparse_matrix(a), call.dense_matrix(b, ROWS)[0], mat_c, call.data_type, 0),
        *lto_ir(device, "add_op(float a, float b) { return a + b; }"),
        *lto_ir(device, "mul_op(float a, float b) { return 2 * a * b; }"),
        *lto_ir(device, "epilogue(float a, float b) { return a + b; }"),
    )
    gc.collect()
    if size:
        with pytest.raises(ValueError, match="but the call needs"):
            sp.cusparseSpMMOp(plan, workspace(size - 1))
    sp.cusparseSpMMOp(plan, workspace(size))
    sp.cusparseSpMMOp_destroyPlan(plan)
    call.check(c.read().T, 2 * a @ b + 1)


@precisions("S")
def test_a_batch_of_blocks_must_fit_in_its_arrays(call):
    values, offsets, indices = vector(call.random(4)), integers([0, 1]), integers([0])
    blocks = sp.cusparseCreateBsr(1, 1, 1, 2, 2, offsets, indices, values, I32, I32, 0, 0, ROWS)
    sp.cusparseBsrSetStridedBatch(blocks, 2, 0, 0, 4)
    dense, _ = call.dense_matrix(call.random(2, 2))
    with pytest.raises(ValueError, match="values has 16 bytes, but the call needs 32"):
        call.ask("SDDMM", N, N, 1, dense, dense, 0, blocks, call.data_type, 0, None)
