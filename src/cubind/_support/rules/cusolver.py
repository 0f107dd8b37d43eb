"""How many elements cuSOLVER touches. `side` is a `cublasSideMode_t`, in which the left is zero."""

from __future__ import annotations

from cubind._support.core.handles import Handle
from cubind._support.core.pointers import Pointer
from cubind._support.lifetime.descriptors import may_be_stale, setting
from cubind._support.rules.math import data_type, matrix
from cubind._support.rules.workspaces import buffer_given

_ALL, _SOME = b"AS"
_NO_VECTORS = 10  # CUSOLVER_EIG_COMP_N
_PRECISIONS = {1203: "f8", 1204: "f4", 1213: "c16", 1214: "c8"}


def la_off_diagonal(*lengths: int) -> int:
    return min(lengths) - 1


def la_stacked(rows: int, columns: int, ld: int, count: int) -> int:
    """Matrices that follow each other, `ld * columns` apart."""
    return matrix(rows, max(columns, 0) * count, ld)


def la_stacked_diagonals(m: int, n: int, count: int) -> int:
    return max(min(m, n), 0) * count


def la_swap_pivots(first: int, last: int, step: int) -> int:
    return first + (last - first) * abs(step) if last >= first else 0


def la_reflectors(side: int, m: int, n: int, k: int, ld: int) -> int:
    return matrix(n if side else m, k, ld)


def la_bidiagonal_scales(side: int, m: int, n: int, k: int) -> int:
    return min(n if side else m, k)


def la_tridiagonal_scales(side: int, m: int, n: int) -> int:
    return (n if side else m) - 1


def la_vectors(job: int, rows: int, columns: int, ld: int) -> int:
    """A matrix that is computed unless `job` is zero."""
    return matrix(rows, columns, ld) if job else 0


def la_tridiagonal_vectors(job: int, n: int, ld: int) -> int:
    return la_vectors(job != _NO_VECTORS, n, n, ld)


def la_singular_vectors(economy: int, rows: int, other: int, ld: int) -> int:
    return matrix(rows, min(rows, other) if economy else rows, ld)


def la_left_vectors(job: int, rows: int, other: int, ld: int) -> int:
    """`job` is one of LAPACK's letters, here and below."""
    return la_singular_vectors(job == _SOME, rows, other, ld) if job in (_ALL, _SOME) else 0


def la_right_vectors(job: int, m: int, n: int, ld: int) -> int:
    """They are stored as rows."""
    return la_vectors(job in (_ALL, _SOME), min(m, n) if job == _SOME else n, n, ld)


def la_vectors_given(
    left: Pointer, left_job: int, right: Pointer, right_job: int, where: str
) -> None:
    buffer_given(left, left_job in (_ALL, _SOME), right, right_job in (_ALL, _SOME), where)


def la_tridiagonal_vectors_given(vectors: Pointer, job: int, where: str) -> None:
    buffer_given(vectors, job != _NO_VECTORS, where)


def la_general_eigenvalues(kind: int, n: int) -> int:
    """A real array holds the real parts, and then the imaginary ones."""
    return n if data_type(kind) in ("c8", "c16") else 2 * n


def la_main_precision(parameters: Handle) -> str | None:
    return None if may_be_stale(parameters) else _PRECISIONS.get(setting(parameters, "precision"))


def la_not_empty(rows: int, columns: int, where: str) -> None:
    """For a function that fails an assertion, and so ends the process, on an empty matrix."""
    if rows == 0 or columns == 0:
        raise ValueError(f"{where} cannot take an empty matrix, but was given {rows} by {columns}")
