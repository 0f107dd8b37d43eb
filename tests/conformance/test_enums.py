import copy
import enum
import pickle

import pytest

from cubind import driver as cu
from cubind._support.values.enums import Choice


def test_members_are_also_at_module_level():
    assert cu.CU_MEMORYTYPE_HOST is cu.CUmemorytype.CU_MEMORYTYPE_HOST
    assert isinstance(cu.CU_MEMORYTYPE_HOST, enum.IntEnum)
    assert isinstance(cu.CU_EVENT_INTERPROCESS, enum.IntFlag)


@pytest.mark.parametrize("show", [str, repr, "{}".format])
@pytest.mark.parametrize(
    ("flags", "text"),
    [
        (
            cu.CU_EVENT_BLOCKING_SYNC | cu.CU_EVENT_DISABLE_TIMING,
            "CU_EVENT_BLOCKING_SYNC|CU_EVENT_DISABLE_TIMING",
        ),
        (cu.CU_CTX_SCHED_YIELD | cu.CU_CTX_MAP_HOST, "CU_CTX_SCHED_YIELD|CU_CTX_MAP_HOST"),
        (
            cu.CU_STREAM_WAIT_VALUE_NOR | cu.CU_STREAM_WAIT_VALUE_FLUSH,
            "CU_STREAM_WAIT_VALUE_NOR|CU_STREAM_WAIT_VALUE_FLUSH",
        ),
        (cu.CU_EVENT_INTERPROCESS | 0x100, "CU_EVENT_INTERPROCESS|0x100"),
        (cu.CUevent_flags(0), "CU_EVENT_DEFAULT"),
    ],
)
def test_flags_print_every_bit_and_a_choice_by_its_name(flags, text, show):
    assert show(flags) in (text, f"<{type(flags).__name__}.{text}: {int(flags)}>")


def test_a_choice_behaves_like_an_enum_that_the_standard_library_built():
    class Ours(Choice):
        B = 2
        A = 1
        ALSO_B = 2

    standard = enum.IntEnum("Ours", {"B": 2, "A": 1, "ALSO_B": 2})

    def facts(cls):
        members = [(m.name, m.value, repr(m), str(m), hash(m)) for m in (*cls, *reversed(cls))]
        names = {name: member.name for name, member in cls.__members__.items()}
        return members, names, len(cls), cls(2) is cls["ALSO_B"] is cls.B, cls.A in cls

    assert facts(Ours) == facts(standard)
    assert (1 in Ours, 3 in Ours, "A" in dir(Ours)) == (True, False, True)
    assert copy.deepcopy(Ours.A) is Ours.A
    with pytest.raises(AttributeError, match="reassign"):
        Ours.A = 3
    with pytest.raises(TypeError, match="cannot extend"):

        class More(Ours):
            C = 3


def test_members_may_have_the_names_of_attributes():
    class Ours(Choice):
        FIRST = 0
        value = 1
        name = 2
        _LAST = 3

    assert [(m.name, m.value) for m in Ours] == [
        ("FIRST", 0),
        ("value", 1),
        ("name", 2),
        ("_LAST", 3),
    ]


def test_the_top_bit_of_flags_is_positive():
    assert cu.CU_COREDUMP_LOG_ONLY == 2**31


@pytest.mark.parametrize("cls", [cu.CUmemorytype, cu.CUevent_flags])
def test_a_value_newer_than_the_bindings_is_kept_and_pickles(cls):
    value = pickle.loads(pickle.dumps(cls(0x7001)))
    assert (type(value), int(value)) == (cls, 0x7001)


def test_a_plain_int_is_accepted_and_read_back_as_a_member():
    assert cu.CUmemAccessDesc(flags=3).flags is cu.CU_MEM_ACCESS_FLAGS_PROT_READWRITE


def test_a_member_of_an_unrelated_enum_is_refused():
    with pytest.raises(TypeError, match="flags must be a CUmemAccess_flags"):
        cu.CUmemAccessDesc(flags=cu.CU_MEMORYTYPE_HOST)
    with pytest.raises(TypeError, match=r"cuStreamCreate\(Flags\) must be a CUstream_flags"):
        cu.cuStreamCreate(cu.CU_EVENT_BLOCKING_SYNC)


@pytest.mark.parametrize("other", [cu.CU_STREAM_NON_BLOCKING, cu.CU_MEMORYTYPE_HOST])
def test_flags_do_not_combine_with_an_unrelated_enum(other):
    with pytest.raises(TypeError, match="must be a CUevent_flags"):
        _ = cu.CU_EVENT_DISABLE_TIMING | other


def test_a_flag_can_be_tested_and_cleared():
    flags = cu.CU_CTX_SCHED_YIELD | cu.CU_CTX_MAP_HOST
    assert cu.CU_CTX_MAP_HOST in flags
    assert flags & cu.CU_CTX_SCHED_MASK is cu.CU_CTX_SCHED_YIELD
    assert flags & ~cu.CU_CTX_MAP_HOST is cu.CU_CTX_SCHED_YIELD


def test_clearing_a_flag_keeps_bits_newer_than_the_bindings():
    assert cu.CUevent_flags(0x103) & ~cu.CU_EVENT_BLOCKING_SYNC == 0x102
