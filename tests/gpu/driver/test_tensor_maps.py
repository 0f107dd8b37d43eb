"""A kernel loads through each map, which shows what CUDA encoded."""

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu.driver.support import download, launch, poisoned, require, upload

LOAD = r"""struct alignas(128) Map { char bytes[128]; };
extern "C" __global__ void load(unsigned *out, const __grid_constant__ Map map, int x, int y) {
    __shared__ alignas(128) unsigned box[32];
    __shared__ alignas(8) unsigned long long barrier;
    unsigned to = __cvta_generic_to_shared(box), done = __cvta_generic_to_shared(&barrier);
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" :: "r"(done) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" :: "r"(done) : "memory");
    asm volatile(COPY :: "r"(to), "l"(&map), "r"(x), "r"(y), "r"(done), "r"(0), "h"((short)0)
                 : "memory");
    // Bounded, so that a wrong map fails the test and does not hang it.
    for (unsigned tries = 0, ready = 0; !ready && tries < 100000; tries++)
        asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0;"
                     "selp.u32 %0, 1, 0, p; }" : "=r"(ready) : "r"(done) : "memory");
    for (int i = 0; i < 32; i++) out[i] = box[i];
}"""
COPY = "cp.async.bulk.tensor.{}.shared::cluster.global.{}.mbarrier::complete_tx::bytes [%0], {};"
TILED = COPY.format("2d", "tile", "[%1, {%2, %3}], [%4]")
IM2COL = COPY.format("3d", "im2col", "[%1, {%2, %3, %5}], [%4], {%6}")
TYPE = cu.CU_TENSOR_MAP_DATA_TYPE_UINT32
PLAIN = {
    "interleave": cu.CU_TENSOR_MAP_INTERLEAVE_NONE,
    "swizzle": cu.CU_TENSOR_MAP_SWIZZLE_NONE,
    "l2Promotion": cu.CU_TENSOR_MAP_L2_PROMOTION_NONE,
    "oobFill": cu.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
}
MATRIX = np.arange(1, 1 + 16 * 32, dtype=np.uint32).reshape(16, 32)


@pytest.fixture
def load(kernel):
    require("TENSOR_MAP_ACCESS_SUPPORTED")

    def load(copy, tensor_map, x, y):
        out, function = poisoned(128), kernel(f'#define COPY "{copy}"\n{LOAD}', "load")
        launch(function, out, tensor_map, np.int32(x), np.int32(y))
        return download(out, np.uint32).reshape(4, 8)

    return load


def test_a_tiled_map_loads_its_box_and_follows_a_new_address(load):
    tiled = cu.cuTensorMapEncodeTiled(
        TYPE, upload(MATRIX), [24, 16], [128], [8, 4], [1, 1], **PLAIN
    )
    assert (load(TILED, tiled, 8, 3) == MATRIX[3:7, 8:16]).all()
    assert (load(TILED, tiled, 20, 3) == np.pad(MATRIX[3:7, 20:24], [(0, 0), (0, 4)])).all()
    cu.cuTensorMapReplaceAddress(tiled, upload(2 * MATRIX))
    assert (load(TILED, tiled, 8, 3) == 2 * MATRIX[3:7, 8:16]).all()


def test_an_im2col_map_loads_pixels_from_its_padding_on(load):
    columns = cu.cuTensorMapEncodeIm2col(
        TYPE, upload(MATRIX), [32, 16, 1], [128, 2048], [-1], [0], 8, 4, [1, 1, 1], **PLAIN
    )
    assert (load(IM2COL, columns, 8, -1) == np.pad(MATRIX[:3, 8:16], [(1, 0), (0, 0)])).all()


def test_a_wide_im2col_map_holds_its_address_and_sizes():
    # Only compute capability 10.0 can load through one.
    require("TENSOR_MAP_ACCESS_SUPPORTED")
    memory, layout = upload(MATRIX), PLAIN | {"swizzle": cu.CU_TENSOR_MAP_SWIZZLE_128B}

    def encode(width, channels=32):
        shape = [32, width, 1], [128, 2048], 0, 0, channels, 4, [1, 1, 1]
        mode = cu.CU_TENSOR_MAP_IM2COL_WIDE_MODE_W
        return cu.cuTensorMapEncodeIm2colWide(TYPE, memory, *shape, mode=mode, **layout)

    assert np.uint64(memory.address).tobytes() in bytes(encode(16))
    assert encode(16) == encode(16) != encode(8)
    with pytest.raises(cu.InvalidValueError):
        encode(16, channels=257)


def test_a_map_of_rank_one_has_no_strides(load):
    line = cu.cuTensorMapEncodeTiled(TYPE, upload(MATRIX), [MATRIX.size], [], [32], [1], **PLAIN)
    copy = COPY.format("1d", "tile", "[%1, {%2}], [%4]")
    assert (load(copy, line, 8, 0).ravel() == MATRIX.ravel()[8:40]).all()
