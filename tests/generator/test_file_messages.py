"""Faults in spec files as files, and in library.yaml."""

import pytest

from tests.generator.messages import assert_refused
from tests.generator.running import LIBRARY, generate_from, write_library

ALIASES = "".join(f"l{n}: &l{n} [{f'*l{n - 1}, ' * 30}]\n" for n in range(1, 5))

TOPICS = [
    ("functions:\n  f: [}", "not YAML"),
    ("functions:\n  f: !!python/name:os.getcwd ''", "not YAML"),
    ("- functions", "the file: Input should be a valid dictionary"),
    ("enums: {}\nfunctons:", "unknown section functons. Did you mean functions?"),
    ("structs:\n  Point: {}\n  Point: {}", "duplicate key Point, first on line 2"),
    ("structs:\n  Point: {}\n  Poin{t}: {}", "Point already has an entry, at "),
    ("structs:\n  {A,B}: {}", "a key must be a name; quote one that starts with {"),
    ("structs:\n  Point:\n    <<: 3", "<< takes a mapping"),
    ("structs:\n  S" + "{A,B}" * 9 + ": {}", "names more than 256 declarations"),
    ("structs: " + "[" * 30 + "]" * 30, "nested deeper than 20 levels"),
    ("structs: &self [*self]", "nested deeper than 20 levels"),
    ("l0: &l0 x # HERE\n" + ALIASES, "aliases expand to more than"),
]


@pytest.mark.parametrize(("topic", "message"), TOPICS, ids=[case[1] for case in TOPICS])
def test_a_malformed_topic_is_refused_at_its_line(tmp_path, topic, message):
    assert_refused(write_library(tmp_path, topic=topic), message)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("errors.yaml", "", "the name must suit a Python module, and not be "),
        ("two-words.yaml", "", "the name must suit a Python module"),
        ("huge.yaml", "#" * (2 << 20), "larger than the limit"),
        ("deep.yaml", "[" * 900, "nested deeper than"),
    ],
    ids=["taken", "no identifier", "huge", "deep"],
)
def test_an_unusable_file_is_named(tmp_path, name, text, message):
    tiny = write_library(tmp_path)
    (tiny / name).write_text(text)
    assert_refused(tiny, message, name, line=0)


def test_an_unreadable_file_is_named(tmp_path):
    tiny = write_library(tmp_path)
    (tiny / "folder.yaml").mkdir()
    assert_refused(tiny, "cannot be read: Is a directory", "folder.yaml", line=0)


def test_a_library_folder_must_be_named_like_a_module(tmp_path):
    folder = write_library(tmp_path).rename(tmp_path / "my-library")
    message = f"{folder}: the folder's name must be a Python module name"
    assert message in generate_from(folder, tmp_path / "out").stderr


STATUS = "status: {type: Status, success: OK, base: E, "

# A line that takes the place of library.yaml's own for that key, and the message.
SETTINGS = [
    ("format: 2", "format: Input should be 1"),
    ("titel: x", "unknown key. Did you mean title"),
    ("reserved: '('", "not a regular expression"),
    ("headers: [../tiny.h]", "String should match pattern"),
    ("headers: [absent.h]", "absent.h: No such file"),
    ("version: VERSION", "the header has no constant VERSION"),
    ("release_function: absent", "there is no function absent"),
    ("pathfinder: tiny", "give either `files` or `pathfinder`"),
    ("installed: {function: absent}", "there is no function absent"),
    ("status: {type: State, success: OK, base: E}", "there is no enum State. Did you mean Status?"),
    ("status: {type: Status, success: BAD, base: E}", "BAD must be the member that is zero"),
    (STATUS + "describe: absent}", "there is no function absent"),
    (STATUS + "hints: {BADD: x}}", "Status has no member BADD. Did you mean BAD?"),
    ("handles: {Bax: {}}", "the header has no type Bax. Did you mean Box?"),
    ("handles: {Box: {base: Crate}}", "`base` must be one of Handle, "),
    ("handles: {Box: {getters: {mode: f}}}", "`getters` needs `base: Descriptor`"),
    ("handles: {Point: {}}", "Point is neither a pointer nor an integer"),
]


@pytest.mark.parametrize(("setting", "message"), SETTINGS, ids=[case[0] for case in SETTINGS])
def test_a_faulty_setting_is_refused_at_its_line(tmp_path, setting, message):
    key = setting.partition(" ")[0]
    kept = [line for line in LIBRARY.splitlines() if not line.startswith(key)]
    tiny = write_library(tmp_path, library="\n".join([*kept, setting]))
    assert_refused(tiny, message, "library.yaml")


def test_headers_that_expand_too_far_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("cubind.generator.preprocess.MAX_CHARACTERS", 100)
    assert_refused(write_library(tmp_path), "expand to more than 100", "library.yaml", line=3)
