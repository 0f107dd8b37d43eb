"""What cuSPARSE's descriptors say about their arrays, and how many elements its calls touch.

A descriptor's arrays, batch and number of non-zeros can change in any order, so they are checked
against each other when it is next used.
"""

from __future__ import annotations

import struct
from functools import partial
from math import prod
from typing import Any

from cubind import _facts
from cubind._support.core.blocks import Block
from cubind._support.core.driver import calls, cuda, query
from cubind._support.core.handles import Handle, keep
from cubind._support.core.layout import Layout
from cubind._support.core.pointers import Pointer
from cubind._support.lifetime.descriptors import bindings_of, may_be_stale, remember, setting
from cubind._support.lifetime.streams import is_capturing
from cubind._support.memory.shapes import Axes, LayoutCheck, require_no_untold_gaps
from cubind._support.memory.typestrs import item_size
from cubind._support.rules.math import data_type, op_matrix, repeated
from cubind._support.rules.workspaces import require_workspace, scratch_handle

_SLOTS = "offsets or row indices", "indices", "values"
"""Every descriptor has the last, or the last two, or all three of these arrays."""
_VALUES = 2
_INDEX_TYPES = {1: "u2", 2: "i4", 3: "i8"}
_ROW_MAJOR = 2
_WIDENED = {2: "f4", 14: "f4", 6: "c8", 15: "c8"}
"""Data types of 16 bits compute in 32."""
_UPDATE_DIAGONAL = 1
_ESTIMATED = 4, 5  # CUSPARSE_SPGEMM_ALG2 and CUSPARSE_SPGEMM_ALG3


def sp_index(member: int) -> str | None:
    """The element type that a `cusparseIndexType_t` names."""
    return _INDEX_TYPES.get(member)


def sp_product(*factors: int) -> int:
    return prod(factors) if min(factors) > 0 else 0


def sp_offsets(length: int, block: int = 1) -> int:
    """One offset for each row, block or slice, and one for the end."""
    return -(-length // block) + 1 if length > 0 and block > 0 else 0


def sp_split_offsets(blocks: int, old_block: int, new_block: int) -> int:
    return sp_offsets(sp_product(blocks, old_block), new_block)


def sp_blocks(rows: int, columns: int, block: int) -> int:
    return sp_product(rows // block, columns // block) if block > 0 else 0


def sp_block_matrix(operation: int, blocks: int, block: int, columns: int, ld: int) -> int:
    return op_matrix(operation, sp_product(blocks, block), columns, ld)


def sp_dense_matrix(order: int, rows: int, columns: int, ld: int) -> int:
    return op_matrix(order == _ROW_MAJOR, rows, columns, ld)


def _require_order(order: int, rows: int, columns: int, ld: int, given: Layout, where: str) -> None:
    if tuple(given.shape) == (rows, columns):
        Axes((rows, columns), (ld, 1) if order == _ROW_MAJOR else (1, ld))(given, where)
    else:
        require_no_untold_gaps((ld,), given, where)


def sp_dense_layout(order: int, rows: int, columns: int, ld: int) -> LayoutCheck:
    return partial(_require_order, order, rows, columns, ld)


def _any_layout(given: Layout, where: str) -> None:
    pass


class _Storage:
    """Lists have an item for each of `_SLOTS`."""

    def __init__(self, elements: list[str | None], counts: list[int]) -> None:
        self.elements, self.counts = elements, counts
        self.arrays: list[Pointer | None] = [None] * 3
        self.batch, self.strides = 1, [0] * 3
        self.per_nonzero: tuple[int, ...] = ()
        """The slots that follow the number of non-zeros, where a call can change that."""
        self.layout: LayoutCheck = _any_layout
        self.complete = False
        """Whether all the arrays were found to be there and large enough."""

    def check(self, needs_all: bool, where: str) -> None:
        for slot, array in enumerate(self.arrays):
            count = repeated(self.counts[slot], self.strides[slot], self.batch)
            named = f"{where}'s array of {_SLOTS[slot]}"
            if array:
                array._require(count * item_size(self.elements[slot]), named)
            elif count and needs_all:
                raise ValueError(f"{named} is None, but the call needs {count} element(s)")
        self.complete = needs_all


def _storage(descriptor: Handle) -> _Storage | None:
    return None if may_be_stale(descriptor) else setting(descriptor, "storage")


def _describe(descriptor: Handle, *slots: tuple[Pointer, str | None, int]) -> _Storage:
    absent = 3 - len(slots)
    arrays, elements, counts = zip(*slots, strict=True)
    storage = _Storage([*[None] * absent, *elements], [*[0] * absent, *counts])
    remember(descriptor, "storage", storage)
    sp_pointers_set(descriptor, *arrays)
    return storage


def sp_pointers_set(descriptor: Handle, *arrays: Pointer) -> None:
    """Keep each array in a slot of its own, so that replacing the values lets only those go."""
    storage = _storage(descriptor)
    for slot, array in enumerate(arrays, 3 - len(arrays)):
        keep(descriptor, _SLOTS[slot], array, replaces=True)
        if storage:
            storage.arrays[slot], storage.complete = array, False


def sp_dense_vector_made(descriptor: Handle, size: int, values: Pointer, kind: int) -> None:
    _describe(descriptor, (values, data_type(kind), size))


def sp_dense_matrix_made(
    descriptor: Handle, order: int, rows: int, columns: int, ld: int, values: Pointer, kind: int
) -> None:
    shape = order, rows, columns, ld
    storage = _describe(descriptor, (values, data_type(kind), sp_dense_matrix(*shape)))
    storage.layout = sp_dense_layout(*shape)


def sp_vector_made(
    descriptor: Handle, nnz: int, indices: Pointer, index: int, values: Pointer, kind: int
) -> None:
    _describe(descriptor, (indices, sp_index(index), nnz), (values, data_type(kind), nnz))


def sp_coordinates_made(
    descriptor: Handle,
    nnz: int,
    rows: Pointer,
    columns: Pointer,
    index: int,
    values: Pointer,
    kind: int,
) -> None:
    indices = [(array, sp_index(index), nnz) for array in (rows, columns)]
    _describe(descriptor, *indices, (values, data_type(kind), nnz)).per_nonzero = 0, 1, 2


def sp_compressed_made(
    descriptor: Handle,
    length: int,
    per_offset: int,
    stored: int,
    offsets: Pointer,
    offset: int,
    indices: Pointer,
    index: int,
    values: Pointer,
    kind: int,
    *block: int,
) -> None:
    """CSR, CSC, BSR and sliced ELL. `block` multiplies the number of values."""
    storage = _describe(
        descriptor,
        (offsets, sp_index(offset), sp_offsets(length, per_offset)),
        (indices, sp_index(index), stored),
        (values, data_type(kind), sp_product(stored, *block)),
    )
    storage.per_nonzero = () if block else (1, 2)


def sp_blocked_ell_made(
    descriptor: Handle,
    rows: int,
    columns: int,
    block: int,
    indices: Pointer,
    index: int,
    values: Pointer,
    kind: int,
) -> None:
    _describe(
        descriptor,
        (indices, sp_index(index), sp_blocks(rows, columns, block)),
        (values, data_type(kind), sp_product(rows, columns)),
    )


def sp_batch_set(descriptor: Handle, count: int, *strides: int) -> None:
    """The last stride also serves the slots that have none."""
    if storage := _storage(descriptor):
        storage.strides = [*strides, *strides[-1:] * (3 - len(strides))]
        storage.batch, storage.complete = count, False


def sp_counted(matrix: Handle) -> None:
    """Follow a call that has found the number of non-zeros of its result."""
    if storage := _storage(matrix):
        nnz = bindings_of(matrix).cusparseSpMatGetSize(matrix).nnz
        for slot in storage.per_nonzero:
            storage.counts[slot], storage.complete = nnz, False


def sp_element(descriptor: Handle, slot: int) -> str | None:
    storage = _storage(descriptor)
    return storage.elements[slot] if storage else None


def sp_layout(descriptor: Handle) -> LayoutCheck:
    storage = _storage(descriptor)
    return storage.layout if storage else _any_layout


def sp_vector_scale(vector: Handle) -> str | None:
    """The type of the scalars of a call that has no compute type."""
    kind = bindings_of(vector).cusparseConstDnVecGet(vector).valueType
    return _WIDENED.get(kind) or data_type(kind)


def _check(descriptors: list[Handle], needs_all: bool, where: str) -> None:
    for descriptor in descriptors:
        if (storage := _storage(descriptor)) and not storage.complete:
            storage.check(needs_all, f"{where}: a {type(descriptor).__name__}")


def sp_prepares(*descriptors: Any) -> None:
    """Check the operands of an early stage, which may still lack arrays."""
    _check([*descriptors[:-1]], False, descriptors[-1])


def sp_reads(*descriptors: Any) -> None:
    _check([*descriptors[:-1]], True, descriptors[-1])


def sp_writes(*descriptors: Any) -> None:
    sp_reads(*descriptors)
    for storage in filter(None, map(_storage, descriptors[:-1])):
        if getattr(storage.arrays[_VALUES], "_readonly", False):
            raise TypeError(f"{descriptors[-1]} writes to a descriptor whose values are read-only")


def sp_analysed(analysis: Handle, matrix: Handle) -> None:
    storage = _storage(matrix)
    size = bindings_of(matrix).cusparseSpMatGetSize(matrix)
    remember(analysis, "matrix", (storage and storage.elements[_VALUES], size.rows, size.nnz))


def sp_solve_fits(analysis: Handle, *arguments: Any) -> None:
    """SpSM solves in the buffer of its analysis, and needs more of it for more columns."""
    *operands, where = arguments
    buffer, release = setting(analysis, "buffer"), analysis._resource.release
    if buffer is None or release is None or may_be_stale(analysis):
        return
    spare = type(analysis)(scratch_handle(release.library, "cusparseSpSM_createDescr"))
    needed = bindings_of(analysis).cusparseSpSM_bufferSize(*operands, spare)
    require_workspace(buffer, needed, f"{where}(spsmDescr)")


def sp_update_element(analysis: Handle) -> str | None:
    element: str | None = setting(analysis, "matrix", (None,))[0]
    return element


def sp_update_count(analysis: Handle, part: int) -> int:
    _, rows, nnz = setting(analysis, "matrix", (None, 0, 0))
    return int(rows if part == _UPDATE_DIAGONAL else nnz)


def sp_buffers_kept(product: Handle, *numbers_and_buffers: Any) -> None:
    """Keep SpGEMM's numbered buffers, and let those given as null go. A query has no buffers."""
    numbers, buffers = numbers_and_buffers[::2], numbers_and_buffers[1::2]
    if any(buffers):
        for number, buffer in zip(numbers, buffers, strict=True):
            keep(product, number, *filter(None, [buffer]), replaces=True)


def sp_estimate_met(
    buffer: Pointer, size: int, algorithm: int, product: Handle, where: str
) -> None:
    """Check the buffer of SpGEMM's computation, for the algorithms that estimate it first.

    For the others the query gives only an upper bound, and the library tries any smaller buffer.
    """
    if buffer and algorithm in _ESTIMATED and not may_be_stale(product):
        needed = setting(product, "buffer size", 0)
        require_workspace(buffer, needed, f"{where}(externalBuffer2)", told=size)


def sp_blocking_stream(handle: Handle, where: str) -> None:
    """Coloring does not wait for a non-blocking stream, and may then crash the process."""
    stream = setting(handle, "stream")
    if stream and query(calls.cuStreamGetFlags, stream.raw)[1] & _facts.CU_STREAM_NON_BLOCKING:
        raise ValueError(
            f"{where} is not safe on a non-blocking stream: "
            "give the handle the default stream, or one created without flags"
        )


def sp_no_negatives_kept(
    handle: Handle, values: Pointer, count: int, size: int, tolerance: float, where: str
) -> None:
    """Compression counts real entries by magnitude, but then copies only the positive ones.

    That leaves part of its result unwritten. Only the values show whether it would happen, so
    they are read back, which is not possible during a capture.
    """
    stream = setting(handle, "stream")
    address = stream.raw if stream else 0
    if count <= 0 or (address and is_capturing(address)):
        return
    copy = Block(count * size)
    status = calls.cuMemcpyAsync(copy.address, values.raw, count * size, address)
    if status := status or calls.cuStreamSynchronize(address):
        raise cuda.library.error(status, where)
    code = "f" if size == 4 else "d"
    (tolerance,) = struct.unpack(code, struct.pack(code, tolerance))  # rounded as the call gets it
    if any(number < -tolerance for (number,) in struct.iter_unpack(code, copy.data)):
        raise ValueError(
            f"{where} would lose the entries below {-tolerance}, and leave part of its result "
            "unwritten: use pruneCsr2csr, which compares magnitudes"
        )
