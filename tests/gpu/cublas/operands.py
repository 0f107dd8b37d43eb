"""Call one precision of cuBLAS on arrays that are exactly as large as BLAS says they must be.

Each array lies among NaNs, so that a read or a write beyond it shows, and each call is first
made with every array one element short, which has to be refused.
"""

from itertools import product

import numpy as np
import pytest

from cubind import cublas
from cubind import driver as cu

TYPES = {"S": "f4", "D": "f8", "C": "c8", "Z": "c16"}
DATA_TYPES = {"f2": 2, "f4": 0, "f8": 1, "c8": 4, "c16": 5, "i1": 3, "i4": 10}
N, T, H = cublas.CUBLAS_OP_N, cublas.CUBLAS_OP_T, cublas.CUBLAS_OP_C
LOWER, UPPER = cublas.CUBLAS_FILL_MODE_LOWER, cublas.CUBLAS_FILL_MODE_UPPER
LEFT, RIGHT = cublas.CUBLAS_SIDE_LEFT, cublas.CUBLAS_SIDE_RIGHT
NON_UNIT = cublas.CUBLAS_DIAG_NON_UNIT

_MARGIN = 16


def variants(letters, widths=("", "_64")):
    """Run a test in these precisions, with both integer widths and both pointer modes."""
    cases = list(product(letters, widths, ("host", "device")))
    return pytest.mark.parametrize("blas", cases, ids=map("-".join, cases), indirect=True)


def op(trans, a):
    return a if trans == N else a.swapaxes(-1, -2) if trans == T else a.conj().swapaxes(-1, -2)


def triangle(uplo, a):
    return np.tril(a) if uplo == LOWER else np.triu(a)


class Operand:
    """`values` on the device, each at its `index` in a flat array."""

    def __init__(self, values, index, step=None, stride=None):
        self.values, self.index, self.step, self.stride = values, index + _MARGIN, step, stride
        self.length = int(index.max()) + 1
        filler = 77 if values.dtype.kind in "iu" else np.nan
        self.flat = np.full(self.length + 2 * _MARGIN, filler, values.dtype)
        self.flat[self.index] = values
        self.memory = cu.cuMemAlloc(self.flat.nbytes)
        cu.cuMemcpyHtoD(self.memory, self.flat)
        cu.cuCtxSynchronize()

    @property
    def __cuda_array_interface__(self):
        address = self.memory.address + _MARGIN * self.flat.itemsize
        return {
            "version": 3,
            "data": (address, False),
            "shape": (self.length,),
            "typestr": self.flat.dtype.str,
        }

    def read(self):
        cu.cuCtxSynchronize()
        flat = np.empty_like(self.flat)
        cu.cuMemcpyDtoH(flat, self.memory)
        others = np.ones(len(flat), bool)
        others[self.index] = False
        assert flat[others].tobytes() == self.flat[others].tobytes(), "wrote outside the operand"
        return flat[self.index]


def vector(values, step=1):
    """With a negative step, BLAS starts at the far end. Several rows make a strided batch."""
    index = np.arange(values.shape[-1]) * abs(step)
    return _operand(values, index[::-1] if step < 0 else index, step)


def matrix(values, padding=2):
    """Column-major. Three dimensions make a strided batch."""
    rows, columns = values.shape[-2:]
    ld = rows + padding
    return _operand(values, np.arange(rows)[:, None] + ld * np.arange(columns), ld)


def _operand(values, index, step):
    if values.ndim == index.ndim:
        return Operand(values, index, step)
    stride = int(index.max()) + 5
    return Operand(values, np.add.outer(stride * np.arange(len(values)), index), step, stride)


def banded(values, below, above):
    rows, columns = values.shape
    bands = np.zeros((below + above + 1, columns), values.dtype)
    for i, j in product(range(rows), range(columns)):
        if -above <= i - j <= below:
            bands[above + i - j, j] = values[i, j]
    return matrix(bands)


def pack(uplo, values):
    """Return a triangle column by column."""
    return values.T[triangle(uplo, np.ones(values.shape, bool)).T]


class Blas:
    def __init__(self, handle, letter, suffix, mode):
        self.handle, self.letter, self.suffix = handle, letter, suffix
        self.dtype, self.on_device = np.dtype(TYPES[letter]), mode == "device"
        self.real = self.dtype.type().real.dtype
        self.complex = self.dtype.kind == "c"
        self.data_type = DATA_TYPES[TYPES[letter]]
        self.real_type = DATA_TYPES[self.real.str[1:]]
        self.alpha, self.beta = (0.75 - 0.5j, -1.25 + 0.25j) if self.complex else (0.75, -1.25)
        self._generator = np.random.default_rng(7)
        cublas.cublasSetPointerMode(handle, int(self.on_device))

    def random(self, *shape):
        parts = self._generator.uniform(-1, 1, (2, *shape))
        return (parts[0] + 1j * parts[1] if self.complex else parts[0]).astype(self.dtype)

    def regular(self, *shape):
        """Return well-conditioned square matrices."""
        return self.random(*shape) + 4 * np.eye(shape[-1], dtype=self.dtype)

    def factor(self, value, dtype=None):
        """Return a number, or a list of them, as the pointer mode wants it."""
        if not self.on_device:
            return value
        return vector(np.array(value, dtype or self.dtype, ndmin=1))

    def factors(self):
        return self.factor(self.alpha), self.factor(self.beta)

    def place(self, dtype=None, count=1):
        """Return the argument for a result."""
        return vector(np.zeros(count, dtype or self.dtype)) if self.on_device else None

    def result(self, returned, place):
        if not self.on_device:
            return returned
        assert returned is None
        return place.read().squeeze()

    def __call__(self, name, *arguments):
        """Call a function, in whose name `?` stands for the letter of the precision."""
        function = getattr(cublas, f"cublas{name.replace('?', self.letter)}{self.suffix}")
        for argument in arguments:
            operand = argument[-1] if isinstance(argument, list) else argument
            if isinstance(operand, Operand):
                operand.length -= 1
                with pytest.raises(ValueError, match="but the call needs"):
                    function(self.handle, *arguments)
                operand.length += 1
        return function(self.handle, *arguments)

    def check(self, found, expected):
        if isinstance(found, list) and isinstance(found[0], Operand):
            found = [operand.read() for operand in found]
        found = found.read() if isinstance(found, Operand) else found
        tolerance = 200 * np.finfo(self.real).eps
        np.testing.assert_allclose(found, expected, tolerance, tolerance, equal_nan=False)
