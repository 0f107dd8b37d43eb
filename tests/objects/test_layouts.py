"""The arithmetic of views, of strided copies and of waiting between streams."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from cubind._support.core.history import History
from cubind._support.core.layout import Layout
from cubind._support.core.ranges import Range, includes
from cubind._support.core.resources import Resource
from cubind.gpu import boxes, shapes

SHAPES = arrays.array_shapes(min_dims=0, max_dims=4, min_side=1, max_side=5)


@given(st.data(), SHAPES)
def test_a_view_selects_what_numpy_selects(data, shape):
    whole = np.arange(int(np.prod(shape)), dtype="i4").reshape(shape)
    key = data.draw(arrays.basic_indices(shape))
    if any(isinstance(k, slice) and (k.step or 1) < 0 for k in np.index_exp[key]):
        with pytest.raises(ValueError, match="negative step"):
            shapes.select(shape, whole.strides, key)
        return
    offset, lengths, strides = shapes.select(shape, whole.strides, key)
    view = np.ndarray(lengths, "i4", whole, offset if all(lengths) else 0, strides)
    np.testing.assert_array_equal(view, whole[key], strict=True)


@pytest.mark.parametrize(
    ("key", "error"),
    [(3, IndexError), (-4, IndexError), ((0, 0), IndexError), (1.0, TypeError), ([0], TypeError)],
)
def test_a_bad_index_is_refused(key, error):
    with pytest.raises(error):
        shapes.select((3,), (4,), key)


@given(st.data(), SHAPES)
def test_a_copy_plan_moves_each_byte_to_its_place(data, shape):
    def strided():
        order = data.draw(st.permutations(range(len(shape))))
        steps = [data.draw(st.integers(1, 2)) for _ in shape]
        outer = [shape[axis] * steps[axis] + data.draw(st.integers(0, 1)) for axis in order]
        whole = np.arange(int(np.prod(outer)), dtype="u2").reshape(outer)
        key = (*(slice(0, n * step, step) for n, step in zip(shape, steps, strict=True)), ...)
        return whole.reshape(-1).view("u1"), whole.transpose(np.argsort(order))[key]

    (into, target), (out_of, source) = strided(), strided()
    expected = into.copy()
    np.ndarray(shape, "u2", expected, 0, target.strides)[...] = source
    width, axes, taken = boxes.plan(
        *(Layout(0, shape, side.strides, 2, "u2", False, None) for side in (target, source))
    )
    for index in product(*(range(axis[0]) for axis in axes)):
        to, start = (sum(i * axis[s] for i, axis in zip(index, axes, strict=True)) for s in (1, 2))
        into[to : to + width] = out_of[start : start + width]
    np.testing.assert_array_equal(into, expected)
    assert not taken or width <= min(axes[0][1:])


def test_a_sub_rectangle_takes_one_call():
    box = Layout(0, (3, 4), (400, 4), 4, "f4", False, None)
    assert boxes.plan(Layout(0, (3, 4), None, 4, "f4", False, None), box) == (
        16,
        [(3, 16, 400)],
        1,
    )


ACCESS = st.tuples(st.integers(0, 2), st.integers(0, 90), st.integers(1, 9), st.booleans())


class Stream:
    """Counts work that never finishes."""

    finished = 0

    def is_done(self, count):
        return False


def access(history, stream, count, start, end, writes):
    """Record an access, and return the work that it has to wait for."""
    earlier, used = [], Range(None, history, start, end, writes)
    history.add_conflicts(earlier, used, None)
    history.record(used, stream, count)
    return set(earlier)


@given(st.lists(ACCESS, max_size=40) | st.lists(ACCESS, min_size=150, max_size=200))
def test_conflicting_accesses_are_always_ordered(accesses):
    streams, history = [Stream() for _ in range(3)], History(100)
    follows, latest = {}, dict.fromkeys(streams, frozenset())
    for turn, (which, start, size, writes) in enumerate(accesses, 1):
        stream = streams[which]
        earlier = access(history, stream, turn, start, start + size, writes)
        follows[turn] = latest[stream] = latest[stream].union(
            [turn], *(follows[count] for _, count in earlier)
        )
        for past, (_, other, length, wrote) in enumerate(accesses[:turn], 1):
            if (writes or wrote) and other < start + size and start < other + length:
                assert past in follows[turn]


def test_readers_and_separate_ranges_do_not_wait_for_each_other():
    home, one, two, history = Stream(), Stream(), Stream(), History(100)
    access(history, home, 1, 0, 100, True)
    for stream, start in ((one, 50), (two, 60)):
        assert access(history, stream, 1, 0, 50, False) == {(home, 1)}
        assert access(history, stream, 2, start, start + 10, True) == {(home, 1)}
    assert access(history, home, 2, 0, 100, False) == {(home, 1), (one, 2), (two, 2)}


def test_there_are_no_devices_without_a_driver(monkeypatch, tmp_path):
    monkeypatch.setenv("CUBIND_DRIVER_LIBRARY", str(tmp_path / "absent.so"))
    code = "from cubind import gpu; print(gpu.devices())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_wide_read_joins_finished_parts_and_keeps_the_rest():
    done, busy, reader, history = Stream(), Stream(), Stream(), History(100)
    for start in range(0, 100, 2):
        access(history, busy if start == 40 else done, start + 1, start, start + 2, True)
    done.finished = 100
    access(history, reader, 1, 0, 100, False)
    assert len(history._segments) == 3
    assert access(history, done, 101, 0, 40, True) == {(reader, 1)}
    assert access(history, done, 102, 40, 100, True) == {(busy, 41), (reader, 1)}


@pytest.mark.parametrize("count", [3, 30])
def test_work_includes_other_work_only_with_each_of_its_ranges(count):
    memory = Resource(None)
    ranges, alike = ([Range(memory, None, at, at + 1, True) for at in range(count)] for _ in "ab")
    assert includes(ranges, ranges) and includes(ranges, alike[::-1]) and includes(ranges, [])
    assert not includes(ranges[1:], alike)
    assert not includes(ranges, [Range(memory, None, 0, 1, False)])
    assert not includes(ranges, [Range(memory, None, 0, 2, True)])
