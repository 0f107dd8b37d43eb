"""`cubind generate` as a whole: what it writes, what it leaves alone, and that it is repeatable."""

import os
import subprocess
import sys

import pytest

from tests.generator.running import TOY, contents, generate, generate_from, write_library

C = "Status f(int *a);\n"
TOPIC = "functions:\n  f: {a: out}\n"


@pytest.fixture
def out(tmp_path):
    """A folder that already holds the output for `C` and `TOPIC`."""
    assert generate_from(write_library(tmp_path, C, TOPIC), tmp_path / "out").exit_code == 0
    return tmp_path / "out"


def test_one_run_reports_every_problem_and_leaves_the_output(tmp_path, out):
    before = contents(out)
    (tmp_path / "tiny/signatures.txt").unlink()
    c = "Status f(int *a, int flags);\nStatus g(int n);\nStatus h(int n);\n"
    topic = "functions:\n  f:\n  gone:\n  g:\n    n: {nulable: true}\nenums:\n  Color: {}\n"
    tiny = write_library(tmp_path, c, topic)
    (tiny / "more.yaml").write_text("structs:\n  Point: {}\n  Point: {}\n")
    result = generate_from(tiny, out)
    *problems, summary = [line for line in result.stderr.splitlines() if line[0] != " "]
    places = [line.partition(": ")[0].removeprefix(f"{tiny}/") for line in problems]
    lines = [f"topic.yaml:{line}" for line in (2, 2, 3, 5, 7)]
    assert places == ["more.yaml:3", "tiny.h:9", *lines]
    assert result.exit_code == 1
    assert summary.startswith(f"Error: 7 problem(s); {out} was left as it was")
    assert contents(out) == before


def test_a_problem_in_one_library_stops_the_writing_of_all(tmp_path):
    specs = tmp_path / "specs"
    write_library(specs, C, "").rename(specs / "wrong")
    tiny = write_library(specs, C, TOPIC)
    arguments = "--specs", specs, "--include", tiny, "--out", tmp_path / "out"
    assert generate(*arguments).exit_code == 1
    assert not (tmp_path / "out").exists()
    assert generate(*arguments, "tiny").exit_code == 0
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["tiny"]


def test_check_names_each_edited_missing_and_extra_file_and_writes_nothing(tmp_path, out):
    assert generate_from(tmp_path / "tiny", out, "--check").exit_code == 0
    module = (out / "tiny/topic.py").read_text()
    (out / "tiny/topic.py").write_text(module + "edited")
    (out / "tiny/raw.py").unlink()
    (out / "tiny/extra.py").write_text(module.replace("Topic: ", "Extra: "))
    before = contents(out)
    result = generate_from(tmp_path / "tiny", out, "--check")
    assert result.exit_code == 1
    assert result.stderr.splitlines()[:-1] == [
        f"{out}/tiny/{name}.py: not fresh; run `make regenerate`"
        for name in ("extra", "raw", "topic")
    ]
    assert contents(out) == before


def test_the_module_of_a_renamed_topic_is_removed(tmp_path, out):
    (tmp_path / "tiny/topic.yaml").rename(tmp_path / "tiny/other.yaml")
    assert generate_from(tmp_path / "tiny", out).exit_code == 0
    assert {"tiny/topic.py", "tiny/other.py"} & contents(out).keys() == {"tiny/other.py"}


def test_fresh_output_is_not_rewritten(tmp_path, out):
    before = (out / "tiny/topic.py").stat().st_ino
    assert ": 0 of " in generate_from(tmp_path / "tiny", out).stdout
    assert (out / "tiny/topic.py").stat().st_ino == before


@pytest.mark.parametrize("name", ["notes.txt", "listing.txt", "__init__.py", "drafts/notes.txt"])
def test_a_folder_of_other_files_is_not_replaced(tmp_path, name):
    precious = tmp_path / "out/tiny" / name
    precious.parent.mkdir(parents=True)
    precious.write_text("mine")
    result = generate_from(write_library(tmp_path, C, TOPIC), tmp_path / "out")
    assert "holds files that cubind did not generate" in result.stderr
    assert contents(tmp_path / "out") == {f"tiny/{name}": b"mine"}


def test_an_unknown_library_is_refused_with_a_suggestion(tmp_path):
    result = generate_from(write_library(tmp_path), tmp_path / "out", "tyny")
    assert "has no library tyny. Did you mean tiny?" in result.stderr


def test_a_folder_without_specs_is_refused(tmp_path):
    assert f"{tmp_path}: has no library.yaml" in generate_from(tmp_path, tmp_path / "out").stderr


def test_a_missing_preprocessor_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = generate_from(write_library(tmp_path), tmp_path / "out")
    assert "library.yaml:3: cannot run the C preprocessor" in result.stderr
    assert "Install gcc" in result.stderr


def test_output_does_not_depend_on_hash_seed_locale_or_folder(tmp_path):
    outputs = []
    for seed, language in enumerate(["C", "C.UTF-8", "POSIX"], 1):
        folder = tmp_path / str(seed)
        folder.mkdir()
        environment = {**os.environ, "PYTHONHASHSEED": str(seed), "LC_ALL": language}
        command = [sys.executable, "-m", "cubind", "generate", "--specs", TOY, "--include", TOY]
        subprocess.run(command, cwd=folder, env=environment, check=True)
        outputs.append(contents(folder))
    assert "generated/cubind/toy/_ffi.py" in outputs[0]
    assert outputs[0] == outputs[1] == outputs[2]
    assert not any(str(TOY).encode() in text for text in outputs[0].values())
