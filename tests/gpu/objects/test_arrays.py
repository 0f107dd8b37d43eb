import gc
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal

from cubind import driver as cu
from cubind import gpu
from cubind.errors import ReleasedError
from cubind.gpu import copies, staging

LARGE, SNAPSHOT = copies.STAGED_BYTES, copies._LARGEST_SNAPSHOT


@pytest.mark.parametrize("shape", [(), 0, 5, (3, 0), (2, 3, 4)])
@pytest.mark.parametrize("dtype", ["?", "i2", ">u4", "f2", "c16", "M8[s]", "S3", "u1, (2,)f8"])
def test_any_type_and_shape_makes_the_round_trip(dev, dtype, shape):
    host = np.zeros(shape, dtype)
    assert dev.zeros(shape, dtype).to_host().tobytes() == host.tobytes()
    host.reshape(-1).view("u1")[::3] = 1
    array = dev.to_device(host)
    assert (array.shape, array.dtype, array.nbytes) == (host.shape, host.dtype, host.nbytes)
    back = dev.to_device(array).to_host()
    assert (back.shape, back.dtype, back.tobytes()) == (host.shape, host.dtype, host.tobytes())


@settings(deadline=None, database=None)
@given(st.data(), arrays.array_shapes(min_dims=1, max_dims=4, max_side=6))
def test_a_view_reads_and_writes_what_numpy_does(dev, data, shape):
    host = np.arange(np.prod(shape), dtype="i2").reshape(shape)
    forward = st.builds(
        slice, st.integers(-3, 2), st.none() | st.integers(-1, 7), st.integers(1, 3)
    )
    key = tuple(data.draw(forward | st.integers(-n, n - 1)) for n in shape)
    array = dev.to_device(host)
    assert_array_equal(array[key].to_host(), host[key])
    new = np.asarray(-1 - host[key])
    pinned = dev.pinned(new.shape, "i2")
    pinned[...] = new
    array[key] = data.draw(st.sampled_from([new, new.T.copy().T, pinned, dev.to_device(new)]))
    host[key] = new
    assert_array_equal(array.to_host(), host)


def test_out_may_be_a_view_of_pageable_or_pinned_memory(dev):
    array = dev.to_device(np.arange(6.0).reshape(2, 3))
    for host in (np.empty((4, 5)), dev.pinned((4, 5), "f8")):
        for key in (np.s_[1:3, 2:], np.s_[::-2, :3]):
            host[...] = 0
            out = host[key]
            assert array.to_host(out=out) is out
            assert_array_equal(out, [[0, 1, 2], [3, 4, 5]])
            assert host.sum() == 15


def test_overlapping_copies_behave_as_in_numpy(dev):
    host = np.arange(1 << 20, dtype="i4")
    array = dev.to_device(host)
    array[1:], host[1:] = array[:-1], host[:-1]
    assert_array_equal(array.to_host(), host)


@pytest.mark.parametrize(
    ("use", "error"),
    [
        (lambda a: a.copy_from(np.zeros(5, "i4")), ValueError),
        (lambda a: a[2:9].copy_from(np.zeros(7, "i4")), ValueError),
        (lambda a: a.copy_from(np.zeros(4, "f4")), TypeError),
        (lambda a: a.copy_from([0.5, 1, 2, 3]), TypeError),
        (lambda a: a.copy_from(2**40), OverflowError),
        (lambda a: a.to_host(out=np.zeros(3, "i4")), ValueError),
        (lambda a: a.to_host(out=np.broadcast_to(np.int32(0), 4)), TypeError),
        (lambda a: a[4], IndexError),
        (int, TypeError),
        (lambda a: a + 1, TypeError),
        (lambda a: np.asarray(a), TypeError),
        (lambda a: a.reshape(3), ValueError),
        (lambda a: a[::2].reshape(2), ValueError),
        (lambda a: a[1:3].reinterpret("f8"), ValueError),
        (lambda a: a.device.empty(-1, "f4"), ValueError),
        (lambda a: a.device.to_device([object()]), TypeError),
    ],
)
def test_misuse_raises_and_changes_nothing(dev, use, error):
    array = dev.to_device(np.int32([1, 2, 3, 4]))
    with pytest.raises(error):
        use(array)
    assert_array_equal(array.reshape((2, -1)).reinterpret("u4").to_host(), [[1, 2], [3, 4]])


def test_a_view_keeps_the_memory_but_not_against_close(dev):
    view = dev.to_device(np.arange(8.0))[4:]
    junk = [dev.zeros(8, "f8") for _ in range(8)]
    assert_array_equal(view.to_host(), [4, 5, 6, 7])
    with junk[0] as array:
        view = array[1:]
    with pytest.raises(ReleasedError):
        view.to_host()


def test_dropped_arrays_are_reused(dev):
    assert len({dev.empty(1 << 28, "u1").address for _ in range(400)}) < 10
    dev.trim()


def test_a_small_block_is_reused_only_in_stream_order(dev, slow_fill):
    one, two = dev.stream(), dev.stream()
    for user in (one, two):
        slow_fill[1, 32, user](dev.empty(77, "f4", one), 9.0, 77)
        new = [dev.zeros(77, "f4", stream) for stream in (one, two, None)]
        dev.synchronize()
        assert not any(array.to_host().any() for array in new)


def test_trim_gives_everything_back(dev):
    def used():
        dev.trim()
        return cu.cuMemPoolGetAttribute(dev._pool.handle, cu.CU_MEMPOOL_ATTR_USED_MEM_CURRENT)

    gc.collect()
    before = used()
    for size in range(1, 500):
        dev.empty(size, "f4", dev.stream() if size % 2 else None)
    assert used() <= before


def test_a_pointer_table_keeps_and_orders_its_rows(dev, module, slow_fill):
    lengths, scale = dev.to_device(np.int32([3, 1, 2])), module.kernel("scale_rows")
    first = dev.zeros(3, "f4")
    table = dev.pointer_table([first, dev.zeros(1, "f4"), dev.zeros(2, "f4")])
    gc.collect()
    others = [dev.to_device(np.ones(2, "f4")) for _ in range(8)]
    slow_fill[1, 32, dev.stream()](first, 2.0, 3)
    scale[3, 4, dev.stream()](table, lengths, 5.0)
    assert_array_equal(first.to_host(), 10)
    assert all((other.to_host() == 1).all() for other in others)
    with pytest.raises(TypeError, match="pointer to float32, not pointer to float64"):
        scale[3, 4](dev.pointer_table(dev.zeros((3, 4), "f8")), lengths, 5.0)
    first.close()
    with pytest.raises(ReleasedError, match=r"uses the CUdeviceptr at .* which was released"):
        scale[3, 4](table, lengths, 5.0)


@pytest.mark.parametrize("kind", ["pinned", "managed"])
def test_shared_memory_is_a_numpy_array_that_kernels_take(dev, saxpy, slow_fill, kind):
    x, y = (getattr(dev, kind)((2, 4), "f4") for _ in range(2))
    assert type(x) is np.ndarray
    y[...] = 1
    slow_fill[1, 32, dev.stream()](x, 3.0, 8)
    saxpy[1, 4](2.0, x[1], y[1], 4)
    del x
    dev.synchronize()
    assert_array_equal(y, [[1] * 4, [7] * 4])


@pytest.mark.parametrize("size", [1, 4097, SNAPSHOT, SNAPSHOT + 1])
def test_small_copies_are_done_with_their_source_and_keep_stream_order(dev, slow_fill, size):
    host, busy, arrays = np.empty(size, "u1"), dev.zeros(32, "f4"), []
    slow_fill[1, 32](busy, 3.0, 32)
    for value in range(6):
        host[...] = value
        arrays.append(dev.to_device(host))
    assert [np.unique(array.to_host()).tolist() for array in arrays] == [[v] for v in range(6)]
    slow_fill[1, 32](busy, 5.0, 32)
    assert_array_equal(busy.to_host(), 5)
    slow_fill[1, 32](busy, 7.0, 32)
    busy.copy_from(np.ones(32, "f4"))
    assert_array_equal(busy.to_host(stream=dev.stream()), 1)


def test_small_copies_on_several_threads_do_not_mix(dev):
    def round_trips(value):
        host = np.full(5000, value, "M8[s]")
        return all(np.array_equal(dev.to_device(host).to_host(), host) for _ in range(200))

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(round_trips, range(6)))


def copy_after_a_reset():
    dev = gpu.Device(0)
    for _ in range(2):
        assert dev.to_device(np.arange(3)).to_host().tolist() == [0, 1, 2]
        cu.cuDevicePrimaryCtxReset(0)


def test_small_copies_work_after_a_reset(in_child):
    in_child(copy_after_a_reset, context=False)


@pytest.mark.parametrize("size", [LARGE - 1, LARGE, 3 * LARGE + 12345])
def test_large_copies_move_every_byte_and_no_other(dev, size):
    host = np.frombuffer(np.random.default_rng(size).bytes(size), "u1")
    array, out = dev.zeros(size + 2, "u1"), np.full(size + 2, 7, "u1")
    array[1:-1] = host
    array[1:-1].to_host(out[1:-1])
    assert np.array_equal(out[1:-1], host) and out[0] == out[-1] == 7
    assert array[0].to_host() == array[-1].to_host() == 0


def test_large_copies_keep_stream_order(dev, slow_fill):
    array, stream = dev.zeros(LARGE // 4, "f4"), dev.stream()
    for given_stream in (None, stream):
        slow_fill[1, 32, stream](array, 5.0, 64)
        assert array.to_host(stream=given_stream).sum() == 5 * 64
        slow_fill[1, 32, stream](array, 7.0, 64)
        array.copy_from(np.zeros(LARGE // 4, "f4"), given_stream)
        dev.synchronize()
        assert not array.to_host().any()


def interrupt_a_copy(error):
    host = np.arange(LARGE, dtype="i4")
    array, pump = gpu.Device(0).to_device(host), staging._Transfer._pump
    signal.signal(signal.SIGINT, signal.default_int_handler)
    first, active = threading.Lock(), set()

    def failing(transfer, slots):
        active.add(threading.get_ident())
        try:
            if first.acquire(blocking=False):
                if error is RuntimeError:
                    raise error
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            pump(transfer, slots)
        finally:
            active.discard(threading.get_ident())

    staging._Transfer._pump = failing
    with pytest.raises(error):
        array.to_host()
    assert not active
    assert np.array_equal(array.to_host(), host)


@pytest.mark.skipif(staging.THREADS < 2, reason="needs two cores")
@pytest.mark.parametrize("error", [KeyboardInterrupt, RuntimeError])
def test_an_interrupted_copy_has_stopped_and_the_next_one_works(in_child, error):
    in_child(interrupt_a_copy, error, context=False)
