"""Faults in lifetimes and bounds, planted between the bindings and the simulated driver.

Each changes what one C function receives or answers, so that the bindings behave as they would
with that fault. None depends on how they are written. As a pytest plugin, this module plants the
one that CUBIND_PLANTED names.
"""

import os
from collections.abc import Callable
from typing import NamedTuple

VARIABLE = "CUBIND_PLANTED"


class Fault(NamedTuple):
    name: str
    replaced: dict[str, Callable]
    """By C function, what runs in its place. It is given `call(function, *arguments)` first."""
    tests: str
    report: str
    """A regular expression for the failure, so that failing for another reason does not count."""


def succeed(call, *arguments):
    return 0


def twice(function):
    return lambda call, *arguments: call(function, *arguments) or call(function, *arguments)


def plain_copy(call, target, target_context, source, source_context, size, stream):
    return call("cuMemcpyAsync", target, source, size, stream)


FAULTS = [
    Fault(
        "released before its stream is done",
        {"cuStreamQuery": succeed, "cuEventQuery": succeed},
        "test_queued_work.py",
        "work used a released|assert 0 == 2",
    ),
    Fault(
        "stream-ordered memory freed out of order",
        {"cuMemFreeAsync": lambda call, address, stream: call("cuMemFree", address)},
        "test_queued_work.py -k its_own_stream",
        "work used a released ordered",
    ),
    Fault(
        "closed without waiting for its work",
        {"cuEventSynchronize": succeed, "cuStreamSynchronize": succeed},
        "test_queued_work.py -k explicit_release",
        "work used a released",
    ),
    Fault(
        "memory released twice",
        {"cuMemFree": twice("cuMemFree")},
        "test_owners.py",
        "is no live device|cuMemFree failed",
    ),
    Fault(
        "a counted reference released twice",
        {"cuMemRelease": twice("cuMemRelease")},
        "test_owners.py",
        "FAILED .*each_counted_reference",
    ),
    Fault(
        "never released", {"cuMemFree": succeed}, "test_owners.py", "FAILED .*every_way_to_release"
    ),
    Fault(
        "a missed wait between streams",
        {"cuStreamWaitEvent": succeed},
        "test_ordering.py",
        "FAILED .*a_reader_waits_for_a_writer",
    ),
    Fault(
        "memory that a graph does not keep",
        {"cuStreamIsCapturing": succeed},
        "test_queued_work.py -k captured_work",
        "capturing stream was queried|work used a released|assert \\[\\]",
    ),
    Fault(
        "a copy that passes its extent",
        {"cuMemcpyAsync": lambda call, *a: call("cuMemcpyAsync", *a[:2], a[2] + 4, a[3])},
        "test_array_values.py -k overlapping",
        # The simulated copy itself fails if one side is cut short by the end of its allocation.
        "past the end of an allocation|could not broadcast",
    ),
    Fault(
        "a plain copy between two devices' pools",
        {"cuMemcpyPeerAsync": plain_copy},
        "test_devices.py",
        "used from another device",
    ),
]


def pytest_configure():
    from tests.lifetimes.machine import Machine

    (fault,) = (fault for fault in FAULTS if fault.name == os.environ[VARIABLE])
    dispatch = Machine.dispatch

    def faulty(machine, symbol, *arguments):
        def call(function, *given):
            return dispatch(machine, function, *given)

        if replacement := fault.replaced.get(symbol.partition("_")[0]):
            return replacement(call, *arguments)
        return call(symbol, *arguments)

    Machine.dispatch = faulty
