import json
from pathlib import Path

import pytest


@pytest.mark.alone
def test_a_million_callbacks_copies_and_cycles_keep_memory_flat(child, capsys):
    """Device memory is measured for the whole GPU, so nothing else may be using it."""
    report = json.loads(child(Path(__file__).with_name("soak.py"), 1_000_000).stdout)
    with capsys.disabled():
        print("\n", json.dumps(report))
    assert report["device bytes gained"] <= 32 << 20  # one block of the memory pool
    for name, workload in report["workloads"].items():
        # A leak of one small object a call would exceed each of these.
        assert workload["host bytes gained"] < 16 << 20, name
        assert workload["Python blocks gained"] < 100_000, name
