import numpy as np
import pytest
import scipy.sparse

from cubind import cusparse as sp
from tests.gpu.cublas.operands import matrix, vector
from tests.gpu.cusparse.operands import (
    arrays,
    both_modes,
    integers,
    precisions,
    unmeasured,
    workspace,
)

BY_ROWS, NUMERIC = sp.CUSPARSE_DIRECTION_ROW, sp.CUSPARSE_ACTION_NUMERIC


def loose(stored):
    """The arrays of a matrix, for a call that is not told the number of non-zeros."""
    values, offsets, indices = arrays(stored)
    unmeasured(values, indices)
    return values, offsets, indices


def room(call, offsets, count, per_index=1):
    values, indices = unmeasured(call.zeros(int(count) * per_index), integers(int(count)))
    return values, offsets, indices


@both_modes
@pytest.mark.parametrize("direction", [0, 1])
def test_nnz_counts_by_row_or_column(call, general, direction):
    a, counts, place = matrix(call.sparse(5, 7)), integers((5, 7)[direction]), call.place("i4")
    total = call("?nnz", direction, 5, 7, general, a, a.step, counts, place)
    assert call.result(total, place) == np.count_nonzero(a.values)
    call.check(counts, np.count_nonzero(a.values, 1 - direction))


def test_row_indices_compress_and_expand(call):
    stored = scipy.sparse.csr_matrix(call.sparse(5, 7))
    rows, offsets, back = stored.tocoo().row, integers(6), integers(stored.nnz)
    call("Xcoo2csr", integers(rows), stored.nnz, 5, offsets, 0)
    call.check(offsets, stored.indptr)
    call("Xcsr2coo", offsets, stored.nnz, 5, back, 0)
    call.check(back, rows)


@precisions()
def test_csr_becomes_csc(call):
    a = call.sparse(5, 7)
    stored = scipy.sparse.csr_matrix(a)
    result = call.zeros(stored.nnz), integers(8), integers(stored.nnz)
    arguments = 5, 7, stored.nnz, *arrays(stored), *result, call.data_type, NUMERIC, 0, 1
    call("Csr2cscEx2", *arguments, workspace(call.ask("Csr2cscEx2_bufferSize", *arguments)))
    call.check_stored(result, a, "csc")


@both_modes
def test_csr_becomes_square_blocks_and_comes_back(call, general):
    a, offsets, place = call.sparse(6, 8), integers(4), call.place("i4")
    stored, head = loose(scipy.sparse.csr_matrix(a)), (BY_ROWS, 6, 8, general)
    count = call.result(call("Xcsr2bsrNnz", *head, *stored[1:], 2, general, offsets, place), place)
    blocks = room(call, offsets, count, 4)
    call("?csr2bsr", *head, *stored, 2, general, *blocks)
    call.check_stored(blocks, a, "bsr", (2, 2))
    back = room(call, integers(7), 4 * count)
    call("?bsr2csr", BY_ROWS, 3, 4, general, *blocks, 2, general, *back)
    call.check_stored(back, a)


@both_modes
def test_csr_becomes_general_blocks_and_comes_back(call, general):
    a, offsets, place = call.sparse(6, 8), integers(3), call.place("i4")
    stored, head = loose(scipy.sparse.csr_matrix(a)), (BY_ROWS, 6, 8, general)
    buffer = workspace(call.ask("?csr2gebsr_bufferSize", *head, *stored, 3, 2))
    count = call("Xcsr2gebsrNnz", *head, *stored[1:], general, offsets, 3, 2, place, buffer)
    count = call.result(count, place)
    blocks = room(call, offsets, count, 6)
    call("?csr2gebsr", *head, *stored, general, *blocks, 3, 2, buffer)
    call.check_stored(blocks, a, "bsr", (3, 2))
    back = room(call, integers(7), 6 * count)
    call("?gebsr2csr", BY_ROWS, 2, 4, general, *blocks, 3, 2, general, *back)
    call.check_stored(back, a)


@both_modes
def test_blocks_change_their_shape_and_their_order(call, general):
    a, offsets, place = call.random(6, 8), integers(4), call.place("i4")
    stored = scipy.sparse.bsr_matrix(a, blocksize=(3, 2))
    stored.sort_indices()
    given, head = arrays(stored), (BY_ROWS, 2, 4, 8, general)
    buffer = workspace(call.ask("?gebsr2gebsr_bufferSize", *head, *given, 3, 2, 2, 4))
    pattern = *head, *given[1:], 3, 2, general, offsets, 2, 4
    # Counting is not told the precision, so it accepts the buffer of the smallest.
    count = call("Xgebsr2gebsrNnz", *pattern, place, buffer, exact_workspaces=call.letter == "S")
    blocks = room(call, offsets, call.result(count, place), 8)
    call("?gebsr2gebsr", *head, *given, 3, 2, general, *blocks, 2, 4, buffer)
    call.check_stored(blocks, a, "bsr", (2, 4))

    values, rows, columns = call.zeros(48), integers(8), integers(5)
    buffer = workspace(call.ask("?gebsr2gebsc_bufferSize", 2, 4, 8, *given, 3, 2))
    call("?gebsr2gebsc", 2, 4, 8, *given, 3, 2, values, rows, columns, NUMERIC, 0, buffer)
    call.check(values, stored.data.reshape(2, 4, 6).swapaxes(0, 1).ravel())
    call.check(columns, [0, 2, 4, 6, 8])


@pytest.mark.parametrize(("by", "expected"), [("Row", [1, 2, 0]), ("Column", [2, 0, 1])])
def test_coordinates_sort(call, by, expected):
    arguments, order = (3, 4, 3, integers([2, 0, 1]), integers([1, 3, 0])), integers(3)
    call("CreateIdentityPermutation", 3, order)
    call(
        f"XcoosortBy{by}",
        *arguments,
        order,
        workspace(call.ask("Xcoosort_bufferSizeExt", *arguments)),
    )
    call.check(order, expected)


@pytest.mark.parametrize(("name", "shape"), [("Xcsrsort", (2, 4)), ("Xcscsort", (4, 2))])
def test_compressed_indices_sort(call, general, name, shape):
    pattern, order = (integers([0, 2, 3]), integers([3, 1, 0])), integers([0, 1, 2])
    buffer = workspace(call.ask(f"{name}_bufferSizeExt", *shape, 3, *pattern))
    call(name, *shape, 3, general, *pattern, order, buffer)
    call.check(pattern[1], [1, 3, 0])
    call.check(order, [1, 0, 2])


@precisions()
def test_sorting_with_values_can_be_undone(call, general):
    values, info = vector(call.random(3)), sp.cusparseCreateCsru2csrInfo()
    stored = values, integers([0, 2, 3]), integers([3, 1, 0]), info
    buffer = workspace(call.ask("?csru2csr_bufferSizeExt", 2, 4, 3, *stored))
    call("?csru2csr", 2, 4, 3, general, *stored, buffer)
    call.check(values, values.values[[1, 0, 2]])
    call("?csr2csru", 2, 4, 3, general, *stored, buffer)
    sp.cusparseDestroyCsru2csrInfo(info)
    call.check(values, values.values)


@both_modes
def test_compression_drops_small_entries(call, general):
    a, tolerance = call.sparse(5, 7), call.by_value(0.5)
    a = a if call.complex else abs(a)  # large negative entries are refused
    stored, counts, place = scipy.sparse.csr_matrix(a), integers(5), call.place("i4")
    total = call("?nnz_compress", 5, general, *loose(stored)[:2], counts, place, tolerance)
    kept = room(call, integers(6), call.result(total, place))
    given, found = ([parts[at] for at in (0, 2, 1)] for parts in (arrays(stored), kept))
    call("?csr2csr_compress", 5, 7, general, *given, stored.nnz, counts, *found, tolerance)
    call.check_stored(kept, a * (abs(a) > 0.5))


@precisions("SD")
def test_compression_refuses_to_lose_a_negative_entry(call, general):
    def compress(tolerance):
        a = scipy.sparse.csr_matrix(np.array([[1, -0.1, 3]], call.dtype))
        (values, offsets, indices), counts = arrays(a), integers(1)
        total = call.ask("?nnz_compress", 1, general, values, offsets, counts, None, tolerance)
        kept = call.zeros(total), integers(total), integers(2)
        given = values, indices, offsets, 3, counts
        call.ask("?csr2csr_compress", 1, 3, general, *given, *kept, tolerance)
        return kept[0]

    with pytest.raises(ValueError, match="would lose the entries below"):
        compress(0.05)
    call.check(compress(0.1), [1, 3])


@precisions("SD", ("host", "device"))
@pytest.mark.parametrize("source", ["Dense", "Csr"])
@pytest.mark.parametrize("by", ["", "ByPercentage"])
def test_pruning_drops_small_entries(call, general, source, by):
    a, offsets, place = call.random(4, 5), integers(5), call.place("i4")
    given = (
        (matrix(a), 6) if source == "Dense" else (20, general, *arrays(scipy.sparse.csr_matrix(a)))
    )
    limit = float(np.median(abs(a)))
    head = 4, 5, *given, 50.0 if by else call.factor(limit), general
    name, info = f"?prune{source}2csr", [sp.cusparseCreatePruneInfo()] if by else []
    buffer = workspace(call.ask(f"{name}{by}_bufferSizeExt", *head, None, offsets, None, *info))
    total = call(f"{name}Nnz{by}", *head, offsets, place, *info, buffer)
    kept = room(call, offsets, call.result(total, place))
    call(f"{name}{by}", *head, *kept, *info, buffer)
    for each in info:
        sp.cusparseDestroyPruneInfo(each)
    call.check_stored(kept, a * (abs(a) > limit))
