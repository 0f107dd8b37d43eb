"""Specs and headers as people save them, and the limits on their size."""

import ast
import cProfile
import pstats

import pytest

from tests.generator.messages import assert_refused
from tests.generator.running import LIBRARY, contents, generate_from, write_library

C = "// Größe\n#define LIMIT \\\n  4\nStatus f(int *on, int *no);\nStatus g(int *on, int *no);\n"
TOPIC = "functions:  # Größe\n  f: {on: out, no: out}\n  g: {on: out, no: out}\n"

SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip().encode(),
}


def output(tiny):
    result = generate_from(tiny, tiny.parent / "out")
    assert result.exit_code == 0, result.stderr
    return contents(tiny.parent / "out")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    found = output(write_library(tmp_path_factory.mktemp("plain"), C, TOPIC))
    assert b"function f -- on: result, int32; no: result, int32" in found["tiny/listing.txt"]
    return found


@pytest.mark.parametrize("save", SAVED.values(), ids=list(SAVED))
def test_how_the_files_are_saved_does_not_matter(tmp_path, expected, save):
    tiny = write_library(tmp_path, C, TOPIC)
    output(tiny)  # for signatures.txt
    for path in tiny.iterdir():
        path.write_bytes(save(path.read_text()))
    assert output(tiny) == expected


@pytest.mark.parametrize(("file", "encoding"), [("tiny.h", "latin-1"), ("topic.yaml", "utf-16")])
def test_other_encodings_that_the_format_allows_do_not_matter(tmp_path, expected, file, encoding):
    path = write_library(tmp_path, C, TOPIC) / file
    path.write_text(path.read_text(), encoding)
    assert output(path.parent) == expected


def test_anchors_do_not_matter(tmp_path, expected):
    topic = "functions:\n  f: &both {on: &o out, no: *o}\n  g: {<<: *both}\n"
    assert output(write_library(tmp_path, C, topic)) == expected


@pytest.mark.parametrize("folder", ["My Specs", "Größe", 'a "b" \\ [c]'])
def test_the_path_does_not_matter(tmp_path, expected, folder):
    assert output(write_library(tmp_path / folder, C, TOPIC)) == expected


def test_a_spec_in_another_encoding_is_refused_at_its_line(tmp_path):
    tiny = write_library(tmp_path, C)
    (tiny / "topic.yaml").write_text("\n" + TOPIC, "latin-1")
    assert "topic.yaml:2: not UTF-8 text" in generate_from(tiny, tmp_path / "out").stderr


def test_a_parameter_can_be_named_like_a_key(tmp_path):
    tiny = write_library(tmp_path, "Status f(int *since);", "functions: {f: {since_: out}}")
    assert b"function f -- since: result" in output(tiny)["tiny/listing.txt"]


def test_a_status_can_be_a_plain_int(tmp_path):
    library = LIBRARY.replace("type: Status, success: OK", "type: Code, ctype: int, success: E_OK")
    topic = "functions: {f: , count: {returns: int}}\nenums: {Code: {macros: E_*}}"
    c = "#define E_OK 0\n#define E_FULL -1\nint f(void); int count(void);"
    source = output(write_library(tmp_path, c, topic, library))["tiny/topic.py"].decode()
    assert source.count("raise _library.error") == 1
    assert "def count() -> int" in source


MACROS = "".join(f"#define M{n} {f'M{n - 1} ' * 10}\n" for n in range(1, 9))
# fmt: off
REFUSED = [
    ("", "functions:\n\tf:", "a tab, where YAML takes only spaces"),
    ("", "functions:\n  f:\xa0{}", "a no-break space"),
    ("", "functions:\n  f: {a: !!int x}", "'x' is not a valid value"),
    ("", "functions:\n  f: {like: g}", "`like` names g, which has no plain entry"),
    ("", "functions:\n  f: {since: 13}", "since: Input should be a valid string"),
    ('extern "C" { // HERE\n}', "", "Is it C++?"),
    ("Status f(int &a); // HERE", "", "Is it C++?"),
    ("namespace a { } // HERE", "", "Is it C++?"),
    ("#pragma pack(1) // HERE", "", "#pragma pack is not supported"),
    ("struct S { char a; int b; } __attribute__((packed)); // HERE", "", "changes the layout"),
    ("struct S { int a __attribute__((aligned(8))); }; // HERE", "", "changes the layout"),
    ("typedef int " + "*" * 50 + "P; // HERE", "", "nested deeper than 40 levels"),
]
# fmt: on


@pytest.mark.parametrize(("c", "topic", "message"), REFUSED)
def test_what_cannot_be_read_is_refused_at_its_line(tmp_path, c, topic, message):
    assert_refused(write_library(tmp_path, c + "\n", topic), message)


@pytest.mark.parametrize(
    ("c", "message"),
    [
        (f"enum {{ A = {'(' * 2000}1{')' * 2000} }};", "nested deeper than"),
        (f"#define M0 {'x' * 1000}\n{MACROS}M8", "expand to more than"),
    ],
    ids=["parentheses", "macros"],
)
def test_a_header_beyond_the_limits_is_refused(tmp_path, c, message):
    assert_refused(write_library(tmp_path, c), message, "library.yaml", 3)


def test_an_alignment_can_be_an_expression(tmp_path):
    tiny = write_library(
        tmp_path, "struct __attribute__((aligned(2*sizeof(double)))) S { int a; };"
    )
    assert b"struct S -- 16 bytes, aligned to 16" in output(tiny)["tiny/listing.txt"]


def test_text_from_a_spec_stays_text_in_generated_code(tmp_path):
    text = r'"\"\"\"; boom() #\nfrom boom import boom\n\\N{x} {{ 7 * 7 }} \0 \u2028 é \\"'
    library = LIBRARY.replace("title: tiny", f"title: {text}\ninstall: {text}\nmanual: {text}")
    library = library.replace("TinyError}", f"TinyError, hints: {{BAD: {text}}}}}")
    topic = f"functions:\n  f: {{n: {{note: {text}}}}}\n  g: {{skip: {text}}}"
    files = output(write_library(tmp_path, "Status f(int n); Status g(void);", topic, library))
    trees = [ast.parse(source) for name, source in files.items() if name.endswith(".py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    assert not [n for n in nodes if "boom" in (getattr(n, "id", ""), getattr(n, "module", ""))]
    texts = [node.value for node in nodes if isinstance(getattr(node, "value", None), str)]
    assert sum("boom()" in text and "{{ 7 * 7 }}" in text for text in texts) >= 5


UNIT = """
typedef enum { A@, B@ } Kind@;
#define FIRST@ A@
typedef struct Thing@_st *Thing@;
typedef struct { Kind@ kind; union { int a; float b; } u; } Value@;
Status make@(Thing@ *thing, const Value@ *value);
Status drop@(Thing@ thing);
Status get@(void *value, Kind@ kind);
"""
ENTRIES = {
    "functions": "make@: {thing: {direction: out, release: drop@}, value: in}, "
    "drop@: {thing: releases}, get@: {value: {direction: out, selector: kind, cases: table@}}",
    "structs": "Value@: {u: {selector: kind, cases: {A@: a, B@: b}}}",
    "tables": "table@: {A@: int, B@: Value@}",
}


def calls_to_generate(folder, count):
    def repeated(text, separator):
        return separator.join(text.replace("@", str(number)) for number in range(count))

    topic = "\n".join(f"{key}: {{{repeated(text, ', ')}}}" for key, text in ENTRIES.items())
    library = LIBRARY.replace("handles: {", f"handles: {{{repeated('Thing@: {}', ', ')}, ")
    tiny = write_library(folder, repeated(UNIT, ""), topic, library)
    with cProfile.Profile() as profile:
        output(tiny)
    return pstats.Stats(profile).total_calls


@pytest.mark.usefixtures("expected")  # which has compiled the templates
def test_the_work_grows_in_proportion_to_the_header(tmp_path):
    small, large = (calls_to_generate(tmp_path / str(count), count) for count in (15, 150))
    assert large < 10.5 * small


def test_a_file_that_cannot_be_read_is_the_only_problem_reported(tmp_path):
    tiny = write_library(tmp_path, C, TOPIC.replace("  g", "\tg"))
    assert "Error: 1 problem(s)" in generate_from(tiny, tmp_path / "out").stderr
