"""The rules that read arrays of integers, given those as a wrapper converts them."""

from itertools import count, islice

import pytest

from cubind import _support as _s
from cubind import cudnn, cufft
from cubind._support.rules import cublas as cublas_rules
from cubind._support.rules import cudnn as cudnn_rules
from cubind._support.rules import cufft as cufft_rules
from cubind._support.rules.extents import tensor_fits

_addresses = count(1 << 20, 256)
WIDTHS = pytest.mark.parametrize("kind", [_s.INT32, _s.INT64], ids=["32 bits", "64 bits"])


def converted(values, kind=_s.INT32):
    return _s.array(kind, values, "x", nullable=True)


@WIDTHS
def test_each_matrix_of_a_group_has_the_group_s_shape(kind):
    rows, columns, lds, sizes = (converted(v, kind) for v in ([2, 3], [4, 5], [6, 7], [1, 2]))
    assert cublas_rules.grouped_count(sizes) == 3
    assert list(cublas_rules.grouped_matrices(None, rows, columns, lds, sizes)) == [20, 31, 31]
    transposed = cublas_rules.grouped_matrices(converted([0, 1]), rows, columns, lds, sizes)
    assert list(transposed) == [20, 19, 19]


def test_a_group_that_is_too_large_is_not_spelled_out():
    one, huge = converted([1], _s.INT64), converted([1 << 60], _s.INT64)
    assert list(islice(cublas_rules.grouped_matrices(None, one, one, one, huge), 2)) == [1, 1]


@WIDTHS
@pytest.mark.parametrize(("embed", "extents"), [(None, [96, 60]), ([4, 10], [238, 235])])
def test_a_plan_for_many_transforms_knows_both_extents(kind, embed, extents):
    plan, side = cufft.cufftHandle(next(_addresses)), (converted(embed, kind), 1, 100)
    cufft_rules.fft_planned_many(plan, cufft.CUFFT_R2C, 3, converted([4, 8], kind), *side, *side)
    assert [cufft_rules.fft_extent(plan, which) for which in (0, 1)] == extents


@pytest.mark.parametrize(("packed", "extent"), [(True, 50), (False, 80)])
def test_recurrent_data_has_room_for_every_step(packed, extent):
    data = cudnn.cudnnRNNDataDescriptor_t(next(_addresses))
    cudnn_rules.dnn_steps_described(data, cudnn.CUDNN_DATA_FLOAT, packed, 4, 10, converted([4, 1]))
    assert (cudnn_rules.dnn_extent(data), cudnn_rules.dnn_sequences(data)) == (extent, 2)


def test_a_tensor_map_has_to_fit_its_memory():
    shape, strides = converted([64, 3], _s.UINT64), converted([512], _s.UINT64)
    tensor_fits(_s.CUdeviceptr(1 << 40, 1088), 0, 0, shape, strides, "f")
    with pytest.raises(ValueError, match="has 1087 bytes, but the call needs 1088"):
        tensor_fits(_s.CUdeviceptr(1 << 40, 1087), 0, 0, shape, strides, "f")
