"""What descriptors remember and keep, without a library behind them."""

import gc
import weakref
from itertools import count

import pytest

from cubind import driver as cu
from cubind._support import keep
from cubind._support.core.resources import Uses
from cubind._support.lifetime import descriptors
from cubind.errors import ReleasedError

_addresses = count(1 << 41, 256)


class Thing(descriptors.Descriptor):
    __slots__ = ()


def thing():
    return Thing(next(_addresses))


def used_by_work_on(holder):
    return set(Uses("f").add([holder], True).resources)


def test_work_on_a_descriptor_uses_what_its_parts_are_given_later():
    outer, inner = thing(), thing()
    keep(outer, "inner", inner)
    keep(inner, "outer", outer)  # a cycle must not be followed for ever
    assert used_by_work_on(outer) == {outer._resource, inner._resource}
    late = thing()
    keep(inner, "late", late)
    assert used_by_work_on(outer) == {outer._resource, inner._resource, late._resource}


def test_a_released_part_is_refused_until_it_is_replaced():
    holder, part = thing(), thing()
    keep(holder, "workspace", part)
    part._resource.retire()
    with pytest.raises(ReleasedError, match=r"f: the .* uses the Thing"):
        used_by_work_on(holder)
    holder._resource.forget("workspace")
    assert used_by_work_on(holder) == {holder._resource}


def test_a_borrowed_handle_keeps_its_stream():
    address, stream = next(_addresses), cu.CUstream(next(_addresses))
    watched = weakref.ref(stream)
    descriptors.remember(Thing(address), "stream", stream)
    del stream
    gc.collect()
    assert descriptors.setting(Thing(address), "stream") is watched() is not None
