import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cubind import driver as cu
from cubind.errors import ReleasedError

PAIR = np.dtype([("weight", "f8"), ("count", "i4")], align=True)


def test_repeated_launches_need_no_context_and_leave_none(dev, saxpy):
    x, y = dev.to_device(np.ones(4, "f4")), dev.zeros(4, "f4")
    for stream in (None, dev.stream()):
        for a in range(10):
            saxpy[1, 4, stream](float(a), x, y, 4)
    assert not cu.cuCtxGetCurrent()
    assert_array_equal(y.to_host(), 90)


def test_every_scalar_arrives_exactly(dev):
    kernel = dev.compile("""
        enum class Mode : unsigned char { a, b };
        extern "C" __global__ void k(bool b, char c, unsigned short s, int i, long long l,
                                     size_t z, float f, double d, Mode m, long long *n, double *r) {
            n[0] = b; n[1] = c; n[2] = s; n[3] = i; n[4] = l; n[5] = z; n[6] = (int)m;
            r[0] = f; r[1] = d;
        }""").kernel("k")
    n, r = dev.empty(7, "i8"), dev.empty(2, "f8")
    for sign in (1, -1, 1):
        kernel[1, 1](True, 5, 65535, sign * 9, sign * 2**62, 2**64 - 1, sign * 0.1, 0.1, 1, n, r)
        assert_array_equal(n.to_host(), [1, 5, 65535, sign * 9, sign * 2**62, -1, 1])
        assert_array_equal(r.to_host(), [np.float32(sign * 0.1), 0.1])


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda d: {2: d.zeros(4, "f8")}, TypeError, r"\[2\] \(float \*\).*float32, not float64"),
        (lambda d: {1: d.zeros(8, "f4")[::2]}, ValueError, r"\[1\].*C-contiguous"),
        (lambda d: {1: d.zeros(4, ">f4")}, TypeError, r"\[1\].*big-endian"),
        (lambda d: {1: np.zeros(4, "f4")}, TypeError, r"\[1\].*not ndarray"),
        (lambda d: {1: 4}, TypeError, r"\[1\].*not an int"),
        (lambda d: {0: np.longdouble(2)}, TypeError, r"\[0\].*float, not longdouble"),
        (lambda d: {0: 1e39}, OverflowError, r"\[0\].*too large"),
        (lambda d: {3: 4.0}, TypeError, r"\[3\].*int, not float"),
        (lambda d: {3: 2**31}, OverflowError, r"\[3\]"),
        (lambda d: {3: d.zeros(1, "i4")}, TypeError, r"\[3\].*int, not Array"),
        (lambda d: {4: 1}, TypeError, "takes 4 argument"),
    ],
)
def test_a_misfit_is_named_and_nothing_runs(dev, saxpy, change, error, message):
    x, y = dev.to_device(np.ones(4, "f4")), dev.zeros(4, "f4")
    good = dict(enumerate([2.0, x, y, 4]))
    saxpy[1, 4](*good.values())
    with pytest.raises(error, match=f"saxpy.*{message}"):
        saxpy[1, 4](*{**good, **change(dev)}.values())
    assert_array_equal(y.to_host(), 2)


def test_a_missing_argument_is_counted(dev, saxpy):
    x = dev.zeros(4, "f4")
    with pytest.raises(TypeError, match=r"saxpy.*takes 4 argument.*, not 3"):
        saxpy[1, 4](2.0, x, x)


def test_released_arrays_and_streams_are_refused(dev, saxpy):
    x, y, stream = dev.zeros(4, "f4"), dev.zeros(4, "f4"), dev.stream()
    launch = saxpy[1, 4, stream]
    launch(1.0, x, y, 4), launch(1.0, x, y, 4)
    x.close()
    with pytest.raises(ReleasedError, match=r"saxpy.*\[1\]"):
        launch(1.0, x, y, 4)
    stream.close()
    with pytest.raises(ReleasedError):
        launch(1.0, y, y, 4)
    y.copy_from(1)
    saxpy[1, 4, dev.stream()](1.0, y, y, 4)  # perhaps at the address of the old one
    assert_array_equal(y.to_host(), 2)


def test_a_read_only_pinned_array_is_only_for_const_pointers(dev, saxpy):
    x, y = dev.pinned(4, "f4"), dev.zeros(4, "f4")
    x[:], x.flags.writeable = 3, False
    saxpy[1, 4](1.0, x, y, 4)
    assert_array_equal(y.to_host(), 3)
    with pytest.raises(TypeError, match="read-only"):
        saxpy[1, 4](1.0, y, x, 4)


@pytest.mark.parametrize(
    ("config", "error"),
    [
        (4, TypeError),
        ((0, 1), ValueError),
        ((2.5, 1), TypeError),
        (((1, 65536), 1), ValueError),
        ((1, (64, 32)), ValueError),
        (((1, 1, 1, 1), 1), ValueError),
        ((1, 1, 4096), TypeError),
        ((1, 1, None, 1 << 20), ValueError),
    ],
)
def test_a_bad_configuration_is_refused(saxpy, config, error):
    with pytest.raises(error, match="saxpy"):
        saxpy[config]


def test_three_dimensions_and_large_shared_memory(dev):
    kernel = dev.compile("""
        __global__ void k(unsigned *out) {
            extern __shared__ unsigned shared[];
            unsigned bytes;
            asm("mov.u32 %0, %dynamic_smem_size;" : "=r"(bytes));
            out[0] = gridDim.x; out[1] = gridDim.y; out[2] = gridDim.z;
            out[3] = blockDim.x; out[4] = blockDim.y; out[5] = blockDim.z; out[6] = bytes;
        }""").kernel("k")
    out = dev.empty(7, "u4")
    kernel[(2, 3, 4), [5, np.int64(6), 7], None, 60_000](out)
    assert_array_equal(out.to_host(), [2, 3, 4, 5, 6, 7, 60_000])


def test_over_covers_every_element(dev, saxpy):
    x, y = dev.to_device(np.ones(100_003, "f4")), dev.zeros(100_003, "f4")
    saxpy.over(x.size)(2.0, x, y, x.size)
    assert saxpy.block_size() % 32 == 0
    assert_array_equal(y.to_host(), 2)


def test_a_cluster_has_the_given_size(dev):
    if dev.compute_capability < (9, 0):
        pytest.skip("needs clusters")
    kernel = dev.compile("""
        __global__ void k(unsigned *out) {
            asm("mov.u32 %0, %cluster_ctarank;" : "=r"(out[blockIdx.x]));
        }""").kernel("k")
    out = dev.empty(8, "u4")
    kernel.with_options(cluster=4, priority=0)[8, 1](out)
    assert_array_equal(out.to_host(), [0, 1, 2, 3] * 2)
    kernel[8, 1](out)
    assert_array_equal(out.to_host(), 0)


def test_a_cooperative_grid_synchronizes(dev):
    kernel = dev.compile("""
        #include <cooperative_groups.h>
        __global__ void k(int *count, int *seen) {
            if (!threadIdx.x) atomicAdd(count, 1);
            cooperative_groups::this_grid().sync();
            seen[blockIdx.x] = *(volatile int *)count;
        }""").kernel("k")
    blocks, together = kernel.resident_blocks(128), kernel.with_options(cooperative=True)
    count, seen = dev.zeros(1, "i4"), dev.zeros(blocks + 1, "i4")
    together[blocks, 128](count, seen)
    assert_array_equal(seen[:-1].to_host(), blocks)
    with pytest.raises(cu.CooperativeLaunchTooLargeError):
        together[blocks + 1, 128](count, seen)


def test_structs_go_by_value_and_by_pointer(dev, module):
    weigh, out = module.kernel("weigh"), dev.empty(2, "f8")
    pairs = np.array([(0.5, 4), (1.5, 2)], PAIR)
    on_device = dev.to_device(pairs)
    for extra, expected in [(pairs[0], [4, 5]), (pairs[1], [5, 6]), (np.zeros((), PAIR), [2, 3])]:
        weigh[1, 2](on_device, extra, out)
        assert_array_equal(out.to_host(), expected)
    unpadded = np.zeros(2, "f8, i4")
    with pytest.raises(TypeError, match="record of 16 bytes, not record of 12"):
        weigh[1, 2](dev.to_device(unpadded), pairs[0], out)
    with pytest.raises(TypeError, match="takes 16 bytes"):
        weigh[1, 2](on_device, unpadded[0], out)


def test_a_vector_pointer_must_be_aligned(dev):
    kernel = dev.compile("__global__ void k(float4 *x) { *x = {1, 2, 3, 4}; }").kernel("k")
    x = dev.zeros(8, "f4")
    kernel[1, 1](x[4:])
    assert_array_equal(x.to_host(), [0, 0, 0, 0, 1, 2, 3, 4])
    shifted = x[1:]
    shifted.copy_from(0)
    with pytest.raises(ValueError, match="aligned to 16"):
        kernel[1, 1](shifted)


def test_a_tensor_map_is_passed_as_it_is(dev):
    if dev.compute_capability < (9, 0):
        pytest.skip("needs tensor maps")
    kernel = dev.compile("""
        struct alignas(64) Map { char bytes[128]; };
        __global__ void k(const __grid_constant__ Map map) {
            __shared__ alignas(128) float tile[16];
            for (int i = 0; i < 16; i++) tile[i] = i;
            asm volatile("fence.proxy.async;" ::: "memory");
            asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {4, 2}], [%1];"
                         :: "l"(&map), "r"((unsigned)__cvta_generic_to_shared(tile)) : "memory");
            asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
        }""").kernel("k")
    matrix, expected = dev.zeros((8, 8), "f4"), np.zeros((8, 8))
    with dev:
        tensor_map = cu.cuTensorMapEncodeTiled(
            cu.CU_TENSOR_MAP_DATA_TYPE_FLOAT32, matrix, (8, 8), (32,), (4, 4), (1, 1), 0, 0, 0, 0
        )
    kernel[1, 1, dev.stream()](tensor_map)
    expected[2:6, 4:] = np.arange(16).reshape(4, 4)
    assert_array_equal(matrix.to_host(), expected)
