"""Turn Python numbers and lists into the elements of an array, without losing any of them."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from cubind._support.core.numbers import BFLOAT16
from cubind._support.memory.layouts import require_unmasked

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SOURCES = {"b": "biu", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc", "S": "SU", "U": "SU"}
"""For each kind of element, the kinds of values that can become one."""


def as_array(values: Any, dtype: np.dtype[Any] | None, where: str) -> NDArray[Any]:
    """Floating-point elements are rounded to the nearest. Any others are exact."""
    if "numpy.ma" in sys.modules:
        _require_no_masks(values, where)
    if dtype is None:
        return np.asarray(values)
    if dtype.names:
        return _records(values, dtype, where)
    if dtype.kind in "mM":
        return _times(values, dtype, where)
    found = np.asarray(values)
    if not found.size or found.dtype == dtype:
        return found.astype(dtype, copy=False)
    if found.dtype.kind in "fO" and dtype.kind in "iuf":
        # NumPy has no common integer type for -1 and 2**63, nor any for 2**64.
        exact = np.asarray(values, object)
        if _all_integers(exact):
            found = exact if dtype.kind != "f" else exact.astype(float)
    return _cast(found, dtype, where)


def _require_no_masks(values: Any, where: str) -> None:
    if isinstance(values, list | tuple):
        for value in values:
            _require_no_masks(value, where)
    else:
        require_unmasked(values, where)


def _cast(found: NDArray[Any], dtype: np.dtype[Any], where: str) -> NDArray[Any]:
    kind = dtype.kind
    if dtype.isbuiltin == 2:  # the small types of ml_dtypes
        kind = "f" if "float" in dtype.name else "i"
    integers = found.dtype.kind == "O" and kind in "iu" and _all_integers(found)
    if found.dtype.kind not in _SOURCES.get(kind, "") and not integers:
        raise TypeError(f"{where}: {found.dtype} values cannot be stored as {dtype} without loss")
    if dtype.name == "bfloat16":
        bits = [BFLOAT16.accept(value, where) for value in found.astype(float).flat]
        return np.array(bits, np.uint16).reshape(found.shape).view(dtype)
    try:
        with np.errstate(all="ignore"):
            result = found.astype(dtype)
    except OverflowError:
        raise OverflowError(f"{where}: an integer does not fit in {dtype}") from None
    if kind in "fc":
        lost = np.isfinite(found) & ~np.isfinite(result)
    elif kind in "SU":
        lost = result.astype(found.dtype) != found
    else:
        lost = result.astype(object) != found.astype(object)
    if np.any(lost):
        error = ValueError if kind in "SU" else OverflowError
        raise error(f"{where}: {found[lost].flat[0]} does not fit in {dtype}")
    return result


def _all_integers(found: NDArray[Any]) -> bool:
    return all(isinstance(value, int | np.integer) for value in found.flat)


def _records(values: Any, dtype: np.dtype[Any], where: str) -> NDArray[Any]:
    names = dtype.names or ()
    loose = np.array(values, [(name, object) for name in names])
    records = np.zeros(loose.shape, dtype)
    for name in names:
        field = as_array(loose[name].tolist(), dtype[name].base, f"{where}[{name!r}]")
        # One number stands for all the items of a field that is an array.
        records[name] = field.reshape(field.shape + (1,) * (records[name].ndim - field.ndim))
    return records


def _times(values: Any, dtype: np.dtype[Any], where: str) -> NDArray[Any]:
    result = np.asarray(values, dtype)
    if np.asarray(values).dtype.kind not in "iu":
        finest = np.asarray(values, f"{dtype.kind}8")
        if not np.array_equal(result, finest, equal_nan=True):
            raise ValueError(f"{where}: these times are too fine for {dtype}")
    return result
