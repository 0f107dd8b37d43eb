"""What descriptors remember and keep, without a library behind them."""

import gc
import weakref
from itertools import count

import pytest

from cubind import driver as cu
from cubind._support import keep, settings
from cubind._support.core.timelines import Lane
from cubind.errors import ReleasedError

_addresses = count(1 << 41, 256)


class Thing(settings.Descriptor):
    __slots__ = ()


def thing():
    return Thing(next(_addresses))


def test_work_on_a_descriptor_uses_what_its_parts_are_given_later():
    outer, inner, lane = thing(), thing(), Lane(5, None)
    keep(outer, "inner", inner)
    keep(inner, "outer", outer)  # a cycle must not be followed for ever
    lane.use(outer)
    late = thing()
    keep(inner, "late", late)
    lane.use(outer)
    assert late._resource.used_by() == [lane]
    assert late._resource in outer._resource.anchored_by(outer)


def test_a_released_part_is_refused_until_it_is_replaced():
    holder, part = thing(), thing()
    keep(holder, "workspace", part)
    part._resource.retire()
    with pytest.raises(ReleasedError, match=r"f\(handle\) refers to the Thing"):
        settings.require_parts(holder, "f(handle)")
    holder._resource.forget("workspace")
    settings.require_parts(holder, "f(handle)")


def test_a_borrowed_handle_keeps_its_stream():
    address, stream = next(_addresses), cu.CUstream(next(_addresses))
    watched = weakref.ref(stream)
    settings.remember(Thing(address), "stream", stream)
    del stream
    gc.collect()
    assert settings.setting(Thing(address), "stream") is watched() is not None
