"""Whatever legal order the streams run in, a program gives what it would give in sequence.

Each step also checks that its work waits for nothing that it does not depend on.
"""

from random import Random
from unittest.mock import patch

import pytest

from cubind.cublas._library import _library as cublas_library
from tests.lifetimes.harness import settle, simulated
from tests.lifetimes.programs import Observer, Program
from tests.substitutes import finder, redirected

WEIGHTS = {
    Program.work: 30,
    Program.allocate: 3,
    Program.take_view: 3,
    Program.drop: 6,
    Program.record: 3,
    Program.wait: 3,
    Program.capture: 2,
    Program.replay: 4,
    Program.export: 2,
    Program.borrower_works: 4,
    Program.end_loan: 3,
    Program.run_some: 3,
    Program.read: 2,
}


@pytest.fixture
def observer():
    with simulated(Observer) as driver:
        find = finder("cublas", driver.dispatch, driver.faults)
        with (
            redirected(cublas_library.lib, find),
            patch.object(cublas_library, "loaded", ("simulated", None)),
        ):
            yield driver
            settle(driver)


@pytest.mark.parametrize("seed", range(100))
def test_a_random_program_runs_as_if_in_sequence_and_never_waits_needlessly(observer, seed):
    random = Random(seed)
    program = Program(observer, random)
    for action in random.choices(list(WEIGHTS), WEIGHTS.values(), k=120):
        action(program)
    program.read()
    program.finish()
    settle(observer)
    assert program.compared and not observer.faults and not observer.live("ordered")
