"""How many elements cuBLAS touches, and what type its scalars have.

`trans` is a `cublasOperation_t`, and `side` a `cublasSideMode_t`, in which the left is zero.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from numbers import Complex
from typing import Any

from cubind._support.core.blocks import Block
from cubind._support.core.handles import Handle
from cubind._support.core.layout import Layout
from cubind._support.core.pointers import Pointer
from cubind._support.memory.shapes import LayoutCheck, stays_inside, untold_strides
from cubind._support.rules.math import data_type, integers, matrix, op_matrix, repeated, vector
from cubind._support.values.callbacks import Callback

_SCALES = {
    **dict.fromkeys((64, 65), "f2"),
    **dict.fromkeys((68, 69, 74, 75, 77, 78), "f4"),
    **dict.fromkeys((70, 71, 79), "f8"),
    **dict.fromkeys((72, 73), "i4"),
}
_COMPLEX_SCALES = {"f4": "c8", "f8": "c16"}
_loggers: list[Callback] = []


def gemm_scale(compute_type: int, result_type: int) -> str | None:
    """The type of `alpha` and `beta`: the compute type's, and complex if the result is."""
    real = _SCALES.get(compute_type)
    return _COMPLEX_SCALES.get(real or "") if data_type(result_type) in ("c8", "c16") else real


def vector_bytes(n: int, step: int, size: int) -> int:
    return vector(n, step) * size


def matrix_bytes(rows: int, columns: int, ld: int, size: int) -> int:
    return matrix(rows, columns, ld) * size


def _require_copied(rows: int, columns: int, ld: int, size: int, given: Layout, where: str) -> None:
    """A copy that is invalid, or that passes the end of the array, is refused elsewhere."""
    if min(rows, columns, ld, size) > 0 and matrix_bytes(rows, columns, ld, size) <= given.span():
        if not stays_inside(given, size, (rows, size), (columns, ld * size)):
            raise untold_strides(given, where)


def copied_matrix(rows: int, columns: int, ld: int, size: int) -> LayoutCheck:
    """A copy has its own size of element, which need not be that of the array."""
    return partial(_require_copied, rows, columns, ld, size)


def copied_vector(n: int, step: int, size: int) -> LayoutCheck:
    return copied_matrix(1, n, abs(step), size)


def op_vector(trans: int, plain: int, transposed: int, step: int) -> int:
    """A vector whose length depends on whether the matrix is transposed, or is on the right."""
    return vector(transposed if trans else plain, step)


def band_matrix(below: int, above: int, columns: int, ld: int) -> int:
    return matrix(below + above + 1, columns, ld)


def packed_triangle(n: int) -> int:
    return n * (n + 1) // 2 if n > 0 else 0


def side_matrix(side: int, m: int, n: int, ld: int) -> int:
    """The square matrix to the left or the right of an `m` by `n` one."""
    return matrix(n, n, ld) if side else matrix(m, m, ld)


def reflector_scales(m: int, n: int) -> int:
    return min(m, n)


def least_squares_sides(m: int, n: int, sides: int, ld: int) -> int:
    """The right-hand sides, which the solutions overwrite."""
    return matrix(max(m, n), sides, ld)


def strided_matrices(trans: int, rows: int, columns: int, ld: int, stride: int, count: int) -> int:
    return repeated(op_matrix(trans, rows, columns, ld), stride, count)


def strided_vectors(
    trans: int, plain: int, transposed: int, step: int, stride: int, count: int
) -> int:
    return repeated(op_vector(trans, plain, transposed, step), stride, count)


def grouped_count(sizes: Block) -> int:
    return sum(integers(sizes))


def grouped_matrices(
    trans: Block | None, rows: Block, columns: Block, lds: Block, sizes: Block
) -> Iterator[int]:
    """The elements of every matrix of every group."""
    operations = [0] * sizes.count if trans is None else integers(trans)
    groups = zip(operations, *map(integers, (rows, columns, lds, sizes)), strict=False)
    return (op_matrix(*shape) for *shape, size in groups for _ in range(size))


def strides_go_forward(count: int, *arrays_and_strides: Any) -> None:
    """Refuse a batch that runs backwards, out of the memory whose extent is known."""
    *pairs, where = arrays_and_strides
    for array, stride in zip(pairs[::2], pairs[1::2], strict=True):
        if stride < 0 and count > 1 and array.nbytes is not None:
            raise ValueError(f"{where}: a stride of {stride} reaches before the start of its array")


def operands_given(alpha: Any, a: Pointer, beta: Any, b: Pointer, where: str) -> None:
    """A matrix may be missing only if its factor is zero, which in device mode cannot be seen."""
    for factor, array, name in ((alpha, a, "A"), (beta, b, "B")):
        if not array and isinstance(factor, Complex) and factor != 0:
            raise ValueError(f"{where}({name}) may be None only if its factor is zero")


def workspace_reset(handle: Handle) -> None:
    """Setting the stream also goes back to the default workspace."""
    handle._resource.forget("workspace")


def keep_logger(callback: Callback) -> None:
    """Keep it for good, since another thread may still be in it when it is replaced."""
    _loggers.append(callback)
