"""The benchmark harness's arithmetic and order of turns. Nothing here is timed."""

from functools import partial

from benchmarks.harness import Table, interleave

READINGS = {
    "C": {"a": [10, 10, 99], "b": [100]},
    "slow": {"a": [50], "b": [300]},
    "quick": {"a": [30]},
    "absent": None,
    "cubind": {"a": [0, 20, 900], "b": [300]},
}


def test_ratios_are_of_median_overheads_and_gaps_are_shown():
    assert str(Table("Title", READINGS)).splitlines()[4:] == [
        "| a | 10 | 50 | 30 | 20 | 0.25 | 0.50 |",
        "| b | 100 | 300 | n/a | 300 | 1.00 | n/a |",
        "| geometric mean |  |  |  |  | 0.50 | 0.50 (1 of 2 rows) |",
        "",
        "Not installed: absent.",
    ]


def test_the_best_peer_is_chosen_row_by_row():
    lines = str(Table("Title", READINGS, best=True)).splitlines()[4:7]
    assert [line.split()[-2] for line in lines] == ["0.50", "1.00", "0.71"]


def test_a_contestant_that_is_set_aside_is_shown_but_is_no_peer():
    lines = str(Table("Title", READINGS, best=True, aside=("quick",))).splitlines()
    assert lines[4] == "| a | 10 | 50 | 30 | 20 | 0.25 |"


def test_contestants_take_turns_and_the_warm_up_is_dropped():
    turns = iter(range(99))

    def present():
        return {"row": partial(next, turns)}

    def absent():
        raise ModuleNotFoundError

    readings = interleave({"C": present, "peer": absent, "cubind": present}, rounds=2)
    assert readings == {"C": {"row": [3, 4]}, "peer": None, "cubind": {"row": [2, 5]}}
