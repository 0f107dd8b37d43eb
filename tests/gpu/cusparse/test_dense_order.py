"""A square matrix has the same shape in either order, so only its strides can tell."""

import cupy
import numpy as np
import pytest

from cubind import cusparse as sp
from tests.gpu.cusparse.operands import COLUMNS, ROWS, N, workspace


@pytest.mark.parametrize(("order", "right", "wrong"), [(COLUMNS, "F", "C"), (ROWS, "C", "F")])
def test_a_square_matrix_must_be_in_the_order_described(call, order, right, wrong):
    a, b, kind = call.dominant(4), call.random(4, 4), call.data_type
    turned, c = cupy.array(b, order=wrong), cupy.zeros((4, 4), order=right)
    for create in (sp.cusparseCreateDnMat, sp.cusparseCreateConstDnMat):
        with pytest.raises(ValueError, match="was described as"):
            create(4, 4, 4, turned, kind, order)
    mat_c = sp.cusparseCreateDnMat(4, 4, 4, c, kind, order)
    with pytest.raises(ValueError, match="was described as"):
        sp.cusparseDnMatSetValues(mat_c, turned)

    mat_b = sp.cusparseCreateDnMat(4, 4, 4, cupy.asarray(b.ravel(right)), kind, order)
    arguments = N, N, 1, call.sparse_matrix(a), mat_b, 0, mat_c, kind, 0
    call.ask("SpMM", *arguments, workspace(call.ask("SpMM_bufferSize", *arguments)))
    cupy.cuda.runtime.deviceSynchronize()
    np.testing.assert_allclose(c.get(), a @ b)
