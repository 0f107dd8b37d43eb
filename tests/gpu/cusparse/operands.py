"""Call one precision of cuSPARSE or cuSOLVER on operands as exact as those of the cuBLAS tests."""

import inspect
from itertools import product

import numpy as np
import pytest
import scipy.sparse

from cubind import cusparse as sp
from cubind import driver as cu
from tests.gpu.cublas.operands import DATA_TYPES, TYPES, Blas, Operand, matrix, vector
from tests.math.test_workspaces import is_workspace

INDEX_TYPES = {"i4": sp.CUSPARSE_INDEX_32I, "i8": sp.CUSPARSE_INDEX_64I}
COLUMNS, ROWS = sp.CUSPARSE_ORDER_COL, sp.CUSPARSE_ORDER_ROW
N, T, H = sp.cusparseOperation_t

COUNTED_IN_ELEMENTS = {"work": "lwork", "d_work": "lwork", "Work": "Lwork", "Workspace": "Lwork"}
SIZES = COUNTED_IN_ELEMENTS | {f"externalBuffer{n}": f"bufferSize{n}" for n in range(1, 6)}
SIZES |= {f"bufferOn{side}": f"workspaceInBytesOn{side}" for side in ("Device", "Host")}
SIZES |= {"dWorkspace": "lwork_bytes"}
"""The parameter that tells a call the size of each workspace, where it has one."""


def precisions(letters="SDCZ", modes=("host",)):
    cases = list(product(letters, modes))
    return pytest.mark.parametrize("call", cases, ids=map("-".join, cases), indirect=True)


both_modes = precisions(modes=("host", "device"))


def workspace(nbytes):
    return cu.cuMemAlloc(nbytes) if nbytes else None


def first_bytes(buffer, nbytes):
    if isinstance(buffer, bytearray):
        return memoryview(buffer)[:nbytes]
    return cu.CUdeviceptr(buffer.address, nbytes)


def integers(values, dtype="i4"):
    return vector(np.zeros(values, dtype) if isinstance(values, int) else np.array(values, dtype))


def unmeasured(*operands):
    """Mark operands whose length the call is not told."""
    for operand in operands:
        operand.measured = False
    return operands


def arrays(compressed):
    """Return the values, offsets and indices of a SciPy matrix, as the older functions go."""
    return (
        vector(compressed.data.ravel()),
        integers(compressed.indptr),
        integers(compressed.indices),
    )


class Caller(Blas):
    """`?` in a name is the letter of the precision, and `[a|b]` is for real or complex numbers."""

    def __init__(self, module, prefix, handle, letter, mode):
        self.module, self.prefix, self.handle, self.letter = module, prefix, handle, letter
        self.dtype, self.on_device = np.dtype(TYPES[letter]), mode == "device"
        self.real, self.complex = np.finfo(self.dtype).dtype, letter in "CZ"
        self.data_type, self.real_type = DATA_TYPES[TYPES[letter]], DATA_TYPES[self.real.str[1:]]
        self.alpha, self.beta = (0.5 + 0.25j, -1.5j) if self.complex else (0.5, -1.5)
        self._generator = np.random.default_rng(11)

    def function(self, name):
        if name.startswith("["):
            choices, rest = name[1:].split("]")
            name = f"?{choices.split('|')[self.complex]}{rest}"
        return getattr(self.module, self.prefix + name.replace("?", self.letter))

    def ask(self, name, *arguments):
        return self.function(name)(self.handle, *arguments)

    def check_workspaces(self, name, arguments):
        """Each workspace is as large as its query says, so one element less must be refused."""
        function = self.function(name)
        names = list(inspect.signature(function).parameters)[1:]
        given = dict(zip(names, arguments, strict=False))
        for parameter in filter(is_workspace, given):
            buffer = given[parameter]
            size_name = SIZES.get(parameter) if SIZES.get(parameter) in given else None
            if buffer is None or (size_name and not given[size_name]):
                continue
            unit = self.dtype.itemsize if parameter in COUNTED_IN_ELEMENTS else 1
            nbytes = len(buffer) if isinstance(buffer, bytearray) else buffer.nbytes
            short = {parameter: first_bytes(buffer, nbytes - unit)}
            attempts = [short]
            if size_name:
                smaller = {size_name: given[size_name] - 1}
                attempts += [smaller, short | smaller]
            if parameter in ("bufferOnDevice", "bufferOnHost"):
                attempts.append({parameter: None, size_name: 0})
            for changes in attempts:
                with pytest.raises(ValueError, match="but the call needs"):
                    function(self.handle, **given | changes)

    def __call__(self, name, *arguments, exact_workspaces=True):
        """Each operand is refused if it is one element short, and not written beyond its end."""
        if exact_workspaces:
            self.check_workspaces(name, arguments)
        operands = [a[-1] if isinstance(a, list) else a for a in arguments]
        operands = [operand for operand in operands if isinstance(operand, Operand)]
        for operand in operands:
            if getattr(operand, "measured", True):
                operand.length -= 1
                with pytest.raises(ValueError, match="but the call needs"):
                    self.ask(name, *arguments)
                operand.length += 1
        result = self.ask(name, *arguments)
        for operand in operands:
            operand.read()
        return result

    def check(self, found, expected):
        found = found.read() if isinstance(found, Operand) else found
        tolerance = 2000 * np.finfo(self.real).eps
        np.testing.assert_allclose(found, expected, tolerance, tolerance, equal_nan=False)

    def zeros(self, *shape, real=False):
        values = np.zeros(shape, self.real if real else self.dtype)
        return vector(values) if len(shape) == 1 else matrix(values)

    def by_value(self, number, always_complex=False):
        """Return a number as a parameter of the precision's type takes it."""
        if not (self.complex or always_complex):
            return number
        kind = self.module.cuComplex if self.letter in "SC" else self.module.cuDoubleComplex
        return kind(x=number.real, y=number.imag)

    def sparse(self, rows, columns):
        """Return a dense array, of which about half is zero."""
        return self.random(rows, columns) * (self._generator.random((rows, columns)) < 0.5)

    def dominant(self, n):
        """Return a sparse, Hermitian and positive definite matrix."""
        half = self.sparse(n, n) / 2
        return half + half.conj().T + n * np.eye(n, dtype=self.dtype)

    def dense_vector(self, values, const=""):
        operand = vector(values)
        return self.function(f"Create{const}DnVec")(len(values), operand, self.data_type), operand

    def dense_matrix(self, values, order=COLUMNS, const=""):
        """The operand holds the transpose if the order is by rows."""
        operand = matrix(values if order == COLUMNS else values.T)
        create = self.function(f"Create{const}DnMat")
        return create(*values.shape, operand.step, operand, self.data_type, order), operand

    def sparse_matrix(self, values, form="Csr", index="i4", const=""):
        """Return a descriptor, which alone keeps its arrays alive."""
        stored = getattr(scipy.sparse, f"{form.lower()}_matrix")(values)
        pair = (stored.row, stored.col) if form == "Coo" else (stored.indptr, stored.indices)
        types = [INDEX_TYPES[index]] * (1 if form == "Coo" else 2)
        operands = *(integers(part, index) for part in pair), vector(stored.data)
        create = self.function(f"Create{const}{form}")
        return create(*values.shape, stored.nnz, *operands, *types, 0, self.data_type)

    def empty_matrix(self, rows, columns):
        """Return a CSR descriptor that has only its offsets, and those."""
        offsets, index = integers(rows + 1), INDEX_TYPES["i4"]
        arguments = rows, columns, 0, offsets, None, None, index, index, 0, self.data_type
        return sp.cusparseCreateCsr(*arguments), offsets

    def give_arrays(self, descriptor, offsets):
        """Complete such a descriptor. Return its arrays in the order of `arrays`."""
        nnz = sp.cusparseSpMatGetSize(descriptor).nnz
        values, indices = self.zeros(nnz), integers(nnz)
        sp.cusparseCsrSetPointers(descriptor, offsets, indices, values)
        return values, offsets, indices

    def check_stored(self, operands, expected, form="csr", block=()):
        values, offsets, indices = (operand.read() for operand in operands)
        parts = values.reshape(-1, *block), indices, offsets
        self.check(
            getattr(scipy.sparse, f"{form}_matrix")(parts, expected.shape).toarray(), expected
        )
