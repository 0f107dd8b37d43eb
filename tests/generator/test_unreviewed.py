"""What a new version of a header brings is reported with a suggestion, and can be left out."""

import subprocess
import sys

import pytest

from tests.generator.pasting import paste, unreviewed
from tests.generator.running import HEADER, LIBRARY, contents, generate_from, write_library

C = """
#define VERSION 1000
typedef enum { SMALL, TEXT } Kind;
typedef struct { Kind kind; union { int small; char text[8]; } u; int *data; } Value;
typedef struct { union { int a; float b; }; } Either;
typedef void (*Notify)(int code, void *user);
Status make(Box *box);
Status drop(Box box);
Status copy(const int *from, int count, int offset);
Status get(void *value, Colour colour);
Status watch(Notify notify, void *user);
Status stay(int *n);
"""
TOPIC = """\
functions:
  make: {box: {direction: out, release: drop}}
  drop: {box: releases}
  copy: {from: {direction: in, length: count}}
  get: {value: {direction: out, selector: colour, cases: colours}}
  watch: {notify: {scope: call, closure: user}}
  stay: {n: out}
structs:
  Value:
    u: {selector: kind, cases: {SMALL: small, TEXT: text}}
    data: address
  Either: {unions: [{members: [a, b]}]}
callbacks:
  Notify: {user: closure}
tables:
  colours: {RED: int, GREEN: float}
"""

STAY = "Status stay(int *n);"
# An edit of the header, the names that then need review, and a part of what is suggested.
# fmt: off
EDITS = {
    "function": (STAY, STAY + "Status add(const float *xs, int count, int *sum);", {"add"},
                 "xs: {direction: in, length: count}"),
    "function like another": (STAY, STAY + "Status make_v2(Box *box, int n);", {"make_v2"},
                              "like: make"),
    "handle": (STAY, STAY + "typedef struct L *Lid; Status lift(Lid *lid);", {"lift"}, "Lid: {}"),
    "swapped parameters": ("int count, int offset", "int offset, int count", {"copy"},
                           "copy: Status copy(const int *from, int offset, int count)"),
    "retyped parameter": ("stay(int *n)", "stay(float *n)", {"stay"}, "was: Status stay(int *n)"),
    "renamed parameter": ("stay(int *n)", "stay(int *m)", {"stay"}, "m: out"),
    "added parameter": ("stay(int *n)", "stay(int *n, const char *s)", {"stay"}, "s: string"),
    "new symbol": (STAY, "#define stay stay_v2\n" + STAY, {"stay"}, "now: Status stay_v2(int *n)"),
    "field": ("int *data;", "int *data; unsigned flags;", {"Value.flags"}, "flags: int"),
    "retyped field": ("int *data;", "float *data;", {"Value.data"}, "Value.data: float *"),
    "struct": (STAY, STAY + "typedef struct { const char *name; } New;", {"New.name"},
               "name: string"),
    "tag": ("SMALL, TEXT }", "SMALL, TEXT, NO_VALUE }", {"NO_VALUE"}, "NO_VALUE: null"),
    "tag and member": ("TEXT } Kind;\ntypedef struct { Kind kind; union {",
                       "TEXT, BIG } Kind;\ntypedef struct { Kind kind; union { double big;",
                       {"BIG", "Value.u.big"}, "BIG: big"),
    "member without tag": ("float b;", "float b; char c;", {"Either.c"}, "- c"),
    "union": (STAY, STAY + "typedef struct { Kind k; union { int small; float text; }; } U;",
              {"U.small", "U.text"}, "selector: k"),
    "named union": (STAY, STAY + "typedef struct { union { int p; float q; } u; } U;", {"U.u"},
                    "members"),
    "attribute": ("RED, GREEN", "RED, GREEN, BLUE", {"BLUE"}, "BLUE: int"),
    "callback": (STAY, STAY + "typedef void (*Done)(void *user);", {"Done.user"}, "user: closure"),
    "changed callback": ("(int code,", "(float code,", {"Notify"}, "now: void (*)(float code,"),
}
# fmt: on


def edited(folder, old, new):
    tiny = write_library(folder, C, TOPIC, LIBRARY + "version: VERSION\n")
    assert generate_from(tiny, folder / "out").exit_code == 0
    assert old in HEADER + C
    (tiny / "tiny.h").write_text((HEADER + C).replace(old, new).replace("1000", "1010"))
    return tiny


@pytest.mark.parametrize(("old", "new", "names", "suggested"), EDITS.values(), ids=list(EDITS))
def test_a_change_stops_generation_until_its_suggestion_is_pasted(
    tmp_path, old, new, names, suggested
):
    tiny = edited(tmp_path, old, new)
    before = contents(tmp_path)
    result = generate_from(tiny, tmp_path / "out")
    assert result.exit_code == 1
    assert suggested in result.stderr
    assert contents(tmp_path) == before
    problems = unreviewed(tiny, include=[tiny])
    assert {problem.name for problem in problems} == names

    assert generate_from(tiny, tmp_path / "out", "--skip-unreviewed").exit_code == 0
    assert generate_from(tiny, tmp_path / "out").exit_code == 1  # skipping accepts nothing

    paste(problems)
    result = generate_from(tiny, tmp_path / "out")
    assert result.exit_code == 0, result.stderr


def test_a_function_that_is_left_out_says_why_and_so_does_one_that_needs_it(tmp_path):
    tiny = edited(tmp_path, "drop(Box box)", "drop(Box box, int how)")
    result = generate_from(tiny, tmp_path / "out", "--skip-unreviewed")
    assert result.stderr == "Not reviewed, and left out: drop\n"
    for name, reason in (("drop", "its spec"), ("make", "it needs drop: its spec")):
        code = f"from tiny import *; {name}()"
        run = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path / "out", capture_output=True
        )
        assert f"UnavailableError: cubind does not bind {name}: {reason}" in run.stderr.decode()


def test_dated_entries_and_the_history_let_one_spec_serve_two_headers(tmp_path):
    tiny = edited(tmp_path, STAY, "Status stay(const char *s); Status late(int *n);")
    (tiny / "later.yaml").write_text(
        "functions:\n  stay: {since: 1.1, s: string}\n  late: {n: out}"
    )
    (tiny / "releases.yaml").write_text("since:\n  1.1: [late]\n")
    paste(unreviewed(tiny, include=[tiny]))
    assert generate_from(tiny, tmp_path / "new").exit_code == 0
    assert "def stay(s: " in (tmp_path / "new/tiny/topic.py").read_text()
    assert '"late": "1.1"' in (tmp_path / "new/tiny/_library.py").read_text()
    assert "Since 1.1." in (tmp_path / "new/tiny/later.py").read_text()

    (tiny / "tiny.h").write_text(HEADER + C)
    assert generate_from(tiny, tmp_path / "old").exit_code == 0
    assert contents(tmp_path / "old") == contents(tmp_path / "out")

    (tiny / "tiny.h").write_text(HEADER + C.replace("1000", "1100"))  # 1.10 is after 1.1
    assert "the header has no function late" in generate_from(tiny, tmp_path / "old").stderr
