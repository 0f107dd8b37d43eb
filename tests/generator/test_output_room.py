"""A spec cannot give the library room for one value where the header suggests a buffer."""

import pytest

from tests.api.processes import python, stand_in
from tests.generator.messages import assert_refused
from tests.generator.pasting import paste, unreviewed
from tests.generator.running import HEADER, generate_from, write_library

TYPES = "#include <stdint.h>\ntypedef char Letter;\ntypedef unsigned char Id[16];\n"
ONE_BYTE = "room for one byte. If that is all it writes, add `single: true`. For a buffer, write `{"


def library(folder, parameters, entry=None):
    topic = f"functions:\n  f:\n    a: {entry}\n" if entry else ""
    return write_library(folder, f"{TYPES}Status f({parameters});\n", topic)


def result_of(call, tiny, parameters, body):
    """Generate the library, give `f` this body, and return what the call gives."""
    out = tiny.parent / "out"
    result = generate_from(tiny, out)
    assert result.exit_code == 0, result.stderr
    built = stand_in(out, f"{HEADER}{TYPES}Status f({parameters}) {{ {body}; return OK; }}")
    code = f"import sys; sys.path.append('{out}'); from tiny import f; print(repr({call}))"
    return python(code, CUBIND_TINY_LIBRARY=built)


@pytest.mark.parametrize(
    ("parameters", "entry", "message"),
    [
        ("char *a, int size", "out", ONE_BYTE),
        ("char *a", "{direction: out, string: true}", ONE_BYTE),
        ("char *a", "inout", ONE_BYTE),
        ("char *a", "{direction: error}", ONE_BYTE),
        ("unsigned char *a", "out", ONE_BYTE),
        ("int8_t *a", "out", ONE_BYTE),
        ("uint8_t *a", "{direction: out, type: int}", ONE_BYTE),
        ("Letter *a", "out", ONE_BYTE),
        ("void *a", "{direction: out, ctype: char *}", ONE_BYTE),
        ("void *a", "out", "give its real type with `ctype`. For a buffer, write `{"),
        ("int a[4]", "out", "needs `length: 4`"),
        ("int a[4]", "inout", "needs `length: 4`"),
        ("int a[4]", "{direction: out, single: true}", "needs `length: 4`"),
        ("int a[4]", "{direction: out, length: 3}", "needs `length: 4`"),
        ("float a[4]", "{scalar: out}", "needs `length: 4`"),
        ("const int a[4]", "{direction: in, length: 1}", "needs `length: 4`"),
        ("const Point a[2]", "in", "needs `length: 2`"),
        ("Id a", "out", "needs `length: 16`"),
        ("int a[], int n", "out", "needs its `length`, or `single: true`"),
        ("int *a", "{direction: out, single: true}", "`single` contradicts"),
    ],
)
def test_too_little_room_stops_generation_and_says_what_to_write(
    tmp_path, parameters, entry, message
):
    assert_refused(library(tmp_path, parameters, entry), message)


@pytest.mark.parametrize(
    ("parameters", "entry", "expected"),
    [
        ("uint8_t *a", "{direction: out, single: true}", "1"),
        ("int a[]", "{direction: out, single: true}", "1"),
        ("char *a", "{direction: out, type: bool}", "True"),
        ("int a[1]", "out", "1"),
    ],
)
def test_a_spec_can_say_that_it_is_one_value(tmp_path, parameters, entry, expected):
    assert result_of("f()", library(tmp_path, parameters, entry), parameters, "*a = 1") == expected


@pytest.mark.parametrize(
    ("parameters", "body", "call", "expected"),
    [
        ("char *a, int size", "a[0] = 'o', a[1] = 'k'", "f(64)", "'ok'"),
        ("uint8_t *a, int count", "a[1] = 7", "f(2)", r"b'\x00\x07'"),
        ("char *a", "a[1] = 'k'", "f(b := bytearray(b'oh')) or bytes(b)", "b'ok'"),
        ("int a[4]", "a[3] = 7", "f()", "[0, 0, 0, 7]"),
        ("int a[], int n", "a[n - 1] = 7", "f(2)", "[0, 7]"),
        ("Id a", "a[15] = 7", "f()[15]", "7"),
        ("const Id a, int *last", "*last = a[15]", "f(range(16))", "15"),
        ("const int a[2], int *last", "*last = a[1]", "f([6, 7])", "7"),
    ],
)
def test_the_suggested_entry_gives_the_whole_buffer(tmp_path, parameters, body, call, expected):
    tiny = library(tmp_path, parameters)
    paste(unreviewed(tiny, include=[tiny]))
    assert result_of(call, tiny, parameters, body) == expected
