"""What descriptors give back, what they keep alive, and what they refuse."""

import gc
import weakref

import numpy as np
import pytest

from cubind import cusparse as sp
from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.cublas.operands import DATA_TYPES, matrix, vector
from tests.gpu.cusparse.operands import COLUMNS, INDEX_TYPES, ROWS, N, integers, workspace

F64, I32 = DATA_TYPES["f8"], INDEX_TYPES["i4"]


class View:
    """An operand under another array interface."""

    def __init__(self, operand, **changes):
        self.operand = operand
        self.__cuda_array_interface__ = operand.__cuda_array_interface__ | changes


def download(pointer, count):
    found = np.empty(count)
    cu.cuMemcpyDtoH(found, pointer)
    return found.tolist()


def spmv(call, mat_a, vec_x, vec_y, alpha=1):
    arguments = N, alpha, mat_a, vec_x, 0, vec_y, F64, 0
    call.ask("SpMV", *arguments, workspace(call.ask("SpMV_bufferSize", *arguments)))


def test_a_handle_gives_back_its_settings(stream):
    handle = sp.cusparseCreate()
    sp.cusparseSetStream(handle, stream)
    sp.cusparseSetPointerMode(handle, sp.CUSPARSE_POINTER_MODE_DEVICE)
    assert sp.cusparseGetStream(handle) == stream
    assert sp.cusparseGetPointerMode(handle) is sp.CUSPARSE_POINTER_MODE_DEVICE
    assert sp.cusparseGetVersion(handle) // 1000 == sp.cusparseGetProperty(0) == 12
    assert sp.cusparseGetErrorName(3) == "CUSPARSE_STATUS_INVALID_VALUE"
    assert sp.cusparseGetErrorString(3) == "invalid value"
    sp.cusparseDestroy(handle)
    with pytest.raises(ReleasedError):
        sp.cusparseGetStream(handle)


@pytest.mark.parametrize("name", ["Type", "FillMode", "DiagType", "IndexBase"])
def test_a_matrix_description_gives_back_its_settings(name):
    description = sp.cusparseCreateMatDescr()
    getattr(sp, f"cusparseSetMat{name}")(description, 1)
    assert getattr(sp, f"cusparseGetMat{name}")(description) == 1
    sp.cusparseDestroyMatDescr(description)


@pytest.mark.parametrize("const", ["", "Const"])
@pytest.mark.parametrize("form", ["Csr", "Csc", "Coo"])
def test_a_sparse_matrix_gives_back_what_it_was_made_of(call, form, const):
    descriptor = call.sparse_matrix(np.eye(2, 3) * [5, 6, 0], form, "i8", const)
    got = call.function(f"{const}{form}Get")(descriptor)
    assert got[:3] == sp.cusparseSpMatGetSize(descriptor) == (2, 3, 2)
    assert got[-3:] == (INDEX_TYPES["i8"], sp.cusparseSpMatGetIndexBase(descriptor), F64)
    assert sp.cusparseSpMatGetFormat(descriptor).name.endswith(form.upper())
    assert call.function(f"{const}SpMatGetValues")(descriptor) == got[5]
    del descriptor
    gc.collect()
    assert download(got[5], 2) == [5, 6]


@pytest.mark.parametrize("const", ["", "Const"])
@pytest.mark.parametrize("kind", ["DnVec", "DnMat", "SpVec"])
def test_other_descriptors_give_back_their_values(call, kind, const):
    values = vector(np.array([5.0, 6.0]))
    arguments = {
        "DnVec": (2, values, F64),
        "DnMat": (2, 1, 2, values, F64, COLUMNS),
        "SpVec": (9, 2, integers([1, 2]), values, I32, 1, F64),
    }[kind]
    descriptor = call.function(f"Create{const}{kind}")(*arguments)
    got = call.function(f"{const}{kind}Get")(descriptor)
    assert [n for n in got if isinstance(n, int)] == [n for n in arguments if isinstance(n, int)]
    assert download(call.function(f"{const}{kind}GetValues")(descriptor), 2) == [5, 6]
    assert kind != "SpVec" or sp.cusparseSpVecGetIndexBase(descriptor) == 1
    with pytest.raises(TypeError, match="must hold float64, not float32"):
        call.function(f"{kind}SetValues")(descriptor, vector(np.ones(2, "f4")))
    call.function(f"{kind}SetValues")(descriptor, vector(np.array([7.0, 8.0])))
    assert download(call.function(f"{const}{kind}GetValues")(descriptor), 2) == [7, 8]
    call.function(f"Destroy{kind}")(descriptor)


def test_an_attribute_has_the_type_of_its_selector(call):
    descriptor = call.sparse_matrix(np.eye(2))
    selector, unit = sp.CUSPARSE_SPMAT_DIAG_TYPE, sp.CUSPARSE_DIAG_TYPE_UNIT
    sp.cusparseSpMatSetAttribute(descriptor, selector, unit)
    assert sp.cusparseSpMatGetAttribute(descriptor, selector) is unit
    with pytest.raises(TypeError):
        sp.cusparseSpMatSetAttribute(descriptor, selector, sp.CUSPARSE_FILL_MODE_UPPER)
    sp.cusparseDestroySpMat(descriptor)


def test_new_values_replace_only_the_old_values():
    parts = [integers([0, 1]), integers([0]), vector(np.ones(1))]
    descriptor = sp.cusparseCreateCsc(1, 1, 1, None, None, None, I32, I32, 0, F64)
    sp.cusparseCscSetPointers(descriptor, *parts)
    parts = list(map(weakref.ref, parts))
    sp.cusparseSpMatSetValues(descriptor, vector(np.ones(1)))
    gc.collect()
    assert [part() is not None for part in parts] == [True, True, False]
    descriptor.close()
    gc.collect()
    assert not any(part() for part in parts)


@pytest.mark.parametrize(
    ("at", "wrong", "error", "message"),
    [
        (0, lambda: integers(3, "i8"), TypeError, r"\(csrRowOffsets\) must hold int32, not int64"),
        (0, lambda: integers(2), ValueError, r"\(csrRowOffsets\) has 8 bytes"),
        (1, lambda: integers(1), ValueError, r"\(csrColInd\) has 4 bytes"),
        (2, lambda: integers(2, "f4"), TypeError, r"\(csrValues\) must hold float64"),
        (2, lambda: np.ones(2), TypeError, r"\(csrValues\) must be device memory"),
    ],
)
def test_arrays_must_be_as_described(at, wrong, error, message):
    parts = [integers(3), integers(2), integers(2, "f8")]
    parts[at] = wrong()
    with pytest.raises(error, match=message):
        sp.cusparseCreateCsr(2, 2, 2, *parts, I32, I32, 0, F64)


def test_a_dense_matrix_must_be_in_the_order_described():
    by_rows = View(vector(np.ones(6)), shape=(2, 3))
    with pytest.raises(ValueError, match="was described as"):
        sp.cusparseCreateDnMat(2, 3, 2, by_rows, F64, COLUMNS)
    descriptor = sp.cusparseCreateDnMat(2, 3, 3, by_rows, F64, ROWS)
    with pytest.raises(ValueError, match="was described as"):
        sp.cusparseDnMatSetValues(descriptor, View(by_rows, strides=(8, 16)))


def test_a_product_refuses_operands_that_it_cannot_use(call):
    mat_a, (vec_x, _) = call.sparse_matrix(np.eye(3)), call.dense_vector(np.ones(3))
    vec_y, y = call.dense_vector(np.zeros(3))
    address = y.__cuda_array_interface__["data"][0]
    for values, error, message in [
        (vector(np.ones(2)), ValueError, "values has 16 bytes, but the call needs 24"),
        (None, ValueError, "values is None"),
        (View(y, data=(address, True)), TypeError, "read-only"),
    ]:
        sp.cusparseDnVecSetValues(vec_y, values)
        with pytest.raises(error, match=message):
            spmv(call, mat_a, vec_x, vec_y)
    with cu.cuMemAlloc(24) as freed:
        sp.cusparseDnVecSetValues(vec_y, freed)
    with pytest.raises(ReleasedError, match="cusparseSpMV: the cusparseDnVecDescr_t uses"):
        spmv(call, mat_a, vec_x, vec_y)
    sp.cusparseDnVecSetValues(vec_y, y)
    with pytest.raises(TypeError, match="pointer mode is host"):
        spmv(call, mat_a, vec_x, vec_y, alpha=y)
    with pytest.raises(sp.InvalidValueError):
        spmv(call, mat_a, call.dense_vector(np.ones(4))[0], vec_y)
    spmv(call, mat_a, vec_x, vec_y)
    call.check(y, np.ones(3))


def test_a_batch_must_fit_in_its_arrays(call):
    mat_a, (mat_b, _) = call.sparse_matrix(np.eye(3)), call.dense_matrix(np.eye(3))
    mat_c = sp.cusparseCreateDnMat(3, 3, 3, matrix(np.eye(3, 5), 0), F64, COLUMNS)
    sp.cusparseDnMatSetStridedBatch(mat_c, 2, 9)
    with pytest.raises(ValueError, match="has 120 bytes, but the call needs 144"):
        call.ask("SpMM", N, N, 1, mat_a, mat_b, 0, mat_c, F64, 0, None)


def test_a_workspace_must_be_as_large_as_the_library_asks(call):
    rows, columns, order = integers([1, 0]), integers([0, 1]), integers([0, 1])
    size = call.ask("Xcoosort_bufferSizeExt", 2, 2, 2, rows, columns)
    for buffer in (None, workspace(size - 1)):
        with pytest.raises(ValueError, match=f"the workspace .* needs {size}"):
            call.ask("XcoosortByRow", 2, 2, 2, rows, columns, order, buffer)


def test_a_captured_product_keeps_all_its_operands(call, stream):
    a, x = call.sparse(5, 4), call.random(4)
    vec_y, y = call.dense_vector(np.zeros(5))
    operands = [call.sparse_matrix(a), call.dense_vector(x)[0], vec_y]
    spmv(call, *operands, alpha=0)
    arguments = [N, 2, *operands[:2], 0, vec_y, F64, 0]
    arguments.append(workspace(call.ask("SpMV_bufferSize", *arguments)))
    cu.cuStreamBeginCapture(stream, cu.CU_STREAM_CAPTURE_MODE_GLOBAL)
    call.ask("SpMV", *arguments)
    for descriptor in operands:
        descriptor.close()
    del arguments, operands
    executable = cu.cuGraphInstantiate(cu.cuStreamEndCapture(stream))
    gc.collect()
    others = [vector(np.full(20, np.nan)) for _ in range(8)]
    cu.cuGraphLaunch(executable, stream)
    call.check(y, 2 * a @ x)
    assert all(np.isnan(other.read()).all() for other in others)


def logged_failure():
    lines = []
    sp.cusparseLoggerSetCallback(lambda *line: lines.append(line))
    gc.collect()
    sp.cusparseLoggerSetLevel(1)
    with pytest.raises(sp.InvalidValueError):
        sp.cusparseCreateDnVec(-1, None, F64)
    sp.cusparseLoggerSetMask(0)
    sp.cusparseLoggerForceDisable()
    return lines


def test_the_logger_calls_back(in_child):
    assert in_child(logged_failure, context=False)[0][:2] == (1, "cusparseCreateDnVec")
