import gc

import pytest

from tests.lifetimes.computer import Computer
from tests.lifetimes.harness import simulated


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """These tests collect often, so leave out all that existed before them."""
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def driver():
    with simulated() as simulation:
        yield simulation


@pytest.fixture
def computer():
    with simulated(Computer) as simulation:
        yield simulation
