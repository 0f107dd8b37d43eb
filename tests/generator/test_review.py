"""`cubind diff`, `cubind explain` and `cubind schema`."""

import json
import re
import shutil
import subprocess

import fastjsonschema
import pytest
from ruamel.yaml import YAML

from cubind.generator import editors, pipeline
from tests.generator.running import run, write_library


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(pipeline.SPECS / "driver", "specs/driver")
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "a"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    return tmp_path


def edit(path, old, new):
    """Return the line that was changed."""
    text = path.read_text()
    path.write_text(text.replace(old, new, 1))
    return text.count("\n", 0, text.index(old)) + 1


def items(markdown):
    return re.findall(r"^- (\w+ \w+) `(.*?)`", markdown, re.MULTILINE)


def test_a_direction_an_ownership_and_a_flag_are_shown_and_nothing_else(repository):
    assert "No changes." in run("diff", "main", "--specs", "specs").stdout
    edits = {
        "virtual_memory": ("Granularity: {granularity: out", "Granularity: {granularity: inout"),
        "multicast": ("{mcHandle: physical", "{mcHandle: out"),
        "memory": ("CUmemRangeFlags: {flags: true}", "CUmemRangeFlags: {}"),
    }
    paths = {f"specs/driver/{topic}.yaml": change for topic, change in edits.items()}
    links = [f"({path}#L{edit(repository / path, *change)})" for path, change in paths.items()]
    review = run("diff", "main", "--specs", "specs").stdout
    assert items(review) == [
        ("Changed enum", "driver.CUmemRangeFlags"),
        ("Changed function", "driver.cuMemGetAllocationGranularity"),
        ("Changed function", "driver.cuMulticastCreate"),
    ]
    assert review.count("  - Meaning: ") == 3
    assert "`flags` → `choice`" in review
    assert "`granularity`: `result, uint64` → `input and result, uint64`" in review
    assert "released by cuMemRelease` → `result, CUmemGenericAllocationHandle, borrowed`" in review
    assert all(link in review for link in links)


def test_an_unknown_base_is_refused(repository):
    result = run("diff", "mian", "--specs", "specs")
    assert result.exit_code == 1
    assert "mian is not a release, a folder of specs or a git revision" in result.stderr


def test_two_releases_are_compared():
    review = run("diff", "12.9", "--cuda", "13.0").stdout
    assert ("Removed function", "nvrtc.nvrtcGetNVVM") in items(review)
    assert ("Added function", "driver.cuMemDiscardBatchAsync") in items(review)
    assert re.search(r"`runtime.cudaDeviceProp`.*\n  - Layout: `1032 bytes.*→ `1008 bytes", review)


def review_of(tmp_path, c, old, new):
    before = write_library(tmp_path / "old", c, old)
    after = write_library(tmp_path / "new", c, new)
    result = run("diff", before, "--specs", after, "--include", after)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_breaking_changes_come_first(tmp_path):
    c = "Status a(int n); Status b(int n); Status c(int *n);"
    old = "functions: {a: , b: {n: {default: 1}}, c: {skip: later}}"
    review = review_of(tmp_path, c, old, "functions: {a: {n: {default: 1}}, b: , c: {n: out}}")
    breaking, other = review.split("## Other changes")
    assert [name for _, name in items(breaking)] == ["tiny.b"]
    assert [name for _, name in items(other)] == ["tiny.a", "tiny.c"]


def test_a_change_that_the_listing_has_no_words_for_is_shown(tmp_path):
    old, new = "functions: {f: {p: %s}}", "functions: {f: {p: {memory: device, strided: true}}}"
    assert items(review_of(tmp_path, "Status f(Device p);", old % "device", new))


def test_text_from_a_spec_stays_text_in_markdown(tmp_path):
    new = 'functions: {f: {n: {note: "a `b` <img src=x>\\n# [c](d) | e"}}}'
    review = review_of(tmp_path, "Status f(int n);", "functions: {f: }", new)
    assert "→ `` int32, a `b` <img src=x> # [c](d) | e ``" in review


def test_a_base_that_does_not_resolve_and_what_is_unreviewed_are_pointed_out(tmp_path):
    review = review_of(tmp_path, "Status f(int n);", "functions: {g: }", "")
    assert "**Not compared:** tiny" in review
    assert "**Not reviewed, and left out of tiny:** `f`" in review


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        (
            "cuMemSetAccess",
            [
                "CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc",
                "specs/driver/virtual_memory.yaml:",
                "desc: {direction: in, length: count}",
                "count: follows from desc",
                "def cuMemSetAccess(",
            ],
        ),
        ("cuMemAlloc_v2", ["function driver.cuMemAlloc\n", "released by cuMemFree"]),
        ("CU_STREAM_NON_BLOCKING", ["enum driver.CUstream_flags", "class CUstream_flags("]),
        ("CUmemLocation", ["CUmemLocationType type;", "selector: type", "id: at 4"]),
    ],
)
def test_explain_shows_each_stage(name, parts):
    text = run("explain", name, "driver").stdout
    assert [part for part in parts if part not in text] == []


def test_a_mistyped_name_gets_suggestions():
    result = run("explain", "nvrtcgetptx", "nvrtc")
    assert result.exit_code == 1
    assert "Did you mean nvrtcGetPTX" in result.stderr


def test_the_committed_schemas_are_fresh():
    for name, text in editors.json_schemas().items():
        assert (pipeline.SPECS / name).read_text() == text, "run `make regenerate`"


@pytest.fixture(scope="module")
def validators():
    return {
        name.partition(".")[0]: fastjsonschema.compile(json.loads(text), use_default=False)
        for name, text in editors.json_schemas().items()
    }


def test_the_json_schemas_accept_every_spec(validators):
    paths = [path for path in pipeline.SPECS.glob("*/*.yaml") if path.stem != "releases"]
    assert len(paths) > 50
    for path in paths:
        validators.get(path.stem, validators["topic"])(YAML(typ="safe").load(path))


@pytest.mark.parametrize("entry", [{"direktion": "out"}, {"direction": "up"}, {"nullable": 3}])
def test_the_json_schema_refuses_a_faulty_entry(validators, entry):
    with pytest.raises(fastjsonschema.JsonSchemaException):
        validators["topic"]({"functions": {"f": {"a": entry}}})
